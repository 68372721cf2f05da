import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { compiler } from '../native/compile.js';
import { lacks } from '../support/needs.js';
import { project } from '../support/scratch.js';
import { inBox, shell } from './setups.js';

describe.skipIf(lacks('clang++'))('built by clang', () => {
  const compile = compiler('clang++');

  test('the runner has no warnings, and runs and traces a command', async () => {
    const runner = await compile('native/runner/main.cpp');
    await inBox({ launcher: `exec ${runner} "$@"` }, async (box) => {
      box.apply([{ op: 'write', path: 'a', data: ['<', ['ab', 3000]] }]);
      const { code, trace } = await shell(box, 'cat a >out', { trace: true });
      expect([code, trace?.calls[0]?.path]).toEqual([0, 'out']);
      expect(await box.scan('out')).toMatchObject([{ data: ['<', ['ab', 3000]] }]);
    });
  });
});

test('g++ has no warnings about the runner', () => {
  const flags = ['-std=c++17', '-Wall', '-Wextra', '-Wpedantic', '-fsyntax-only'];
  const { status, stderr } = spawnSync('g++', [...flags, 'native/runner/main.cpp'], { cwd: project, encoding: 'utf8' });
  expect([status, stderr]).toEqual([0, '']);
});
