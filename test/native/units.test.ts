import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runMatrix } from '../../src/matrix/program.js';
import { lacks } from '../support/needs.js';
import { project, scratch } from '../support/scratch.js';
import { compiler, strict } from './compile.js';

const compile = compiler();
const compileWithClang = compiler('clang++');

const units = join(project, 'native/test');
const names = readdirSync(units).filter((name) => name.endsWith('.cpp'));

test.each(names)('%s compiles without a warning, and passes under the whole matrix', async (name) => {
  const report = await runMatrix({
    files: [join(units, name)],
    flags: [...strict, '-g1'],
    args: [],
    seed: 0,
    timeoutMs: 60_000,
  });
  expect(report).toMatchObject({ findings: [], runs: 4 });
  // To count allocations, the pool's test has a `new` of its own, which ASan cannot tell from malloc.
  const unseen = name === 'pool_test.cpp' ? ['mismatched frees under ASan'] : [];
  expect(report.notChecked.map(({ what }) => what).filter((what) => what.endsWith('San'))).toEqual(unseen);
  expect(report.checks.map(({ run }) => run)).toEqual([1, 1, 1, 1, 1]);
});

test('the test of SHA-256 takes every path that this processor has', async () => {
  const { status, stdout, stderr } = spawnSync(await compile('native/test/sha256_test.cpp'), { encoding: 'utf8' });
  const accelerated = process.arch === 'x64' && /\bsha_ni\b/.test(readFileSync('/proc/cpuinfo', 'utf8'));
  expect([status, stdout, stderr]).toEqual([0, accelerated ? 'portable and accelerated\n' : 'portable\n', '']);
});

test.skipIf(lacks('clang++'))('clang++ builds the command without a warning', async () => {
  const hasher = await compileWithClang('native/hasher/main.cpp');
  expect(spawnSync(hasher, [scratch()], { encoding: 'utf8' }).stdout).toMatch(/^e3b0c442/);
});
