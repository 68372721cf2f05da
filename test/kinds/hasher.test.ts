import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCampaign as conductCampaign } from '../../src/campaign/campaign.js';
import { openBox } from '../../src/host/box.js';
import { runCampaign } from '../../src/index.js';
import { toTree } from '../../src/tree/tree.js';
import { difftest } from '../support/difftest.js';
import { project, scratch } from '../support/scratch.js';
import { asOrdinaryUser, buggy, bundled, ids, script } from '../support/tools.js';
import { BULKY, round } from './campaign.js';

const campaign = (options) =>
  runCampaign({ kind: 'hasher', trees: 40, seed: 1, jobs: 2, faults: ['none'], ...options });
const plus = (leak) => `{ ${bundled} {tree}; ${leak}; } | sha256sum`;

test.each(['default', 'plain', 'deep', 'hostile'])('the bundled hasher passes the %s profile', async (profile) => {
  const report = await campaign({ profile, trees: round(profile), faults: undefined });
  expect([report.findings, report.trees]).toEqual([[], { run: round(profile), failed: 0 }]);
  expect(report.coverage.filter(({ run }) => run === 0)).toEqual([]);
});

test('the second-run check is run even when nothing fails', async () => {
  const { checks } = await campaign({ trees: 1 });
  expect(checks.find(({ name }) => name === 'repeat')).toMatchObject({ run: 1, failed: 0 });
});

test('it passes for an ordinary user with an empty cache, confined or not', () => {
  const hostile = `$DIFFTEST hasher --trees ${round('hostile')} --profile hostile --seed 1`;
  const { status, stdout, stderr } = asOrdinaryUser(`${hostile} && ${hostile} --confinement none`);
  expect(status, stdout + stderr).toBe(0);
});

test.each(['git', 'go', 'nar'])('the %s format is recognised, and its script agrees with the model', async (format) => {
  const report = await campaign({ tool: join(project, `oracles/${format}.sh`), trees: round(), without: BULKY });
  expect([report.settings.oracle, report.findings]).toEqual([format, []]);
});

test.each([
  ['cwd', 'pwd -P'],
  ['timezone', 'date -d @0'],
  ['locale', "printf 'B\\na\\n' | sort"],
  ['user', 'echo $USER'],
  ['root', 'basename {tree}'],
  ['atime', "find {tree} -type f -printf '%As' | sort"],
  ['unstable', 'date +%s'],
])('a digest that depends on %s is one finding', async (id, leak) => {
  expect(ids(await campaign({ tool: plus(leak), trees: 2, profile: 'plain' }))).toEqual([id]);
});

test('listing order is varied for a statically linked tool', async () => {
  expect(ids(await campaign({ tool: await buggy('order'), trees: 4 }))).toEqual(['order']);
});

/** A box whose listings come in an order of their own, whatever the order of creation, as they do on ext4. */
async function boxWithFixedOrder(options) {
  const box = await openBox(options);
  return { ...box, scan: async (path) => toTree(await box.scan(path)) };
}

test('where the filesystem chooses the listing order, that order is not checked, and never passed', async () => {
  const options = { kind: 'hasher', trees: 4, seed: 1, faults: ['none'], workdir: scratch() };
  const report = await conductCampaign(options, { openBox: boxWithFixedOrder });
  expect(report.notChecked).toContainEqual({
    what: expect.stringContaining('order'),
    why: expect.stringContaining('own listing order'),
  });
  expect(report.checks.map(({ name }) => name)).not.toContain('order');
});

test('on any disk, a digest that depends on listing order is either found or said not to be checked', async () => {
  const report = await campaign({ tool: await buggy('order'), oracle: 'none', workdir: scratch(), trees: 4 });
  const isChecked = !report.notChecked.some(({ why }) => why.includes('own listing order'));
  expect(ids(report).includes('order')).toBe(isChecked);
});

test('a trait is a finding only when required, or against the oracle', async () => {
  const countsExec = plus('cd {tree} && find . -type f -perm -100 -print0 | LC_ALL=C sort -z');
  const options = { profile: 'plain', trees: round('plain') };
  const free = await campaign({ ...options, tool: countsExec });
  expect([ids(free), free.traits]).toEqual([
    [],
    expect.arrayContaining([{ name: 'exec-bit', holds: true, words: 'counts the exec bit' }]),
  ]);
  expect(ids(await campaign({ ...options, require: ['exec-bit'] }))).toEqual(['executable']);
});

test('a trait that holds only in places is a finding', async () => {
  const report = await campaign({
    profile: 'plain',
    trees: 200,
    tool: plus('cd {tree} && find . -maxdepth 1 -type f -perm -100 -print0 | LC_ALL=C sort -z'),
  });
  expect(report.findings).toMatchObject([{ title: expect.stringContaining('ignores the exec bit here') }]);
});

test('--ignore and --without each take one cause away, and say so', async () => {
  const report = await campaign({ tool: await buggy('order,follow,mtime'), ignore: ['mtime'], without: ['symlink'] });
  expect(ids(report)).toEqual(['order']);
  expect(report.notChecked.map(({ why }) => why)).toEqual(
    expect.arrayContaining(['ignored by --ignore', 'left out by --without']),
  );
});

test('--bail stops at the first cause', async () => {
  const report = await campaign({ tool: await buggy('hidden'), trees: 5000, bail: true });
  expect([ids(report), report.trees.run < 200]).toEqual([['leading-dot'], true]);
});

test('the hostile profile finds a digest of what cannot be read', async () => {
  const tool = script(`${bundled} "$1" 2>/dev/null || echo unreadable`);
  expect(ids(await campaign({ tool, profile: 'hostile', trees: round('hostile'), without: BULKY }))).toEqual([
    'unreadable-directory',
  ]);
});

test.each([
  ['prints a constant', async () => 'echo 1234; : {tree}'],
  ['fails', async () => 'false'],
  ['leaks the root', () => buggy('rootpath')],
  ['skips dotfiles', () => buggy('hidden')],
])('an oracle that %s is exit 3 and no finding', async (_, oracle) => {
  const { status, stdout, stderr } = await difftest([
    'hasher',
    '--oracle',
    await oracle(),
    '--trees',
    round(),
    '--seed',
    1,
  ]);
  expect([status, stdout, stderr]).toEqual([3, '', expect.stringContaining('the oracle is at fault')]);
});

test('a broken program in the bundled oracle is exit 3, with the smallest tree', async () => {
  const folder = scratch();
  renameSync(script('exec /usr/bin/sort --ignore-case "$@"', folder), join(folder, 'sort'));
  const { status, stderr } = await difftest(['hasher', '--trees', round(), '--seed', 1], {
    env: { PATH: `${folder}:${process.env.PATH}` },
  });
  expect([status, stderr]).toEqual([3, expect.stringMatching(/oracle is at fault.*smallest such tree.*├── .*└── /s)]);
});

test("a correct oracle of the user's own still blames the tool", async () => {
  expect(
    ids(await campaign({ tool: await buggy('pathsort'), oracle: bundled, trees: round(), without: BULKY })),
  ).toEqual(['slash-order']);
});
