import { accessSync, constants, readdirSync } from 'node:fs';
import { delimiter } from 'node:path';
import type { Bytes } from '../tree/bytes.js';
import { programsCalled } from './build/inputs.js';
import { runCompiler, withBuildFolder } from './build/run-compiler.js';
import { UsageError } from './errors.js';

export interface Said {
  readonly ok: boolean;
  readonly stdout: Bytes;
  readonly messages: string;
}

function programsIn(folder: string): string[] {
  try {
    accessSync(folder, constants.X_OK);
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Some systems install only a numbered name, such as clang++-18. */
function findClang(): string {
  const names = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => programsIn(folder));
  const numbered = names.filter((name) => /^clang\+\+-\d+$/.test(name));
  numbered.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  return names.includes('clang++') ? 'clang++' : (numbered[0] ?? 'clang++');
}

let found: string | undefined;

function clangProgram(): string {
  found ??= process.env.CLANGXX || findClang();
  return found;
}

/** Runs clang. Given `consume`, its output goes there piece by piece instead of into the result. */
export async function clang(args: readonly string[], consume?: (piece: Bytes) => void): Promise<Said> {
  const program = clangProgram();
  if (programsCalled(program).length === 0)
    throw new UsageError(
      `${program} is not installed, and the functions come from its syntax tree. Install it (apt install clang, dnf install clang), or name another in CLANGXX.`,
    );
  const argv = [program, '-fno-color-diagnostics', '-Qunused-arguments', ...args];
  const take = consume && ((piece: Buffer): void => consume(piece.toString('latin1')));
  const { ok, stdout, stderr } = await withBuildFolder((folder) => runCompiler(argv, { folder, consume: take }));
  return { ok, stdout: stdout.toString('latin1'), messages: stderr };
}

export async function clangVersion(): Promise<string> {
  const { stdout } = await clang(['-dumpversion']);
  return stdout.trim();
}
