import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import { randomSeed } from '../../src/host/random-seed.js';
import { runPoolGate } from '../../src/matrix/pool/gate.js';
import { failingFindings } from '../../src/report/verdict.js';
import { difftest } from '../support/difftest.js';
import { buildScratch, project } from '../support/scratch.js';

const specimen = (name: string): string => join(project, `test/specimens/pools/${name}.hpp`);
const command = (header: string) => difftest(['pool', header, '--operations', '20000', '--check', 'plain', '--json']);

async function gate(header: string, options = {}) {
  // The standard headers of C++17 compile in half the time.
  const usual = { flags: ['-std=c++17'], operations: 20_000, timeoutMs: 120_000, seed: randomSeed(), timed: false };
  return (await runPoolGate({ header, ...usual, ...options })).report;
}

function switched(faults: string, options = {}) {
  vi.stubEnv('FAULTS', faults);
  return gate(specimen('switchable'), { checks: ['plain'], ...options });
}

afterEach(() => vi.unstubAllEnvs());

const cellsOf = (report) => report.tables[0].rows.flat();
const CLEAN = ['none', 'clean', 'clean', 'clean', 'clean', 'clean'];

test('a correct pool of quite another make raises no alarm', async () => {
  const report = await gate(specimen('roomy'), { timed: true });
  expect([report.findings, cellsOf(report), report.tables.length]).toEqual([[], CLEAN, 2]);
  expect(report.notes.join()).toContain('no LockedPool');
});

test('a pool that fails only when it is optimised does not pass', async () => {
  const header = join(buildScratch(), 'pool.hpp');
  const source = readFileSync(specimen('correct'), 'utf8');
  writeFileSync(header, source.replace('T* acquire() {', '$&\n#ifdef __OPTIMIZE__\nreturn nullptr;\n#endif'));
  const report = await gate(header, { checks: ['plain'], timed: true });
  expect(report.findings).toMatchObject([{ id: 'optimised-failure', severity: 'crash' }]);
});

const SPEAKS = { plain: /the mirror/, ASan: /AddressSanitizer/, UBSan: /runtime error/, TSan: /ThreadSanitizer/ };

test.each([
  ['off_by_one', 'heap-buffer-overflow.pool-pool', 'ASan', 0],
  ['misaligned', 'misaligned', 'UBSan', 1],
  ['double_release', 'double-release', 'plain', 3],
  ['stays_exhausted', 'null-when-not-full', 'plain', 1027],
  ['early_unlock', 'locked-race', 'TSan', expect.any(Number)],
])('%s fails for its own reason', async (name, id, check, operations) => {
  const report = await gate(specimen(name));
  expect(report.findings).toMatchObject([{ id, operations }]);
  const [{ columns, rows }] = report.tables;
  expect(rows[0][columns.indexOf(check)]).toBe('found');
  expect(report.findings[0].output ?? 'the mirror').toMatch(SPEAKS[check]);
  expect(failingFindings(report)).toHaveLength(1);
});

test.each([
  ['free-first', 'slot-twice', 4],
  ['narrow-stride', 'slots-overlap', 2],
  ['lose-last', 'null-when-not-full', 1024],
  ['overfill', 'not-null-when-full', 1025],
  ['acquire-scribbles', 'contents-changed', 2],
  ['release-scribbles', 'contents-changed', 3],
  ['refuse-last', 'live-refused', 1025],
  ['refuse-but-free', 'double-release', 6],
  ['exit-on-dead', 'double-release', 3],
  ['accept-foreign', 'foreign-release', 1],
  ['accept-null', 'null-release', 1],
  ['crash-on-null', 'null-release', 1],
  ['accept-past-end', 'past-end-release', 1025],
  ['use-malloc', 'allocation', 513],
  ['throw-when-full', 'uncaught-exception', 1025],
  ['spin-when-full', 'hang', 1025],
  ['keep-lock', 'locked-hang', 1026],
  ['check-then-act', 'locked-race', expect.any(Number)],
])('the fault %s is one finding, %s', async (fault, id, operations) => {
  expect((await switched(fault)).findings).toMatchObject([{ id, operations }]);
});

test('with no fault switched on there is no finding', async () => {
  const report = await switched('none');
  expect(report.findings).toEqual([]);
  expect(report.notChecked.map(({ what }) => what)).toEqual(
    expect.arrayContaining(['ASan', 'races', 'one slot used 66,000 times', 'the cost and the pool at -O2']),
  );
});

test('faults that stand side by side are found together, alike on any seed', async () => {
  for (const seed of [1, 2]) {
    const report = await switched('use-new accept-dead accept-interior lose-last', { seed });
    expect(Object.fromEntries(report.findings.map(({ id, listing }) => [id, listing.text]))).toEqual({
      allocation: 'p1 = acquire()',
      'double-release': 'p1 = acquire()\nrelease(p1)\nrelease(p1) again',
      'interior-release': 'p1 = acquire()\nrelease(p1 + 8 bytes)',
      'null-when-not-full': 'acquire ×1024 (p1 … p1024)',
    });
    expect(report.notChecked).toContainEqual({ what: 'LockedPool', why: 'hidden by null-when-not-full' });
  }
});

test('allocation is seen where a sanitizer owns the heap', async () => {
  const report = await switched('use-string', { checks: ['ASan', 'TSan'] });
  expect(report.tables[0].rows).toEqual([['allocation', 'found', 'found']]);
});

test('a copy of the bundled header is tested in its namespace', async () => {
  const header = join(buildScratch(), 'my pool.hpp');
  const source = readFileSync(join(project, 'native/include/difftest/pool.hpp'), 'utf8');
  writeFileSync(header, source.replace(' || links_[index] != kLive', ''));
  const { status, report } = await command(header);
  expect([status, report.findings]).toMatchObject([1, [{ id: 'double-release', times: 1, operations: 3 }]]);
  expect(JSON.stringify(report.findings)).not.toMatch(/"(trees|entries)"/);
});

test('a header without a Pool is told what to define', async () => {
  const header = join(buildScratch(), 'empty.hpp');
  writeFileSync(header, '');
  const { status, stderr } = await command(header);
  expect(stderr).toContain('It must define, at global scope');
  expect(status).toBe(2);
});

test('the harness compiles without a warning', async () => {
  const strict = ['-std=c++17', '-Wall', '-Wextra', '-Wpedantic', '-Werror', '-fsyntax-only'];
  const sources = ['main.cpp', 'candidate.cpp', 'cost.cpp', 'analyzed.cpp', 'probe.cpp'];
  await execa('g++', [...strict, '-include', 'bundled_pool.hpp', ...sources], { cwd: join(project, 'native/gate') });
});
