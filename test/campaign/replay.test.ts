import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { oneTreeWith } from '../support/campaigns.js';
import { difftest } from '../support/difftest.js';
import { scratch } from '../support/scratch.js';
import { buggy, bundled, draft, paths } from '../support/tools.js';

async function hiddenRun(...more) {
  const tool = await buggy('hidden');
  const run = await difftest(['hasher', '--tool', tool, ...oneTreeWith('leading-dot'), '--json', ...more]);
  return {
    ...run,
    finding: run.report.findings[0],
    saved: JSON.parse(readFileSync(join(run.cwd, run.report.findings[0].file), 'utf8')),
  };
}

const statusOf = async (args, options) => (await difftest(args, options)).status;

test('a finding replays by its seed, its id and its case, and all pass on a correct hasher', async () => {
  const { status, finding, cwd } = await hiddenRun('--profile', 'deep', '--without', 'fifo');
  expect([status, paths(finding.tree)]).toEqual([1, ['.a']]);
  for (const which of [finding.seed, finding.id, finding.file])
    expect([
      await statusOf(['replay', which], { cwd }),
      await statusOf(['replay', which, '--tool', bundled], { cwd }),
    ]).toEqual([1, 0]);
  expect(readdirSync(join(cwd, 'results'))).toHaveLength(1);
});

test("the user's own run replays wherever its folder is moved", async () => {
  const { finding, cwd } = await hiddenRun();
  const moved = scratch();
  cpSync(join(cwd, 'results'), join(moved, 'results'), { recursive: true });
  expect(await statusOf(['replay', finding.file], { cwd: moved })).toBe(1);
});

test("no command in a stranger's case or report is run, though its tree is kept", async () => {
  const { saved, cwd, finding, report } = await hiddenRun();
  const marker = join(scratch(), 'ran');
  const attack = `touch ${marker}; echo 1`;
  const poisoned = {
    ...saved,
    subject: attack,
    tool: attack,
    settings: { ...saved.settings, oracle: attack, tool: attack, allowWrite: [marker], confinement: 'none' },
  };
  writeFileSync(join(cwd, 'poisoned.json'), JSON.stringify(poisoned));
  const refused = await difftest(['replay', 'poisoned.json', '--keep', 'kept'], { cwd });
  expect([refused.status, refused.stderr, readdirSync(join(cwd, 'kept/tree'))]).toEqual([
    2,
    expect.stringContaining('Name the tool'),
    ['.a'],
  ]);
  expect(await statusOf(['replay', 'poisoned.json', '--tool', await buggy('hidden')], { cwd })).toBe(1);

  writeFileSync(
    join(cwd, 'results/hasher-1/report.json'),
    JSON.stringify({ ...report, subject: attack, settings: { ...report.settings, tool: attack } }),
  );
  expect(await statusOf(['replay', finding.seed], { cwd })).toBe(2);
  expect(await statusOf(['replay', finding.file], { cwd, env: { XDG_STATE_HOME: scratch() } })).toBe(2);
  expect(existsSync(marker)).toBe(false);
});

test("a stranger's tree cannot write outside the workspace, or keep a setuid file", async () => {
  const { saved, cwd } = await hiddenRun();
  const decoy = scratch();
  const replay = (tree, keep) => {
    writeFileSync(
      join(cwd, 'case.json'),
      JSON.stringify({ ...saved, receipt: undefined, edit: { ...saved.edit, entry: 9 }, tree }),
    );
    return statusOf(['replay', 'case.json', '--tool', bundled, '--keep', keep], { cwd });
  };
  const file = (path, more) => ({ type: 'file', id: 9, path, data: ['x'], ...more });
  expect(await replay([{ type: 'symlink', id: 1, path: 'a', target: decoy }, file('a/b')], 'one')).toBe(2);
  expect(await replay([file(`../../../..${decoy}/b`)], 'two')).toBe(2);
  expect(await replay([file('a', { mode: '4755' })], 'three')).toBe(0);
  expect([readdirSync(decoy), statSync(join(cwd, 'three/tree/a')).mode & 0o7777]).toEqual([[], 0o755]);
});

test("each of the first draft's cases keeps its twin, and each script tells it from the bundled hasher", async () => {
  const { report, cwd } = await difftest([
    'hasher',
    '--source',
    draft('first.cpp'),
    ...oneTreeWith('symlink'),
    '--json',
  ]);
  expect(report.findings).toHaveLength(3);
  for (const { id, file, repro } of report.findings) {
    expect(await statusOf(['replay', file, '--keep', id], { cwd })).toBe(1);
    expect(readdirSync(join(cwd, id)).sort()).toEqual(['tree', 'twin']);
    const run = (...command) => spawnSync('sh', [repro, ...command], { cwd }).status;
    expect([run(), run(bundled)]).toEqual([1, 0]);
    expect(readFileSync(join(cwd, repro), 'utf8').split('\n').length).toBeLessThan(90);
  }
  // A link that dangles is left out of the digest, so its twin is the tree without it.
  const kept = join(cwd, 'dangling-link');
  expect([readlinkSync(join(kept, 'tree/a')), readdirSync(join(kept, 'twin'))]).toEqual(['b', []]);
  expect(await statusOf(['replay', report.findings[0].file, '--keep', 'mtime'], { cwd })).toBe(2);
});

test.each([
  ['inode', 'file'],
  ['rootpath', 'file'],
  ['locale', 'non-ascii'],
  ['holes', 'sparse-file'],
  ['lossyname', 'invalid-utf8'],
  ['visited', 'hard-link'],
  ['fifo', 'fifo'],
  ['linkbuffer', 'target-over-1022'],
])('the script for the bug %s tells it from a correct hasher', async (bug, feature) => {
  const options = ['--with', feature, '--trees', 8, '--seed', 1, '--timeout', '2s', '--bail', '--json'];
  const { report, cwd } = await difftest(['hasher', '--tool', await buggy(bug), ...options]);
  const run = (...command) => spawnSync('bash', [report.findings[0].repro, ...command], { cwd }).status;
  expect([run(), run(bundled)]).toEqual([1, 0]);
});
