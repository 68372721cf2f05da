import type { Case } from '../../src/case/case.js';
import { below, byId, only, without } from '../../src/tree/edit.js';
import { childrenOf, depthOf, isValidName, nameOf, parentOf } from '../../src/tree/paths.js';
import { pointee } from '../../src/tree/resolve.js';
import { byPath, type Entry, file, groupBy, isDirectory, isSymlink, NAME_MAX, type Tree } from '../../src/tree/tree.js';
import type { Feature } from '../feature.js';
import { memberOf } from '../pool.js';
import { mapping, type Pass } from '../shrinker.js';
import {
  cures,
  emptyings,
  hoisted,
  inheritances,
  leavesOf,
  parentsOf,
  plainings,
  straightened,
  substitutions,
  sweeps,
  withPlainContents,
  withPlainNames,
} from '../smaller.js';
import { shrinkBytes } from './byte-passes.js';
import type { Clues } from './dimension.js';

type TreePass = Pass<Case, Clues>;

/** Past this many entries, a tree is large because the bug needs it to be, and its entries are not tried one by one. */
const SMALL_TREE = 24;

const trying =
  (candidates: (tree: Tree) => Iterable<Tree>): TreePass =>
  (shrinker) =>
    shrinker.each((best) =>
      mapping(best.tree.length > SMALL_TREE ? [] : candidates(best.tree), (tree) => ({ ...best, tree })),
    );

/** What the passes that go entry by entry do for a small tree, this does for a large one. */
const sweep: TreePass = async (shrinker) => {
  const candidates = (best: Case): Iterable<Case> => mapping(sweeps(best.tree), (tree) => ({ ...best, tree }));
  while (shrinker.best.tree.length > SMALL_TREE && (await shrinker.first(candidates(shrinker.best))));
};

/** The entry at a path, or the nearest one above it. */
const nearest = (tree: Tree, path: string): Entry | undefined =>
  byPath(tree).get(path) ?? (path ? nearest(tree, parentOf(path)) : undefined);

/** What an entry needs in order to stay what it is: a directory something in it, and a link what it points to. */
function companionsOf(tree: Tree, entry: Entry): Entry[] {
  if (isDirectory(entry)) return below(tree, entry).slice(0, 1);
  const end = isSymlink(entry) ? pointee(tree, entry) : undefined;
  return end && byPath(tree).get(end.path) === end ? [end] : [];
}

/** The least that could be left of an entry: the odd characters of one name on its path, or else what it is, under a plain name. */
function* essencesOf(tree: Tree, entry: Entry): Generator<Tree> {
  for (const name of entry.path
    .split('/')
    .reverse()
    .filter((one) => /[^a-z]/.test(one))
    .slice(0, 2)) {
    const odd = name.replace(/[a-z0-9]/g, '');
    for (const path of [odd, `${odd}a`].filter(isValidName).slice(0, 1)) yield [file(entry.id, path, '1')];
  }
  if (!isSymlink(entry)) return yield [{ ...entry, path: 'a' }];
  const isDangling = pointee(tree, entry) === undefined && !entry.target.includes('/');
  if (isDangling) yield [{ ...entry, path: 'a', target: entry.target === nameOf(entry.path) ? 'a' : 'b' }];
}

/** Saves most of the runs: tries just the entry that the failure points at, and then just the tree that it came from. */
export const guess: TreePass = async (shrinker, clues) => {
  const { best } = shrinker;
  const { tree } = best;
  const pinned = clues.pinned().flatMap((id) => byId(tree, id) ?? []);
  const suspects = (clues.failure().paths ?? []).flatMap((path) => nearest(tree, path) ?? []);
  const named = [...new Set([...suspects.slice(0, 1), ...pinned])];
  const [first] = named;
  if (!first) return;
  const neighbours = tree.filter(({ id }) => named.some((entry) => memberOf(entry.id) === memberOf(id)));
  const guesses = [named, [...suspects.slice(0, 2), ...pinned]].map((some) =>
    some.flatMap((entry) => [entry, ...companionsOf(tree, entry)]),
  );
  const trees = [
    ...(named.length === 1 && tree.length > 2 ? essencesOf(tree, first) : []),
    ...[...guesses, neighbours].map((kept) => only(tree, kept)),
  ];
  await shrinker.first(trees.map((smaller) => ({ ...best, tree: smaller })));
};

/** Deletes entries level by level, each with all below it. Entries that were generated together go together. */
export const deleteLevels: TreePass = async (shrinker) => {
  for (let depth = 1, more = true; more && !shrinker.isSpent; depth++) {
    const levels = groupBy(shrinker.best.tree, ({ path }) => depthOf(path));
    const level = (levels.get(depth) ?? []).toSorted((a, b) => a.id - b.id);
    more = levels.has(depth + 1);
    // In a chain, deleting one level would take all the rest.
    if (level.length === 1 && more) continue;
    await shrinker.deleteFrom(level, (best, kept) => {
      const spared = new Set(kept);
      return {
        ...best,
        tree: without(
          best.tree,
          level.filter((entry) => !spared.has(entry)),
        ),
      };
    });
  }
};

const hoist: TreePass = async (shrinker) => {
  const start = shrinker.best;
  const parents = parentsOf(start.tree);
  const keeping = (kept: readonly Entry[]): Case => ({
    ...start,
    tree: hoisted(
      start.tree,
      parents.filter((parent) => !kept.includes(parent)),
    ),
  });
  if (parents.length > 0 && !(await shrinker.first([keeping([])])))
    await shrinker.deleteFrom(parents, (_, kept) => keeping(kept));
};

/** The shorter names are for when a long name is itself a known trigger. */
const NAME_LENGTHS = [NAME_MAX, 60];

const straighten: TreePass = async (shrinker) => {
  const start = shrinker.best;
  const length = start.tree.reduce((most, { path }) => Math.max(most, path.length), 0);
  if (length < 64 || leavesOf(start.tree).length > 1 || childrenOf(start.tree).size < 2) return;
  const isStraight = start.tree.every(({ path }) => /^a+$/.test(nameOf(path)));
  for (const longestName of NAME_LENGTHS) {
    const sized = (amount: number): Case => ({ ...start, tree: straightened(start.tree, amount, longestName) });
    const isAdopted = await shrinker.first([sized(length)]);
    if (isAdopted || isStraight) await shrinker.lessen(1, length, sized);
    if (shrinker.best !== start) return;
  }
};

/** Makes everything plain at once where it can. Names of a few letters are rarely the trigger, so they go next. */
const makePlain: TreePass = async (shrinker) => {
  const offer = (...changes: ((tree: Tree) => Tree)[]): Promise<boolean> => {
    const { best } = shrinker;
    return shrinker.first(mapping(changes, (change) => ({ ...best, tree: change(best.tree) })));
  };
  const letters = (tree: Tree): Tree => withPlainNames(tree, (name) => /^[a-z]{1,8}$/.test(name));
  if (
    await offer(
      (tree) => withPlainContents(withPlainNames(tree)),
      (tree) => withPlainContents(letters(tree)),
    )
  )
    return;
  await offer(withPlainNames, letters);
  await offer(withPlainContents);
};

/** Hoists entries, and then simplifies types, names, contents and targets. */
export const treePasses = (features: readonly Feature[]): TreePass[] => [
  straighten,
  hoist,
  sweep,
  trying(inheritances),
  trying(emptyings),
  makePlain,
  trying(substitutions),
  trying(plainings),
  trying((tree) => cures(tree, features)),
  (shrinker) => (shrinker.best.tree.length > SMALL_TREE ? Promise.resolve() : shrinkBytes(shrinker)),
];
