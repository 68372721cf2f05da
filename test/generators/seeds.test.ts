import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { flagsDimension } from '../../generators/dimensions/flags.js';
import { historyDimension } from '../../generators/dimensions/history.js';
import { operandsDimension } from '../../generators/dimensions/operands.js';
import { patternsDimension } from '../../generators/dimensions/patterns.js';
import { generatedTwins } from '../../generators/dimensions/twin.js';
import { treeOf } from '../../generators/generate.js';
import { PROFILES } from '../../generators/profiles.js';
import { positionOf, treeSeeds } from '../../generators/seeds.js';
import { Space } from '../../generators/space.js';
import { encodeTree } from '../../src/tree/encoding.js';

const [standard] = PROFILES;

const fingerprint = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);

const seedsOf = (profile, count, seed = 1) => {
  const seedAt = treeSeeds(seed, profile.features.length);
  return Array.from({ length: count }, (_, index) => seedAt(index));
};

const firstRound = (profile) =>
  seedsOf(profile, profile.features.length).map((seed) => encodeTree(treeOf(seed, profile)));

// Saved seeds are worth something only while these hold. If they must change, say so in the changelog,
// and run: npx vitest run test/generators/seeds.test.ts --update
test('a seed gives the trees that it always gave', () => {
  const fingerprints = PROFILES.map((profile) => [profile.name, fingerprint(firstRound(profile))]);
  expect(Object.fromEntries(fingerprints)).toMatchInlineSnapshot(`
    {
      "deep": "2f00e7397d43f1d1",
      "default": "a36f05bfe22b1d32",
      "hostile": "f6b0f7d3496ff2a4",
      "huge": "e99d2ad196ab9bc6",
      "plain": "5fe6f7a5b1e86628",
    }
  `);
});

test('a seed gives the command lines, histories and twins that it always gave', () => {
  const dimensions = {
    flags: flagsDimension(['-a', '-b', '-t x']),
    operands: operandsDimension(['paths', 'path'], true),
    patterns: patternsDimension(['globs']),
    history: historyDimension,
    edit: generatedTwins,
  };
  const fingerprints = Object.entries(dimensions).map(([part, dimension]) => {
    const space = new Space([dimension], []);
    const parts = seedsOf(standard, 20).map((seed) => space.make(treeOf(seed, standard), seed, 0)[part]);
    return [part, fingerprint(parts)];
  });
  expect(Object.fromEntries(fingerprints)).toMatchInlineSnapshot(`
    {
      "edit": "83261bce3c4ba47d",
      "flags": "92ab740134079e35",
      "history": "29c6ed9fa7fa9af3",
      "operands": "d596f93b756f15ee",
      "patterns": "9b50f79ac0f19a08",
    }
  `);
});

test("fast-check's global settings do not change what a seed gives", () => {
  const trees = () => seedsOf(standard, 40).map((seed) => treeOf(seed, standard));
  const before = trees();
  onTestFinished(fc.resetConfigureGlobal);
  fc.configureGlobal({ seed: 7, baseSize: 'xlarge', randomType: 'mersenne', defaultSizeToMaxWhenMaxSpecified: true });
  expect(trees()).toEqual(before);
});

test('in each round of any campaign, every feature leads one tree', () => {
  const { length } = standard.features;
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const positions = seedsOf(standard, 2 * length, seed).map((one) => positionOf(one, length));
      return new Set(positions.map(({ round, slot }) => round * length + slot)).size === 2 * length;
    }),
    { seed: 1 },
  );
});
