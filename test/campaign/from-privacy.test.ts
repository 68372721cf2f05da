import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DOTLESS_LISTER } from '../support/campaigns.js';
import { difftest } from '../support/difftest.js';
import { everyFile, folderWith } from '../support/files.js';
import { ids } from '../support/tools.js';

const EXPORTS = ['a.html', 'a.md', 'a.xml', 'a.json'].flatMap((name) => ['--export', name]);

const filesWith = (text, cwd) => everyFile(cwd).filter((path) => readFileSync(path, 'utf8').includes(text));
const isOpenToOthers = (path) => (statSync(path).mode & 0o077) !== 0;

/** It lists everything but the files that hold a certain word. */
const WORD_SKIPPER = 'find {tree} -mindepth 1 ! \\( -type f -exec grep -q "sal[a]ry" {} \\; \\) -print0';

const diary = () =>
  folderWith({ '.plans': 'confidential plans', 'pay/may': 'confidential salary', 'pay/june': 'confidential too' });

test.each([
  ['are not the trigger', DOTLESS_LISTER],
  ['may be the trigger', WORD_SKIPPER],
])('with no time to shrink, contents that %s are in no file and no output', async (_, tool) => {
  const call = ['lister', '--tool', tool, '--from', diary(), '--shrink-time', '1ms', ...EXPORTS];
  const { status, stdout, stderr, cwd } = await difftest(call);
  expect([status, filesWith('confidential', cwd)]).toEqual([1, []]);
  expect(stdout + stderr).not.toContain('confidential');
});

test("contents that are the trigger are cut down to it, and only the run's owner can read them", async () => {
  const { status, cwd } = await difftest(['lister', '--tool', WORD_SKIPPER, '--from', diary(), ...EXPORTS]);
  const holders = filesWith('salary', cwd);
  expect([status, filesWith('confidential', cwd)]).toEqual([1, []]);
  expect(holders).toEqual(expect.arrayContaining([join(cwd, 'a.md'), expect.stringMatching(/repro\.sh$/)]));
  expect([...holders, ...everyFile(join(cwd, 'results'))].filter(isOpenToOthers)).toEqual([]);

  await difftest(['report', '--export', 'later.md'], { cwd });
  expect(isOpenToOthers(join(cwd, 'later.md'))).toBe(false);
});

test('a failure on a large file that does not compress gives a small report, which opens and replays', async () => {
  const noise = createHash('shake128', { outputLength: 24 * 2 ** 20 }).digest();
  const tool = 'cp -a {tree} {out} && find {out} -size +16M -exec truncate -s 16M {} +';
  const call = ['copier', '--tool', tool, '--from', folderWith({ video: noise }), '--shrink-time', '1ms', '--json'];
  const { status, report, cwd } = await difftest(call);
  expect(status).toBe(1);
  for (const path of everyFile(cwd)) expect(statSync(path).size, path).toBeLessThan(2 ** 20);
  expect(ids((await difftest(['report', '--json'], { cwd })).report)).toEqual(ids(report));
  expect((await difftest(['replay', report.findings[0].file], { cwd })).status).toBe(1);
});
