import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { difftest } from '../support/difftest.js';
import { buildScratch, project } from '../support/scratch.js';
import { fenced, replying, roundsOf } from './script.js';

const pathOf = (name: string): string => join(project, `native/drafts/${name}.cpp`);
const draft = (name: string): string => readFileSync(pathOf(name), 'utf8');

function repair(name: string, replies: string[]) {
  const cwd = buildScratch();
  const script = ['--with', replying(cwd, replies), '--rounds', replies.length, '--trees', 138];
  return difftest(['repair', '--source', pathOf(name), ...script, '--seed', '1', '--json'], { cwd });
}

test('a script takes the first draft to clean', async () => {
  const { status, report, cwd } = await repair('first', [fenced(draft('second')), draft('third')]);
  const [first, second] = roundsOf(report);
  const { findings } = JSON.parse(readFileSync(join(cwd, 'results/repair-1/round-0/report.json'), 'utf8'));
  expect(first.fixed.split(', ')).toEqual(findings.map(({ id }) => id));
  expect(first.fixed).toMatch(/mtime/);
  // The second draft's bug shows only against the reference, which the first fails on every file.
  expect(first).not.toHaveProperty('introduced');
  expect(second).toEqual({ fixed: first.uncovered, result: 'clean' });
  expect(status).toBe(0);
});

test('a round that brings in a new bug is shown as doing so', async () => {
  const forgetsTargets = draft('third').replace('fs::read_symlink(full).string()', 'std::string()');
  const { status, report } = await repair('second', ['#error', forgetsTargets]);
  expect(roundsOf(report)).toEqual([
    { result: 'does not compile' },
    { fixed: expect.any(String), introduced: expect.stringMatching(/link/), result: expect.stringMatching(/left/) },
  ]);
  expect(status).toBe(1);
});
