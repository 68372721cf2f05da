import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readConfig } from '../../src/cli/config.js';
import { difftest } from '../support/difftest.js';
import { project } from '../support/scratch.js';

const config = join(project, 'recipes/published.json');
const page = readFileSync(join(project, 'docs/published.md'), 'utf8');

test('the page of published faults and its config name the same targets', () => {
  const onPage = new Set([...page.matchAll(/^\| `([^`]+)` \|/gm)].map(([, name]) => name));
  const inConfig = readConfig(config).map(({ name }) => name);
  expect([...onPage].sort()).toEqual(inConfig.sort());
});

test('the page claims as many faults as its tables have rows', () => {
  const tables = page.split('\n\n').filter((block) => /^\| target \|.*\| what happens \|\n/.test(block));
  const rows = tables.flatMap((table) => table.split('\n').slice(2));
  expect(page).toContain(`these ${rows.length} faults`);
});

test('a Node library shows its fault through the adapter', async () => {
  const options = ['--trees', 3, '--jobs', 1, '--bail', '--json'];
  const { report } = await difftest(['run', 'fs.cp', '--config', config, ...options]);
  expect(report.findings).toMatchObject([{ title: "A symlink's target is made absolute" }]);
});
