import { constants } from 'node:os';
import type { Bytes } from '../tree/bytes.js';
import type { Trace } from './calls.js';

export interface Limits {
  readonly timeoutMs: number;
  /** Of stdout and stderr together. */
  readonly outputBytes: number;
  /** What its case's folders may hold: the blocks of each file, and 4 KiB for each entry. Holes are free. */
  readonly diskBytes: number;
  /** Resident, over all its processes. A page that they share counts once. */
  readonly memoryBytes: number;
}

export const DEFAULT_LIMITS: Limits = {
  timeoutMs: 10_000,
  outputBytes: 4 * 2 ** 20,
  diskBytes: 256 * 2 ** 20,
  memoryBytes: 2 * 2 ** 30,
};

/** How one run of a program went. */
export interface Outcome {
  /** All but the first two mean that it was killed at a limit. */
  readonly end: 'exit' | 'signal' | 'timeout' | 'flood' | 'quota' | 'memory';
  /** The exit status, or the signal's number. */
  readonly code: number;
  readonly stdout: Bytes;
  readonly stderr: Bytes;
  readonly ms: number;
  /** User and system time, over all its processes. */
  readonly cpuMs: number;
  readonly readStdin: boolean;
  /** It left processes behind, which were killed. */
  readonly lingered: boolean;
  /** It may have touched something in its case's folders that `Box.clear` did not open to it. */
  readonly changed: boolean;
  /** Only if the run asked for `trace` or `inject`. */
  readonly trace?: Trace;
}

export const succeeded = (outcome: Outcome): boolean => outcome.end === 'exit' && outcome.code === 0;

const FATAL = ['SIGILL', 'SIGTRAP', 'SIGABRT', 'SIGBUS', 'SIGFPE', 'SIGKILL', 'SIGSEGV', 'SIGTERM'];

/** The signal that killed it. A shell reports one as an exit status of 128 and its number. */
export function fatalSignal({ end, code }: Outcome): string | undefined {
  const nameOf = (number: number): string | undefined =>
    Object.entries(constants.signals).find(([, value]) => value === number)?.[0];
  if (end === 'signal') return nameOf(code) ?? `signal ${code}`;
  const name = end === 'exit' && code > 128 ? nameOf(code - 128) : undefined;
  return name && FATAL.includes(name) ? name : undefined;
}
