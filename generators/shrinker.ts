export interface ShrinkTask<T> {
  /** An order with no endless descent. */
  isSimpler(candidate: T, best: T): boolean;
  /** Whether a candidate fails as the first value did. */
  fails(candidate: T): Promise<boolean>;
  /** When to give up, on the clock of `performance.now`. */
  readonly deadline: number;
  /** How many candidates may be tried at once. The result does not depend on it. */
  readonly width?: number;
}

/** One way to make a value simpler. */
export type Pass<T, Clues = void> = (shrinker: Shrinker<T>, clues: Clues) => Promise<unknown>;

/** A pass gives up after this many candidates in a row that do not fail. */
const MOST_MISSES = 40;
/** In a list of more than this many items, only some of the chunks of each size are tried. */
const LONG_LIST = { items: 24, chunks: 6 };

/** The simplest failing value so far, and the searches that passes are made of. */
export class Shrinker<T> {
  constructor(
    public best: T,
    private readonly task: ShrinkTask<T>,
  ) {}

  get isSpent(): boolean {
    return performance.now() > this.task.deadline;
  }

  /** Adopts the first of these that is simpler and fails. It resolves to its position, or to -1. */
  private async search(candidates: Iterable<T | undefined>): Promise<number> {
    const iterator = candidates[Symbol.iterator]();
    let position = -1;
    for (let misses = 0; misses < MOST_MISSES && !this.isSpent; ) {
      const batch: { candidate: T; position: number }[] = [];
      // The first candidate is the likeliest, so it is tried alone.
      while (batch.length < (misses === 0 ? 1 : Math.min(this.task.width ?? 1, MOST_MISSES - misses))) {
        const next = iterator.next();
        if (next.done) break;
        position++;
        if (next.value !== undefined && this.task.isSimpler(next.value, this.best))
          batch.push({ candidate: next.value, position });
      }
      if (batch.length === 0) break;
      const verdicts = await Promise.all(batch.map(({ candidate }) => this.task.fails(candidate)));
      const found = batch[verdicts.indexOf(true)];
      if (found) {
        this.best = found.candidate;
        return found.position;
      }
      misses += batch.length;
    }
    return -1;
  }

  /** Adopts the first of these that is simpler and fails, and says whether there was one. */
  async first(candidates: Iterable<T | undefined>): Promise<boolean> {
    return (await this.search(candidates)) >= 0;
  }

  offer(candidate: T): Promise<boolean> {
    return this.first([candidate]);
  }

  /** Goes through the candidates. After each that is adopted, it goes on from there among those of the new value. */
  async each(candidates: (best: T) => Iterable<T | undefined>): Promise<void> {
    for (let skipped = 0, found = 0; found >= 0; skipped += found)
      found = await this.search(skipping(candidates(this.best), skipped));
  }

  /** Deletes halves of a list, then quarters and so on. `keeping` gives the value with just some of the items. */
  async deleteFrom<Item>(
    all: readonly Item[],
    keeping: (best: T, kept: readonly Item[]) => T | undefined,
  ): Promise<void> {
    let items = all;
    for (let size = Math.ceil(items.length / 2); size > 0 && !this.isSpent; ) {
      const count = Math.ceil(items.length / size);
      const tried = items.length > LONG_LIST.items ? Math.min(count, LONG_LIST.chunks) : count;
      const rests = Array.from({ length: tried }, (_, index) => items.toSpliced((count - 1 - index) * size, size));
      const { best } = this;
      const rest = rests[await this.search(mapping(rests, (kept) => keeping(best, kept)))];
      if (rest) items = rest;
      size = rest ? Math.min(size, Math.ceil(items.length / 2)) : size > 1 ? Math.ceil(size / 2) : 0;
    }
  }

  /** Finds the least amount that still fails, from `least` up to the present amount. `sized` gives the value for an amount. */
  async lessen(least: number, present: number, sized: (amount: number) => T | undefined): Promise<void> {
    const fails = (amount: number): Promise<boolean> => this.first([sized(amount)]);
    if (present <= least || (await fails(least))) return;
    let failing = present;
    // Amounts are generated beside round numbers, so the limit is often just below.
    while (failing > present - 2 && failing - 1 > least && (await fails(failing - 1))) failing--;
    if (failing > present - 2) {
      // The bug may need a remainder, such as a size of 55 past a multiple of 64.
      const half = 2 ** Math.floor(Math.log2(failing - 1));
      if (failing - half > least && (await fails(failing - half))) await this.lessen(least, failing - half, sized);
      return;
    }
    for (let passing = least; failing - passing > 1 && !this.isSpent; ) {
      const middle = roundBetween(passing, failing);
      if (await fails(middle)) failing = middle;
      else passing = middle;
    }
  }
}

/** A number between two others for a binary search. Where they are far apart it is a power of two, or one more. */
function roundBetween(low: number, high: number): number {
  const power = 2 ** Math.round(Math.log2(Math.max(1, low) * high) / 2);
  if (low >= 16 && Number.isInteger(Math.log2(low))) return low + 1;
  if (high > 16 && Number.isInteger(Math.log2(high))) return high - 1;
  return power > low && power < high ? power : Math.floor((low + high) / 2);
}

function* skipping<T>(items: Iterable<T>, count: number): Generator<T> {
  let position = 0;
  for (const item of items) if (position++ >= count) yield item;
}

/** Like `Array.map`, but each result is made only when it is asked for. */
export function* mapping<A, B>(items: Iterable<A>, change: (item: A) => B): Generator<B> {
  for (const item of items) yield change(item);
}

/** Runs the passes in turn until none of them helps. `unfinished` says that time ran out first. */
export async function shrink<T, Clues>(
  shrinker: Shrinker<T>,
  passes: readonly Pass<T, Clues>[],
  clues: Clues,
): Promise<{ smallest: T; unfinished: boolean }> {
  for (let idle = 0, index = 0; idle < passes.length && !shrinker.isSpent; index++) {
    const before = shrinker.best;
    await passes[index % passes.length]?.(shrinker, clues);
    idle = shrinker.best === before ? idle + 1 : 0;
  }
  return { smallest: shrinker.best, unfinished: shrinker.isSpent };
}

/** Whether the first measure on which two values differ is less for the first of them. */
export function isLess<T>(a: T, b: T, measures: readonly ((value: T) => number)[]): boolean {
  for (const measure of measures) {
    const difference = measure(a) - measure(b);
    if (difference !== 0) return difference < 0;
  }
  return false;
}
