import { resolve } from 'node:path';
import { withBox } from '../host/box.js';
import { compiler, compilerWords } from '../host/compile.js';
import { succeeded } from '../host/outcome.js';
import { inParallel } from '../host/parallel.js';
import { hyphenated, isUserFile, plainName } from '../host/sanitizer-report.js';
import type { NotChecked } from '../report/schema.js';
import { toText } from '../tree/bytes.js';
import { ANALYZER, BASE_FLAGS } from './checks.js';
import type { Sighting } from './sighting.js';

const TIMEOUT_MS = 60_000;

// With its default limits the analyzer spends minutes inside the standard library.
const FLAGS = [
  '-fanalyzer',
  '--param=analyzer-max-enodes-per-program-point=2',
  '--param=analyzer-bb-explosion-factor=2',
  '-fdiagnostics-path-format=none',
  '-Wno-error',
];

const MESSAGE = /^(?:.*: )?In [\w ]+ '(.*)'[:,]$|^(.+?):(\d+):\d+: warning: (.*) \[-Wanalyzer-([\w-]+)\]$/gm;

/** The analyzer is written for C: it believes that `new` can return null, and loses track of values in the library. */
const MISREADS_CPP = /operator new|<unknown>|<anonymous>|\b__\w|\b_M_/;

function parseAdvice(messages: string, userFiles: readonly string[]): Sighting[] {
  const advice: Sighting[] = [];
  let within = '';
  for (const [output, signature, file = '', line, text = '', warning = ''] of messages.matchAll(MESSAGE)) {
    if (signature) within = plainName(signature.replace(/ \[with .*/, ''));
    if (signature || MISREADS_CPP.test(text) || !isUserFile(file, userFiles)) continue;
    const frame = { function: within, file: resolve(file), line: Number(line) };
    advice.push({ check: ANALYZER, kind: hyphenated(warning), severity: 'advice', diagnosed: true, frame, output });
  }
  return advice;
}

export interface Analysis {
  readonly advice: readonly Sighting[];
  readonly notChecked: readonly NotChecked[];
}

/** GCC's opinion of some sources. It runs in a box, for the limits on time and memory. */
export async function analyze(
  sources: readonly string[],
  flags: readonly string[],
  userFiles: readonly string[],
): Promise<Analysis> {
  const command = [...compilerWords(), ...BASE_FLAGS, ...flags, ...FLAGS, '-S', '-o', '/dev/null'];
  const outcomes = await inParallel(sources, (source) =>
    withBox({}, (box) => box.run({ argv: [...command, resolve(source)], env: { LC_ALL: 'C' }, timeoutMs: TIMEOUT_MS })),
  );
  const advice = outcomes.flatMap(({ stderr }) => parseAdvice(toText(stderr), userFiles));
  const failed = outcomes.find((outcome) => !succeeded(outcome));
  if (!failed) return { advice, notChecked: [] };
  const why =
    failed.end === 'exit'
      ? `${compiler()} -fanalyzer failed: ${/error: (.*)/.exec(toText(failed.stderr))?.[1] ?? `status ${failed.code}`}`
      : 'it ran out of time or memory';
  return { advice, notChecked: [{ what: ANALYZER, why }] };
}
