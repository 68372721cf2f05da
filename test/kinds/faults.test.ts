import { expect, test } from 'vitest';
import { isFile, replayCase } from '../../src/index.js';
import { ids } from '../support/tools.js';
import { campaign, syncerThat } from './campaign.js';

const ALL = ['errors', 'kills', 'races'];

/** Faults are tried on a tree of their own, so one more tree will do. */
const underFaults = (kind, options) => campaign(kind, { profile: 'plain', trees: 1, faults: ALL, ...options });
const copierThat = async (mistake, options) => underFaults('copier', { tool: await syncerThat(mistake), ...options });
const moverThat = async (mistake) => `${await syncerThat(mistake)} {tree} {out} && rm -rf {tree}`;

test('a careful copier meets every sort of fault, and gets no finding', async () => {
  const report = await copierThat('none');
  expect(ids(report)).toEqual([]);
  expect(report.checks.filter(({ run }) => run > 0).map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      ...['failed-read', 'failed-list', 'failed-stat', 'unreadable-source', 'full-destination'],
      ...['short-read', 'short-write', 'unknown-type'],
      ...['swapped-source', 'swapped-destination', 'vanished-entry', 'exposed-copy'],
    ]),
  );
});

test.each([
  ['ignores-read-error', 'errors', 'failed-read', { effect: 'error', call: 'read', area: 'tree' }],
  ['ignores-list-error', 'errors', 'failed-list', { effect: 'error', call: 'list', area: 'tree' }],
  ['stops-at-short-read', 'errors', 'short-read', { effect: 'short', call: 'read', area: 'tree' }],
  ['ignores-short-write', 'errors', 'short-write', { effect: 'short', call: 'write', area: 'out' }],
  ['trusts-listed-type', 'errors', 'unknown-type', { effect: 'unknown-type', call: 'list', area: 'tree' }],
  ['follows-swapped-link', 'races', 'swapped-source', { effect: 'swap', call: 'open', area: 'tree' }],
  ['creates-readable', 'races', 'exposed-copy', { effect: 'peek', area: 'out' }],
])('a copier that %s gets one finding under %s, which is shrunk and replays', async (mistake, group, id, fault) => {
  const { findings } = await copierThat(mistake, { faults: [group] });
  expect(findings).toMatchObject([{ id, fault, entries: fault.effect === 'error' && fault.call === 'list' ? 2 : 1 }]);
  expect(ids(await replayCase(findings[0].file))).toEqual([id]);
  const mended = await replayCase(findings[0].file, { tool: await syncerThat('none') });
  expect([mended.findings, mended.notChecked]).toEqual([[], []]);
});

test('races are off unless they are asked for, and the report says so', async () => {
  const report = await copierThat('follows-swapped-link', { faults: undefined });
  expect(ids(report)).toEqual([]);
  expect(report.notChecked).toContainEqual({ what: 'races', why: 'see --faults' });
});

test('--faults none injects nothing, and --ignore takes one error path away', async () => {
  expect(ids(await copierThat('ignores-read-error', { faults: ['none'] }))).toEqual([]);
  expect(ids(await copierThat('ignores-read-error', { faults: ['errors'], ignore: ['failed-read'] }))).toEqual([]);
});

test('noticing a failed close is a trait, and a finding only when it is required', async () => {
  const free = await copierThat('ignores-close-error', { faults: ['errors'] });
  expect([ids(free), free.traits.find(({ name }) => name === 'close-errors')?.holds]).toEqual([[], false]);
  const required = { faults: ['errors'], require: ['close-errors'] };
  expect(ids(await copierThat('ignores-close-error', required))).toEqual(['close-errors']);
  expect(ids(await copierThat('none', required))).toEqual([]);
});

test('a mover that unlinks a file before its copy is whole loses data when it is killed', async () => {
  const report = await underFaults('mover', { tool: await moverThat('unlinks-source-early'), faults: ['kills'] });
  expect(report.findings).toMatchObject([{ id: 'interrupted-run', dataLoss: true, fault: { effect: 'kill' } }]);
  expect(ids(await replayCase(report.findings[0].file))).toEqual(['interrupted-run']);
  const careful = await underFaults('mover', { tool: await moverThat('none'), faults: ['kills'] });
  expect(ids(careful)).toEqual([]);
  expect(careful.checks.find(({ name }) => name === 'interrupted-run').run).toBeGreaterThan(0);
});

test('a backup that records a save before it is done is wrong after a kill', async () => {
  const copy = `${await syncerThat('none')} {tree} {state}/{number}`;
  const done = '{state}/done-{number}';
  const restore = `${await syncerThat('none')} {state}/{number} {out}`;
  const backupThat = (save) => underFaults('backup', { save, restore, faults: ['kills'] });
  expect(ids(await backupThat(`[ -e ${done} ] || { : >${done} && ${copy}; }`))).toEqual([
    expect.stringMatching(/^interrupted-run/),
  ]);
  expect(ids(await backupThat(`[ -e ${done} ] || { ${copy} && : >${done}; }`))).toEqual([]);
});

test('a pipeline fails if any of its commands does', async () => {
  const tool = 'find {tree} -mindepth 1 -print0 | cat';
  expect(ids(await underFaults('lister', { tool, faults: ['errors'] }))).toEqual([]);
});

test("a kind of the user's own gets faults with no code for them", async () => {
  const check = {
    name: 'count',
    words: 'it prints one x for each regular file',
    async run(lab, { tree }) {
      lab.begin(tree);
      const ran = await lab.run('tool');
      if (!ran.ok) return ran.problems;
      const [expected, actual] = ['x'.repeat(tree.filter(isFile).length), ran.outcome.stdout];
      return expected === actual ? [] : [{ statement: 'The count is wrong', expected, actual }];
    },
  };
  const counter = { name: 'counter', commands: { tool: ['tree'] }, prepare: () => ({ checks: [check] }) };
  const tool = 'find {tree} -type f -printf x';
  expect(ids(await underFaults(counter, { tool, faults: ['errors'] }))).toEqual([]);
  const report = await underFaults(counter, { tool: `${tool} 2>/dev/null; true`, faults: ['errors'] });
  expect(report.findings[0]).toMatchObject({
    title: expect.stringMatching(/^When .*, the count is wrong$/),
    fault: { effect: 'error', area: 'tree' },
  });
});

test.each([
  ['with pauses is not said to hang', 'sleep 0.3', []],
  ['without end hangs', ':', ['failed-list']],
])('a lister that tries a failing listing again %s', async (_, pause, expected) => {
  const tool = `until find {tree} -mindepth 1 -print0 >$TMPDIR/list 2>/dev/null; do ${pause}; done; cat $TMPDIR/list`;
  const others = ['unreadable-source', 'failed-stat', 'unknown-type'];
  const options = { tool, faults: ['errors'], ignore: others, timeoutMs: 1500, shrinkTimeMs: 1 };
  expect(ids(await underFaults('lister', options))).toEqual(expected);
});

test.each([
  ['and warns is excused', 'echo cannot keep the mode >&2', []],
  ['silently is not', ':', ['failed-read']],
])('a copier that loses a mode after a failed read %s', async (_, warning, expected) => {
  const check = `test ! -s {out}/a || dd if={out}/a >/dev/null 2>&1 || { chmod 600 {out}/a; ${warning}; }`;
  const tool = `cp -a {tree} {out} && { ${check}; }`;
  const ignore = ['unreadable-source', 'failed-stat'];
  expect(ids(await underFaults('copier', { tool, faults: ['errors'], ignore }))).toEqual(expected);
});

test('where the tool fails only when it is traced on their tree, faults are said not to be checked', async () => {
  const isTraced = "! grep -q 'TracerPid:.0$' /proc/self/status";
  const tool = `if [ -L {tree}/e ] && ${isTraced}; then exit 3; fi; find {tree} -mindepth 1 -print0`;
  const report = await campaign('lister', { tool, trees: 1, faults: ['errors'] });
  expect(report.notChecked).toContainEqual({ what: 'some faults', why: expect.stringContaining('even without') });
});
