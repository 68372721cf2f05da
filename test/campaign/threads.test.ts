import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
// A thread runs JavaScript, so this is the built module.
import { JOBS_PER_THREAD, Thread } from '../../dist/src/campaign/thread.js';
import { LISTER } from '../support/campaigns.js';
import { bin, difftest } from '../support/difftest.js';
import { scratch } from '../support/scratch.js';
import { buggy, processesWith, script } from '../support/tools.js';

const JOBS = 2 * JOBS_PER_THREAD;
const WATCHED = { NODE_OPTIONS: `--import=${new URL('watch-threads.mjs', import.meta.url)}` };
const LARGE = 'over-16-mib,over-512-kib,over-1000-entries,over-250-entries';
const LENT = 'a thread has a task';

const outcomeOf = ({ status, report }) => ({
  status,
  trees: report.trees,
  coverage: report.coverage,
  findings: report.findings.map(({ id, severity, trees, seed }) => [id, severity, trees, seed]).sort(),
});

test('a campaign on two threads has the findings and counts of one job', async () => {
  const tool = await buggy('hidden,emptyfile,newline');
  const call = ['hasher', '--tool', tool, '--trees', 500, '--seed', 1, '--without', LARGE, '--json'];
  const alone = await difftest([...call, '--jobs', 1], { env: WATCHED });
  const together = await difftest([...call, '--jobs', JOBS], { env: WATCHED });
  expect([alone.stderr.includes(LENT), together.stderr.includes(LENT)]).toEqual([false, true]);
  expect(alone.report.findings).toHaveLength(3);
  expect(outcomeOf(together)).toEqual(outcomeOf(alone));
});

test('a signal does not wait for a tool that hangs on another thread', async () => {
  const [cwd, workdir, nap] = [scratch(), scratch('/dev/shm'), `3601.${process.pid}`];
  const tool = script(`[ ! -e ${cwd}/hang ] || exec sleep ${nap}; find "$1" -mindepth 1 -print0`);
  const limits = ['--time', '1h', '--timeout', '1h', '--faults', 'none', '--workdir', workdir];
  const call = ['lister', '--tool', tool, '--seed', '1', '--jobs', String(JOBS), ...limits];
  const child = execa(process.execPath, [bin, ...call], { cwd, env: WATCHED, reject: false });
  onTestFinished(() => void child.kill('SIGKILL'));
  await new Promise((resolve) => child.stderr.on('data', (text) => String(text).includes(LENT) && resolve()));
  writeFileSync(join(cwd, 'hang'), '');
  await expect.poll(() => processesWith(nap), { timeout: 60_000 }).toHaveLength(JOBS);
  child.kill('SIGINT');
  expect([(await child).exitCode, processesWith(nap), readdirSync(workdir)]).toEqual([130, [], []]);
});

test('a thread that has gone refuses a task, so that the campaign does not wait for it', async () => {
  const thread = new Thread({ options: { kind: 'lister', tool: LISTER }, seed: 1, deadline: Number.POSITIVE_INFINITY });
  const task = { type: 'pool', block: { number: 0, round: 0, from: 0, to: 2 } };
  await thread.started;
  expect((await thread.run(task, [])).tally.trees).toBe(2);
  await thread.stop();
  await expect(thread.run(task, [])).rejects.toThrow(/a thread of difftest's stopped/);
});
