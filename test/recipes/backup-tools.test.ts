import { join } from 'node:path';
import { expect, test } from 'vitest';
import { difftest } from '../support/difftest.js';
import { lacks } from '../support/needs.js';
import { project } from '../support/scratch.js';

// Restic and borg take half a second to start, so they get the fewest trees.
const TREES = { rsync: 20, unison: 20, rclone: 10, restic: 2, borg: 2 };

for (const [tool, trees] of Object.entries(TREES))
  test.skipIf(lacks(tool))(`${tool} passes with its recipe`, async () => {
    const config = join(project, 'recipes', `${tool}.json`);
    const options = ['--trees', trees, '--seed', 1, '--jobs', 1, '--faults', 'none', '--timeout', '60s', '--json'];
    const { status, stderr, report } = await difftest(['run', tool, '--config', config, ...options]);
    expect(status, stderr).toBe(0);
    expect(report.trees.run).toBe(trees);
    // The trait is seen only if a copy really came out.
    expect(report.traits).toContainEqual(expect.objectContaining({ name: 'mtimes', holds: true }));
  });
