import type { Meetings } from '../../generators/meetings.js';
import type { Report } from './schema.js';

type Pairs = NonNullable<Report['pairs']>;

const countOf = (bits: Buffer): number =>
  bits.reduce((sum, byte) => sum + byte.toString(2).replaceAll('0', '').length, 0);

const pairsOf = (possible: number, bits: Buffer): Pairs => ({
  possible,
  met: countOf(bits),
  bits: bits.toString('base64'),
});

/** Which of the pairs of features that could meet on one entry did. */
export function packPairs(
  { pairs, choices }: Meetings,
  met: ReadonlySet<number>,
  excluded: readonly { name: string }[],
): Pairs {
  const gone = new Set(excluded.map(({ name }) => name));
  const isAllowed = (pair: number): boolean =>
    [Math.floor(pair / choices.length), pair % choices.length].every((index) => !gone.has(choices[index]?.name ?? ''));
  const bits = Buffer.alloc(Math.ceil(pairs.length / 8));
  for (const [index, pair] of pairs.entries())
    if (met.has(pair)) bits[index >> 3] = (bits[index >> 3] ?? 0) | (1 << (index & 7));
  return pairsOf(pairs.filter((pair) => met.has(pair) || isAllowed(pair)).length, bits);
}

/** The pairs that met in any of several shards. */
export function joinPairs(shards: readonly Pairs[]): Pairs | undefined {
  const [first, ...others] = shards.map(({ bits }) => Buffer.from(bits, 'base64'));
  const joined = first?.map((byte, index) => others.reduce((all, other) => all | (other[index] ?? 0), byte));
  return joined && pairsOf(Math.max(...shards.map(({ possible }) => possible)), Buffer.from(joined));
}
