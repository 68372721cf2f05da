import { Random } from 'fast-check';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** A well-mixed 32-bit number from two others. */
export function mix(a: number, b: number): number {
  let hash = Math.imul(a ^ 0x9e3779b9, 0x85ebca6b) ^ Math.imul(b + 1, 0xc2b2ae35);
  for (const multiplier of [0x7feb352d, 0x846ca68b]) hash = Math.imul(hash ^ (hash >>> 16), multiplier);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** A source for fast-check's arbitraries that depends on the seed alone, whatever `fc.configureGlobal` was told. */
export function randomOf(seed: number): Random {
  const random = new Random(xoroshiro128plus(mix(seed, 0)));
  // The first numbers of neighbouring seeds are much alike.
  for (let skipped = 0; skipped < 4; skipped++) random.nextInt(0, 1);
  return random;
}

/** The items in an order that depends on the seed alone. */
export const shuffled = <T>(items: readonly T[], seed: number): T[] =>
  items
    .map((item, index) => ({ item, rank: mix(seed, index) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);

/** A multiple of every number of variants that a feature takes in turn, up to 6. */
export const TURNS = 60;

/** In a very long campaign the round numbers repeat, from this one on. The first rounds get the most runs. */
const REPEAT_FROM = 12;

/** Where a tree stands in a campaign. In each round, every feature leads one tree. */
export interface Position {
  /** The index of the leading feature in the profile. */
  readonly slot: number;
  readonly round: number;
  /** Chooses among the leading feature's variants. It counts up with the round, from where the campaign's seed says. */
  readonly turn: number;
}

/** A tree's seed holds its position, so that the seed alone gives the tree again. */
export const positionOf = (seed: number, features: number): Position => ({
  slot: seed % features,
  round: Math.floor(seed / features) % TURNS,
  turn: Math.floor(seed / features / TURNS) % TURNS,
});

/** Gives the seed of each tree of a campaign. The seed 0 is kept for the probe tree. */
export function treeSeeds(campaignSeed: number, features: number): (index: number) => number {
  const slots = shuffled([...Array(features).keys()], campaignSeed);
  const positions = features * TURNS * TURNS;
  return (index) => {
    const rounds = Math.floor(index / features);
    const round = rounds < TURNS ? rounds : REPEAT_FROM + (rounds % (TURNS - REPEAT_FROM));
    const turn = (rounds + campaignSeed) % TURNS;
    const chance = 1 + (mix(campaignSeed, index) % (Math.floor(2 ** 32 / positions) - 1));
    return chance * positions + (turn * TURNS + round) * features + (slots[index % features] ?? 0);
  };
}
