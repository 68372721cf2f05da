import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { oneTreeWith } from '../support/campaigns.js';
import { bin, difftest } from '../support/difftest.js';
import { scratch } from '../support/scratch.js';
import { buggy, bundled, ids, lacksNamespaces, processesWith, script } from '../support/tools.js';

const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

/** An endless campaign that has found its first cause. */
async function underWay() {
  const [cwd, workdir] = [scratch(), scratch('/dev/shm')];
  const options = ['--time', '1h', '--seed', '1', '--with', 'leading-dot', '--workdir', workdir];
  const args = ['hasher', '--tool', await buggy('hidden'), ...options];
  const child = execa(process.execPath, [bin, ...args], { cwd, reject: false, detached: true });
  await new Promise((resolve) => child.stderr.on('data', (text) => String(text).includes('found:') && resolve()));
  return { child, cwd, workdir };
}

test.each(['SIGINT', 'SIGTERM'])('%s gives exit 130 and a partial report that exports', async (signal) => {
  const { child, cwd, workdir } = await underWay();
  process.kill(-child.pid, signal);
  expect([(await child).exitCode, readdirSync(workdir), processesWith(workdir)]).toEqual([130, [], []]);
  const { status } = await difftest(['report', '--export', 'partial.json'], { cwd });
  const report = JSON.parse(readFileSync(join(cwd, 'partial.json'), 'utf8'));
  expect([status, report.status, ids(report)]).toEqual([0, 'interrupted', ['leading-dot']]);
});

test('a signal does not wait for a tool that hangs', async () => {
  const nap = `3600.${process.pid}`;
  const child = execa(process.execPath, [bin, 'hasher', '--tool', script(`sleep ${nap}`), '--timeout', '1h'], {
    cwd: scratch(),
    reject: false,
  });
  await soon(() => expect(processesWith(nap)).not.toEqual([]));
  child.kill('SIGINT');
  expect([(await child).exitCode, processesWith(nap)]).toEqual([130, []]);
});

test('after SIGKILL the findings are on disk, and the next run clears the stale workspace', async () => {
  const { child, cwd, workdir } = await underWay();
  // Stopped first, or the runners would clean up on seeing difftest go.
  const all = processesWith(workdir).map(Number);
  for (const signal of ['SIGSTOP', 'SIGKILL']) spawnSync('bash', ['-c', `kill -s ${signal} ${all.join(' ')}`]);
  await child;
  expect(readdirSync(workdir)).not.toEqual([]);
  const { report } = await difftest(['report', '--json'], { cwd });
  expect([report.status, ids(report), existsSync(join(cwd, report.findings[0].file))]).toEqual([
    'running',
    ['leading-dot'],
    true,
  ]);
  await difftest(['hasher', '--trees', 1, '--workdir', workdir]);
  expect(readdirSync(workdir)).toEqual([]);
});

test('two runs at once, with one seed and in one folder, keep apart', async () => {
  const [cwd, workdir] = [scratch(), scratch('/dev/shm')];
  const tools = [await buggy('hidden'), bundled];
  const runs = await Promise.all(
    tools.map((tool) =>
      difftest(['hasher', '--tool', tool, ...oneTreeWith('leading-dot'), '--workdir', workdir], { cwd }),
    ),
  );
  expect(runs.map(({ status }) => status)).toEqual([1, 0]);
  expect(readdirSync(join(cwd, 'results')).sort()).toEqual(['hasher-1', 'hasher-1-2']);
});

test.skipIf(lacksNamespaces).each([
  ['the trees', 'hasher --workdir small'],
  ['the copies', "copier --tool 'cp -a' --out-workdir small"],
  ['the results', 'hasher --results small/results'],
])('a disk too small for %s is exit 3, and no finding', async (_, call) => {
  const shell = `mkdir small && mount -t tmpfs -o size=${call.includes('results') ? 8 : 64}k none small && ${process.execPath} ${bin} ${call} --trees 200 --seed 1`;
  const { exitCode, stdout, stderr } = await execa('unshare', ['-rm', 'sh', '-c', shell], {
    cwd: scratch(),
    reject: false,
  });
  expect([exitCode, stdout, stderr]).toEqual([
    3,
    '',
    expect.stringMatching(/^difftest: .*(full|no space left)[^\n]*$/i),
  ]);
});
