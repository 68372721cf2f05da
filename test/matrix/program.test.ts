import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { bin, difftest } from '../support/difftest.js';
import { buildScratch, project, scratch } from '../support/scratch.js';

const specimen = (name: string): string => join(project, 'test/specimens/programs', name);
const idsOf = (report) => report.findings.map(({ id }) => id);

/** Runs the matrix on main.cpp in a new folder that holds these files. */
function matrixOn(files: Record<string, string>, args: string[] = [], options = {}) {
  const cwd = join(buildScratch(), 'a folder');
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(cwd, name, '..'), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  return difftest(['matrix', '--json', 'main.cpp', ...args], { cwd, ...options });
}

test('each sanitizer finds the defect that the others miss', async () => {
  const { status, report } = await difftest(['matrix', specimen('three_defects.cpp'), '--json']);
  expect(status).toBe(1);
  expect(report.notChecked).toContainEqual({ what: 'later defects', why: 'each build stops at its first' });
  expect(report.tables[0].columns).toEqual(['defect', 'plain', 'ASan', 'UBSan', 'TSan', 'analyzer']);
  expect(report.tables[0].rows.map((row) => row.slice(0, 5))).toEqual([
    ['memory-leak.forget', '-', 'found', '-', '-'],
    ['signed-integer-overflow.next', '-', '-', 'found', '-'],
    ['data-race.count-hit', '-', '-', '-', 'found'],
  ]);
});

test('a defect that several checks see is one finding', async () => {
  const { report } = await difftest(['matrix', specimen('double_free.cpp'), '--json']);
  expect(idsOf(report)).toEqual(['double-free.main']);
  expect(report.findings[0].times).toBeGreaterThan(2);
  expect(JSON.stringify(report.findings)).not.toMatch(/"(trees|entries)"/);
  const [, plain, asan, , , analyzer] = report.tables[0].rows[0];
  expect([plain, asan, analyzer]).toEqual(['found', 'found', 'found']);
});

test('a finding names the frame in a header, keeps its id when lines move, and replays', async () => {
  const header = `\n\n\n${readFileSync(specimen('overflow.hpp'), 'utf8')}`;
  const files = { 'main.cpp': readFileSync(specimen('overflow.cpp'), 'utf8'), 'lib/overflow.hpp': header };
  const { report, cwd } = await matrixOn(files, ['-Ilib', '--check', 'asan']);
  const [finding] = report.findings;
  expect(finding).toMatchObject({
    id: 'heap-buffer-overflow.sum',
    title: expect.stringContaining('(lib/overflow.hpp:9)'),
  });
  expect(readFileSync(join(cwd, finding.file), 'utf8')).toContain('SUMMARY: AddressSanitizer');

  const script = `difftest() { "$0" "${bin}" "$@"; }; ${finding.replay} --json`;
  const again = await execa('sh', ['-c', script, process.execPath], { cwd, reject: false });
  expect(idsOf(JSON.parse(again.stdout))).toEqual([finding.id]);
});

test('sources, macros, the standard, the seed and arguments all reach the program', async () => {
  const main = `#include <cstdlib>
    #include <string>
    int other();
    static_assert(__cplusplus == 201703L && A == 1 && B == 2);
    int main(int argc, char** argv) {
      return !(other() == 3 && argc == 2 && argv[1] == std::string("--1e3") && std::atoi(std::getenv("DIFFTEST_SEED")) == 9);
    }`;
  const args = ['-DA', 'other.cc', '-D', 'B=2', '--std', 'c++17', '--seed', '9', '--check', 'plain', '--', '--1e3'];
  const { status, stderr } = await matrixOn({ 'main.cpp': main, 'other.cc': 'int other() { return 3; }' }, args);
  expect(status, stderr).toBe(0);
});

test.each([
  ['failed-check', 'std::puts(std::getenv("MY_TOKEN")); return 139;'],
  ['failed-assertion.main', 'assert(1 + 1 == 3);'],
  ['hang', 'pause();'],
])('a program that goes wrong under every check is one finding: %s', async (id, body) => {
  const main = `#include <cassert>\n#include <cstdio>\n#include <cstdlib>\n#include <unistd.h>\nint main() { ${body} }`;
  const args = ['--check', 'plain,ASan', '--timeout', id === 'hang' ? '300ms' : '30s'];
  const { report, stdout } = await matrixOn({ 'main.cpp': main }, args, { env: { MY_TOKEN: 'hunter2hunter2' } });
  expect(report.tables[0].rows).toEqual([[id, 'found', 'found']]);
  expect(stdout).not.toContain('hunter2');
});

test("the analyzer's advice does not fail a run", async () => {
  const main =
    '#include <cstdlib>\nvoid never(void* p) { std::free(p); std::free(p); }\nint main() { delete new int(1); }';
  const { status, report } = await matrixOn({ 'main.cpp': main }, ['--check', 'plain,analyzer']);
  expect(report.findings).toMatchObject([{ id: 'double-free.never', severity: 'advice' }]);
  expect(status).toBe(0);
});

test('the program can write in its own folder and nowhere else', async () => {
  const decoy = join(scratch(), 'decoy');
  const main =
    '#include <cstdio>\nint main(int, char** argv) { std::fopen(argv[1], "w"); return !std::fopen("own", "w"); }';
  const { status } = await matrixOn({ 'main.cpp': main }, ['--check', 'plain', '--', decoy]);
  expect([status, existsSync(decoy)]).toEqual([0, false]);
});

test('a sanitizer that cannot build, or that stays silent, is not checked', async () => {
  const compiler = join(scratch(), 'c++');
  writeFileSync(
    compiler,
    `#!/bin/sh
    for word; do
      shift
      case $word in
        -fsanitize=thread) echo 'cannot find -ltsan' >&2; exit 1 ;;
        -fsanitize=address) ;;
        *) set -- "$@" "$word" ;;
      esac
    done
    exec g++ "$@"`,
  );
  chmodSync(compiler, 0o755);
  const options = { env: { CXX: compiler, XDG_CACHE_HOME: scratch() } };
  const { report } = await matrixOn({ 'main.cpp': 'int main() {}' }, ['--check', 'plain,ASan,TSan'], options);
  expect(report.tables[0].rows).toEqual([['none', 'clean', 'not checked', 'not checked']]);
  expect(report.notChecked.map(({ why }) => why).join()).toMatch(/missed a planted defect.*cannot find -ltsan/);
});

test.each([
  [[], /main\.cpp does not compile.*\n.*'oops' was not declared/],
  [['absent.cpp'], /cannot read absent\.cpp/],
  [['--chekc', 'ASan'], /unknown option --chekc\. Did you mean --check\?/],
  [['--check', 'msan'], /unknown check "msan"/],
  [['--check', 'analyzer'], /only gives advice/],
  [['-Iabsent'], /no such folder/],
])('a wrong call gets status 2 and a reason: %j', async (args, reason) => {
  const { status, stderr } = await matrixOn({ 'main.cpp': 'int main() { oops; }' }, args);
  expect(stderr).toMatch(reason);
  expect(status).toBe(2);
});
