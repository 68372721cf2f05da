import { grouped } from '../tree/numbers.js';
import { excuseOf, frequencyOf } from './finding.js';
import { lines, type Markup, markup } from './markup.js';
import type { Report } from './schema.js';
import { counted } from './text.js';

const SHOWN_AT_FIRST = 12;

const percent = (part: number, whole: number): string =>
  (whole > 0 ? Math.min(100, (100 * part) / whole) : 0).toFixed(1);

/** A bar for each cause, out of all the trees run. It doubles as the table of contents. */
export function causeChart(report: Report): Markup {
  const { run, failed } = report.trees;
  const bars = report.findings.map((finding, at) => {
    const excuse = excuseOf(finding);
    const bar = markup`<span class="bar" aria-hidden="true"><span style="width:${percent(finding.trees ?? 0, run)}%"></span></span>`;
    return markup`<li class="${excuse ? 'excused' : 'failed'}"><a href="#finding-${at + 1}">${at + 1}. ${finding.title}${excuse && ` (${excuse})`}</a>
<span class="count">${frequencyOf(finding, report)}</span>
${!finding.fault && bar}</li>`;
  });
  const aside = report.findings.some(({ fault }) => fault) && ' Faults are tried on trees of their own.';
  return markup`<div class="card"><ol class="chart">${lines(bars)}</ol>
<p class="muted">${grouped(failed)} of ${counted(run, 'tree')} failed. Each bar is a share of all the trees run.${aside}</p></div>`;
}

/** Features or checks, those that never ran first, then by the share that failed. */
export function tallies(title: string, unit: string, items: Report['coverage']): Markup {
  const rank = ({ run, failed }: Report['coverage'][number]): number => (run === 0 ? 2 : failed / run);
  const rows = items
    .toSorted((a, b) => rank(b) - rank(a))
    .map(({ name, words, run, failed }) => {
      const count = run === 0 ? 'never' : failed > 0 ? `${grouped(failed)} of ${grouped(run)} ✗` : `${grouped(run)} ✓`;
      const state = run === 0 ? 'incomplete' : failed > 0 ? 'failed' : 'passed';
      return markup`<li class="${state}"><span>${words} <code>${name}</code></span><span class="count">${count}</span>
<span class="bar" aria-hidden="true"><span style="width:${percent(failed, run)}%"></span></span></li>`;
    });
  const [first, rest] = [rows.slice(0, SHOWN_AT_FIRST), rows.slice(SHOWN_AT_FIRST)];
  return markup`<div class="card"><h3>${title}</h3><p class="muted">${unit}: how many failed (✗), or how many all passed (✓).</p>
<ul class="tallies">${lines(first)}</ul>
${rest.length > 0 && markup`<details><summary>${grouped(rest.length)} more</summary><ul class="tallies">${lines(rest)}</ul></details>`}</div>`;
}
