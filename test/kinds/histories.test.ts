import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { replayCase } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { bundled, ids, script } from '../support/tools.js';
import { campaign, expectScriptsToTell, syncerThat } from './campaign.js';

const plain = (kind, options) => campaign(kind, { profile: 'plain', ...options });

describe('a syncer', () => {
  test('that is right gets no finding, also under faults', async () => {
    const report = await plain('syncer', { tool: await syncerThat('none'), faults: undefined });
    expect(ids(report)).toEqual([]);
    expect(report.coverage.find(({ name }) => name === 'edit').run).toBeGreaterThan(0);
  });

  test.each([
    ['compares-sizes', 'same-size-edit', 'When a file is edited and keeps its size, a file is not updated'],
    ['does-not-truncate', 'shorter-file', 'When a file gets shorter, '],
    ['keeps-removed', 'removal', 'When an entry is removed, an entry that is gone stays'],
    ['keeps-old-target', 'retargeted-link', 'When a link gets another target, a symlink keeps its old target'],
    ['keeps-old-mode', 'mode-change', "When an entry's mode changes, an entry keeps its old mode"],
  ])('that %s gets one finding, of two runs and one change', async (mistake, id, title) => {
    const report = await plain('syncer', { tool: await syncerThat(mistake), trees: 8 });
    expect(report.findings).toMatchObject([{ id, title: expect.stringContaining(title) }]);
    expect(report.findings[0].entries).toBeLessThanOrEqual(3);
    const { history } = JSON.parse(readFileSync(report.findings[0].file, 'utf8'));
    expect(history.map((changes) => changes.length)).toEqual([1]);
    expectScriptsToTell(report, { TOOL: await syncerThat('none') });
  });

  test('that leaves a directory where something else should come gets one finding from the generated histories', async () => {
    const report = await plain('syncer', { tool: await syncerThat('keeps-directory') });
    expect(report.findings).toMatchObject([
      { id: 'directory-to-file', title: 'When a directory becomes a file, an entry keeps its old type' },
    ]);
  });

  test('is taken through its whole history though every run differs in an ignored clause', async () => {
    const tool = 'cp -RT {tree} {out} && chmod -R go= {out}';
    const report = await plain('syncer', { tool, ignore: ['mode'], trees: 1 });
    expect(ids(report)).toContain('removal');
  });

  test('has a saved case that replays on another tool, and keeps the tree of each run', async () => {
    const { findings } = await plain('syncer', { tool: await syncerThat('keeps-removed'), trees: 1 });
    const keep = scratch();
    expect(ids(await replayCase(findings[0].file, { keep }))).toEqual(['removal']);
    const [first, second] = ['tree', 'tree-2'].map((name) => readdirSync(join(keep, name), { recursive: true }));
    expect([first.length, second.length]).toEqual([2, 1]);
    expect(ids(await replayCase(findings[0].file, { tool: await syncerThat('none') }))).toEqual([]);
  });

  test('may write into the files of the destination, unless replacing them is required', async () => {
    const options = { tool: await syncerThat('in-place'), trees: 4 };
    expect(ids(await plain('syncer', options))).toEqual([]);
    const required = { ...options, require: ['replaces-files'] };
    expect((await plain('syncer', required)).findings).toMatchObject([
      { title: expect.stringContaining('written in place') },
    ]);
    expect(ids(await plain('syncer', { ...required, tool: await syncerThat('none') }))).toEqual([]);
  });

  test('may trust its own record of the destination, unless repairing that is required', async () => {
    const sync = `${await syncerThat('none')} {tree} {out}`;
    const tool = `now=$(find {tree}/ -printf '%P %C@' | md5sum); [ "$(cat {state}/last 2>/dev/null)" = "$now" ] || ${sync}; echo "$now" >{state}/last`;
    expect(ids(await plain('syncer', { tool, trees: 1 }))).toEqual([]);
    const required = { trees: 1, require: ['repairs-destination'] };
    expect(ids(await plain('syncer', { ...required, tool }))).toEqual(['repairs-destination']);
    expect(ids(await plain('syncer', { ...required, tool: sync }))).toEqual([]);
  });

  test('that does nothing unless some file is newer than at its last run is caught by a lone change', async () => {
    const newest = `$(find {tree}/ -type f -printf '%T@\\n' | sort -n | tail -n 1)`;
    const sync = `${await syncerThat('none')} {tree} {out}`;
    const tool = `now=${newest}; [ "$(cat {state}/last 2>/dev/null)" = "at $now" ] || ${sync}; echo "at $now" >{state}/last`;
    expect(ids(await plain('syncer', { tool, trees: 1 }))).toEqual(expect.arrayContaining(['removal', 'mode-change']));
  });

  test('meets changes though odd mtimes are left out', async () => {
    const options = {
      tool: await syncerThat('keeps-removed'),
      trees: 4,
      without: ['other-mtime', 'read-only-directory'],
    };
    expect(ids(await campaign('syncer', options))).toEqual(['removal']);
  });
});

describe('a backup', () => {
  const restore = 'cp -a {state}/{number}/. {out}';
  /** Each snapshot starts as hard links to the one before, and is then brought up to date. */
  const snapshots = async (mistake) =>
    `last={state}/$(({number} - 1)); [ ! -e "$last" ] || cp -al "$last" {state}/{number}; ${await syncerThat(mistake)} {tree} {state}/{number}`;

  test('that writes through the hard links of its snapshots harms an earlier one', async () => {
    const report = await plain('backup', { save: await snapshots('in-place'), restore, trees: 4, bail: true });
    expect(report.findings[0].title).toMatch(/an earlier backup is harmed/i);
    expectScriptsToTell(report, { SAVE: await snapshots('none') });
    expect(ids(await plain('backup', { save: await snapshots('none'), restore, trees: 4 }))).toEqual([]);
  });

  test('that always restores the latest save is caught', async () => {
    const save = `${await syncerThat('none')} {tree} {state}/latest`;
    const report = await plain('backup', { save, restore: 'cp -a {state}/latest/. {out}', trees: 4 });
    expect(report.findings).toMatchObject([{ id: 'unnumbered', likely: expect.stringContaining('{number}') }]);
  });

  test('starts each case from a new copy of what --init made', async () => {
    // The mkdir fails both without the repository and in one that another case has used.
    const options = {
      save: 'mkdir {state}/repo/{number} && cp -a {tree}/. {state}/repo/{number}',
      restore: 'cp -a {state}/repo/{number}/. {out}',
      trees: 4,
    };
    expect(ids(await plain('backup', { ...options, init: 'mkdir {state}/repo' }))).toEqual([]);
    await expect(plain('backup', options)).rejects.toThrow(/save command.*on a tree of one file/);
    await expect(plain('backup', { ...options, init: 'echo no room >&2; false {state}' })).rejects.toThrow(
      /--init failed.*no room/s,
    );
  });
});

describe('a mover', () => {
  test('that is right gets no finding, also under faults', async () => {
    expect(ids(await plain('mover', { tool: 'mv {tree} {out}', faults: undefined }))).toEqual([]);
  });

  test('that leaves its source is caught', async () => {
    const { findings } = await plain('mover', { tool: 'cp -a {tree} {out}', trees: 4 });
    expect(findings).toMatchObject([{ title: expect.stringMatching(/the source is not removed/i) }]);
  });

  test('that drops empty files only on the way to another device loses data', async () => {
    const tool = script(
      '[ "$(stat -c %d "$1/")" = "$(stat -c %d "$(dirname "$2")/")" ] || find "$1/" -type f -empty -delete; mv "$1" "$2"',
    );
    const { findings } = await plain('mover', { tool });
    expect(findings).toMatchObject([{ dataLoss: true, title: expect.stringMatching(/empty file.*another device/) }]);
  });
});

describe('a hasher with a cache', () => {
  /** It remembers each digest under what find prints of the tree. */
  const keyedBy = (format) =>
    `key={state}/$(find {tree}/ -printf '%P %y %l ${format}\\0' | sort -z | md5sum | head -c 32); [ -e "$key" ] || ${bundled} {tree} >"$key"; cat "$key"`;

  test('that trusts size and mtime is stale after an edit that keeps both', async () => {
    const { findings } = await plain('hasher', { tool: keyedBy('%s %T@'), trees: 4 });
    expect(findings).toMatchObject([{ id: 'same-mtime', title: expect.stringContaining('the digest is stale') }]);
  });

  test('that also looks at the ctime is right', async () => {
    const report = await plain('hasher', { tool: keyedBy('%s %T@ %C@'), trees: 8 });
    expect(ids(report)).toEqual([]);
    expect(report.checks.find(({ name }) => name === 'cache').run).toBeGreaterThan(0);
  });
});
