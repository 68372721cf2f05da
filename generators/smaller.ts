import type { Bytes } from '../src/tree/bytes.js';
import { bytesAt, type Content, mapBytes, outline, sameContent, sizeOf, toRuns } from '../src/tree/content.js';
import { only, renameAll, renameThese, replace, rewrite, toFiles, without } from '../src/tree/edit.js';
import { childrenOf, depthOf, nameOf, parentOf, plainName, relativePath } from '../src/tree/paths.js';
import { resolve } from '../src/tree/resolve.js';
import {
  cached,
  directory,
  type Entry,
  type File,
  file,
  filesOf,
  groupBy,
  groupByContent,
  isFile,
  isSymlink,
  payloadOf,
  type Tree,
} from '../src/tree/tree.js';
import { type Feature, featuresIn } from './feature.js';
import { isLess } from './shrinker.js';

/** A link that leaves the tree brings a decoy into the case, and counts for more than one that points at a sibling. */
export const weightOf = cached((tree: Tree): number =>
  tree.reduce((sum, entry) => sum + (isSymlink(entry) && resolve(tree, entry).outside ? 2.5 : 1), 0),
);

/** From the plainest character to the oddest. Any that is not here comes after these, by its code. */
const PLAINEST_FIRST = ['a1', 'b2', 'c3', 'd4', 'e5', 'f6', 'g7', 'h8', 'i9', ...'jklmnopqrstuvwxyz', '.', '-'];
const RANKS = Array.from({ length: 256 }, (_, code) => {
  const rank = PLAINEST_FIRST.findIndex((characters) => characters.includes(String.fromCharCode(code)));
  return rank < 0 ? 40 + code : rank;
});

function oddness(content: Content): number {
  const bytes = outline(content);
  let sum = 0;
  for (let at = 0; at < bytes.length; at++) sum += RANKS[bytes.charCodeAt(at)] ?? 0;
  return sum;
}

const total = (measure: (content: Content) => number): ((tree: Tree) => number) =>
  cached((tree: Tree) => tree.reduce((sum, entry) => sum + measure(nameOf(entry.path)) + measure(payloadOf(entry)), 0));

/** A file with more data than this, holes aside, is slow to write. */
export const LARGEST_FILLED = 2 ** 26;

function isSlowToWrite({ data, sparse }: File): boolean {
  if (sizeOf(data) <= LARGEST_FILLED) return false;
  return (
    sizeOf(sparse ? toRuns(data).filter((run) => typeof run === 'string' || run[0] !== '\0') : data) > LARGEST_FILLED
  );
}

const isOdd = ({ everyday, unnamed, periodic }: Feature): boolean => !everyday && !unnamed && !periodic;

/** The order of "simpler": fewer entries, then fewer features, more of them files, fewer bytes, and plainer bytes. */
export const treeMeasures = (features: readonly Feature[]): ((tree: Tree) => number)[] => [
  weightOf,
  // Holes are a feature, but 8 GiB are not simpler for having them filled.
  (tree) => filesOf(tree).filter(isSlowToWrite).length,
  cached((tree: Tree) => featuresIn(tree, features).filter(isOdd).length),
  (tree) => tree.length - filesOf(tree).length,
  total(sizeOf),
  total(oddness),
  // The plainest content goes in the first file.
  (tree) =>
    tree.reduce((sum, entry, index) => sum - index * (isFile(entry) ? oddness(bytesAt(entry.data, 0, 1)) : 0), 0),
];

export const leavesOf = cached((tree: Tree) => tree.filter((entry) => !childrenOf(tree).has(entry.path)));

/** Without each half of its leaves, then each quarter, and so on. */
function* deletions(tree: Tree): Generator<Tree> {
  const leaves = leavesOf(tree);
  for (let size = Math.ceil(leaves.length / 2); size > 0; size = size > 1 ? Math.ceil(size / 2) : 0)
    for (let start = leaves.length; start > 0; start -= size)
      yield only(tree, leaves.toSpliced(Math.max(0, start - size), Math.min(size, start)));
}

/** With each directory that holds one entry emptied. */
export function* emptyings(tree: Tree): Generator<Tree> {
  for (const leaf of leavesOf(tree))
    if (childrenOf(tree).get(parentOf(leaf.path))?.length === 1) yield tree.filter((entry) => entry !== leaf);
}

/** Without all the leaves of each type in turn, and with no file's metadata. A bug that counts files needs no link. */
export function* sweeps(tree: Tree): Generator<Tree> {
  const leaves = groupBy(leavesOf(tree), ({ type }) => type);
  for (const ofOneType of leaves.values()) yield without(tree, ofOneType);
  yield tree.map((entry) => (isFile(entry) ? file(entry.id, entry.path, entry.data) : entry));
}

/** The tree with these directories dissolved into their parents. */
export const hoisted = (tree: Tree, directories: readonly Entry[]): Tree => renameThese(tree, directories, () => null);

export const parentsOf = (tree: Tree): Entry[] => tree.filter((entry) => childrenOf(tree).has(entry.path));

/** With a directory's name given to the one entry in it: an odd name may matter just as well on a file. */
export function* inheritances(tree: Tree): Generator<Tree> {
  for (const parent of parentsOf(tree)) {
    const [child, ...others] = childrenOf(tree).get(parent.path) ?? [];
    if (child && others.length === 0)
      yield renameThese(tree, [parent, child], (_, entry) => (entry === parent ? null : nameOf(parent.path)));
  }
}

/** The longest path of a tree again, as few entries with plain names: a bug in long paths should come down to long names. */
export function straightened(tree: Tree, length: number, longestName: number): Tree {
  const deepest = tree.reduce((a, b) => (b.path.length > a.path.length ? b : a), file(1, '', '1'));
  const count = Math.ceil((length + 1) / (longestName + 1));
  const entries: Entry[] = [];
  let path = '';
  for (let left = count; left > 0; left--) {
    path +=
      (path ? '/' : '') + 'a'.repeat(Math.max(1, Math.ceil((length - path.length - (path ? left : left - 1)) / left)));
    entries.push(left > 1 ? directory(deepest.id + left, path) : file(deepest.id, path, '1'));
  }
  return entries;
}

export function* cures(tree: Tree, features: readonly Feature[]): Generator<Tree> {
  for (const feature of featuresIn(tree, features))
    if (!feature.everyday && !feature.unnamed) yield feature.remove(tree, feature.bearers(tree));
}

export function withPlainNames(tree: Tree, isChosen: (name: Bytes) => boolean = () => true): Tree {
  let index = 0;
  return renameAll(tree, (_, name) => (isChosen(name) ? plainName(index++) : name));
}

/** Equal files stay equal. */
export function withPlainContents(tree: Tree): Tree {
  const groups = groupByContent(filesOf(tree));
  const numbers = new Map(groups.flatMap((equals, index) => equals.map((entry) => [entry, String(index + 1)])));
  return rewrite(tree, filesOf(tree), (entry) => numbers.get(entry) ?? entry.data);
}

const unusedNames = (tree: Tree): Bytes[] => {
  const names = new Set(tree.map((entry) => nameOf(entry.path)));
  return [...Array(tree.length + 2).keys()].map(plainName).filter((name) => !names.has(name));
};

/** With one name replaced by a letter wherever it occurs, which keeps `kl` beside `kl~`, and a rule about `kl` true. */
export function* substitutions(tree: Tree): Generator<Tree> {
  const texts = tree.flatMap((entry) => [nameOf(entry.path), outline(payloadOf(entry))]);
  for (const word of new Set(tree.flatMap(({ path }) => nameOf(path).match(/^[a-z]{1,5}/) ?? []))) {
    if (texts.filter((text) => text.includes(word)).length < 2) continue;
    const swap = (bytes: Bytes): Bytes => bytes.replaceAll(word, unusedNames(tree)[0] ?? 'a');
    const renamed = renameAll(tree, (_, name) => swap(name));
    yield rewrite(renamed, filesOf(renamed), ({ data }) => mapBytes(data, swap));
  }
}

/** With a plain type, name, content or target, one entry at a time. */
export function* plainings(tree: Tree): Generator<Tree> {
  const unused = unusedNames(tree);
  for (const entry of tree) {
    if (!isFile(entry) && !childrenOf(tree).has(entry.path)) yield toFiles(tree, [entry]);
    // A late name matters only where there is another name to come after.
    const names = childrenOf(tree).get(parentOf(entry.path))?.length === 1 ? [unused[0]] : [unused[0], 'z'];
    for (const name of names) yield renameThese(tree, [entry], (old) => name ?? old);
    if (isFile(entry)) {
      const equals = filesOf(tree).filter(({ data }) => sameContent(data, entry.data));
      yield rewrite(tree, equals, (_, fresh) => fresh());
    }
    if (!isSymlink(entry)) continue;
    yield replace(tree, { ...entry, target: unused[0] ?? 'x' });
    for (const other of tree.filter(({ path }) => path !== entry.path && depthOf(path) < 3).slice(0, 3))
      yield replace(tree, { ...entry, target: relativePath(parentOf(entry.path), other.path) });
  }
}

/** The trees that are one step simpler than this one, for fast-check's own shrinker. */
export function* smallerTrees(tree: Tree, features: readonly Feature[]): Generator<Tree> {
  const measures = treeMeasures(features);
  const hoistings = [parentsOf(tree), ...parentsOf(tree).map((parent) => [parent])].map((some) => hoisted(tree, some));
  const plainer = [withPlainNames(tree), withPlainContents(tree)];
  for (const candidates of [
    deletions(tree),
    emptyings(tree),
    hoistings,
    cures(tree, features),
    plainer,
    plainings(tree),
  ])
    for (const candidate of candidates) if (isLess(candidate, tree, measures)) yield candidate;
}
