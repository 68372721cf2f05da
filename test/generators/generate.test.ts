import fc from 'fast-check';
import { expect, test } from 'vitest';
import { twinOf } from '../../generators/dimensions/twin.js';
import { EDITS } from '../../generators/edits.js';
import { featuresIn, has, strip } from '../../generators/feature.js';
import { TOOL_WORD, toolWords } from '../../generators/features/words.js';
import { TreeArbitrary, treeOf } from '../../generators/generate.js';
import { CATALOGUE, excluding, PROFILES } from '../../generators/profiles.js';
import { treeSeeds } from '../../generators/seeds.js';
import { smallerTrees } from '../../generators/smaller.js';
import { REFERENCE } from '../../src/kinds/hasher/models.js';
import { everyTwin } from '../../src/kinds/hasher/twins.js';
import { isWithinReach } from '../../src/kinds/shell-oracle.js';
import { concat, filled, sizeOf } from '../../src/tree/content.js';
import { treeProblem } from '../../src/tree/schema.js';
import { file } from '../../src/tree/tree.js';

const [standard, plain, deep, hostile] = PROFILES;

function campaign(profile, seed, count = profile.features.length) {
  const seedAt = treeSeeds(seed, profile.features.length);
  return Array.from({ length: count }, (_, index) => treeOf(seedAt(index), profile));
}

test.each(PROFILES.flatMap((profile) => [1, 2, 3].map((seed) => [profile.name, seed, profile])))(
  'the %s profile reaches every feature in one round of trees, on seed %i',
  (_, seed, profile) => {
    const features = profile.features.map((feature) => (feature.name === TOOL_WORD ? toolWords(['.word']) : feature));
    const seen = new Set(campaign({ ...profile, features }, seed).flatMap((tree) => featuresIn(tree, features)));
    expect(features.filter((feature) => !seen.has(feature)).map(({ name }) => name)).toEqual([]);
  },
);

test('default and deep trees are readable and under PATH_MAX, and hostile ones are not', () => {
  for (const profile of [standard, deep]) expect(campaign(profile, 4, 400).every(isWithinReach)).toBe(true);
  expect(campaign(hostile, 4).some((tree) => tree.some(({ path }) => path.length > 4096))).toBe(true);
});

test('plain trees have only what an everyday project holds', () => {
  expect(campaign(plain, 5, 200).flatMap((tree) => featuresIn(tree, plain.excluded))).toEqual([]);
});

test('every feature can be left out, by accident too', () => {
  const trees = campaign(hostile, 6);
  for (const feature of CATALOGUE.filter(({ name }) => name !== 'file')) {
    const bearing = trees.filter((tree) => has(tree, feature));
    for (const tree of bearing.slice(0, 3).map((one) => strip(one, [feature]))) {
      expect(has(tree, feature), feature.name).toBe(false);
      expect(treeProblem(tree), feature.name).toBeUndefined();
    }
  }
});

test('leaving out symlinks leaves out every kind of them', () => {
  const profile = excluding(
    standard,
    CATALOGUE.filter(({ name }) => name === 'symlink'),
  );
  expect(
    campaign(profile, 7)
      .flat()
      .filter(({ type }) => type === 'symlink'),
  ).toEqual([]);
});

test('features and edits refer only to names that exist', () => {
  expect(
    CATALOGUE.flatMap(({ within = [] }) => within).filter(
      (name) => !CATALOGUE.some((feature) => feature.name === name),
    ),
  ).toEqual([]);
  expect(
    CATALOGUE.flatMap(({ edits = [] }) => edits).filter((name) => !EDITS.some((edit) => edit.name === name)),
  ).toEqual([]);
});

test('every twin is a valid tree with another reference digest, and every edit makes some', () => {
  const used = new Set();
  for (const tree of campaign(standard, 8, 264).filter(
    (one) => one.length < 22 && one.every(({ data = '' }) => sizeOf(data) < 9000),
  ))
    for (const subject of everyTwin(tree)) {
      const twin = twinOf(subject);
      used.add(subject.edit.name);
      if (treeProblem(twin) || REFERENCE.digest(twin) === REFERENCE.digest(tree))
        expect.fail(`${subject.edit.name} at entry ${subject.edit.entry}`);
    }
  expect(EDITS.map(({ name }) => name).filter((name) => !used.has(name))).toEqual([]);
});

test('the arbitrary shrinks a fast-check counterexample to the one entry that matters', () => {
  const { counterexample } = fc.check(
    fc.property(new TreeArbitrary(standard), (tree) => !tree.some(({ type }) => type === 'symlink')),
    { seed: 1 },
  );
  expect(counterexample[0]).toMatchObject([{ type: 'symlink', path: expect.stringMatching(/^[ab]$/) }]);
});

test('shrinking a huge file never fills its holes', () => {
  const tree = [{ ...file(1, 'name', concat('a', filled('\0', 2 ** 33), 'b')), sparse: true }];
  const stillHuge = [...smallerTrees(tree, CATALOGUE)].flat().filter(({ data }) => sizeOf(data ?? '') > 2 ** 30);
  expect(stillHuge).not.toEqual([]);
  for (const entry of stillHuge)
    expect(entry).toMatchObject({ sparse: true, data: expect.arrayContaining([['\0', expect.any(Number)]]) });
});
