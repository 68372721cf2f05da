import { grouped } from '../tree/numbers.js';
import { groupBy } from '../tree/tree.js';
import type { Report, Table } from './schema.js';
import { counted, duration, sentence } from './text.js';
import { failingFindings } from './verdict.js';

const GATES: readonly string[] = ['matrix', 'pool', 'examples', 'repair'];

/** A campaign runs trees. A gate does not, and nothing said about one speaks of them. */
export const isCampaign = (report: Report): boolean => !GATES.includes(report.command);

/** Why finding nothing would prove nothing. */
export function incompleteness(report: Report): string | undefined {
  if (report.status === 'interrupted') return 'interrupted';
  if (report.status === 'running') return 'unfinished (still running, or killed)';
  if (report.cutShort) return `${report.cutShort}, so no other was run`;
  if (!isCampaign(report) || report.trees.run > 0) return undefined;
  return report.settings.timeMs ? 'no trees were run before --time ran out' : 'no trees were run';
}

export interface Verdict {
  readonly state: 'passed' | 'failed' | 'incomplete';
  readonly sign: string;
  readonly words: string;
}

export function verdictOf(report: Report): Verdict {
  const failing = failingFindings(report).length;
  const accepted = report.findings.filter((finding) => finding.accepted).length;
  const advice = report.findings.length - failing - accepted;
  const harmless = [
    ...(accepted > 0 ? [`${grouped(accepted)} accepted`] : []),
    ...(advice > 0 ? [counted(advice, 'piece of advice', 'pieces of advice')] : []),
  ];
  const aside = harmless.length > 0 ? ` (${failing > 0 ? 'plus ' : ''}${harmless.join(', ')})` : '';
  const incomplete = incompleteness(report);
  if (failing > 0) {
    const found = counted(failing, `${accepted > 0 ? 'new ' : ''}${isCampaign(report) ? 'cause' : 'finding'}`);
    return { state: 'failed', sign: '✗', words: `${found}${aside}${incomplete ? `; ${incomplete}` : ''}` };
  }
  if (incomplete) return { state: 'incomplete', sign: '!', words: `no verdict: ${incomplete}${aside}` };
  const words = accepted > 0 ? 'nothing new' : advice > 0 ? 'no failures' : 'nothing found';
  return { state: 'passed', sign: '✓', words: words + aside };
}

/** `1,000 trees, 4,212 runs, 3.1 s, seed 8841`. */
export function extentOf(report: Report): string {
  const campaign = isCampaign(report);
  return [
    ...(campaign ? [counted(report.trees.run, 'tree')] : []),
    counted(report.runs, 'run'),
    duration(report.seconds),
    ...((campaign && !('case' in report.settings)) || report.seed > 0 ? [`seed ${report.seed}`] : []),
    ...(report.shard ? [`shard ${report.shard.index}/${report.shard.of}`] : []),
  ].join(', ');
}

/** `128 of 130 features reached, 41 of 44 checks run`; empty when the report lists neither. */
export function coverageOf({ coverage, checks, pairs }: Report): string {
  const share = (items: Report['checks'], noun: string, verb: string): string[] =>
    items.length > 0
      ? [`${grouped(items.filter((item) => item.run > 0).length)} of ${counted(items.length, noun)} ${verb}`]
      : [];
  const met = pairs ? [`${grouped(pairs.met)} of ${counted(pairs.possible, 'pair')} of features met on one entry`] : [];
  return [...share(coverage, 'feature', 'reached'), ...met, ...share(checks, 'check', 'run')].join(', ');
}

/** `rsync (rsync 3.2.7-1), node 20.19.0`: what was tested, as far as it is known. */
export const programWords = ({ programs = [] }: Pick<Report, 'programs'>): string =>
  programs
    .map(({ name, version, sha256 }) => {
      if (!version) return sha256 ? `${name} (sha256 ${sha256.slice(0, 12)})` : name;
      return version.startsWith(`${name} `)
        ? version
        : /^\d/.test(version)
          ? `${name} ${version}`
          : `${name} (${version})`;
    })
    .join(', ');

/** What was not checked, with one item for each reason. */
export const notCheckedByReason = (report: Report): { readonly what: string[]; readonly why: string }[] =>
  [...groupBy(report.notChecked, (item) => item.why)].map(([why, items]) => ({
    what: [...new Set(items.map((item) => item.what))],
    why,
  }));

/** The report's own tables, then its funnel as one more. */
export function tablesOf({ tables, funnel }: Report): Table[] {
  if (!funnel) return tables;
  const columns = ['extracted', 'proposed', 'compiled', 'ran', 'accepted'] as const;
  return [
    ...tables,
    { title: 'Funnel', columns: [...columns], rows: [columns.map((stage) => grouped(funnel[stage]))] },
  ];
}

/** A table's heading row and body, all of one length. */
export function gridOf({ columns, rows }: Table): string[][] {
  const length = rows.reduce((most, row) => Math.max(most, row.length), Math.max(1, columns.length));
  return [columns, ...rows].map((row) => Array.from({ length }, (_, index) => row[index] ?? ''));
}

/** The sentences that end a report. */
export const remarksOf = (report: Report): string[] => [
  ...report.notes.map(sentence),
  ...(report.gone.length > 0 ? [`Gone (in the baseline, not found in this run): ${report.gone.join(', ')}.`] : []),
  ...(isCampaign(report) && report.findings.length > 0
    ? ['Causes are inferred from behaviour, not from the source.']
    : []),
];

/** How the run was made, as names and values. A receipt means nothing to a reader. */
export const settingsOf = (report: Report): [name: string, value: string][] =>
  Object.entries({
    ...report.settings,
    ...(report.serial !== undefined && { 'serial share': `${Math.round(100 * report.serial)}%` }),
  })
    .filter(([name]) => name !== 'receipt')
    .map(([name, value]) => [name, Array.isArray(value) ? value.join(', ') : String(value)]);
