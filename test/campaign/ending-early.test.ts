import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCampaign } from '../../src/index.js';
import { DOTLESS_LISTER, LISTER } from '../support/campaigns.js';
import { difftest } from '../support/difftest.js';
import { folderWith } from '../support/files.js';
import { ids, processesWith, script } from '../support/tools.js';

const MINUTE = 60_000;

/** A clock that a tool can put forward, so that a slow tool costs the test no time. */
function movableClock() {
  const now = performance.now.bind(performance);
  const clock = { ahead: 0 };
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => now() + clock.ahead);
  onTestFinished(() => spy.mockRestore());
  return clock;
}

/** A lister that is slow on trees of many entries, and lists only some of those. Shrinking such a tree takes many runs. */
const slowLister = (clock) => {
  return ({ tree }) => {
    const paths = readdirSync(tree, { recursive: true });
    if (paths.length > 60) clock.ahead += MINUTE;
    return paths.slice(0, 60).join('\0');
  };
};

test('--time stops the shrinking of a failure, which is reported as it stands', async () => {
  const clock = movableClock();
  const from = folderWith(Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`file${index}`, 'x'])));
  const limits = { timeMs: 2.9 * MINUTE, shrinkTimeMs: 600 * MINUTE, timeoutMs: 600 * MINUTE, jobs: 1 };
  const report = await runCampaign({ kind: 'lister', tool: slowLister(clock), from, ...limits });
  expect([report.status, report.findings.map(({ unfinished }) => unfinished)]).toEqual(['complete', [true]]);
  expect(clock.ahead / MINUTE, 'slow runs').toBe(3);
});

test('--time does not wait for a tool that hangs on a smaller tree', async () => {
  const nap = `3602.${process.pid}`;
  const tool = script(
    `[[ $(ls -A "$1") != .* || $(ls "$1") ]] || sleep ${nap}; find "$1" -mindepth 1 ! -name '.*' -print0`,
  );
  const from = folderWith({ '.a': '1', b: '2', c: '3' });
  const clock = movableClock();
  const limits = { timeMs: 20_000, shrinkTimeMs: 600 * MINUTE, timeoutMs: 600 * MINUTE, jobs: 1 };
  const ends = performance.now() + limits.timeMs;
  // The tree has failed by the time that it is counted, and one second is then left for shrinking it.
  const onProgress = ({ trees }) => {
    if (trees > 0) clock.ahead += Math.max(0, ends - 1000 - performance.now());
  };
  const report = await runCampaign({ kind: 'lister', tool, from, onProgress, ...limits });
  expect([report.findings.map(({ unfinished }) => unfinished), processesWith(nap)]).toEqual([[true], []]);
});

test.each([
  ['has no number of trees', undefined, ['faults']],
  ['has trees left, and says so', 10 ** 9, ['the other trees', 'faults']],
])('--time ends a campaign that %s', async (_, trees, unchecked) => {
  const clock = movableClock();
  const onProgress = (progress) => {
    if (progress.trees > 0) clock.ahead = 600 * MINUTE;
  };
  const report = await runCampaign({
    kind: 'lister',
    tool: LISTER,
    trees,
    timeMs: 600 * MINUTE,
    seed: 1,
    jobs: 1,
    onProgress,
  });
  expect([report.status, report.findings, report.trees.run > 0]).toEqual(['complete', [], true]);
  expect(report.notChecked.filter(({ why }) => why === '--time ran out').map(({ what }) => what)).toEqual(unchecked);
});

test('--bail stops at the first finding, which is shrunk, and says that the rest was not checked', async () => {
  const call = ['lister', '--tool', DOTLESS_LISTER, '--trees', 10 ** 9, '--seed', 1, '--bail', '--json'];
  const { status, report } = await difftest(call);
  expect([status, ids(report), report.findings[0].entries]).toEqual([1, ['leading-dot'], 1]);
  expect(report.notChecked).toContainEqual({ what: expect.stringContaining('after the first finding'), why: '--bail' });
});

test('--bail goes on past an accepted finding, and calls no entry gone', async () => {
  const accepted = [{ id: 'leading-dot' }, { id: 'uppercase', trees: 1 }];
  const cwd = folderWith({ 'baseline.json': { schema: 1, accepted } });
  const tool = DOTLESS_LISTER.replace('-print0', '! -size +512k -print0');
  const options = ['--with', 'leading-dot', '--trees', 10 ** 9, '--seed', 1, '--baseline', 'baseline.json'];
  const { status, report } = await difftest(['lister', '--tool', tool, ...options, '--bail', '--json'], { cwd });
  const verdicts = Object.fromEntries(report.findings.map(({ id, accepted }) => [id, Boolean(accepted)]));
  expect([status, verdicts, report.gone]).toEqual([1, { 'leading-dot': true, 'over-512-kib': false }, []]);
});
