import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DOTLESS_LISTER, LISTER, oneTreeWith } from '../support/campaigns.js';
import { difftest } from '../support/difftest.js';
import { everyFile, folderWith, readJson } from '../support/files.js';

const failingRun = ['lister', '--tool', DOTLESS_LISTER, ...oneTreeWith('leading-dot'), '--json'];

async function expectRefusal(args, cwd) {
  const contents = () => everyFile(cwd).map((path) => [path, readFileSync(path, 'utf8')]);
  const before = contents();
  const { status, stderr } = await difftest(args, { cwd });
  expect([status, stderr], args.join(' ')).toEqual([2, expect.stringContaining('which is an input')]);
  expect(contents()).toEqual(before);
}

test('--json, the export and the saved run are one document', async () => {
  const { report, cwd } = await difftest([...failingRun, '--export', 'a.json']);
  await difftest(['report', '--export', 'b.json'], { cwd });
  expect(report.findings).toHaveLength(1);
  for (const path of ['a.json', 'b.json', 'results/lister-1/report.json']) expect(readJson(cwd, path)).toEqual(report);
});

test.each([
  ['the baseline', ['lister', '--tool', LISTER, '--baseline', 'accepted.json'], './accepted.json'],
  ['the baseline, through a link', ['lister', '--tool', LISTER, '--baseline', 'accepted.json'], 'here/accepted.json'],
  ['a file of --from', ['lister', '--tool', LISTER, '--from', 'mine'], 'mine/notes.md'],
  ['a file that the command names', ['lister', '--tool', `cat mine/notes.md; ${LISTER}`], 'mine/notes.md'],
  ['the config file', ['run', 'one'], 'difftest.config.json'],
  ["another target's baseline", ['run', 'one'], 'accepted.json'],
])('an export over %s is refused', async (_, call, path) => {
  const one = { kind: 'lister', tool: LISTER, trees: 1 };
  const cwd = folderWith({
    'accepted.json': { schema: 1, accepted: [{ id: 'symlink', reason: 'by design' }] },
    'mine/notes.md': 'the only copy',
    'difftest.config.json': { targets: { one, two: { ...one, baseline: 'accepted.json' } } },
  });
  if (path.startsWith('here/')) symlinkSync(cwd, join(cwd, 'here'));
  const before = readFileSync(join(cwd, path), 'utf8');
  const { status, stderr } = await difftest([...call, '--export', path], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('which is an input')]);
  expect(readFileSync(join(cwd, path), 'utf8')).toBe(before);
});

test('replay, report and merge do not export over the files of a run', async () => {
  const { report, cwd } = await difftest([...failingRun, '--shard', '1/1']);
  const [{ file }] = report.findings;
  const run = 'results/lister-1-shard-1';
  await expectRefusal(['replay', file, '--export', file], cwd);
  await expectRefusal(['report', '--export', file], cwd);
  await expectRefusal(['merge', run, '--export', `${run}/report.json`], cwd);
});
