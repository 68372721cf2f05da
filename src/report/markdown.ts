import { drawTrees } from './draw-tree.js';
import {
  damageOf,
  excuseOf,
  explanationOf,
  frequencyOf,
  otherSymptomsOf,
  outputLabelOf,
  referencesOf,
  UNFINISHED,
} from './finding.js';
import { code, fenced, prose, table } from './markdown-text.js';
import { renderReference } from './reference.js';
import type { Finding, Report } from './schema.js';
import { needsReplay } from './script/needs-replay.js';
import { sideBySide } from './side-by-side.js';
import {
  coverageOf,
  extentOf,
  gridOf,
  notCheckedByReason,
  programWords,
  remarksOf,
  settingsOf,
  tablesOf,
  verdictOf,
} from './summary.js';
import { printable, printableLines } from './text.js';

// Trackers limit the length of a comment, and give a code block about this many columns.
const MOST_LINES = 40;
const LONGEST_SCRIPT = 10_000;
const WIDTH = 88;

const list = (items: readonly string[]): string => items.map((item) => `- ${item}`).join('\n');

const section = (title: string, body: string): string[] => (body ? [`### ${title}`, body] : []);

const excerpt = (label: string, text: string): string[] => [`${label}:`, fenced(printableLines(text, MOST_LINES))];

/** The reader of a bug report cannot open a path on the writer's disk. Where there are no steps, the script stands in. */
function scriptBlocks({ steps, symptoms }: Finding): string[] {
  const script = steps ? undefined : symptoms[0]?.origin?.script;
  if (!script || needsReplay(script) || script.length > LONGEST_SCRIPT) return [];
  return ['repro.sh:', fenced(printableLines(script), 'bash')];
}

function findingBlocks(finding: Finding, number: number, report: Report): string[] {
  const excuse = excuseOf(finding);
  const drawings = drawTrees(finding);
  const fields = explanationOf(finding);
  const about = [excuse ? 'does not fail the run' : damageOf(finding), frequencyOf(finding, report)];
  return [
    `### ${number}. ${excuse ? `(${excuse}) ` : ''}${prose(finding.title)}`,
    `_${about.filter(Boolean).join(', ')}_`,
    finding.steps ? fenced(finding.steps.map(printable), 'sh') : '',
    drawings.length > 0 ? fenced(sideBySide(drawings, { color: false, width: WIDTH })) : '',
    ...(finding.listing ? excerpt(prose(finding.listing.label), finding.listing.text) : []),
    list([
      ...fields.filter(([, value]) => !value.includes('\n')).map(([label, value]) => `**${label}:** ${prose(value)}`),
      ...otherSymptomsOf(finding).map((title) => `**Also:** ${prose(title)}`),
      ...(finding.unfinished ? [UNFINISHED] : []),
      ...referencesOf(finding).map(([label, value]) => `**${label}:** ${code(value)}`),
    ]),
    ...fields.filter(([, value]) => value.includes('\n')).flatMap(([label, value]) => excerpt(label, value)),
    ...(finding.output ? excerpt(prose(outputLabelOf(finding)), finding.output) : []),
    ...scriptBlocks(finding),
  ];
}

/** GitHub-flavoured Markdown with no raw HTML, to paste into a bug tracker. */
export function renderMarkdown(report: Report): string {
  const { sign, words } = verdictOf(report);
  const coverage = coverageOf(report);
  const made = [...settingsOf(report), ...Object.entries(report.versions)].filter(([, value]) => value !== '');
  const notChecked = notCheckedByReason(report).map(({ what, why }) => prose(`${what.join('; ')} (${why})`));
  const blocks = [
    `## difftest ${prose(report.command)}: ${sign} ${words}`,
    list([
      `**Tested:** ${code(report.subject)}`,
      ...(report.programs?.length ? [`**Programs:** ${code(programWords(report))}`] : []),
      `**Run:** ${extentOf(report)}`,
      ...(coverage ? [`**Coverage:** ${coverage}`] : []),
    ]),
    ...report.findings.flatMap((finding, at) => findingBlocks(finding, at + 1, report)),
    ...tablesOf(report).flatMap((shown) =>
      section(prose(shown.title), table(gridOf(shown).map((row) => row.map(prose)))),
    ),
    ...section('Not checked', list(notChecked)),
    ...section('Traits', list(report.traits.map((trait) => prose(trait.words)))),
    ...section('Notes', list(remarksOf(report).map(prose))),
    report.reference?.length ? renderReference(report.reference, 3) : '',
    ...section('Settings and versions', made.map(([name, value]) => `${prose(name)} ${code(value)}`).join(', ')),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
