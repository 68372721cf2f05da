import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { DOTLESS_LISTER } from '../support/campaigns.js';
import { bin, difftest } from '../support/difftest.js';
import { scratch } from '../support/scratch.js';
import { ids } from '../support/tools.js';
import { campaignOn, outcomeOf } from './campaign.js';

/** Runs the three shards of a campaign before a suite's tests, and gives the files of their reports. */
function shardsOf(campaign) {
  const files = [];
  beforeAll(async () => {
    const cwd = mkdtempSync(join(tmpdir(), 'shards-'));
    for (const index of [1, 2, 3]) {
      const { stdout } = await difftest([...campaign, '--shard', `${index}/3`, '--json'], { cwd });
      files.push(join(cwd, `shard-${index}.json`));
      writeFileSync(files.at(-1), stdout);
    }
    return () => rmSync(cwd, { recursive: true });
  });
  return files;
}

describe('a tool with several bugs', () => {
  const campaign = campaignOn('first', 24);
  const shards = shardsOf(campaign);

  test('three merged shards, one job and two jobs give the same findings and counts', async () => {
    const merged = await difftest(['merge', ...shards, '--json']);
    expect(merged.status).toBe(1);
    expect(merged.report.trees.run).toBe(24);
    expect(merged.report.findings.length).toBeGreaterThan(1);
    for (const jobs of [1, 2]) {
      const { report } = await difftest([...campaign, '--jobs', jobs, '--json']);
      expect(outcomeOf(report), `--jobs ${jobs}`).toEqual(outcomeOf(merged.report));
    }
  });

  test('each merged finding replays, and passes on the bundled hasher', async () => {
    const { report, cwd } = await difftest(['merge', ...shards, '--json']);
    const { stdout: hasher } = await difftest(['hash', '--which']);
    for (const { file } of report.findings) {
      expect((await difftest(['replay', file], { cwd })).status, file).toBe(1);
      expect((await difftest(['replay', file, '--tool', hasher], { cwd })).status, file).toBe(0);
    }
  });
});

describe('a tool that fails on few trees', () => {
  const campaign = campaignOn('second');
  const shards = shardsOf(campaign);

  async function refusal(...runs) {
    const { status, stdout, stderr } = await difftest(['merge', ...runs]);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    return stderr;
  }

  test('three shards merged in any order, one job and two jobs give the same findings and counts', async () => {
    const { report: merged } = await difftest(['merge', ...shards.toReversed(), '--json']);
    expect(merged.trees.failed).toBeGreaterThan(0);
    expect(merged.trees.failed).toBeLessThan(160);
    for (const jobs of [1, 2]) {
      const { report } = await difftest([...campaign, '--jobs', jobs, '--json']);
      expect(outcomeOf(report), `--jobs ${jobs}`).toEqual(outcomeOf(merged));
    }
  });

  test('a missing shard is named', async () => {
    expect(await refusal(shards[0], shards[2])).toContain('shard 2/3 is missing');
  });

  test('a repeated shard is named, with both of its files', async () => {
    const copy = join(scratch(), 'copy.json');
    writeFileSync(copy, readFileSync(shards[1]));
    expect(await refusal(...shards, copy)).toContain(`shard 2/3 is repeated, in ${shards[1]} and ${copy}`);
  });

  test('a shard of another campaign is named, with what differs', async () => {
    const { cwd } = await difftest([...campaignOn('second', 6), '--shard', '3/3']);
    const other = join(cwd, 'results');
    expect(await refusal(shards[0], shards[1], other)).toContain(
      `shard 3/3 (${other}) is mismatched: its trees is 6, and that of ${shards[0]} is 160`,
    );
  });

  test('an interrupted shard is named', async () => {
    const cwd = scratch();
    const endless = [...campaignOn('second', 1_000_000), '--shard', '3/3', '--with', 'slash-order'];
    const run = execa(process.execPath, [bin, ...endless], { cwd, reject: false });
    run.stderr.once('data', () => run.kill('SIGINT'));
    expect((await run).exitCode).toBe(130);
    const unfinished = join(cwd, 'results');
    expect(await refusal(shards[0], shards[1], unfinished)).toContain(`shard 3/3 (${unfinished}) did not finish`);
  });
});

test('shards from unlike machines merge, and the report says what one of them went without', async () => {
  const cwd = scratch();
  const campaign = ['lister', '--tool', DOTLESS_LISTER, '--trees', 8, '--seed', 1, '--with', 'leading-dot'];
  await difftest([...campaign, '--shard', '1/2'], { cwd });
  const unlike = ['--confinement', 'none', '--workdir', scratch(), '--jobs', 1];
  await difftest([...campaign, '--shard', '2/2', ...unlike], { cwd, env: { XDG_STATE_HOME: scratch() } });
  const { status, report, stderr } = await difftest(['merge', 'lister-1-shard-1', 'lister-1-shard-2', '--json'], {
    cwd,
  });
  expect(status, stderr).toBe(1);
  expect([ids(report), report.trees.run]).toEqual([['leading-dot'], 8]);
  expect(report.notChecked.map(({ why }) => why)).toContainEqual(expect.stringContaining('not confined'));
});
