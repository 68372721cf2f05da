import { execFile } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';
import { project } from '../support/scratch.js';

export const strict = [
  '-std=c++17',
  '-Wall',
  '-Wextra',
  '-Wpedantic',
  '-Werror',
  `-I${join(project, 'native/include')}`,
];

export const sanitizers = {
  'ASan and UBSan': ['-fsanitize=address,undefined', '-fno-sanitize-recover=all'],
  TSan: ['-fsanitize=thread'],
};

/** Gives a function that compiles a source of the project. What it builds lasts as long as the test file. */
export function compiler(program = 'g++') {
  let folder: string | undefined;
  let count = 0;
  afterAll(() => folder && rmSync(folder, { recursive: true }));
  return async (source: string, flags: string[]) => {
    folder ??= mkdtempSync(join(tmpdir(), 'native-'));
    const output = join(folder, `build-${count++}`);
    await promisify(execFile)(program, [...strict, '-pthread', ...flags, source, '-o', output], { cwd: project });
    // Root runs some tests as another user.
    for (const path of [folder, output]) chmodSync(path, 0o755);
    return output;
  };
}
