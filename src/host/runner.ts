import { spawn } from 'node:child_process';
import type { Bytes } from '../tree/bytes.js';
import { showName } from '../tree/show.js';
import { runnerBinary } from './bundled.js';
import { HarnessError } from './errors.js';
import { interruption } from './interrupt.js';
import { encodeMessage, type Field, messageReader, Reply } from './wire.js';

/** A live native/runner process. Requests are carried out in the order in which they are made. */
export interface Runner {
  /** Its first words: the case's folder and the folder of `out`, as a tool sees them. */
  readonly greeting: readonly Bytes[];
  /** A request with no answer. It goes out with the next question, which also reports its failure. */
  tell(fields: readonly Field[]): void;
  ask(fields: readonly Field[]): Promise<Reply>;
  /** Ends whatever is running. Resolves once the runner has cleaned up and gone. */
  stop(): Promise<void>;
}

/** A system call of the runner's failed. */
export class RunnerFailure extends HarnessError {
  constructor(
    readonly operation: string,
    path: Bytes,
    readonly reason: string,
  ) {
    super(`${operation}${path && ` ${showName(path.slice(-200))}`}: ${reason}`);
  }
}

const LARGEST_PIECE = 1 << 20;

function stoppedUnexpectedly(how: string): HarnessError {
  const hint = how === 'EACCES' ? ' If the cache is on a noexec mount, set XDG_CACHE_HOME to another folder.' : '';
  return new HarnessError(`the runner stopped unexpectedly (${how}).${hint}`);
}

export async function startRunner(args: readonly string[]): Promise<Runner> {
  const binary = await runnerBinary();
  interruption.throwIfAborted();
  // Detached, so that Ctrl-C reaches difftest alone and a tool has no terminal to read from.
  const child = spawn(binary, args, { detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
  if (child.pid === undefined) {
    const error = await new Promise<NodeJS.ErrnoException>((resolve) => child.once('error', resolve));
    throw stoppedUnexpectedly(error.code ?? error.message);
  }
  // Writing fails only when the runner is gone, and that is reported with its exit status.
  child.stdin.on('error', () => undefined);

  const waiting: { resolve(reply: Reply): void; reject(error: unknown): void }[] = [];
  let unsent = '';
  let broken: unknown;

  const breakOff = (error: unknown): void => {
    broken ??= error;
    child.stdin.end();
    for (const waiter of waiting.splice(0)) waiter.reject(broken);
  };
  const onInterrupt = (): void => breakOff(interruption.reason);
  interruption.addEventListener('abort', onInterrupt);
  const gone = new Promise<void>((resolve) => {
    child.once('close', (status, signal) => {
      interruption.removeEventListener('abort', onInterrupt);
      breakOff(stoppedUnexpectedly(signal ?? `exit ${status}`));
      resolve();
    });
  });

  const read = messageReader(([status, ...fields]) => {
    if (status === 'ok') return waiting.shift()?.resolve(new Reply(fields));
    const [operation = '', path = '', reason = ''] = fields;
    waiting.shift()?.reject(new RunnerFailure(operation, path, reason));
  });
  child.stdout.on('data', (piece: Buffer) => read(piece.toString('latin1')));

  const answer = (): Promise<Reply> =>
    new Promise((resolve, reject) => (broken ? reject(broken) : waiting.push({ resolve, reject })));
  const flush = (): void => {
    if (!broken) child.stdin.write(unsent, 'latin1');
    unsent = '';
  };
  const tell = (fields: readonly Field[]): void => {
    unsent += encodeMessage(fields);
    if (unsent.length > LARGEST_PIECE) flush();
  };
  return {
    greeting: (await answer()).fields,
    tell,
    ask(fields) {
      tell(fields);
      flush();
      return answer();
    },
    stop() {
      breakOff(new HarnessError('the runner was stopped'));
      return gone;
    },
  };
}
