import { z } from 'zod';
import { SEVERITIES } from '../case/problem.js';
import { readTypedJson, validate } from '../host/json-file.js';
import { writeFile } from '../host/write-file.js';
import { renderJson } from '../report/json.js';
import type { Finding, Report } from '../report/schema.js';
import { type Accepted, belongsTo, clausesOf, couldMeet, isAbout, otherIdsOf } from './accept.js';

export const baselineSchema = z
  .object({
    schema: z.literal(1, 'must be 1. If a newer difftest wrote this file, upgrade'),
    accepted: z
      .array(
        z.looseObject({
          id: z.string(),
          title: z.string().optional(),
          severity: z.enum(SEVERITIES).optional().describe('A worse finding of this cause is not accepted.'),
          also: z.array(z.string()).optional().describe('The ids that its other symptoms would have alone.'),
          clauses: z
            .array(z.string())
            .optional()
            .describe('The ways in which it fails. Another is accepted only if it is milder.'),
          needs: z
            .array(z.string())
            .optional()
            .describe('The features and the check that a run must reach in order to meet it.'),
          trees: z.int().min(0).optional().describe('A run of fewer trees cannot say that it is gone.'),
          kind: z.string().optional(),
          target: z.string().optional().describe('The target of the config file that it belongs to.'),
        }),
      )
      .describe('Other keys, such as a reason, are kept.'),
  })
  .meta({ title: 'difftest baseline' });

export type Baseline = z.infer<typeof baselineSchema>;

export const readBaseline = (path: string): Baseline => validate(baselineSchema, readTypedJson(path), path);

const union = (...lists: (readonly string[] | undefined)[]): string[] =>
  [...new Set(lists.flatMap((list) => list ?? []))].sort();

/** A run need not meet every symptom, so what an earlier one met stays accepted. */
function entryFor(finding: Finding, report: Report, old: readonly Accepted[]): Accepted {
  const [kept] = old;
  const id = kept?.id ?? finding.id;
  const also = union(
    [finding.id],
    otherIdsOf(finding),
    ...old.map((entry) => [entry.id, ...(entry.also ?? [])]),
  ).filter((other) => other !== id);
  const { key, case: saved } = finding.symptoms[0]?.origin ?? {};
  const rows = new Set([...report.coverage, ...report.checks].map(({ name }) => name));
  const needs = [
    ...(key?.trigger.map(({ name }) => name) ?? []),
    ...(key?.singleCause ? [key.clause] : []),
    ...(saved?.history ? [saved.check] : []),
  ];
  const { target } = report.settings;
  return {
    title: finding.title,
    ...Object.assign({}, ...old.toReversed()),
    id,
    severity: SEVERITIES.find((one) => one === finding.severity || old.some((entry) => entry.severity === one)),
    also: also.length > 0 ? also : undefined,
    clauses: union(clausesOf(finding), ...old.map(({ clauses }) => clauses)),
    needs: needs.filter((name) => rows.has(name)),
    trees: Math.min(report.trees.run, kept?.trees ?? Number.POSITIVE_INFINITY),
    kind: report.command,
    target: typeof target === 'string' ? target : kept?.target,
  };
}

/**
 * Accepts the report's findings, keeping what people wrote beside those accepted before. An entry
 * goes only if this run could have met it and did not. In a file that `isShared` by several targets,
 * an entry that names no target could be anyone's.
 */
export function writeBaseline(path: string, report: Report, before: Baseline | undefined, isShared = false): Baseline {
  const entries = before?.accepted ?? [];
  const own = entries.filter((entry) => belongsTo(entry, report));
  const met = own.filter((entry) => report.findings.some((finding) => isAbout(entry, finding)));
  const isDropped = (entry: Accepted): boolean =>
    own.includes(entry) && !(isShared && !entry.target) && (met.includes(entry) || couldMeet(entry, report));
  const found = report.findings.map((finding) =>
    entryFor(
      finding,
      report,
      met.filter((entry) => isAbout(entry, finding)),
    ),
  );
  const accepted = [...entries.filter((entry) => !isDropped(entry)), ...found].sort((a, b) => (a.id < b.id ? -1 : 1));
  const baseline: Baseline = { schema: 1, accepted };
  writeFile(path, renderJson(baseline));
  return baseline;
}
