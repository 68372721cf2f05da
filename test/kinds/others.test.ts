import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacks } from '../support/needs.js';
import { project, scratch } from '../support/scratch.js';
import { ids, script } from '../support/tools.js';
import { BULKY, campaign, expectScriptsToTell, round } from './campaign.js';

const TAR = { pack: 'tar -C {tree} -cf {archive} .', unpack: 'tar -C {out} -xpf {archive}' };
const DUPES = join(project, 'oracles/dupes.sh');

test.each([
  ['copier', { tool: 'cp -a {tree} {out}' }],
  ['copier', { tool: 'mkdir {out} && tar -C {tree} -cf - . | tar -C {out} -xpf -' }],
  ['archiver', TAR],
  ['lister', { tool: 'find {tree} -mindepth 1 -print0' }],
  ['lister', { tool: 'cd {tree} && find . | tac' }],
  ['lister', { tool: "find {tree} -mindepth 1 -type d -printf '%P/\\n' -o -printf '%P\\n'" }],
  ['lister', { tool: 'find {tree} -type f -print0', profile: 'hostile' }],
  ['dupes', { tool: DUPES }],
  ['compare', { tool: 'find {tree} -delete', oracle: 'rm -rf {tree}' }],
])('a correct %s gets no finding: %o', async (kind, options) => {
  expect(ids(await campaign(kind, { ...options, faults: undefined }))).toEqual([]);
});

describe('a copier', () => {
  const spoiled = (damage) => `cp -a {tree} {out} && cd {out} && { ${damage}; true; }`;
  test.each([
    ['rm -rf .a .b .cd', /missing/],
    ['find . -type f -empty -execdir cp {} extra \\;', /extra entry/],
    ["[ -e 'a b' ] && mv 'a b' a_b", /under another path/],
    ['find . -type d -empty ! -name . -execdir sh -c \'rmdir "$0" && : >"$0"\' {} \\;', /type is changed/],
    ['find . -type f -size +100k -exec truncate -s 100k {} +', /of 102,401 bytes or more, a file is cut short/],
    [
      "find . -type f -size +511c -size -600c -exec sed -i '1s/^./X/' {} +",
      /of 512 bytes or more, a file's content is changed/,
    ],
    ["find . -lname '/*' -exec ln -sfn x {} \\;", /target is changed/],
    ['find . -type f -perm 600 -exec chmod 644 {} +', /mode is changed/],
    ['find {tree} -type f -empty -delete', /changes its input/],
    ['find . -lname "*decoy/file" -exec sh -c \'echo x >"$0"\' {} \\;', /touches something outside/],
  ])('that does `%s` is told so in those words', async (damage, title) => {
    const report = await campaign('copier', { tool: spoiled(damage), trees: 2 * round(), without: BULKY, bail: true });
    expect(report.findings[0].title).toMatch(title);
    expectScriptsToTell(report, { TOOL: 'cp -a' });
  });

  test('that hides its errors is caught on each error path', async () => {
    const report = await campaign('copier', {
      tool: 'cp -a {tree} {out} 2>/dev/null; true',
      trees: 4,
      faults: ['errors'],
    });
    expect(ids(report)).toEqual(['failed-list', 'failed-read', 'full-destination', 'unreadable-source']);
    expectScriptsToTell(report, { TOOL: 'cp -a' });
  });

  test('is run over its own result only when asked', async () => {
    const options = { tool: 'mkdir -p {out} && cp -an {tree}/. {out}', profile: 'plain', trees: 1 };
    expect(ids(await campaign('copier', options))).toEqual([]);
    const report = await campaign('copier', { ...options, rerun: true });
    expect(ids(report)).toContain('rerun-content');
    expectScriptsToTell(report, { TOOL: script('rm -rf "$2" && cp -a "$1" "$2"') });
  });

  test('may lose hard links, unless they are required', async () => {
    const tool = 'cp -a --no-preserve=links {tree} {out}';
    const report = await campaign('copier', { tool, without: BULKY });
    expect([ids(report), report.traits.map(({ words }) => words)]).toEqual([
      [],
      expect.arrayContaining(['loses hard links']),
    ]);
    expect(ids(await campaign('copier', { tool, without: BULKY, require: ['hard-links'] }))).toEqual(['hard-link']);
  });
});

test('an archiver that cannot hold long names is caught', async () => {
  const report = await campaign('archiver', {
    ...TAR,
    pack: 'tar -C {tree} --format=ustar -cf {archive} .',
    without: ['old-mtime', 'future-mtime'],
    with: ['long-name'],
    trees: 2,
  });
  expect(ids(report)).toContain('long-name');
  expectScriptsToTell(report, { PACK: TAR.pack });
});

test('a lister of lines is not blamed for newlines, but is for what it skips', async () => {
  const report = await campaign('lister', { tool: "cd {tree} && find . -mindepth 1 -name '.*' -prune -o -print" });
  expect(ids(report)).toEqual(['leading-dot']);
  expect(report.notChecked).toContainEqual({ what: 'trees with newline', why: "the tool's output is lines" });
  expectScriptsToTell(report, { TOOL: 'find' });
});

test('a duplicate finder that samples files is caught', async () => {
  const tool = script(
    `cp -a "$1" "$TMPDIR/t" && find "$TMPDIR/t" -type f -size +8k -exec truncate -s 8k {} + && ${DUPES} "$TMPDIR/t"`,
  );
  const report = await campaign('dupes', { tool, without: BULKY });
  expect(report.findings).toMatchObject([
    { entries: 2, title: expect.stringMatching(/different files are listed as duplicates/i) },
  ]);
  expectScriptsToTell(report, { TOOL: DUPES });
});

test.skipIf(lacks('jdupes'))("jdupes's message for no duplicates is not taken for a path", async () => {
  expect(ids(await campaign('dupes', { tool: 'jdupes -rq {tree}', without: ['hard-link'] }))).toEqual([]);
});

test('two commands are compared on stdout and on what they leave', async () => {
  const printed = await campaign('compare', { tool: 'du -sb {tree}', oracle: 'du -sbl {tree}', without: BULKY });
  expect(ids(printed)).toEqual(['hard-link']);
  expectScriptsToTell(printed, { TOOL: 'du -sbl' });
  const left = await campaign('compare', {
    tool: 'rm -rf {tree}/*',
    oracle: 'find {tree} -mindepth 1 -delete',
    profile: 'plain',
  });
  expect(ids(left)).toEqual(['leading-dot']);
  expectScriptsToTell(left, { TOOL: 'find {tree} -mindepth 1 -delete' });
});

test('an oracle that disagrees with itself is no ground for a finding', async () => {
  await expect(campaign('compare', { tool: 'ls {tree}', oracle: 'date +%N; ls {tree}' })).rejects.toThrow(
    /oracle is at fault/,
  );
});

test('the trees and {out} can each be put on another filesystem', async () => {
  const outWorkdir = scratch();
  const tool = '[ "$(stat -c %d {tree})" != "$(stat -c %d "$(dirname {out})")" ] && cp -a {tree} {out}';
  expect(ids(await campaign('copier', { tool, workdir: scratch('/dev/shm'), outWorkdir, trees: 8 }))).toEqual([]);
  await expect(campaign('copier', { tool, trees: 1 })).rejects.toThrow(/exit status 1/);
});
