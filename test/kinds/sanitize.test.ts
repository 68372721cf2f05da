import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replayCase, runCampaign } from '../../src/index.js';
import { project, scratch } from '../support/scratch.js';
import { paths } from '../support/tools.js';
import { BULKY, round } from './campaign.js';

test('the bundled hasher is clean under every sanitizer', async () => {
  const report = await runCampaign({ kind: 'hasher', sanitize: true, trees: round(), seed: 1 });
  expect(report.findings).toEqual([]);
  // Trees run in pools, and each sanitizer gets every pool.
  const runs = report.checks.filter(({ name }) => name.endsWith('san')).map(({ run }) => run);
  expect([report.trees.run, runs]).toEqual([round(), [runs[0], runs[0], runs[0]]]);
  expect(runs[0]).toBeGreaterThanOrEqual(round() / 36);
});

test('an overread that changes no digest is shrunk to the tree that sets it off', async () => {
  const { findings } = await runCampaign({
    kind: 'hasher',
    source: join(project, 'test/specimens/overread.cpp'),
    sanitize: true,
    trees: round(),
    seed: 1,
    without: BULKY,
    faults: ['none'],
    bail: true,
  });
  expect(findings).toMatchObject([{ title: expect.stringMatching(/ASan reports heap-buffer-overflow in peek/) }]);
  expect(paths(findings[0].tree)).toEqual(['a'.repeat(64)]);
});

test('a crash on the very first tree gets the report of a sanitizer, and replays', async () => {
  const [folder, source] = [
    scratch(),
    'int main(int argc, char**) { int* volatile none = nullptr; return none[argc]; }',
  ];
  writeFileSync(join(folder, 'crash.cpp'), source);
  const options = { kind: 'hasher', source: join(folder, 'crash.cpp'), sanitize: true, results: folder };
  const { findings } = await runCampaign(options);
  expect(findings).toMatchObject([{ title: expect.stringMatching(/ASan reports segmentation-fault in main/) }]);
  expect((await replayCase(findings[0].file)).findings).toMatchObject([
    { actual: expect.stringContaining('crash.cpp:1') },
  ]);
});
