import { pad, spaces, widthOf, wrap } from './columns.js';
import { drawTrees } from './draw-tree.js';
import {
  damageOf,
  excuseOf,
  explanationOf,
  frequencyOf,
  otherSymptomsOf,
  outputLabelOf,
  referencesOf,
  type Shown,
  UNFINISHED,
} from './finding.js';
import { type Ink, paint, type Style } from './paint.js';
import type { Evidence, Report } from './schema.js';
import { sideBySide } from './side-by-side.js';
import {
  coverageOf,
  extentOf,
  notCheckedByReason,
  programWords,
  remarksOf,
  tablesOf,
  type Verdict,
  verdictOf,
} from './summary.js';
import { printable, printableLines, sentence } from './text.js';
import { textTable } from './text-table.js';

export type { Style };

const INDENT = '   ';
const LABEL_WIDTH = 'Expected: '.length;
const OUTPUT_LINES = { inReport: 6, alone: 60 };
/** A command's complaint has been cut to this already, and its reason is often on the last line. */
const COMPLAINT_LINES = 12;
const LISTING_LINES = 40;
const WIDEST_HEADING = 100;
const VERDICT_INK: Readonly<Record<Verdict['state'], Ink>> = { passed: 'green', failed: 'red', incomplete: 'yellow' };

/** A terminal that does not know its size reports a width of 0. */
const usable = (style: Style): Style => ({ ...style, width: style.width > 0 ? Math.max(style.width, 30) : 80 });

const labelled = (label: string, lines: readonly string[], style: Style): string[] =>
  lines.map((line, at) => (at === 0 ? paint(style, pad(`${label}:`, LABEL_WIDTH), 'dim') : spaces(LABEL_WIDTH)) + line);

/** The bar keeps what a tool printed from passing for a line of the report. */
const quoted = (lines: readonly string[], style: Style): string[] =>
  lines.map((line) => `${paint(style, '│', 'dim')} ${line}`);

const MOST_SYMPTOMS = 3;

const briefly = (titles: readonly string[]): readonly string[] =>
  titles.length > MOST_SYMPTOMS + 1
    ? [...titles.slice(0, MOST_SYMPTOMS), `${titles.length - MOST_SYMPTOMS} more, in the exports`]
    : titles;

function heading(finding: Shown, number: string, count: string, style: Style): string[] {
  const excuse = excuseOf(finding);
  const title = `${excuse ? `[${excuse}] ` : ''}${printable(finding.title)}`;
  const width = Math.min(style.width, WIDEST_HEADING);
  const lines = wrap(title, width - number.length - (count ? count.length + 2 : 0));
  return lines.map((line, at) => {
    const text = (at === 0 ? number : spaces(number.length)) + line;
    const tail = at === 0 && count ? spaces(Math.max(2, width - widthOf(text) - count.length)) + count : '';
    return paint(style, text, excuse ? 'yellow' : 'bold') + tail;
  });
}

const stepLine = (line: string, style: Style): string =>
  line.startsWith('#') ? paint(style, line, 'dim') : `${paint(style, '$', 'dim')} ${line}`;

function outputOf(finding: Shown, most: number, style: Style): string[] {
  if (!finding.output) return [];
  if (!finding.outputOf) return labelled('Output', quoted(printableLines(finding.output, most), style), style);
  const lines = printableLines(finding.output, Math.max(most, COMPLAINT_LINES));
  return [paint(style, `${printable(outputLabelOf(finding))}:`, 'dim'), ...quoted(lines, style)];
}

function body(finding: Shown, outputLines: number, outer: Style): string[] {
  const style = { ...outer, width: outer.width - INDENT.length };
  const prose = (lines: readonly string[]): string[] => lines.flatMap((line) => wrap(line, style.width - LABEL_WIDTH));
  const { listing } = finding;
  return [
    ...(finding.steps ?? []).map((line) => stepLine(printable(line), style)),
    ...sideBySide(drawTrees(finding), style),
    ...(listing
      ? [paint(style, printable(listing.label), 'dim'), ...quoted(printableLines(listing.text, LISTING_LINES), style)]
      : []),
    ...explanationOf(finding).flatMap(([label, value]) => labelled(label, prose(printableLines(value)), style)),
    ...outputOf(finding, outputLines, style),
    ...labelled('Also', prose(briefly(otherSymptomsOf(finding)).map((title) => sentence(printable(title)))), style),
    ...(finding.unfinished ? wrap(UNFINISHED, style.width) : []),
    ...referencesOf(finding).flatMap(([label, value]) => labelled(label, [printable(value)], style)),
  ].map((line) => INDENT + line);
}

function verdictLines(report: Report, style: Style): string[] {
  const { state, sign, words } = verdictOf(report);
  const [extent, verdict] = [extentOf(report), `${sign} ${words}`];
  const painted = paint(style, verdict, 'bold', VERDICT_INK[state]);
  return widthOf(extent + INDENT + verdict) <= style.width ? [extent + INDENT + painted] : [painted, extent];
}

function closingLines(report: Report, style: Style): string[] {
  const coverage = coverageOf(report);
  const notChecked = notCheckedByReason(report).map(({ what, why }) => `${what.join(', ')} (${why})`);
  const programs = programWords(report);
  return [
    ...(programs ? [`Tested: ${programs}.`] : []),
    ...(coverage ? [`Coverage: ${coverage}.`] : []),
    ...(notChecked.length > 0 ? [`Not checked: ${notChecked.join('; ')}.`] : []),
    ...(report.traits.length > 0 ? [`Traits: ${report.traits.map((trait) => trait.words).join(', ')}.`] : []),
    ...remarksOf(report),
  ].flatMap((text) => wrap(printable(text), style.width - 2).map((line, at) => (at === 0 ? line : `  ${line}`)));
}

/** A whole report, ending in a newline. */
export function renderTerminal(report: Report, asked: Style): string {
  const style = usable(asked);
  const sections = [
    verdictLines(report, style),
    ...report.findings.map((finding, at) => [
      ...heading(
        finding,
        `${at + 1}. `,
        [finding.dataLoss && damageOf(finding), frequencyOf(finding, report)].filter(Boolean).join(', '),
        style,
      ),
      ...body(finding, OUTPUT_LINES.inReport, style),
    ]),
    ...tablesOf(report).map((table) => textTable(table, style)),
    closingLines(report, style),
  ].filter((lines) => lines.length > 0);
  return `${sections.map((lines) => lines.join('\n')).join(sections.length > 2 ? '\n\n' : '\n')}\n`;
}

/** One finding alone, with more of the tool's output, ending in a newline. */
export function renderFinding(finding: Evidence, asked: Style): string {
  const style = usable(asked);
  return `${[...heading(finding, '', '', style), ...body(finding, OUTPUT_LINES.alone, style)].join('\n')}\n`;
}
