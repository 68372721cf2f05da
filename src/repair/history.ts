import { secondsSince } from '../report/blank.js';
import type { Finding, Report, Table } from '../report/schema.js';
import { CHANGES, type Changes } from './changes.js';

/** One version of the source. Round 0 is the original. */
export interface Round {
  readonly path: string;
  /** Those that fail the gate, worst first. For a source that does not compile, that alone. */
  readonly failures: readonly Finding[];
  /** Both are absent if it does not compile. */
  readonly report?: Report;
  readonly changes?: Changes;
}

export const compileFailure = (errors: string): Finding => ({
  id: 'does-not-compile',
  title: 'The source does not compile',
  severity: 'refusal',
  times: 1,
  needs: [],
  output: errors,
  symptoms: [],
});

const idsOf = (findings: readonly Finding[]): string => findings.map(({ id }) => id).join(', ');

const resultOf = ({ report, failures }: Round): string =>
  !report ? 'does not compile' : failures.length === 0 ? 'clean' : `${failures.length} left`;

/** A round in one line. */
export function summaryOf(round: Round, number: number): string {
  const { changes, failures, report } = round;
  if (number === 0) return `Round 0: ${report && failures.length > 0 ? `found ${idsOf(failures)}` : resultOf(round)}`;
  const done = CHANGES.flatMap((change) => (changes?.[change].length ? `${change} ${changes[change].join(', ')}` : []));
  return `Round ${number}: ${[...done, resultOf(round)].join('; ')}`;
}

function tableOf(rounds: readonly Round[]): Table {
  const later = rounds.slice(1);
  const shown = CHANGES.filter(
    (change) => !['uncovered', 'hidden'].includes(change) || later.some(({ changes }) => changes?.[change].length),
  );
  return {
    title: 'Rounds',
    columns: ['round', ...shown, 'result'],
    rows: later.map((round, at) => [
      String(at + 1),
      ...shown.map((change) => round.changes?.[change].join(', ') || '-'),
      resultOf(round),
    ]),
  };
}

/** A command that sees the failures can fit its answer to them. */
const LIMITS = [
  { what: 'other seeds', why: 'every round has the same one' },
  { what: 'what else the command changed', why: 'only the gate judges the new source' },
];

/** The verdict of a repair is that of its last round. */
export function reportOf(started: Report, rounds: readonly Round[], notes: readonly string[] = []): Report {
  const [first, last] = [rounds[0], rounds.at(-1)];
  if (!first || !last) return started;
  return {
    ...started,
    seconds: secondsSince(started),
    runs: rounds.reduce((sum, { report }) => sum + (report?.runs ?? 0), 0),
    trees: last.report?.trees ?? started.trees,
    findings: last.report?.findings ?? [...last.failures],
    checks: last.report?.checks ?? [],
    notChecked: [...(last.report?.notChecked ?? []), ...(rounds.length > 1 ? LIMITS : [])],
    tables: rounds.length > 1 ? [tableOf(rounds)] : [],
    notes: [summaryOf(first, 0), ...notes, `The last version is ${last.path}, and the original is unchanged`],
  };
}
