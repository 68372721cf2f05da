import { createHash } from 'node:crypto';
import realFs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { assertNoFindings, replayCase, runCampaign } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { ids } from '../support/tools.js';

/** A correct hasher on any `fs`, but for the names that it is told to skip. */
const hasherSkipping =
  (skips) =>
  ({ tree, fs }) => {
    const at = (path) => Buffer.from(`${tree}/${path}`, 'latin1');
    const records = (folder) =>
      fs
        .readdirSync(at(folder), 'buffer')
        .map((name) => Buffer.from(name).toString('latin1'))
        .filter((name) => !skips(name, fs))
        .sort()
        .flatMap((name) => {
          const [path, info] = [folder + name, fs.lstatSync(at(folder + name))];
          if (info.isDirectory()) return records(`${path}/`);
          if (info.isSymbolicLink()) return [[path, 'link', fs.readlinkSync(at(path), 'buffer').toString('hex')]];
          return info.isFile()
            ? [
                [
                  path,
                  'file',
                  createHash('sha1')
                    .update(fs.readFileSync(at(path)))
                    .digest('hex'),
                ],
              ]
            : [];
        });
    return createHash('sha1')
      .update(JSON.stringify(records('')))
      .digest('hex');
  };

const options = { kind: 'hasher', trees: 12, seed: 1, with: ['leading-dot'] };

test.each([false, true])('a function is tested like a command (memfs: %s)', async (memfs) => {
  const used = new Set();
  await assertNoFindings({
    ...options,
    memfs,
    tool: hasherSkipping((_, fs) => !used.add(fs === realFs ? 'disk' : 'memory')),
  });
  expect([...used].sort()).toEqual(memfs ? ['disk', 'memory'] : ['disk']);
  await expect(
    assertNoFindings({ ...options, memfs, tool: hasherSkipping((name) => name.startsWith('.')) }),
  ).rejects.toThrow(/starts with a dot/);
});

test('what fails on memfs alone is no finding', async () => {
  expect(
    ids(await runCampaign({ ...options, trees: 4, memfs: true, tool: hasherSkipping((_, fs) => fs !== realFs) })),
  ).toEqual([]);
});

test("a function's case replays with a function, and what was not checked is said", async () => {
  const tool = hasherSkipping((name) => name.startsWith('.'));
  const report = await runCampaign({ ...options, tool, results: scratch() });
  expect(report.notChecked).toContainEqual({
    what: expect.stringContaining('locale'),
    why: expect.stringContaining('function'),
  });
  const failed = async (given) => (await replayCase(report.findings[0].file, { tool: given })).trees.failed;
  expect([await failed(tool), await failed(hasherSkipping(() => false))]).toEqual([1, 0]);
});

test('a function that never settles is a hang', async () => {
  expect(ids(await runCampaign({ ...options, timeoutMs: 50, tool: () => new Promise(() => {}) }))).toEqual(['hang']);
});

test.each([
  [{ tres: 5 }, /tres: no such key\. Did you mean trees\?/],
  [{ timeout: '5s' }, /Did you mean timeoutMs\?/],
  [{ trees: '5' }, /trees: must be a whole number/],
  [{ trees: 0 }, /trees: must be 1 or more/],
  [{ without: 'fifo' }, /without: .*array/],
])('the library refuses the options %j', async (options, message) => {
  await expect(runCampaign({ kind: 'hasher', ...options })).rejects.toThrow(message);
});

test("fast-check's global settings do not change the trees of a seed", async () => {
  const treesSeen = async () => {
    const hash = hasherSkipping(() => false);
    const digests = new Set();
    const tool = (input) => {
      const digest = hash(input);
      digests.add(digest);
      return digest;
    };
    await runCampaign({ kind: 'hasher', tool, trees: 4, seed: 1, jobs: 1, oracle: 'none' });
    return [...digests].sort();
  };
  const plain = await treesSeen();
  onTestFinished(() => fc.resetConfigureGlobal());
  fc.configureGlobal({ seed: 9, randomType: 'mersenne', baseSize: 'xlarge', defaultSizeToMaxWhenMaxSpecified: true });
  expect(plain.length).toBeGreaterThan(4);
  expect(await treesSeen()).toEqual(plain);
});
