import type { Case } from '../../src/case/case.js';
import type { History } from '../../src/case/changes.js';
import { type Moment, timelineOf } from '../../src/case/timeline.js';
import type { Bytes } from '../../src/tree/bytes.js';
import { byId } from '../../src/tree/edit.js';
import { byPath, cached, type Entry, groupBy, isFile, type Tree } from '../../src/tree/tree.js';

// A tool sees trees, and not the operations between them. So a history's features are about what
// differs at one path between two runs, however that came about.

/** What is at one path at a run, and at an earlier one. */
export interface Difference {
  readonly path: Bytes;
  readonly step: number;
  readonly before?: Entry;
  readonly after?: Entry;
  /** The entry that is there now was at this other path. */
  readonly movedFrom?: Bytes;
  /** Something was there at a run before the last. */
  readonly wasThereOnce: boolean;
  /** The file that is there now has other names than it had. */
  readonly relinked: boolean;
}

const NO_HISTORY: History = [];
const timelinesOf = cached((history: History) => cached((tree: Tree) => timelineOf(tree, history)));

export const momentsOf = ({ tree, history = NO_HISTORY }: Case): Moment[] => timelinesOf(history)(tree);

const namesByInode = cached((tree: Tree) => groupBy(tree.filter(isFile), ({ inode }) => inode));

const linksIn = (tree: Tree, entry?: Entry): number =>
  entry && isFile(entry) ? (namesByInode(tree).get(entry.inode)?.length ?? 1) : 1;

/** A tool may remember any earlier run, so a path that has changed is compared with each at which it was there. */
function differencesAt(path: Bytes, step: number, trees: readonly Tree[]): Difference[] {
  const [tree = [], last = [], ...older] = trees.slice(0, step + 1).reverse();
  const after = byPath(tree).get(path);
  const holders = older.filter((one) => byPath(one).has(path));
  return [last, ...(after ? holders : [])].map((earlier) => {
    const before = byPath(earlier).get(path);
    const from = byId(earlier, after?.id)?.path;
    const relinked = after !== undefined && linksIn(tree, after) !== linksIn(earlier, before);
    return {
      path,
      step,
      before,
      after,
      movedFrom: from === path ? undefined : from,
      wasThereOnce: holders.length > 0,
      relinked,
    };
  });
}

export const differencesIn = cached((moments: readonly Moment[]): Difference[] => {
  const trees = moments.map(({ tree }) => tree);
  return trees.slice(1).flatMap((tree, index) => {
    const earlier = trees[index] ?? [];
    const changed = tree.filter((entry) => byPath(earlier).get(entry.path) !== entry);
    const gone = earlier.filter(({ path }) => !byPath(tree).has(path));
    return [...changed, ...gone].flatMap(({ path }) => differencesAt(path, index + 1, trees));
  });
});
