import { hash } from 'node:crypto';
import { isLess, Shrinker, shrink } from '../../../generators/shrinker.js';
import { ACQUIRE, isOrdinary, letterOf, liveAfter, type Operation, RELEASE, repeated } from './operations.js';

type List = readonly Operation[];

export interface Shrunk {
  readonly operations: List;
  /** The budget ran out, so a shorter list may fail too. */
  readonly unfinished: boolean;
}

type Search = Shrinker<List>;

const BUDGET_MS = 20_000;
const LONGEST_TAIL = 64;

async function cutEnd(search: Search): Promise<void> {
  let passes = -1;
  for (
    let length = 0;
    length < search.best.length && !(await search.offer(search.best.slice(0, length)));
    length = length * 2 + 1
  )
    passes = length;
  while (search.best.length - passes > 1) {
    const middle = Math.floor((passes + search.best.length) / 2);
    if (!(await search.offer(search.best.slice(0, middle)))) passes = middle;
  }
}

async function dropBadPointers(search: Search): Promise<void> {
  await search.offer(search.best.filter(isOrdinary));
  for (const letter of new Set(search.best.map(letterOf)))
    await search.offer(search.best.filter((operation) => letterOf(operation) !== letter));
}

/** Deleting from a list that must fill the pool gets nowhere. This reaches the same level by the shortest ways. */
async function straighten(search: Search): Promise<void> {
  for (let tail = 0; tail <= Math.min(search.best.length, LONGEST_TAIL); tail = tail * 2 || 1) {
    const [head, rest] = [
      search.best.slice(0, search.best.length - tail),
      search.best.slice(search.best.length - tail),
    ];
    let [live, peak, cycles] = [0, 0, 0];
    for (const operation of head) {
      if (liveAfter(live, operation) < live) cycles++;
      live = liveAfter(live, operation);
      peak = Math.max(peak, live);
    }
    const ways = [
      repeated([ACQUIRE], live),
      ...[peak, peak + 1].map((top) => repeated([ACQUIRE], top).concat(repeated([RELEASE], peak - live))),
      repeated([ACQUIRE, RELEASE], cycles).concat(repeated([ACQUIRE], live)),
    ];
    for (const way of ways) if (await search.offer(way.concat(rest))) return;
  }
}

async function pickNewest(search: Search): Promise<void> {
  if (await search.offer(search.best.map(letterOf))) return;
  for (let at = Math.max(0, search.best.length - LONGEST_TAIL); at < search.best.length; at++) {
    const letter = letterOf(search.best[at] ?? '');
    if (letter !== search.best[at] && !(await search.offer(search.best.with(at, letter))))
      await search.offer(search.best.with(at, `${letter}1`));
  }
}

async function deleteStretches(search: Search): Promise<void> {
  for (let size = 2 ** Math.floor(Math.log2(search.best.length)); size >= 1; size /= 2) {
    // An acquire and its release can often go only together, wherever they stand.
    const stride = size === 2 ? 1 : size;
    for (let at = 0; at < search.best.length && !search.isSpent; ) {
      const list = search.best;
      // Deep in a repeating pattern, this deletion does what an earlier one did.
      const period = Math.max(size, 2);
      const same =
        at > Math.max(period, LONGEST_TAIL) &&
        at + period <= list.length &&
        list.slice(at, at + period).every((one, index) => one === list[at - period + index]);
      if (same || !(await search.offer(list.toSpliced(at, size)))) at += stride;
    }
  }
}

/** Picks count back from the newest object, so those after a deleted acquire must be one less to mean the same. */
async function deleteAcquires(search: Search): Promise<void> {
  const lessened = (operation: Operation): Operation =>
    operation.replace(/\d+/, (pick) => String(Number(pick) - 1 || ''));
  for (let at = search.best.length - 1; at >= Math.max(0, search.best.length - LONGEST_TAIL); at--) {
    const list = search.best;
    if (list[at] === ACQUIRE) await search.offer(list.slice(0, at).concat(list.slice(at + 1).map(lessened)));
  }
}

const PASSES = [cutEnd, dropBadPointers, straighten, pickNewest, deleteStretches, deleteAcquires];

/** The shortest list that these passes find, given one that fails. */
export async function shrinkOperations(failing: List, fails: (operations: List) => Promise<boolean>): Promise<Shrunk> {
  const tried = new Set<string>();
  const shrinker = new Shrinker(failing, {
    deadline: performance.now() + BUDGET_MS,
    isSimpler: (candidate, best) => isLess(candidate, best, [(list) => list.length, (list) => list.join('').length]),
    async fails(candidate) {
      const key = hash('sha256', candidate.join(''));
      if (tried.has(key)) return false;
      tried.add(key);
      return fails(candidate);
    },
  });
  const { smallest, unfinished } = await shrink(shrinker, PASSES, undefined);
  return { operations: smallest, unfinished };
}
