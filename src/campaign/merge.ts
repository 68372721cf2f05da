import { UsageError } from '../host/errors.js';
import { joinPairs } from '../report/pairs.js';
import type { RunFolder } from '../report/run-folder.js';
import type { Report, Symptom } from '../report/schema.js';
import { groupBy } from '../tree/tree.js';
import { nameOfKey } from '../triage/symptom.js';
import { findingFiles, findingsOf, isHiddenByCause } from './findings.js';

export interface Shard {
  /** What the user called it. */
  readonly name: string;
  readonly report: Report;
}

/** These may differ between machines without changing which trees are run or how they are judged. */
const LOCAL_SETTINGS = ['receipt', 'confinement', 'target'];

function identityOf({ command, subject, seed, shard, versions, settings }: Report): Record<string, unknown> {
  const shared = Object.entries(settings).filter(([name]) => !LOCAL_SETTINGS.includes(name));
  return {
    kind: command,
    tool: subject,
    seed,
    'number of shards': shard?.of,
    'difftest version': versions.difftest,
    ...Object.fromEntries(shared),
  };
}

function problemsOf(shards: readonly Shard[], first: Shard): string[] {
  const expected = identityOf(first.report);
  const problems = shards.flatMap(({ name, report }) => {
    if (!report.shard) return [`${name} is not a shard: it was run without --shard`];
    const label = `shard ${report.shard.index}/${report.shard.of} (${name})`;
    if (report.status !== 'complete') return [`${label} did not finish: run it again`];
    const actual = identityOf(report);
    const key = Object.keys({ ...expected, ...actual }).find(
      (one) => JSON.stringify(actual[one]) !== JSON.stringify(expected[one]),
    );
    return key
      ? [
          `${label} is mismatched: its ${key} is ${JSON.stringify(actual[key])}, and that of ${first.name} is ${JSON.stringify(expected[key])}`,
        ]
      : [];
  });
  const total = first.report.shard?.of ?? 0;
  const byIndex = groupBy(shards, ({ report }) => report.shard?.index);
  for (let index = 1; index <= total && problems.length < 20; index++) {
    const names = (byIndex.get(index) ?? []).map(({ name }) => name);
    if (names.length === 0) problems.push(`shard ${index}/${total} is missing: run it, and name it too`);
    if (names.length > 1)
      problems.push(`shard ${index}/${total} is repeated, in ${names.join(' and ')}: name only one`);
  }
  return problems;
}

const sum = <T>(items: readonly T[], value: (item: T) => number): number =>
  items.reduce((total, item) => total + value(item), 0);
const distinct = <T>(items: readonly T[]): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

function addRows(rows: Report['checks']): Report['checks'] {
  return [...groupBy(rows, ({ name }) => name)].map(([name, same]) => ({
    name,
    words: same[0]?.words ?? '',
    run: sum(same, ({ run }) => run),
    failed: sum(same, ({ failed }) => failed),
  }));
}

/** Of one symptom in several shards: the smallest case, and the earliest tree. */
function joined(same: readonly Symptom[]): Symptom[] {
  const position = ({ origin }: Symptom): number =>
    origin && origin.index >= 0 ? origin.index : Number.MAX_SAFE_INTEGER;
  const [earliest] = same.toSorted((a, b) => position(a) - position(b));
  const [smallest] = same.toSorted(
    (a, b) => (a.origin?.weight ?? 0) - (b.origin?.weight ?? 0) || position(a) - position(b),
  );
  return smallest?.origin && earliest?.origin
    ? [{ ...smallest, seed: earliest.seed, origin: { ...smallest.origin, index: earliest.origin.index } }]
    : [];
}

/** Joins all the shards of one campaign into the report that a single run would have given. */
export function mergeShards(shards: readonly Shard[], folder?: RunFolder): Report {
  const [first] = shards;
  if (!first) throw new UsageError('there is nothing to merge. Name the run of each shard.');
  const problems = problemsOf(shards, first);
  if (problems.length > 0) throw new UsageError(`cannot merge: ${problems.join('.\n')}.`);

  const reports = shards.map(({ report }) => report).sort((a, b) => (a.shard?.index ?? 0) - (b.shard?.index ?? 0));
  const overlaps = [
    ...groupBy(
      reports.flatMap((report) => report.overlaps ?? []),
      ({ symptoms }) => symptoms.join('\n'),
    ).values(),
  ].map((same) => ({
    symptoms: same[0]?.symptoms ?? [],
    trees: sum(same, ({ trees }) => trees),
  }));
  const symptoms = reports.flatMap(({ findings }) => findings.flatMap((finding) => finding.symptoms));
  const { findings, hidden } = findingsOf(
    [...groupBy(symptoms, ({ origin }) => origin && nameOfKey(origin.key)).values()].flatMap(joined),
    overlaps,
  );
  return {
    ...first.report,
    shard: undefined,
    startedAt: reports.map(({ startedAt }) => startedAt).sort()[0] ?? first.report.startedAt,
    seconds: Math.max(...reports.map(({ seconds }) => seconds)),
    trees: { run: sum(reports, ({ trees }) => trees.run), failed: sum(reports, ({ trees }) => trees.failed) },
    runs: sum(reports, ({ runs }) => runs),
    findings: folder ? findingFiles(folder)(findings) : findings,
    overlaps,
    gone: [],
    checks: addRows(reports.flatMap(({ checks }) => checks)),
    coverage: addRows(reports.flatMap(({ coverage }) => coverage)),
    pairs: joinPairs(reports.flatMap(({ pairs }) => pairs ?? [])),
    traits: distinct(reports.flatMap(({ traits }) => traits)),
    notChecked: [
      ...hidden,
      { what: 'that every shard ran the same build of the tool', why: 'shards are compared by their commands' },
      ...distinct(reports.flatMap(({ notChecked }) => notChecked)).filter((item) => !isHiddenByCause(item)),
    ],
    notes: [
      ...distinct(reports.flatMap(({ notes }) => notes)),
      `Merged from ${reports.length} shards; the time is that of the slowest`,
    ],
  };
}
