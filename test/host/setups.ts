import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { type Box, type BoxOptions, openBox } from '../../src/host/box.js';
import * as bundled from '../../src/host/bundled.js';
import { compile } from '../../src/host/compile.js';
import type { Confinement } from '../../src/host/confinement.js';
import type { Outcome } from '../../src/host/outcome.js';
import type { Run } from '../../src/host/run-request.js';
import { project, scratch } from '../support/scratch.js';

/** Whether a test can make user and mount namespaces of its own. In CI it must. */
export const lacksNamespaces = !process.env.CI && spawnSync('unshare', ['-rm', 'true']).status !== 0;

const isRoot = process.getuid?.() === 0;

export interface Setup extends BoxOptions {
  /** If the tests run as root, the runner runs as nobody. */
  readonly ordinaryUser?: boolean;
  /** A shell script that is started in place of the runner, which is "$RUNNER" there. */
  readonly launcher?: string;
}

export const CONFINEMENTS: Confinement[] = lacksNamespaces ? ['none'] : ['namespaces', 'landlock', 'none'];

/** Each confinement, with and without root, named for `test.each`. */
export const SETUPS: [name: string, setup: Setup][] = CONFINEMENTS.flatMap((confinement): [string, Setup][] => {
  const ordinary: [string, Setup] = [`${confinement}, as an ordinary user`, { confinement, ordinaryUser: true }];
  return isRoot ? [[`${confinement}, as root`, { confinement }], ordinary] : [ordinary];
});

/** The second and third arguments are the workspaces, which root has just made. */
const AS_NOBODY = `for folder in "$2" "$3"; do case $folder in /*) chown 65534:65534 "$folder" ;; esac; done
exec setpriv --reuid=65534 --regid=65534 --clear-groups "$RUNNER" "$@"`;

/** A copy of a program that any user can run, for as long as the calling test lasts. */
export function publicCopy(program: string): string {
  const copy = join(scratch(), 'program');
  copyFileSync(program, copy);
  return copy;
}

/** Builds one of the programs in this folder. */
export async function build(name: string, flags: readonly string[] = []): Promise<string> {
  const sources = [join(project, `test/host/${name}.cpp`)];
  const built = await compile({ name, sources, flags: ['-std=c++17', '-pthread', ...flags] });
  if (!built.ok) throw new Error(built.messages);
  return built.binary;
}

export function script(text: string): string {
  const path = join(scratch(), 'script');
  writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return path;
}

async function open({ ordinaryUser, launcher, ...options }: Setup): Promise<Box> {
  const launch = ordinaryUser && isRoot ? AS_NOBODY : launcher;
  if (!launch) return openBox(options);
  const runner = publicCopy(await bundled.runnerBinary());
  const replaced = vi.spyOn(bundled, 'runnerBinary').mockResolvedValue(script(`RUNNER=${runner}\n${launch}`));
  try {
    return await openBox(options);
  } finally {
    replaced.mockRestore();
  }
}

/** Like `withBox`, for a setup. */
export async function inBox<T>(setup: Setup, use: (box: Box) => Promise<T>): Promise<T> {
  const box = await open(setup);
  try {
    return await use(box);
  } finally {
    await box.close();
  }
}

export const shell = (box: Box, line: string, run: Run = {}): Promise<Outcome> =>
  box.run({ argv: ['bash', '-c', line], ...run, env: { LC_ALL: 'C', ...run.env } });

/** A folder outside any box, with `file` in it. */
export function makeDecoy(): string {
  const decoy = join(scratch(), 'decoy');
  mkdirSync(decoy);
  writeFileSync(join(decoy, 'file'), 'precious', { mode: 0o640 });
  return decoy;
}
