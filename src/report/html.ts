import { causeChart, tallies } from './html-charts.js';
import { field, findingElement } from './html-finding.js';
import { STYLE } from './html-style.js';
import { type Content, lines, type Markup, markup } from './markup.js';
import type { Report, Table } from './schema.js';
import {
  coverageOf,
  extentOf,
  gridOf,
  isCampaign,
  notCheckedByReason,
  programWords,
  remarksOf,
  settingsOf,
  tablesOf,
  verdictOf,
} from './summary.js';

// Escaping keeps a report's strings inert. Should it ever fail, the page still runs and fetches nothing.
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/** Nothing, when there is nothing to put under the title. */
function section(title: string, parts: readonly Content[]): Content {
  return parts.some(Boolean) && markup`<section><h2>${title}</h2>\n${lines(parts)}\n</section>`;
}

const listCard = (items: readonly Content[]): Content =>
  items.length > 0 && markup`<div class="card"><ul>${lines(items.map((item) => markup`<li>${item}</li>`))}</ul></div>`;

const valuesCard = (values: readonly (readonly [string, string])[]): Content =>
  values.length > 0 &&
  markup`<div class="card"><dl>${lines(values.map(([name, value]) => field(name, markup`<code>${value}</code>`)))}</dl></div>`;

function tableCard(table: Table): Markup {
  const [heading = [], ...rows] = gridOf(table);
  return markup`<div class="card"><div class="scroll" tabindex="0"><table>
<thead><tr>${heading.map((cell) => markup`<th scope="col">${cell}</th>`)}</tr></thead>
<tbody>${lines(rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`))}</tbody>
</table></div></div>`;
}

function sections(report: Report): Content[] {
  const { findings, coverage, checks } = report;
  const campaign = isCampaign(report);
  const notChecked = notCheckedByReason(report).map(
    ({ what, why }) => markup`${what.join('; ')} <span class="muted">(${why})</span>`,
  );
  return [
    section('Failing trees by cause', [campaign && report.trees.run > 0 && findings.length > 0 && causeChart(report)]),
    section(
      campaign ? 'Causes' : 'Findings',
      findings.map((finding, at) => findingElement(finding, at + 1, report)),
    ),
    ...tablesOf(report).map((table) => section(table.title, [tableCard(table)])),
    section('Coverage', [
      coverage.length > 0 &&
        tallies('By feature', campaign ? 'Trees with each feature' : 'Cases with each feature', coverage),
      checks.length > 0 && tallies('By check', 'Runs of each check', checks),
    ]),
    section('Traits', [listCard(report.traits.map((trait) => trait.words))]),
    section('Not checked', [listCard(notChecked)]),
    section('Notes', [listCard(remarksOf(report))]),
    section('Settings', [valuesCard([['started', report.startedAt], ...settingsOf(report)])]),
    section('Versions', [valuesCard(Object.entries(report.versions))]),
  ];
}

/** One page that needs no network and no script. */
export function renderHtml(report: Report): string {
  const { state, sign, words } = verdictOf(report);
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${sign} ${words} · difftest ${report.command}</title>
<style>${STYLE}</style>
</head>
<body>
<header class="${state}">
<h1>${sign} ${words}</h1>
<p><strong>difftest ${report.command}</strong> on <code>${report.subject}</code></p>
${report.programs?.length ? markup`<p>Programs: <code>${programWords(report)}</code></p>` : undefined}
<p class="muted">${[extentOf(report), coverageOf(report)].filter(Boolean).join(' · ')}</p>
</header>
<main>
${lines(sections(report))}
</main>
</body>
</html>
`.source;
}
