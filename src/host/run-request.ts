import { type Bytes, utf8 } from '../tree/bytes.js';
import type { Injection } from './calls.js';
import { HarnessError } from './errors.js';
import { DEFAULT_LIMITS, type Limits, type Outcome } from './outcome.js';
import type { Runner } from './runner.js';
import { injectionFields, readTrace } from './trace-request.js';
import { counted, type Field, type Reply } from './wire.js';

/** One run of a program in a box. It needs `argv` or `rawArgv`. */
export interface Run extends Partial<Limits> {
  readonly argv?: readonly string[];
  /** The arguments byte for byte, so that they need not be UTF-8. It is used instead of `argv`. */
  readonly rawArgv?: readonly Bytes[];
  /** By default, the box's folder. */
  readonly cwd?: string;
  /** Added to difftest's own environment. */
  readonly env?: Readonly<Record<string, string>>;
  readonly stdin?: Bytes;
  /** Records its calls on the box's folders, in `Outcome.trace`. See `Box.whyNoTracing`. */
  readonly trace?: boolean;
  /** A fault to inject. The run is then traced too. */
  readonly inject?: Injection;
}

const isTraced = (run: Run): boolean => run.trace === true || run.inject !== undefined;

const encodeText = (text: string): Bytes => (/[^\0-\x7f]/.test(text) ? utf8(text) : text);

function argumentsOf(run: Run): readonly Bytes[] {
  const argv = run.rawArgv ?? run.argv?.map(encodeText) ?? [];
  if (argv.length === 0) throw new TypeError('a run needs a program, in argv or rawArgv');
  if (argv.some((word) => word.includes('\0'))) throw new TypeError('an argument cannot hold a NUL byte');
  return argv;
}

function environmentOf(run: Run, folder: string): Bytes[] {
  const variables: Record<string, string> = { TMPDIR: `${folder}/tmp`, PWD: run.cwd ?? folder, ...run.env };
  if (isTraced(run)) {
    // LeakSanitizer would fail the program, since it cannot trace what is traced already.
    const options = variables.LSAN_OPTIONS ?? process.env.LSAN_OPTIONS;
    variables.LSAN_OPTIONS = options ? `${options}:detect_leaks=0` : 'detect_leaks=0';
  }
  return Object.entries(variables).map(([name, value]) => encodeText(`${name}=${value}`));
}

/** A run as native/runner/serve.hpp reads it. */
function runRequest(run: Run, folder: string): Field[] {
  return [
    'run',
    Math.ceil(run.timeoutMs ?? DEFAULT_LIMITS.timeoutMs),
    run.outputBytes ?? DEFAULT_LIMITS.outputBytes,
    run.diskBytes ?? DEFAULT_LIMITS.diskBytes,
    run.memoryBytes ?? DEFAULT_LIMITS.memoryBytes,
    encodeText(run.cwd ?? folder),
    run.stdin ?? '',
    ...counted(environmentOf(run, folder)),
    ...counted(argumentsOf(run)),
    isTraced(run) ? 1 : 0,
    ...(run.inject ? injectionFields(run.inject) : []),
  ];
}

const readOutcome = (reply: Reply): Outcome => ({
  end: reply.bytes() as Outcome['end'],
  code: reply.number(),
  stdout: reply.bytes(),
  stderr: reply.bytes(),
  ms: reply.number() / 1000,
  cpuMs: reply.number() / 1000,
  readStdin: reply.flag(),
  lingered: reply.flag(),
  changed: reply.flag(),
});

/** Whether the disk ran out of room before the tool had used up its quota. */
function ranOutOfRoom(run: Run, outcome: Outcome, freeBytes: number): boolean {
  if (outcome.end === 'quota') return false;
  if (freeBytes < 4096) return true;
  const wasToldSo = run.inject?.effect === 'error' && run.inject.errno === 'ENOSPC';
  if (wasToldSo && outcome.trace?.fired !== undefined) return false;
  // A tool may have removed what it could not finish, so the disk need not be full any more.
  const isSmall = freeBytes < (run.diskBytes ?? DEFAULT_LIMITS.diskBytes);
  return isSmall && /No space left on device|ENOSPC/.test(outcome.stderr);
}

export async function runIn(runner: Runner, folder: string, run: Run): Promise<Outcome> {
  const reply = await runner.ask(runRequest(run, folder));
  const untraced = readOutcome(reply);
  const freeBytes = reply.number();
  const outcome = isTraced(run) ? { ...untraced, trace: readTrace(reply, run.inject) } : untraced;
  if (ranOutOfRoom(run, outcome, freeBytes))
    throw new HarnessError(
      'the disk that holds the workspace is full. Free some space, or choose another with --workdir.',
    );
  return outcome;
}
