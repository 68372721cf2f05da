import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { difftest } from '../support/difftest.js';
import { scratch } from '../support/scratch.js';
import { ids } from '../support/tools.js';
import { campaign, expectScriptsToTell } from './campaign.js';

const compare = (tool, oracle, options) =>
  campaign('compare', { tool, oracle, profile: 'plain', trees: 4, ...options });
const LIST = 'ls -A {tree}';

test.each([
  ['both always fail', 'false {tree}', 'ls --no-such-option {tree}', /nothing was compared/],
  ['both do nothing', 'true {tree}', ': {tree}', /nothing was compared/],
  [
    'both lack a program in a pipeline',
    'no-such-one {tree} | sort',
    'no-such-one {tree} | sort',
    /no-such-one.*not found/,
  ],
  ['the oracle lacks a program in a pipeline', `${LIST} | sort`, 'no-such-one {tree} | sort', /no-such-one.*not found/],
  ['both have an unknown placeholder', 'ls {tree}/{entry}', 'ls {tree}/{entry}', /\{entry\}, which means nothing/],
])('where %s, the run is a wrong call and no pass', async (_, tool, oracle, message) => {
  const ignore = ['status'];
  await expect(compare(tool, oracle, { ignore })).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringMatching(message),
  });
});

test('a program that is missing from a pipeline is noticed where the PATH has a closed folder', async () => {
  const closed = join(scratch(), 'closed');
  mkdirSync(closed, { mode: 0 });
  const oracle = `PATH=${closed}:$PATH; no-such-one {tree} | sort`;
  await expect(compare(`${LIST} | sort`, oracle, { ignore: ['status'] })).rejects.toThrow(/no-such-one.*not found/);
});

test('a missing oracle gives no verdict', async () => {
  // A closed folder in the user's own PATH would change the shell's words.
  await expect(compare(LIST, 'PATH=/bin no-such-one {tree}')).rejects.toThrow(/oracle is at fault.*not found/s);
});

test('a run that compared nothing is exit 2', async () => {
  const { status, stderr } = await difftest(['compare', '--tool', 'false', '--oracle', 'false', '--trees', 2]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('nothing was compared')]);
});

test("the shell's own braces are no placeholders, and the report says what the oracle did", async () => {
  const tool = `{ name=x; ${LIST} | awk '{print}' | sed "s/^/\${name}/"; }`;
  const report = await compare(tool, `${LIST} | sed s/^/x/`);
  expect(ids(report)).toEqual([]);
  expect(report.notes).toContainEqual(
    expect.stringMatching(
      /succeeded in ([1-9]\d*) of \1 comparisons, printed something in \1 and changed something in 0/,
    ),
  );
});

test('stdout counts beside a non-zero exit', async () => {
  const report = await compare('ls {tree}; exit 1', `${LIST}; exit 1`, { with: ['leading-dot'] });
  expect(report.findings).toMatchObject([
    { id: 'leading-dot', title: expect.stringContaining('prints something else') },
  ]);
  expectScriptsToTell(report, { TOOL: `${LIST}; exit 1` });
  expect(ids(await compare(`${LIST} | cat; exit 1`, `${LIST}; exit 1`))).toEqual([]);
});

test('another exit status for a failure is a minor finding, which can be ignored', async () => {
  const commands = [`${LIST}; exit 1`, `${LIST}; exit 2`];
  expect((await compare(...commands)).findings).toMatchObject([
    { severity: 'minor', expected: 'exit status 2', actual: 'exit status 1' },
  ]);
  expect(ids(await compare(...commands, { ignore: ['status'] }))).toEqual([]);
});

test('a tool that succeeds where the oracle fails is caught, though the status is ignored', async () => {
  const { findings } = await compare(LIST, `${LIST}; exit 2`, { ignore: ['status'] });
  expect(findings).toMatchObject([{ title: 'The tool succeeds where the oracle fails' }]);
});

test.each([
  ['setuid-file', 'cp -a {tree} {out} && find {out} -type f -perm -4000 -exec chmod u-s {} +', /another mode/],
  ['hard-link', 'cp -a --no-preserve=links {tree} {out}', /other hard links/],
  ['xattr', 'cp -a --no-preserve=xattr {tree} {out}', /other extended attributes/],
])('what is left on disk is compared on a %s too', async (feature, tool, title) => {
  const options = { profile: 'default', with: [feature], trees: 1 };
  const oracle = 'cp -a {tree} {out}';
  expect((await compare(tool, oracle, options)).findings).toMatchObject([
    { id: feature, title: expect.stringMatching(title) },
  ]);
  expect(ids(await compare('cp -dR --preserve=all {tree} {out}', oracle, options))).toEqual([]);
});

test('a finding of lost data shows the data, whatever else differs', async () => {
  const { findings } = await compare('find {tree} -type f -exec truncate -s 0 {} +', 'mkdir {tree}/0');
  expect(findings[0]).toMatchObject({ dataLoss: true, expected: 'tree/a holds "1"', actual: 'tree/a holds ""' });
});
