import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { runMatrix } from '../../src/matrix/program.js';
import { buildScratch } from '../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

/** The cells of a correct program that also holds `hooks`, and what the report says was switched off. */
async function matrixOn(checks: string[], flags: string[], hooks = '') {
  const source = join(buildScratch(), 'main.cpp');
  writeFileSync(source, `extern "C" { ${hooks} }\nint main() {}`);
  const report = await runMatrix({ files: [source], flags, checks, args: [], seed: 0, timeoutMs: 60_000 });
  const switchedOff = report.notChecked.filter(({ why }) => /switches it off|built with it/.test(why));
  return { cells: report.tables[0]?.rows[0]?.slice(1), off: switchedOff.map(({ what }) => what) };
}

test('sanitizers that a flag switches off are not checked', async () => {
  expect(await matrixOn(['plain', 'ASan', 'UBSan', 'TSan'], ['-fno-sanitize=all'])).toEqual({
    cells: ['clean', 'not checked', 'not checked', 'not checked'],
    off: ['ASan', 'UBSan', 'TSan'],
  });
});

test('a run in which every check is switched off is a wrong call', async () => {
  await expect(matrixOn(['UBSan'], ['-fno-sanitize=all'])).rejects.toThrow(
    /none of the chosen checks.*switches it off/s,
  );
});

test('a sanitizer that is switched off and on again is clean', async () => {
  expect(await matrixOn(['ASan'], ['-fno-sanitize=all', '-fsanitize=address'])).toEqual({ cells: ['clean'], off: [] });
});

test('one that traps instead of reporting is still on', async () => {
  expect(await matrixOn(['UBSan'], ['-fsanitize-undefined-trap-on-error'])).toMatchObject({
    cells: [expect.stringMatching(/^(clean|partly checked)$/)],
    off: expect.not.arrayContaining(['signed overflow under UBSan']),
  });
});

test.each([
  ['UBSan', ['-fno-sanitize=vla-bound,bool'], ['bad array lengths', 'invalid bools']],
  ['UBSan', ['-U_GLIBCXX_ASSERTIONS'], ['preconditions of the standard library']],
  ['ASan', ['-fno-sanitize-address-use-after-scope'], ['use after scope']],
])('%s with %j is partly checked', async (check, flags, missed) => {
  const off = missed.map((words) => `${words} under ${check}`);
  expect(await matrixOn([check], flags)).toEqual({ cells: ['partly checked'], off });
});

test('so is one that a word in CXX weakens', async () => {
  vi.stubEnv('CXX', 'g++ --param asan-globals=0');
  expect(await matrixOn(['ASan'], [])).toEqual({ cells: ['partly checked'], off: ['overflows of globals under ASan'] });
});

test.each([
  ['TSan', 'const char* __tsan_default_options() { return "report_bugs=0"; }', 'not checked', 'TSan'],
  [
    'ASan',
    'const char* __asan_default_options() { return "poison_heap=0"; }',
    'partly checked',
    'use after free under ASan',
  ],
  ['ASan', 'int __lsan_is_turned_off() { return 1; }', 'partly checked', 'leaks under ASan'],
  [
    'ASan',
    '[[gnu::weak]] void __lsan_disable(); void later() { __lsan_disable(); }',
    'partly checked',
    'what __lsan_disable hides from ASan',
  ],
  [
    'TSan',
    'const char* __tsan_default_suppressions() { return "race:mine"; }',
    'partly checked',
    'what __tsan_default_suppressions hides from TSan',
  ],
])('%s in a program with %s is %s', async (check, hook, cell, what) => {
  const { cells, off } = await matrixOn(['plain', check], [], hook);
  expect(cells).toEqual(['clean', cell]);
  expect(off).toContain(what);
});

test('a hook that takes nothing away leaves a sanitizer clean', async () => {
  const hook = 'const char* __asan_default_options() { return "strict_string_checks=1"; }';
  expect(await matrixOn(['ASan'], [], hook)).toEqual({ cells: ['clean'], off: [] });
});
