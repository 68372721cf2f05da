import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { cacheFolder } from '../../src/host/user-folders.js';
import { bin, difftest } from '../support/difftest.js';
import { reportsIn } from '../support/files.js';
import { lacks } from '../support/needs.js';
import { project, scratch } from '../support/scratch.js';
import { bundled } from '../support/tools.js';
import { campaignOn, outcomeOf } from './campaign.js';
import { killWithDescendants, network } from './machines.js';

const testOverSsh = test.skipIf(lacks('parallel', 'ssh', 'sshd'));

/** The machines share this one's compiled programs, which would take each of them a while to build. */
const cache = { XDG_CACHE_HOME: join(cacheFolder(), '..') };

function recipe(ssh, args) {
  const cwd = scratch();
  const temporary = scratch();
  const run = execa(join(project, 'recipes/parallel.sh'), args, {
    cwd,
    reject: false,
    env: { PARALLEL_SSH: ssh, DIFFTEST: bin, HOME: scratch(), TMPDIR: temporary },
  });
  onTestFinished(() => killWithDescendants(run));
  return { run, cwd, temporary };
}

testOverSsh('a shard whose machine dies is run again on the other, and the merged result is complete', async () => {
  const campaign = [...campaignOn('second', 40), '--with', 'slash-order'];
  const { ssh, start } = network();
  const env = { ...cache, XDG_STATE_HOME: scratch() };
  const { report: whole } = await difftest([...campaign, '--json'], { env });
  await start('steady', env);
  const doomed = await start('doomed', { ...env, NODE_OPTIONS: `--import=${new URL('freeze.mjs', import.meta.url)}` });

  const shardOptions = ['--workdir', scratch(), '--results', 'shards'];
  const { run, cwd, temporary } = recipe(ssh, ['steady,doomed', '2', ...campaign, ...shardOptions, '--', '--json']);
  const isFrozen = () => existsSync(join(doomed.home, 'frozen'));
  await expect.poll(() => isFrozen() || run.exitCode !== null, { timeout: 120_000 }).toBe(true);
  if (!isFrozen()) expect.unreachable(`no shard stopped part-way: ${(await run).stderr}`);
  const printed = () =>
    readdirSync(temporary, { recursive: true })
      .filter((path) => path.endsWith('/stdout'))
      .map((path) => readFileSync(join(temporary, path), 'utf8'));
  await expect.poll(printed, { timeout: 30_000 }).toContain('{ "schema": 1, "findings": [');
  await doomed.stop();

  const { exitCode, stdout, stderr } = await run;
  expect(exitCode, stderr).toBe(1);
  expect(outcomeOf(JSON.parse(stdout))).toEqual(outcomeOf(whole));
  expect(whole.trees.run).toBe(40);
  expect(readdirSync(temporary)).toEqual([]);

  const tries = reportsIn(join(cwd, 'shards'));
  const finished = tries.filter(({ status }) => status === 'complete');
  const cut = tries.filter(({ status }) => status !== 'complete');
  expect(cut).toHaveLength(1);
  const retry = finished.find(({ shard }) => shard.index === cut[0].shard.index);
  expect(cut[0].runs).toBeLessThan(retry.runs);
  expect(finished.map(({ shard }) => shard.index).sort(), 'findings cause no retry').toEqual([1, 2]);
});

testOverSsh("the tool's command reaches the host as it was typed", async () => {
  const { ssh, start } = network();
  await start('only', cache);
  const tool = `find {tree} -mindepth 1 -exec printf '%s\\n' {} + # "$HOME" {.}`;
  const campaign = ['lister', '--tool', tool, '--profile', 'plain', '--trees', '2', '--seed', '7'];
  const { exitCode, stdout, stderr } = await recipe(ssh, ['only', '1', ...campaign, '--', '--json']).run;
  expect(exitCode, stderr).toBe(0);
  expect(JSON.parse(stdout).subject).toBe(tool);
});

testOverSsh('a wrong call exits with 2 and a shard that runs nowhere with 3, never as findings', async () => {
  const { ssh, start } = network();
  const only = await start('only', cache);
  const wrong = await recipe(ssh, ['only', '1', 'hasher', '--no-such-option']).run;
  expect(wrong.exitCode).toBe(2);
  expect(wrong.stderr).toContain('unknown option --no-such-option');

  await only.stop();
  const lost = await recipe(ssh, ['only', '1', 'hasher', '--seed', '7']).run;
  expect(lost.exitCode).toBe(3);
  expect(lost.stderr).toMatch(/shard 1\/1 failed 2 times, last on only:\n.*Connection refused/);
});

testOverSsh("the manual's command runs as written", async () => {
  const { ssh, start } = network();
  const cwd = scratch();
  for (const name of ['one', 'two']) await start(name, cache);
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  const links = { 'node_modules/difftest': project, 'node_modules/.bin/difftest': bin, 'my-hasher': bundled };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
  const [, command] = /```bash\n([^`]*)```/.exec(readFileSync(join(project, 'docs/shards.md'), 'utf8'));
  const env = { PARALLEL_SSH: ssh, HOME: scratch(), ...cache };
  const { exitCode, all } = await execa('bash', ['-c', command], { cwd, env, all: true, reject: false });
  expect([exitCode, all]).toEqual([0, expect.stringMatching(/400 trees.*nothing found/)]);
  expect(existsSync(join(cwd, 'report.html'))).toBe(true);
});
