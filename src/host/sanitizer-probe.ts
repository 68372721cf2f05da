// Finds out by experiment what a sanitizer sees in one binary. The experiment is native/gate/probe.cpp.
import { constants } from 'node:os';
import { toText } from '../tree/bytes.js';
import { withBox } from './box.js';
import { type Outcome, succeeded } from './outcome.js';
import { parseDefect } from './sanitizer-report.js';

export type Probed =
  /** A correct program fails, or the experiment did not get to its end. */
  | { readonly kind: 'broken'; readonly complaint: string }
  /** The planted defects, in words such as "use after free". */
  | { readonly kind: 'ran'; readonly caught: readonly string[]; readonly missed: readonly string[] };

const TIME_LIMIT_MS = 120_000;
const PLANTED = /\nplanted: (-?\d+) (.*)\n/;

/** A sanitizer reports these for any crash, whether or not it saw the defect that led there. */
const CRASHES = ['segmentation-fault', 'abort', 'arithmetic-fault', 'bus-error', 'illegal-instruction'];

/** The low seven bits of a status from `waitpid` are the signal that ended the process. */
const isTrap = (status = '0'): boolean =>
  [constants.signals.SIGILL, constants.signals.SIGTRAP].includes(Number(status) & 0x7f);

function complaintOf({ stderr, end, code }: Outcome): string {
  const said = toText(stderr).match(/^.*[a-z]{3}.*$/m)?.[0] ?? `${end} ${code}`;
  const hint = /unexpected memory mapping|DEADLYSIGNAL/.test(stderr) ? '; try difftest under setarch -R' : '';
  return said.replace(/^==\d+==| 0x\S+/g, '') + hint;
}

/** Runs the probe that is linked into `binary`. `env` holds the options of the sanitizer called `name`. */
export async function runProbe(binary: string, name: string, env: Readonly<Record<string, string>>): Promise<Probed> {
  // Without symbols a report comes many times sooner.
  const quick = Object.fromEntries(Object.entries(env).map(([key, value]) => [key, `${value}:symbolize=0`]));
  const outcome = await withBox({}, (box) =>
    box.run({ argv: [binary], env: { ...quick, DIFFTEST_PROBE: name }, timeoutMs: TIME_LIMIT_MS }),
  );
  // Each trial gives three pieces: what it printed, its status and its words. The first has no defect.
  const [, controlStatus, , ...pieces] = toText(outcome.stderr).split(PLANTED);
  if (!succeeded(outcome) || controlStatus !== '0') return { kind: 'broken', complaint: complaintOf(outcome) };

  // With a flag such as -fsanitize-trap, the first defect and every other one stop the program without a report.
  const traps = isTrap(pieces[1]);
  const caught: string[] = [];
  const missed: string[] = [];
  for (let at = 0; at + 2 < pieces.length; at += 3) {
    const [printed = '', status, words = ''] = pieces.slice(at, at + 3);
    const defect = parseDefect(printed, []);
    const isReported = defect?.sanitizer === name && !CRASHES.includes(defect.kind);
    if (isReported || (traps && isTrap(status))) caught.push(words);
    else missed.push(words);
  }
  return { kind: 'ran', caught, missed };
}
