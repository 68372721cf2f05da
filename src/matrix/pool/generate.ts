import { mix } from '../../../generators/seeds.js';
import { ACQUIRE, BAD_POINTERS, CAPACITY, liveAfter, type Operation, RELEASE, repeated } from './operations.js';

/** A number from 0 to below `bound`. */
type Random = (bound: number) => number;

/** One slot is used more often than a 16-bit counter can count, in a list long enough to afford it. */
export const CHURN = 66_000;
export const hasChurn = (count: number): boolean => count > 4 * CHURN;

const PICKS_OF_EACH_BAD_POINTER = 16;

function randomFrom(seed: number): Random {
  let drawn = 0;
  return (bound) => mix(seed, drawn++) % bound;
}

const picked = (letter: string, pick: number): Operation => (pick === 0 ? letter : letter + pick);

const EVERY_BAD_POINTER = BAD_POINTERS.flatMap(({ letter }) =>
  Array.from({ length: PICKS_OF_EACH_BAD_POINTER }, (_, pick) => picked(letter, pick)),
);

/** The same for every seed, so that a common fault is always met in the same way and gets the same id. */
const OPENING: readonly Operation[] = [
  ...[ACQUIRE, RELEASE, ACQUIRE, ACQUIRE, ACQUIRE, 'r2', ACQUIRE, RELEASE],
  ...EVERY_BAD_POINTER,
  ...repeated([ACQUIRE], CAPACITY),
  ...EVERY_BAD_POINTER,
  ...[RELEASE, ACQUIRE, ACQUIRE],
  ...repeated(['r7'], CAPACITY),
  ...EVERY_BAD_POINTER,
  ...repeated([ACQUIRE], CAPACITY + 1),
  ...repeated([RELEASE], CAPACITY),
];

/** Each phase heads for a full pool, an empty one or a level between, and then lingers there. */
function* phases(random: Random): Generator<Operation> {
  const step = (acquiresInTen: number): Operation => {
    if (random(10) > 0) return random(10) < acquiresInTen ? ACQUIRE : picked(RELEASE, random(4) && random(CAPACITY));
    return picked(BAD_POINTERS[random(BAD_POINTERS.length)]?.letter ?? RELEASE, random(2) && random(CAPACITY));
  };
  for (let live = 0; ; ) {
    for (const level of [CAPACITY, random(CAPACITY), 0, random(CAPACITY)]) {
      const haste = 2 + random(4);
      for (let lingering = 1 + random(500); lingering > 0; lingering -= Number(live === level)) {
        const operation = step(5 + haste * Math.sign(level - live));
        live = liveAfter(live, operation);
        yield operation;
      }
    }
  }
}

/** `count` operations that fill and drain a pool, and leave it empty. */
export function generateOperations(seed: number, count: number): Operation[] {
  const operations = [...OPENING];
  const churn = hasChurn(count) ? repeated([ACQUIRE, RELEASE], CHURN) : [];
  let live = 0;
  for (const operation of phases(randomFrom(seed))) {
    if (operations.length + CAPACITY + churn.length >= count) break;
    operations.push(operation);
    live = liveAfter(live, operation);
  }
  return operations.concat(repeated([RELEASE], live), churn, repeated(['d'], CAPACITY - live));
}
