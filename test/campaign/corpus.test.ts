import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { oneTreeWith } from '../support/campaigns.js';
import { difftest } from '../support/difftest.js';
import { buggy, bundled, ids } from '../support/tools.js';

test('a corpus runs first, and catches a bug that the trees of the run would miss', async () => {
  const faulty = await buggy('bom');
  const { report, cwd } = await difftest(['hasher', '--tool', faulty, ...oneTreeWith('byte-order-mark'), '--json']);
  mkdirSync(join(cwd, 'corpus'));
  copyFileSync(join(cwd, report.findings[0].file), join(cwd, 'corpus/bom.json'));
  const run = async (tool, ...more) =>
    ids((await difftest(['hasher', '--tool', tool, ...oneTreeWith(), '--json', ...more], { cwd })).report);
  expect(await run(faulty)).toEqual([]);
  expect(await run(faulty, '--corpus', 'corpus')).toEqual(ids(report));
  expect(await run(bundled, '--corpus', 'corpus')).toEqual([]);
});
