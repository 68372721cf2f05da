import { chmodSync, copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { afterAll, expect, vi } from 'vitest';
import { compile } from '../../src/host/compile.js';
import { project } from '../support/scratch.js';

export const strict = [
  '-std=c++17',
  '-Wall',
  '-Wextra',
  '-Wpedantic',
  '-Werror',
  `-I${join(project, 'native/include')}`,
];

/**
 * Gives a function that compiles a source of the project, with no warning. The build is cached, and is copied to a
 * folder that lasts as long as the test file, since root runs some tests as a user who cannot enter the cache.
 */
export function compiler(program = 'g++') {
  let folder: string | undefined;
  afterAll(() => folder && rmSync(folder, { recursive: true }));
  return async (source: string, flags: string[] = []) => {
    vi.stubEnv('CXX', program);
    const { name } = parse(source);
    const built = await compile({ name, sources: [join(project, source)], flags: [...strict, '-pthread', ...flags] });
    expect(built).toMatchObject({ ok: true, messages: '' });
    folder ??= mkdtempSync(join(tmpdir(), 'native-'));
    chmodSync(folder, 0o755);
    return copyInto(folder, built.binary, name);
  };
}

/** A copy of a program that any user can run. */
export function copyInto(folder: string, program: string, name: string) {
  const copy = join(folder, name);
  copyFileSync(program, copy);
  chmodSync(copy, 0o755);
  return copy;
}
