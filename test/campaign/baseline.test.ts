import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DOTLESS_LISTER, LISTER, oneTreeWith } from '../support/campaigns.js';
import { difftest } from '../support/difftest.js';
import { folderWith, readJson } from '../support/files.js';
import { scratch } from '../support/scratch.js';
import { buggy } from '../support/tools.js';

const BASELINE = ['--baseline', 'baseline.json', '--json'];
const UPDATE = '--update-baseline';

const newIn = (report) => report.findings.filter(({ accepted }) => !accepted).map(({ id }) => id);
const entriesIn = (cwd) => readJson(cwd, 'baseline.json').accepted;

test('a baseline lets old findings pass, fails on a new one, and says when one is gone', async () => {
  const cwd = scratch();
  const trees = oneTreeWith('leading-dot', 'empty-file');
  const run = async (bugs, ...more) =>
    difftest(['hasher', '--tool', await buggy(bugs), ...trees, ...BASELINE, ...more], { cwd });
  expect((await run('hidden', UPDATE)).status).toBe(0);
  expect((await run('hidden')).status).toBe(0);
  const worse = await run('hidden,emptyfile');
  expect([worse.status, newIn(worse.report)]).toEqual([1, ['empty-file']]);
  const fixed = await run('none');
  expect([fixed.status, fixed.report.gone]).toEqual([0, ['leading-dot']]);
});

test.each([
  ['accepts a narrower symptom', 'dotdot', { id: 'leading-dot', severity: 'wrong', also: ['leading-dots'] }, 0],
  ['does not accept a worse symptom', 'hidden', { id: 'leading-dot', severity: 'refusal' }, 1],
])('an entry that someone typed %s of its cause', async (_, bug, entry, expected) => {
  const cwd = folderWith({ 'baseline.json': { schema: 1, accepted: [entry] } });
  const call = ['hasher', '--tool', await buggy(bug), ...oneTreeWith('leading-dots'), ...BASELINE];
  const { status, report } = await difftest(call, { cwd });
  expect([status, report.findings.length, report.gone]).toEqual([expected, 1, []]);
});

test('an entry does not accept another bug that has the same trigger', async () => {
  const cwd = scratch();
  const run = (action, ...more) => {
    const tool = `cp -a {tree} {out} && find {out} -type f -perm /111 ${action}`;
    return difftest(['copier', '--tool', tool, ...oneTreeWith('executable'), ...BASELINE, ...more], { cwd });
  };
  await run('-exec chmod a-x {} +', UPDATE);
  expect(entriesIn(cwd).map(({ id }) => id)).toEqual(['executable']);
  const { status, report } = await run('-delete');
  expect([status, newIn(report)]).toEqual([1, ['executable']]);
});

test('accepting what goes wrong on the very first tree does not switch the campaign off', async () => {
  const cwd = scratch();
  const run = (tool, ...more) =>
    difftest(['lister', '--tool', tool, ...oneTreeWith('leading-dot'), ...BASELINE, ...more], { cwd });
  await run(`cat >/dev/null; ${LISTER}`, UPDATE);
  expect(entriesIn(cwd).map(({ id }) => id)).toEqual(['stdin']);
  const { status, report } = await run(`cat >/dev/null; ${DOTLESS_LISTER}`);
  expect([status, newIn(report), report.cutShort]).toEqual([2, [], expect.stringContaining('a tree of one file')]);
});

test('an update drops only the entries that the run could have met, and keeps what people wrote', async () => {
  const entry = (id, more) => ({ id, severity: 'wrong', trees: 1, reason: `why ${id} is accepted`, ...more });
  const accepted = [
    entry('empty-file'),
    entry('leading-dot'),
    entry('newline'),
    entry('symlink', { trees: 500 }),
    entry('uppercase', { kind: 'copier' }),
    entry('failed-list'),
  ];
  const cwd = folderWith({ 'baseline.json': { schema: 1, accepted } });
  const trees = [...oneTreeWith('empty-file', 'leading-dot', 'symlink', 'uppercase'), '--without', 'newline'];
  const { status } = await difftest(['lister', '--tool', DOTLESS_LISTER, ...trees, ...BASELINE, UPDATE], { cwd });
  expect(status).toBe(0);
  const kept = ['failed-list', 'leading-dot', 'newline', 'symlink', 'uppercase'];
  expect(entriesIn(cwd)).toMatchObject(kept.map((id) => ({ id, reason: `why ${id} is accepted` })));
});

test('a finding under a fault is not gone in a run without faults', async () => {
  const cwd = scratch();
  const run = (...more) =>
    difftest(['lister', '--tool', `${LISTER} 2>&-; true`, '--trees', 1, '--seed', 1, ...BASELINE, ...more], { cwd });
  await run(UPDATE);
  const before = entriesIn(cwd);
  expect(before).not.toEqual([]);
  const { report } = await run('--faults', 'none', UPDATE);
  expect([report.findings, report.gone, entriesIn(cwd)]).toEqual([[], [], before]);
});

test("two targets share a file, and neither drops nor accepts the other's entries", async () => {
  const cwd = folderWith({ 'baseline.json': { schema: 1, accepted: [{ id: 'file', trees: 1 }] } });
  const configure = (secondTool) => {
    const common = { kind: 'lister', trees: 1, seed: 1, with: 'leading-dot', faults: 'none' };
    const targets = {
      first: { ...common, tool: DOTLESS_LISTER, baseline: 'baseline.json' },
      second: { ...common, tool: secondTool, baseline: join(cwd, 'baseline.json') },
    };
    writeFileSync(join(cwd, 'difftest.config.json'), JSON.stringify({ targets }));
  };
  configure(LISTER);
  expect((await difftest(['run', UPDATE], { cwd })).status).toBe(0);
  // An entry that names no target could belong to either.
  expect(entriesIn(cwd).map(({ id, target }) => [id, target])).toEqual([
    ['file', undefined],
    ['leading-dot', 'first'],
  ]);
  configure(DOTLESS_LISTER);
  expect((await difftest(['run', 'first'], { cwd })).status).toBe(0);
  expect((await difftest(['run', 'second'], { cwd })).status).toBe(1);
});
