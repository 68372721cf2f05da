import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { HarnessError, reasonOf } from '../errors.js';
import { interruption } from '../interrupt.js';
import { cacheFolder } from '../user-folders.js';

export interface CompilerRun {
  readonly ok: boolean;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export interface CompilerSettings {
  /** From `withBuildFolder`. The compiler keeps its temporary files there. */
  readonly folder: string;
  readonly timeoutMs?: number;
  /** Takes the output piece by piece, instead of the result. */
  readonly consume?: (piece: Buffer) => void;
}

const TIME_LIMIT_MS = 5 * 60_000;
const MOST_MESSAGE_BYTES = 16 * 2 ** 20;

/**
 * Runs its arguments, and kills its whole process group once stdin is closed. That reaches cc1plus,
 * as and ld, which outlive a g++ that is killed alone, and it works even if difftest is killed.
 */
const GUARD = 'exec 3<&0 </dev/null; { read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 & exec "$@" 3<&-';

/** A folder for one compile, which goes with all that it holds. It is in the cache, so that a binary can be renamed out of it. */
export async function withBuildFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const cache = cacheFolder();
  let folder: string;
  try {
    folder = mkdtempSync(join(cache, 'building-'));
  } catch (error) {
    throw new HarnessError(`cannot make a folder in ${cache}: ${reasonOf(error)}`);
  }
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Runs a compiler. An interruption or the time limit ends every process that it started. */
export async function runCompiler(argv: readonly string[], settings: CompilerSettings): Promise<CompilerRun> {
  const { folder, timeoutMs = TIME_LIMIT_MS, consume } = settings;
  interruption.throwIfAborted();
  const env = { ...process.env, LC_ALL: 'C', TMPDIR: folder };
  const child = spawn('/bin/sh', ['-c', GUARD, 'sh', ...argv], { detached: true, env });

  const output: Buffer[] = [];
  const messages: Buffer[] = [];
  let messageBytes = 0;
  child.stdout.on('data', consume ?? ((piece: Buffer) => output.push(piece)));
  child.stderr.on('data', (piece: Buffer) => {
    if (messageBytes < MOST_MESSAGE_BYTES) messages.push(piece);
    messageBytes += piece.length;
  });

  let timedOut = false;
  const stop = (): void => void child.stdin.destroy();
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, timeoutMs);
  interruption.addEventListener('abort', stop);
  try {
    await once(child, 'close');
  } finally {
    clearTimeout(timer);
    interruption.removeEventListener('abort', stop);
  }
  interruption.throwIfAborted();

  const stdout = Buffer.concat(output);
  if (timedOut) return { ok: false, stdout, stderr: `error: the compiler did not finish in ${timeoutMs / 1000} s` };
  const stderr = Buffer.concat(messages).toString().trimEnd();
  if (/No space left on device/.test(stderr)) throw new HarnessError('the disk is full, so nothing can be compiled');
  return { ok: child.exitCode === 0, stdout, stderr };
}
