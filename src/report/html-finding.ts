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
import { type Content, lines, type Markup, markup } from './markup.js';
import type { Finding, Report } from './schema.js';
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

export const field = (label: string, value: Content): Markup => markup`<dt>${label}</dt><dd>${value}</dd>`;

export function findingElement(finding: Finding, number: number, report: Report): Markup {
  const excuse = excuseOf(finding);
  const drawings = drawTrees(finding);
  const frequency = frequencyOf(finding, report);
  const script = finding.symptoms[0]?.origin?.script;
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
    finding.steps && excerpt('To see it', finding.steps.join('\n')),
    drawings.length > 0 && markup`<div class="trees">${drawings.map(drawingElement)}</div>`,
    finding.listing && excerpt(finding.listing.label, finding.listing.text),
    markup`<dl>${explanation}</dl>`,
    finding.output ? excerpt(outputLabelOf(finding), finding.output) : undefined,
    finding.unfinished && markup`<p class="muted">${UNFINISHED}</p>`,
    script &&
      markup`<details><summary>repro.sh, which needs no difftest</summary>${excerpt('Save it, and run bash repro.sh', script)}</details>`,
    markup`<dl class="references">${references}</dl>`,
    markup`</article>`,
  ]);
}
