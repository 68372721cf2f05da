import { severityRank } from '../case/problem.js';
import { formerIdsOf, formerNeedsOf, isAboutRerun, partsOf } from '../report/former-ids.js';
import type { Finding, Report } from '../report/schema.js';
import { idOfKey } from '../triage/group.js';
import type { Key } from '../triage/symptom.js';
import type { Baseline } from './baseline.js';

export type Accepted = Baseline['accepted'][number];

const keysOf = ({ symptoms }: Finding): Key[] => symptoms.flatMap(({ origin }) => origin?.key ?? []);

/** The ids that its other symptoms would have alone, as in a run that met only some of them. */
export function otherIdsOf(finding: Finding): string[] {
  const ids = keysOf(finding).flatMap((key) => (key.trigger.length > 0 || key.singleCause ? idOfKey(key) : []));
  return [...new Set(ids)].filter((other) => other !== finding.id).sort();
}

/** The ways in which it fails. A vague one goes with any other, and says nothing of its own. */
export const clausesOf = (finding: Finding): string[] =>
  [...new Set(keysOf(finding).flatMap(({ clause, vague }) => (vague ? [] : [clause])))].sort();

/** An entry without `clauses` was written when ids did not yet name the changes between runs. */
const idsOf = (finding: Finding, { clauses }: Accepted): string[] => [
  finding.id,
  ...otherIdsOf(finding),
  ...(clauses ? [] : keysOf(finding).flatMap(formerIdsOf)),
];

/** Whether an entry is about this report's tool. Two targets, or two kinds, can share a file. */
export const belongsTo = ({ kind, target }: Accepted, { command, settings }: Report): boolean =>
  (kind === undefined || kind === command) &&
  (target === undefined || settings.target === undefined || target === settings.target);

export const isAbout = (entry: Accepted, finding: Finding): boolean =>
  idsOf(finding, entry).some((id) => id === entry.id || entry.also?.includes(id));

/** A finding is accepted if each of its symptoms is. One that fails in a new way is accepted only if it is milder than what was. */
function isAccepted(finding: Finding, entries: readonly Accepted[]): boolean {
  const own = entries.filter((entry) => isAbout(entry, finding));
  const covers = (entry: Accepted, { origin, severity }: Finding['symptoms'][number]): boolean => {
    const isKnown = !entry.clauses || !origin || origin.key.vague || entry.clauses.includes(origin.key.clause);
    const milder = severityRank({ severity }) - severityRank({ severity: entry.severity ?? 'wrong' });
    return isKnown ? milder >= 0 : milder > 0;
  };
  const isNamed = own.some(
    (entry) =>
      entry.clauses ||
      [entry.id, ...(entry.also ?? [])].includes(finding.id) ||
      keysOf(finding).some(({ clause }) => isAboutRerun(clause)),
  );
  return isNamed && finding.symptoms.every((symptom) => own.some((entry) => covers(entry, symptom)));
}

/** Whether a run could have met an entry: it was as large as the one that did, and reached all that the entry needs. */
export function couldMeet(entry: Accepted, report: Report): boolean {
  const needs = entry.needs ?? formerNeedsOf(entry.id);
  const reached = new Set([...report.coverage, ...report.checks].filter(({ run }) => run > 0).map(({ name }) => name));
  const ignored = [report.settings.ignore ?? []].flat();
  // A cause that stops the tool, or that every tree has, can hide another.
  const mayBeHidden = report.findings
    .flatMap(keysOf)
    .some(({ fatal, vague, trigger }) => (fatal || vague) && trigger.every(({ name }) => needs.includes(name)));
  return (
    !report.cutShort &&
    !mayBeHidden &&
    report.trees.run >= (entry.trees ?? 100) &&
    needs.every((name) => reached.has(name)) &&
    ![...partsOf(entry.id), ...(entry.clauses ?? [])].some((name) => ignored.includes(name))
  );
}

/** Marks the findings that a baseline accepts. Only a whole campaign that could have met an entry can say that it is gone. */
export function accept(report: Report, { accepted }: Baseline, isWhole: boolean): Report {
  const entries = accepted.filter((entry) => belongsTo(entry, report));
  const isGone = (entry: Accepted): boolean =>
    isWhole && couldMeet(entry, report) && !report.findings.some((finding) => isAbout(entry, finding));
  return {
    ...report,
    findings: report.findings.map((finding) => ({ ...finding, accepted: isAccepted(finding, entries) || undefined })),
    gone: entries.filter(isGone).map(({ id }) => id),
  };
}
