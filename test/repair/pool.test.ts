import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { difftest } from '../support/difftest.js';
import { buildScratch, project, scratch } from '../support/scratch.js';
import { fenced, replying, roundsOf } from './script.js';

const correct = readFileSync(join(project, 'test/specimens/pools/correct.hpp'), 'utf8').replace(
  '#include <mutex>',
  '#include "beside.hpp"',
);

const MISTAKES = {
  dead: ['if (!live_[index]) return false;', ''],
  interior: ['if (offset % kStride != 0) return false;', ''],
  empty: ['count_ = N;', 'count_ = 0;'],
};

const poolWith = (...mistakes: (keyof typeof MISTAKES)[]): string =>
  mistakes.reduce((source, name) => source.replace(MISTAKES[name][0], MISTAKES[name][1]), correct);

async function repair(original: string, replies: string[] | string, ...args: string[]) {
  const cwd = buildScratch();
  writeFileSync(join(cwd, 'beside.hpp'), '#include <mutex>\n');
  writeFileSync(join(cwd, 'pool.hpp'), original);
  const command = typeof replies === 'string' ? replies : replying(cwd, replies);
  const quick = ['--check', 'plain', '--std', 'c++17', '--operations', '10000', '--seed', '1', '--json'];
  const run = await difftest(['repair', 'pool.hpp', '--with', command, ...quick, ...args], { cwd });
  return { ...run, read: (path: string) => readFileSync(join(cwd, path), 'utf8') };
}

test('rounds are shown as fixing, keeping and introducing, and all are kept', async () => {
  const original = poolWith('dead');
  const replies = [fenced(poolWith('dead', 'interior')), 'not C++', poolWith('interior'), fenced(correct)];
  const { status, report, read, cwd } = await repair(original, replies);
  expect(roundsOf(report)).toEqual([
    { kept: 'double-release', introduced: 'interior-release', result: '2 left' },
    { result: 'does not compile' },
    { fixed: 'double-release', kept: 'interior-release', result: '1 left' },
    { fixed: 'interior-release', result: 'clean' },
  ]);
  expect([status, report.findings]).toEqual([0, []]);
  expect(report.notChecked.map(({ what }) => what)).toEqual(expect.arrayContaining(['ASan', 'other seeds']));

  expect(read('pool.hpp')).toBe(original);
  expect(read('results/repair-1/round-0/pool.hpp')).toBe(original);
  expect(read('results/repair-1/round-4/pool.hpp')).toBe(correct);
  expect(readdirSync(join(cwd, 'results/repair-1/round-1')).sort()).toEqual([
    'findings',
    'pool.hpp',
    'prompt.md',
    'reply.md',
    'report.json',
  ]);

  expect(read('prompt-2')).toContain(poolWith('dead', 'interior'));
  expect(read('prompt-2')).toContain('release(p1) again');
  expect(read('prompt-2')).not.toMatch(/middle of an object|results/);
  expect(read('prompt-3')).toMatch(/pool\.hpp:1:\d+: error/);
});

test('a defect behind another is neither fixed nor introduced', async () => {
  const replies = [poolWith('dead', 'interior', 'empty'), poolWith('dead', 'interior')];
  const { status, report } = await repair(poolWith('dead'), replies, '--rounds', '2');
  expect(roundsOf(report)).toEqual([
    { introduced: 'null-when-not-full', hidden: 'double-release', result: '1 left' },
    { fixed: 'null-when-not-full', kept: 'double-release', uncovered: 'interior-release', result: '2 left' },
  ]);
  expect(status).toBe(1);
});

test('the copies of a private source are private, and round 0 has its very bytes', async () => {
  const cwd = scratch();
  const original = Buffer.from('#error gr\xf6\xdfe', 'latin1');
  writeFileSync(join(cwd, 'pool.hpp'), original, { mode: 0o600 });
  const script = ['--with', 'echo "#error"', '--rounds', '1', '--check', 'plain', '--seed', '1'];
  await difftest(['repair', 'pool.hpp', ...script], { cwd });
  const kept = (name: string): string => join(cwd, 'results/repair-1', name);
  expect(readFileSync(kept('round-0/pool.hpp'))).toEqual(original);
  for (const name of ['round-0/pool.hpp', 'round-0/errors.txt', 'round-1/prompt.md', 'round-1/pool.hpp'])
    expect([name, statSync(kept(name)).mode & 0o777]).toEqual([name, 0o600]);
});

test('a clean source is not sent anywhere', async () => {
  expect((await repair(correct, 'exit 1')).status).toBe(0);
});

test.each([
  ['no-such-model', /status 127.*no-such-model/],
  ['true', /printed nothing/],
  ['sleep 600', /did not finish in time/],
])('a command that gives no source is a wrong call: %s', async (command, reason) => {
  const { status, stderr } = await repair(
    '#error',
    command,
    '--with-timeout',
    command.startsWith('sleep') ? '200ms' : '1m',
  );
  expect(stderr).toMatch(reason);
  expect(status).toBe(2);
});

test('a command that fails later ends the repair with what is left', async () => {
  const { status, report } = await repair('#error', ['#error again']);
  expect(report.findings).toMatchObject([{ id: 'does-not-compile' }]);
  expect(report.notes.join()).toContain('In round 2 the command exited with status 1');
  expect(status).toBe(1);
});

test.each([
  [['--with', 'cat'], /takes one file/],
  [['absent.hpp', '--with', 'cat'], /cannot read absent\.hpp/],
  [[join(project, 'package.json'), '--with', 'cat'], /--source or --pool/],
  [['a.hpp', '--with', 'cat', '--rounds', '0'], /--rounds takes a whole number/],
])('a wrong call gets status 2 and a reason: %j', async (args, reason) => {
  const { status, stderr } = await difftest(['repair', ...args]);
  expect(stderr).toMatch(reason);
  expect(status).toBe(2);
});
