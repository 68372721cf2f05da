// Version 0.1.0 wrote the saved cases, reports and baselines in the folders here, by testing the faulty tools below.
// They stand for what its users have stored, so they are never edited or made again.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DOTLESS_LISTER, LISTER } from '../support/campaigns.js';
import { difftest } from '../support/difftest.js';
import { readJson } from '../support/files.js';
import { project } from '../support/scratch.js';
import { bundled, ids } from '../support/tools.js';

const released = (...path) => join(project, 'test/released', ...path);

// Each call leaves out the faults and changes that are newer than the baseline, since those do find more.
const RUNS = [
  {
    folder: 'lister',
    call: ['lister', '--trees', 50],
    faulty: DOTLESS_LISTER,
    fixed: LISTER,
    cases: ['leading-dot'],
  },
  {
    folder: 'hasher',
    call: ['hasher', '--oracle', 'none', '--without', 'symlink', '--trees', 8, '--faults', 'none'],
    faulty: 'cd {tree} && find . -type f -printf "%p %T@\\n" -exec sha256sum {} \\; | sort | sha256sum',
    fixed: bundled,
    cases: ['locale', 'mtime'],
  },
  {
    folder: 'copier',
    call: ['copier', '--trees', 10, '--ignore', 'failed-list,failed-read,failed-stat'],
    faulty: 'cp -a {tree} {out} 2>/dev/null; true',
    fixed: 'cp -a {tree} {out}',
    cases: ['full-destination', 'unreadable-source'],
  },
  {
    folder: 'rerun',
    call: ['copier', '--rerun', '--trees', 8, '--faults', 'none', '--without', 'mode-change,directory-to-file,file-to-directory'],
    faulty: 'cp -anT {tree} {out}',
    fixed: 'rm -rf {out} && cp -a {tree} {out}',
    cases: ['rerun-content', 'symlink'],
  },
];

describe.each(RUNS)('of the run $folder', ({ folder, call, faulty, fixed, cases }) => {
  test.each(cases)('the saved case %s fails on its tool, and passes on a right one', async (id) => {
    const replay = (tool) => difftest(['replay', released(folder, `${id}.json`), '--tool', tool]);
    const [failing, passing] = [await replay(faulty), await replay(fixed)];
    expect([failing.status, passing.status], failing.stderr + passing.stdout).toEqual([1, 0]);
  });

  test('the baseline accepts what the same tool gets now, and calls nothing gone', async () => {
    const options = ['--profile', 'plain', '--seed', 1, '--baseline', released(folder, 'baseline.json'), '--json'];
    const { status, report } = await difftest([...call, '--tool', faulty, ...options]);
    const unaccepted = report.findings.filter(({ accepted }) => !accepted).map(({ id }) => id);
    expect([status, unaccepted, report.gone]).toEqual([0, [], []]);
    expect(report.findings).not.toEqual([]);
  });
});

test('a report is printed and exported with all that it held', async () => {
  const stored = readJson(released('rerun/report.json'));
  const exports = ['a.html', 'a.md', 'a.xml'];
  const call = ['report', released('rerun/report.json'), '--json', ...exports.flatMap((name) => ['--export', name])];
  const { status, report, cwd } = await difftest(call);
  const withoutOrigin = ({ origin: _, ...symptom }) => symptom;
  const findings = stored.findings.map((finding) => ({ ...finding, symptoms: finding.symptoms.map(withoutOrigin) }));
  expect(status).toBe(0);
  expect(report).toMatchObject({ ...stored, findings, overlaps: stored.overlaps.map(({ trees }) => ({ trees })) });
  for (const name of exports) expect(readFileSync(join(cwd, name), 'utf8')).toContain('rerun-content');
});

test('shards merge, with the counts that they had and a case that replays', async () => {
  const shards = [released('lister/shard-1.json'), released('lister/shard-2.json')];
  const { status, report, cwd } = await difftest(['merge', ...shards, '--json']);
  const [{ trees, file }] = report.findings;
  expect([status, ids(report), trees, report.trees]).toEqual([1, ['leading-dot'], 5, { run: 50, failed: 5 }]);
  expect((await difftest(['replay', file, '--tool', DOTLESS_LISTER], { cwd })).status).toBe(1);
  expect((await difftest(['merge', ...shards, '--baseline', released('lister/baseline.json')])).status).toBe(0);
});
