import { statSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { twinOf } from '../../generators/dimensions/twin.js';
import { TreeArbitrary } from '../../generators/generate.js';
import { PROFILES } from '../../generators/profiles.js';
import { Stage } from '../../src/execute/stage.js';
import { probeAbilities } from '../../src/host/abilities.js';
import { withBox } from '../../src/host/box.js';
import { everyTwin } from '../../src/kinds/hasher/twins.js';
import { toBuffer } from '../../src/tree/bytes.js';
import { differences } from '../../src/tree/differences.js';
import { resolve } from '../../src/tree/resolve.js';
import { toTree } from '../../src/tree/tree.js';

const hostile = new TreeArbitrary(PROFILES[3]);
const small = new TreeArbitrary(PROFILES[0]).filter((tree) => tree.length < 30);

const onStage = (options, use) => withBox(options, async (box) => use(new Stage(box, await probeAbilities(box)), box));

async function expectOnDisk(stage, box) {
  const [root, ...listed] = await box.scan(stage.root);
  const wanted = stage.layout.tree;
  expect(differences(wanted, toTree(listed))).toEqual([]);
  const metadata = ({ path, mode, mtime }) => [path, mode, mtime];
  expect([root.mtime, toTree(listed).map(metadata)]).toEqual([undefined, wanted.map(metadata)]);
  const leaves = (entries) => entries.filter(({ type }) => type !== 'directory').map(({ path }) => path);
  if (stage.abilities.listing !== 'fixed') expect(leaves(listed)).toEqual(leaves(wanted));
}

test.each([undefined, 'none'])(
  'a tree is on disk byte for byte, listed in byte order (confinement %s)',
  (confinement) =>
    onStage({ confinement }, (stage, box) =>
      fc.assert(
        fc.asyncProperty(hostile, async (tree) => {
          stage.clear();
          stage.put(tree);
          await expectOnDisk(stage, box);
        }),
        { seed: 1, numRuns: 200, endOnFailure: true },
      ),
    ),
);

test('going from twin to twin in place gives each exactly, with its times pinned', () =>
  onStage({}, (stage, box) =>
    fc.assert(
      fc.asyncProperty(small, fc.array(fc.nat(), { minLength: 5, maxLength: 5 }), async (tree, picks) => {
        const twins = everyTwin(tree);
        stage.clear();
        stage.put(tree);
        for (const pick of picks) {
          if (pick % 4 === 0) stage.put(tree, { order: 1 + (pick % 3), root: pick % 8 === 0 });
          stage.put(twins.length > 0 ? twinOf(twins[pick % twins.length]) : tree);
          await expectOnDisk(stage, box);
        }
      }),
      { seed: 2, numRuns: 120, endOnFailure: true },
    ),
  ));

test('a link resolves as the kernel resolves it', () =>
  onStage({ confinement: 'none' }, (stage, box) =>
    fc.assert(
      fc.asyncProperty(small, async (tree) => {
        stage.clear();
        stage.put(tree);
        await box.settle();
        for (const link of tree.filter(({ type }) => type === 'symlink')) {
          let real = 'dangling';
          try {
            const info = statSync(toBuffer(`${box.folder}/tree/${link.path}`));
            real = info.isFile() ? 'file' : info.isDirectory() ? 'directory' : 'fifo';
          } catch (error) {
            if (error.code === 'ELOOP') real = 'loop';
          }
          const { end } = resolve(tree, link);
          expect(end.type ?? end, link.target).toBe(real);
        }
      }),
      { seed: 3, numRuns: 400, endOnFailure: true },
    ),
  ));
