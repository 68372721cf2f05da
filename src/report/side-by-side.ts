import { spaces, widthOf } from './columns.js';
import type { Drawing } from './draw-tree.js';
import { type Ink, paint, type Style } from './paint.js';

const GAP = 4;

interface Line {
  readonly text: string;
  readonly width: number;
}

function linesOf({ label, sign, rows }: Drawing, style: Style): Line[] {
  const ink: Ink = sign === '-' ? 'red' : 'green';
  return [
    { text: `  ${paint(style, label, 'dim')}`, width: 2 + widthOf(label) },
    ...rows.map(({ guide, spans, differs, remark }) => ({
      text: [
        differs ? paint(style, `${sign} `, ink) : '  ',
        paint(style, guide, 'dim'),
        ...spans.map(({ text, marked }) =>
          marked ? paint(style, text, ink, 'inverse') : remark ? paint(style, text, 'dim') : text,
        ),
      ].join(''),
      width: 2 + widthOf(guide + spans.map((span) => span.text).join('')),
    })),
  ];
}

const widest = (lines: readonly Line[]): number => Math.max(0, ...lines.map((line) => line.width));

function joined(left: readonly Line[], right: readonly Line[]): Line[] {
  const column = widest(left) + GAP;
  return Array.from({ length: Math.max(left.length, right.length) }, (_, at) => {
    const [first = { text: '', width: 0 }, second] = [left[at], right[at]];
    return second
      ? { text: first.text + spaces(column - first.width) + second.text, width: column + second.width }
      : first;
  });
}

/** Drawings as lines of text: beside each other as far as they fit, and then below. */
export function sideBySide(drawings: readonly Drawing[], style: Style): string[] {
  const bands: Line[][] = [];
  for (const lines of drawings.map((drawing) => linesOf(drawing, style))) {
    const last = bands.at(-1);
    if (last && widest(last) + GAP + widest(lines) <= style.width) bands[bands.length - 1] = joined(last, lines);
    else bands.push(lines);
  }
  return bands.flat().map(({ text }) => text);
}
