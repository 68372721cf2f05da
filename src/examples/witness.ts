// Whether an example really calls its function. Clang builds a copy of it in which the function's
// declarations draw a warning from each use, and its body announces that it runs.
import { readFileSync } from 'node:fs';
import { withBox } from '../host/box.js';
import { clang } from '../host/clang.js';
import { withScratch } from '../host/scratch.js';
import type { Bytes } from '../tree/bytes.js';
import type { Api } from './api.js';
import type { Reject } from './causes.js';
import type { Headers } from './headers.js';
import { type Line, linesOf, type Place, UNIT_NAME, unitOf } from './preprocessed.js';

const USE = 'difftest_use';
const RUN = 'difftest_run';
const MARK = ` __attribute__((diagnose_if(true, "${USE}", "warning"))) `;

/** A definition inherits its declaration's section, whose name then shows in the binary. */
const SECTION = 'difftest_defined';
const MARK_OF_UNDEFINED = `${MARK}__attribute__((section("${SECTION}"))) `;

const isUndefined = ({ bodies, isDefaulted }: Api): boolean => bodies.length === 0 && !isDefaulted;

/** The probe ends the program with this status, since nothing after the first call matters. */
const CALLED = 86;
// Under a name of its own, `_exit` clashes with no header's declaration of it.
const PRELUDE = `void difftest_exit(int) __asm__("_exit"); static void ${RUN}() { difftest_exit(${CALLED}); }`;

/** Generous, since the example has already been seen to end in time. */
const TIME_LIMIT_MS = 10_000;

/** A macro that the example defines can move a token along its line. */
function columnOf({ column, token }: Place, text: Bytes): number {
  if (text.startsWith(token, column)) return column;
  const [before, after] = [text.lastIndexOf(token, column), text.indexOf(token, column)];
  return before < 0 || (after >= 0 && after - column < column - before) ? after : before;
}

function marked(line: Line, api: Api): Line {
  const columns = (places: readonly Place[]): number[] =>
    places
      .filter((place) => place.line === line.number && place.file === line.file)
      .map((place) => columnOf(place, line.text))
      .filter((column) => column >= 0);
  const mark = isUndefined(api) ? MARK_OF_UNDEFINED : MARK;
  const insertions = [
    // No attribute may stand inside a qualified name. Such a definition inherits the mark.
    ...columns(api.names).flatMap((at) => (/::\s*$/.test(line.text.slice(0, at)) ? [] : [{ at, text: mark }])),
    ...columns(api.bodies).map((at) => ({ at: at + 1, text: ` ::${RUN}(); ` })),
  ].sort((a, b) => b.at - a.at);
  const text = insertions.reduce((whole, { at, text }) => whole.slice(0, at) + text + whole.slice(at), line.text);
  // A pragma could silence the warning.
  return { ...line, text: /^\s*#\s*pragma\s+(GCC|clang)\s+diagnostic/.test(text) ? '' : text };
}

/** Clang's messages on a unit, with the places that its lines came from. */
const relocated = (messages: string, lines: readonly Line[]): string =>
  messages.replace(new RegExp(`${UNIT_NAME}:(\\d+):\\d+`, 'g'), (_, at: string) => {
    const line = lines[Number(at) - 1];
    return `${line?.file}:${line?.number}`;
  });

const never = (detail: string): Reject => ({ cause: 'never-calls', detail });

/** How a call was shown: the function's body `ran`, or the example only `named` it, where no more can be seen. */
export type Call = 'ran' | 'named';

/** How the example at `source` calls `api`, or why its card is rejected. */
export const witnessCall = (source: string, api: Api, headers: Headers): Promise<Call | Reject> =>
  withScratch(async (scratch) => {
    const preprocessed = await clang([...headers.flags, '-w', '-E', source]);
    if (!preprocessed.ok)
      return { cause: 'call-unconfirmed', detail: 'clang cannot preprocess it', output: preprocessed.messages };
    const lines = [
      { file: '', number: 0, text: PRELUDE },
      ...linesOf(preprocessed.stdout, headers.pathOf).map((line) => marked(line, api)),
    ];
    if (!lines.some(({ text }) => text.includes(USE))) return never('it does not include the declaration');

    const [copy, binary] = [scratch.write('marked.ii', unitOf(lines).text), scratch.path('marked')];
    const warnings = ['-Wno-everything', '-Wuser-defined-warnings', '-ferror-limit=0', '-fno-caret-diagnostics'];
    const { ok, messages } = await clang([copy, ...headers.flags, ...warnings, '-O0', '-o', binary]);
    const users = [...messages.matchAll(new RegExp(`:(\\d+):\\d+: \\w+: ${USE}`, 'g'))].map(
      ([, at]) => lines[Number(at) - 1]?.file ?? '',
    );
    // The standard library counts as the example, for which it calls comparisons, hashes and constructors.
    const named = users.some((file) => !headers.isOurs(file));
    // The probe is no constant expression, so an error about it shows a call at compile time.
    const evaluated = !ok && messages.includes(RUN);
    if (ok && isUndefined(api) && readFileSync(binary).includes(SECTION))
      return never('it defines the function itself');
    if (named && evaluated) return 'ran';
    if (named && (!ok || api.bodies.length === 0)) return 'named';
    if (!ok && !evaluated)
      return { cause: 'call-unconfirmed', detail: 'clang cannot build it', output: relocated(messages, lines) };
    // A virtual function is also called by the name of the one that it overrides.
    if (!named && !(api.isVirtual && ok)) return never('no call in the example itself resolves to this function');

    const outcome = await withBox({}, (box) => box.run({ argv: [binary], timeoutMs: TIME_LIMIT_MS }));
    if (outcome.end === 'exit' && outcome.code === CALLED) return 'ran';
    return never(named ? 'it names the function, but that code never runs' : 'the function never runs');
  });
