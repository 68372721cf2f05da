import { constantFrom, shuffledSubarray } from 'fast-check';
import { family } from '../families.js';
import type { CaseFeature, Dimension } from './dimension.js';

const MOST_FLAGS = 3;

/** `flag-b` for `-b`, and `flag-capital-s-bak` for `-S.bak`, since an id has no capitals. */
const nameOfFlag = (flag: string): string =>
  `flag-${
    flag
      .replace(/^-([A-Z])/, 'capital-$1-')
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? 'sign'
  }`;

const featureOf = (flag: string, name: string): CaseFeature => ({
  name,
  words: flag,
  // Two flags that fail in just the same way on the same case, as -r and -a do, mostly reach the same code.
  families: [{ ...family('flag'), needsSameEvidence: true }],
  find: ({ flags }) => (flags?.includes(flag) ? [] : undefined),
  remove: (subject) => ({ ...subject, flags: subject.flags?.filter((other) => other !== flag) }),
});

/** None to three of these flags, in any order. */
export function flagsDimension(all: readonly string[]): Dimension {
  const counts = constantFrom(0, 1, 1, 1, 2, 2, 2, 3, 3);
  const names = all.map(nameOfFlag);
  return {
    catalogue: all.map((flag, index) => {
      const name = nameOfFlag(flag);
      return featureOf(flag, names.indexOf(name) === index ? name : `${name}-${index}`);
    }),
    // A pool has one set of flags, so the more there are to try, the more pools it takes.
    poolSize: Math.max(1, Math.floor(16 / all.length)),
    make(draft) {
      const length = Math.min(draft.draw(counts), MOST_FLAGS, all.length);
      return { flags: draft.draw(shuffledSubarray([...all], { minLength: length, maxLength: length })) };
    },
    measures: [({ flags }) => flags?.length ?? 0],
    passes: [],
    coarsePasses: [(shrinker) => shrinker.deleteFrom(shrinker.best.flags ?? [], (best, flags) => ({ ...best, flags }))],
  };
}
