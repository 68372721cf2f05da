import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { difftest } from '../support/difftest.js';
import { scratch } from '../support/scratch.js';
import { buggy, bundled, ids } from '../support/tools.js';

test('a baseline lets old findings pass, fails on a new one, and says when one is gone', async () => {
  const cwd = scratch();
  const run = async (bugs, ...more) =>
    difftest(
      ['hasher', '--tool', await buggy(bugs), '--trees', 140, '--baseline', 'baseline.json', '--json', ...more],
      { cwd },
    );
  expect((await run('hidden', '--update-baseline')).status).toBe(0);
  expect((await run('hidden')).status).toBe(0);
  const worse = await run('hidden,emptyfile');
  expect([worse.status, worse.report.findings.filter(({ accepted }) => !accepted).map(({ id }) => id)]).toEqual([
    1,
    ['empty-file'],
  ]);
  const fixed = await run('none');
  expect([fixed.status, fixed.report.gone]).toEqual([0, ['leading-dot']]);
});

test('a corpus runs first, and catches a bug that the trees of the run would miss', async () => {
  const { report, cwd } = await difftest([
    'hasher',
    '--tool',
    await buggy('bom'),
    '--trees',
    140,
    '--seed',
    1,
    '--json',
  ]);
  mkdirSync(join(cwd, 'corpus'));
  copyFileSync(join(cwd, report.findings[0].file), join(cwd, 'corpus/bom.json'));
  const run = async (tool, ...more) =>
    ids((await difftest(['hasher', '--tool', tool, '--trees', 1, '--seed', 2, '--json', ...more], { cwd })).report);
  expect([
    await run(await buggy('bom')),
    await run(await buggy('bom'), '--corpus', 'corpus'),
    await run(bundled, '--corpus', 'corpus'),
  ]).toEqual([[], ids(report), []]);
});

test('a config file, as people type it, names targets whose paths are relative to it', async () => {
  const [cwd, project] = [scratch(), scratch()];
  writeFileSync(join(project, 'tool'), `#!/bin/sh\nexec ${await buggy('hidden')} "$1"`, { mode: 0o755 });
  const config = join(project, 'difftest.config.json');
  writeFileSync(
    config,
    '\ufeff{ // ours\r\n "targets": {\r\n "key": { "kind": "hasher", "tool": "./tool", "trees": "140", "seed": 1, "without": "fifo, socket", },\r\n "copy": { "kind": "copier", "tool": "cp -a", "trees": 3 } } }',
  );
  const one = await difftest(['run', 'key', '--config', config, '--json'], { cwd });
  expect([one.status, ids(one.report), one.report.settings.without]).toEqual([1, ['leading-dot'], ['fifo', 'socket']]);
  const all = await difftest(['run', '--config', config], { cwd });
  expect([all.status, all.stdout]).toEqual([1, expect.stringMatching(/1 cause.*nothing found/s)]);

  const asStranger = { cwd: project, env: { XDG_STATE_HOME: scratch() } };
  expect((await difftest(['replay', join(cwd, one.report.findings[0].file)], asStranger)).status).toBe(1);
});

test('--json, the export and the saved run are one document', async () => {
  const { stdout, cwd } = await difftest([
    'hasher',
    '--tool',
    await buggy('hidden'),
    '--trees',
    132,
    '--seed',
    1,
    '--json',
    '--export',
    'a.json',
  ]);
  await difftest(['report', '--export', 'b.json'], { cwd });
  for (const path of ['a.json', 'b.json', 'results/hasher-1/report.json'])
    expect(JSON.parse(readFileSync(join(cwd, path), 'utf8'))).toEqual(JSON.parse(stdout));
});

test('a baseline accepts a narrower symptom of an accepted cause, and not a worse one', async () => {
  const baseline = join(scratch(), 'baseline.json');
  const run = async (bugs, entry) => {
    writeFileSync(baseline, JSON.stringify({ schema: 1, accepted: [entry] }));
    const options = ['--trees', 140, '--seed', 1, '--baseline', baseline, '--json'];
    const { status, report } = await difftest(['hasher', '--tool', await buggy(bugs), ...options]);
    return [status, report.gone];
  };
  expect(await run('dotdot', { id: 'leading-dot', severity: 'wrong', also: ['leading-dots'] })).toEqual([0, []]);
  expect(await run('hidden', { id: 'leading-dot', severity: 'refusal' })).toEqual([1, []]);
});

test('each target of a config gets an export of its own', async () => {
  const cwd = scratch();
  const target = { kind: 'hasher', trees: 2 };
  writeFileSync(join(cwd, 'difftest.config.json'), JSON.stringify({ targets: { one: target, two: target } }));
  expect((await difftest(['run', '--export', 'all.xml'], { cwd })).stderr).toContain('Put {target} in the name');
  await difftest(['run', '--export', '{target}.xml'], { cwd });
  for (const name of ['one.xml', 'two.xml']) expect(readFileSync(join(cwd, name), 'utf8')).toContain('<testsuite ');
});
