import type * as NodeFs from 'node:fs';
import type { Outcome } from '../host/outcome.js';
import { placeholdersIn } from '../host/shell.js';
import { type Bytes, utf8 } from '../tree/bytes.js';

/** What a command's placeholders stand for. */
export interface ToolInput {
  readonly tree: string;
  readonly out: string;
  readonly archive: string;
  readonly state: string;
  readonly twin: string;
  /** Which backup to save or restore, from 1. */
  readonly number: number;
  /** The case's flags, one word in each item. */
  readonly flags: readonly string[];
  /** Node's own, or the memfs volume that holds the tree. */
  readonly fs: typeof NodeFs;
}

/** A tool that runs in difftest's own process. It returns what a command would print, and fails by throwing. */
export type ToolFunction = (input: ToolInput) => unknown;

/** The placeholders that a kind can give a command. */
export type PathName = 'tree' | 'out' | 'archive' | 'state' | 'twin' | 'number';

export interface Command {
  readonly run: string | ToolFunction;
  /** What it gets appended if it has no placeholder. */
  readonly takes: readonly PathName[];
  /** Where the user typed it. */
  readonly cwd: string;
  /** For a program that difftest compiled: its files, and the compiler's command without the output. */
  readonly sources?: readonly string[];
  readonly build?: string;
  readonly env?: Readonly<Record<string, string>>;
}

/** The commands of one tool, by name: `tool`, or `pack` and `unpack`. */
export type Tool = Readonly<Record<string, Command>>;

export const isInProcess = (tool: Tool): boolean => Object.values(tool).some(({ run }) => typeof run === 'function');

/** A list is printed with a NUL after each item. */
function printed(result: unknown): Bytes {
  if (Array.isArray(result)) return result.map((item) => `${printed(item)}\0`).join('');
  if (result instanceof Uint8Array) return Buffer.from(result).toString('latin1');
  return typeof result === 'string' ? utf8(result) : '';
}

/** Calls a function as if it were a command. One that never settles is given up on, since it cannot be killed. */
export async function callFunction(run: ToolFunction, input: ToolInput, timeoutMs: number): Promise<Outcome> {
  const started = performance.now();
  let timer: NodeJS.Timeout | undefined;
  const call = async (): Promise<Partial<Outcome>> => ({ stdout: printed(await run(input)) });
  const ending = await Promise.race<Partial<Outcome>>([
    call().catch((error: unknown) => ({ code: 1, stderr: utf8(String(error)) })),
    new Promise((resolve) => {
      timer = setTimeout(() => resolve({ end: 'timeout' }), timeoutMs);
    }),
  ]);
  clearTimeout(timer);
  const ms = performance.now() - started;
  return {
    end: 'exit',
    code: 0,
    stdout: '',
    stderr: '',
    ms,
    cpuMs: 0,
    readStdin: false,
    lingered: false,
    changed: true,
    ...ending,
  };
}

/** Whether any of the commands has this placeholder. */
export const uses = (tool: Tool, placeholder: string): boolean =>
  Object.values(tool).some(
    ({ run, takes }) =>
      takes.some((name) => name === placeholder) ||
      (typeof run === 'string' && placeholdersIn(run).includes(placeholder)),
  );
