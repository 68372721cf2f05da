import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { difftest } from '../support/difftest.js';
import { folderWith } from '../support/files.js';
import { scratch } from '../support/scratch.js';
import { buggy, ids } from '../support/tools.js';

test('a config file, as people type it, names targets whose paths are relative to it', async () => {
  const [cwd, project] = [scratch(), scratch()];
  writeFileSync(join(project, 'tool'), `#!/bin/sh\nexec ${await buggy('hidden')} "$1"`, { mode: 0o755 });
  const config = join(project, 'difftest.config.json');
  const lines = [
    '\ufeff{ // ours',
    '"targets": {',
    '"key": { "kind": "hasher", "tool": "./tool", "trees": "2", "seed": 1,',
    '"with": "leading-dot", "without": "fifo, socket", "faults": "none", },',
    '"copy": { "kind": "copier", "tool": "cp -a", "trees": 3, "seed": 1, "faults": ["none"] } } }',
  ];
  writeFileSync(config, lines.join('\r\n'));
  const one = await difftest(['run', 'key', '--config', config, '--json'], { cwd });
  expect([one.status, ids(one.report), one.report.settings.without]).toEqual([1, ['leading-dot'], ['fifo', 'socket']]);
  const all = await difftest(['run', '--config', config], { cwd });
  expect([all.status, all.stdout]).toEqual([1, expect.stringMatching(/1 cause.*nothing found/s)]);

  const asStranger = { cwd: project, env: { XDG_STATE_HOME: scratch() } };
  expect((await difftest(['replay', join(cwd, one.report.findings[0].file)], asStranger)).status).toBe(1);
});

test('each target of a config gets an export of its own', async () => {
  const target = { kind: 'hasher', trees: 1, seed: 1, faults: 'none' };
  const cwd = folderWith({ 'difftest.config.json': { targets: { one: target, two: target } } });
  expect((await difftest(['run', '--export', 'all.xml'], { cwd })).stderr).toContain('Put {target} in the name');
  await difftest(['run', '--export', '{target}.xml'], { cwd });
  for (const name of ['one.xml', 'two.xml']) expect(readFileSync(join(cwd, name), 'utf8')).toContain('<testsuite ');
});
