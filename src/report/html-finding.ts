import { type Drawing, drawTrees, type Row } from './draw-tree.js';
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
import { renderJson } from './json.js';
import { type Content, lines, type Markup, markup } from './markup.js';
import type { Finding, Report } from './schema.js';
import { needsReplay } from './script/needs-replay.js';
import { printableLines } from './text.js';

/** Sets spelled-out bytes apart from the letters around them. */
const withEscapes = (text: string): Content =>
  text
    .split(/(\\x[0-9a-f]{2}|\\u\{[0-9a-f]+\}|\\.)/u)
    .map((piece, at) => (at % 2 === 1 ? markup`<span class="byte">${piece}</span>` : piece));

function rowElement({ guide, spans, differs, remark }: Row, sign: Drawing['sign']): Markup {
  const text = spans.map(({ text, marked }) =>
    marked ? markup`<mark>${withEscapes(text)}</mark>` : withEscapes(text),
  );
  return markup`<div class="row${differs && ' differs'}${remark && ' remark'}"><span class="sign">${differs ? sign : ' '} </span><span class="guide">${guide}</span><span class="entry">${text}</span></div>`;
}

const drawingElement = ({ label, sign, rows }: Drawing): Markup =>
  markup`<figure class="tree ${sign === '-' ? 'first' : 'second'}"><figcaption>${label}</figcaption>
<div class="rows" tabindex="0">${lines(rows.map((row) => rowElement(row, sign)))}</div></figure>`;

const excerpt = (label: string, text: string): Markup =>
  markup`<figure><figcaption>${label}</figcaption><pre tabindex="0"><code>${lines(printableLines(text))}</code></pre></figure>`;

/** The steps wrap, so that none of a command is out of sight. */
const stepsElement = (steps: readonly string[]): Markup =>
  markup`<figure class="steps"><figcaption>To see it</figcaption><pre tabindex="0">${steps.map((step) => markup`<code>${step}\n</code>`)}</pre></figure>`;

/** The two trees that were compared stay beside each other, below those of a history. */
function treesElements(drawings: readonly Drawing[]): Markup[] {
  const rows = drawings.length > 3 ? [drawings.slice(0, -2), drawings.slice(-2)] : [drawings];
  return rows.filter((row) => row.length > 0).map((row) => markup`<div class="trees">${row.map(drawingElement)}</div>`);
}

const folded = (summary: string, label: string, text: string): Markup =>
  markup`<details><summary>${summary}</summary>${excerpt(label, text)}</details>`;

/** A page that is forwarded holds all that is needed to see the failure again. */
function reproductionElement({ id, symptoms }: Finding): Content {
  const { script, case: saved } = symptoms[0]?.origin ?? {};
  if (script && !needsReplay(script))
    return folded('repro.sh, which needs no difftest', 'Save it, and run bash repro.sh', script);
  const label = `Save it, and run difftest replay ${id}.json with your command`;
  return (
    script && saved && folded('The saved case, since only difftest can inject this fault', label, renderJson(saved))
  );
}

export const field = (label: string, value: Content): Markup => markup`<dt>${label}</dt><dd>${value}</dd>`;

export function findingElement(finding: Finding, number: number, report: Report): Markup {
  const excuse = excuseOf(finding);
  const frequency = frequencyOf(finding, report);
  const others = otherSymptomsOf(finding);
  const explanation = [
    ...explanationOf(finding).map(([label, value]) => field(label, lines(printableLines(value)))),
    others.length > 0 && field('Also', markup`<ul>${others.map((title) => markup`<li>${title}</li>`)}</ul>`),
  ];
  const references = referencesOf(finding).map(([label, value]) => field(label, markup`<code>${value}</code>`));
  return lines([
    markup`<article class="card ${excuse ? 'excused' : 'failed'}" id="finding-${number}">`,
    markup`<h3>${number}. ${finding.title}</h3>`,
    markup`<p class="about"><span class="tag">${excuse ?? damageOf(finding)}</span>`,
    markup`${[frequency, excuse && 'does not fail the run'].filter(Boolean).join(' · ')}</p>`,
    finding.steps && stepsElement(finding.steps),
    ...treesElements(drawTrees(finding)),
    finding.listing && excerpt(finding.listing.label, finding.listing.text),
    markup`<dl>${explanation}</dl>`,
    finding.output ? excerpt(outputLabelOf(finding), finding.output) : undefined,
    finding.unfinished && markup`<p class="muted">${UNFINISHED}</p>`,
    reproductionElement(finding),
    markup`<dl class="references">${references}</dl>`,
    markup`</article>`,
  ]);
}
