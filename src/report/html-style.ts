import { markup } from './markup.js';

export const STYLE = markup`
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --inset: #f6f7f9; --line: #dcdfe5; --text: #1b1f27; --muted: #586170;
  --red: #b4232c; --red-wash: #fdeceb; --green: #17692f; --green-wash: #e5f6e9;
  --amber: #855400; --amber-wash: #fdf3d9; --byte: #5b3cc4;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #181c23; --inset: #12151b; --line: #2e3440; --text: #e5e8ee; --muted: #9ba4b3;
    --red: #ff8f88; --red-wash: #381d20; --green: #6fd68b; --green-wash: #15301f;
    --amber: #ecc05c; --amber-wash: #332910; --byte: #c3b1ff;
  }
}
.failed, .first { --tone: var(--red); --wash: var(--red-wash); }
.passed, .second { --tone: var(--green); --wash: var(--green-wash); }
.incomplete, .excused { --tone: var(--amber); --wash: var(--amber-wash); }

* { box-sizing: border-box; }
body {
  max-width: 62rem; margin: 0 auto; padding: 1.5rem 1rem 3rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, "Segoe UI", "Liberation Sans", sans-serif; overflow-wrap: anywhere;
}
h1, h2, h3, p, ol, ul, dl, dd, figure, pre { margin: 0; }
h1 { font-size: 1.9rem; line-height: 1.2; color: var(--tone); }
h2 { margin: 2rem 0 .7rem; font-size: 1.15rem; }
h3 { font-size: 1.05rem; line-height: 1.35; }
a { color: inherit; text-decoration-color: var(--line); text-underline-offset: .2em; }
a:hover { text-decoration-color: currentColor; }
ul { padding-left: 1.2rem; }
code, .rows { font: .85rem/1.45 var(--mono); font-variant-ligatures: none; }
/* Right-to-left letters in a name must not reorder the row: it shows bytes in their order. */
code, .entry { direction: ltr; unicode-bidi: isolate-override; white-space: pre-wrap; }
.muted, .about, dt, figcaption, .guide, .remark, th, summary { color: var(--muted); }
.muted, .about { font-size: .9rem; }

header, .card { padding: 1.1rem 1.25rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
header { border-color: var(--tone); background: var(--wash); }
header > * + * { margin-top: .4rem; }
.card + .card { margin-top: 1rem; }
.card > * + * { margin-top: .8rem; }
.card > h3 + p { margin-top: .3rem; }
article.card { border-left: 4px solid var(--tone); }
.tag { margin-right: .3rem; padding: .1rem .6rem; border-radius: 1rem; background: var(--wash); color: var(--tone); font-weight: 600; }

dl { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr); gap: .25rem 1rem; align-items: baseline; }
article dl { grid-template-columns: 4.5rem minmax(0, 1fr); }
dl:empty { display: none; }
dd { white-space: pre-wrap; }
.references { padding-top: .8rem; border-top: 1px solid var(--line); }
.references code { user-select: all; }

.trees { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(15rem, 100%), 1fr)); gap: .8rem; }
figure { overflow: hidden; border: 1px solid var(--line); border-radius: 6px; background: var(--inset); }
figcaption { padding: .25rem .7rem; border-bottom: 1px solid var(--line); font-size: .85rem; }
pre { max-height: 24rem; padding: .5rem .7rem; overflow: auto; }
pre code { white-space: pre; }
.steps code { display: block; padding-left: 4ch; text-indent: -4ch; white-space: pre-wrap; }
.rows { padding: .5rem 0; overflow-x: auto; }
.row { display: flex; padding: 0 .7rem; }
.sign, .guide { flex: none; white-space: pre; }
.entry { min-width: 10ch; }
.remark .entry { font-style: italic; }
.differs { background: var(--wash); }
.sign { color: var(--tone); font-weight: 700; }
mark { border-bottom: 2px solid; background: none; color: var(--tone); font-weight: 700; }
.byte { color: var(--byte); }
mark .byte { color: inherit; }

.chart, .tallies { display: grid; gap: .7rem 2rem; padding: 0; list-style: none; }
.tallies { grid-template-columns: repeat(auto-fill, minmax(min(16rem, 100%), 1fr)); font-size: .88rem; }
.chart li, .tallies li { display: grid; grid-template: 1fr auto / minmax(0, 1fr) auto; gap: .2rem .8rem; }
.tallies code { display: block; color: var(--muted); font-size: .75rem; }
.count { color: var(--tone); font-weight: 600; font-variant-numeric: tabular-nums; white-space: nowrap; }
.bar { grid-column: 1 / -1; height: .65rem; overflow: hidden; border-radius: 3px; background: var(--line); print-color-adjust: exact; }
.bar span { display: block; height: 100%; background: var(--tone); }
.chart .bar span { min-width: 3px; }
.tallies .bar { height: 3px; }
summary { cursor: pointer; }
details[open] summary { margin-bottom: .8rem; }

.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; overflow-wrap: normal; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem 1rem .35rem 0; text-align: left; vertical-align: top; }
td { border-top: 1px solid var(--line); }

@media (max-width: 40rem) {
  body { padding: .7rem .6rem 2rem; }
  h1 { font-size: 1.45rem; }
  header, .card { padding: .8rem; }
  article dl { grid-template-columns: minmax(0, 1fr); gap: 0; }
  article dd + dt { margin-top: .4rem; }
}
`;
