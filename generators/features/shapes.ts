import type { Bytes } from '../../src/tree/bytes.js';
import { addFile, freeName, freshContents, only, renameThese, replace, without } from '../../src/tree/edit.js';
import { childrenOf, depthOf, joinPath, plainName } from '../../src/tree/paths.js';
import {
  type Entry,
  file,
  filesOf,
  freshId,
  isDirectory,
  isSpecial,
  PATH_MAX,
  symlink,
  type Tree,
  toTree,
} from '../../src/tree/tree.js';
import type { Draft } from '../draft.js';
import type { Feature } from '../feature.js';
import { around, countPast, DEPTH, PATH_LENGTH } from '../ranges.js';
import { leavesOf } from '../smaller.js';
import type { Description } from './name-feature.js';
import { BUFFER } from './names.js';

/** Dissolves the directories at `depth` and below, so that what they held lies at that depth. */
const flatten = (tree: Tree, depth: number): Tree =>
  renameThese(
    tree,
    tree.filter((entry) => childrenOf(tree).has(entry.path) && depthOf(entry.path) >= depth),
    () => null,
  );

const ROUND_DEPTHS = new Set(around(8, 10, 16, 32, 64, 100, 128, 256));

function addChain(draft: Draft, levels: number, nameAt: (level: number) => Bytes, longest = draft.longestPath): void {
  let place = draft.place();
  for (let level = 0; level < levels && place.length + nameAt(level).length < longest; level++) {
    place = draft.directory(place, nameAt(level)).path;
    if (draft.leads && ROUND_DEPTHS.has(depthOf(place) + 1)) draft.file(place, 'zz');
  }
  draft.file(place);
}

/** Files in one directory whose paths have just these lengths, which are close together. */
function addPathsOf(draft: Draft, lengths: readonly number[]): void {
  const least = Math.min(...lengths);
  let place = draft.directory('').path;
  while (least - place.length > 60)
    place = draft.directory(place, 'p'.repeat(Math.min(200, least - place.length - 40))).path;
  for (const length of lengths) draft.file(place, 'q'.repeat(length - place.length - 1));
}

export const deeperThan = (limit: number, description: Description, levels: number[]): Feature => ({
  likely: 'The walk stops at a fixed depth, or holds a descriptor for every level.',
  edits: ['remove'],
  ...description,
  range: DEPTH,
  add: (draft) => addChain(draft, draft.leads ? draft.inTurn(levels) : limit + 1, (level) => plainName(level % 26)),
  bearers: (tree) => leavesOf(tree).filter(({ path }) => path.length > 2 * limit && depthOf(path) > limit),
  remove: (tree) => flatten(tree, Math.min(limit, 4)),
});

const longerThan = (limit: number, description: Description, lengths: number[], exact: number[] = []): Feature => ({
  likely: BUFFER,
  edits: ['name-last'],
  ...description,
  within: ['deep', 'same-name', ...(description.within ?? [])],
  range: PATH_LENGTH,
  add(draft) {
    const length = draft.inTurn(lengths);
    const width = length < 200 ? 30 : Math.min(200, length >> 2);
    addChain(
      draft,
      Math.ceil(length / width),
      (level) => plainName(level % 26).repeat(width - 1),
      limit < PATH_MAX - 200 ? draft.longestPath : 4 * PATH_MAX,
    );
    if (draft.leads && exact.length > 0) addPathsOf(draft, around(draft.inTurn(exact)));
  },
  bearers: (tree) => leavesOf(tree).filter(({ path }) => path.length > limit),
  remove(tree) {
    const shorter = renameThese(tree, tree, (name) =>
      name.length > 16 ? name.slice(0, 8).replace(/[\x80-\xff]+$/, 'a') : name,
    );
    return shorter.some(({ path }) => path.length > limit) ? flatten(shorter, 4) : shorter;
  },
});

function addMany(draft: Draft, count: number, type: 'file' | 'folder' | 'link'): void {
  const place = draft.directory().path;
  const first = draft.file(place, 'a').path;
  for (let index = 1; index < count; index++) {
    if (type === 'link') draft.linkTo(first, place, plainName(index));
    else draft[type](place, plainName(index));
  }
}

export const moreThan = (limit: number, description: Description, counts: number[][]): Feature => ({
  likely: 'A fixed limit on entries, a listing that is read once, or a descriptor that is not closed.',
  edits: ['remove'],
  ...description,
  madeByPooling: true,
  range: countPast(limit, (amount) => `${amount} entries`),
  // These are costly, so they come only in a tree that is theirs.
  add(draft) {
    const chosen = draft.affordsBulk ? (counts[draft.round % counts.length] ?? []) : [];
    for (const count of chosen) addMany(draft, count, count < 1000 && draft.round % 3 === 2 ? 'folder' : 'file');
  },
  // The last ones, since those are what a limit cuts off.
  bearers: (tree) => leavesOf(tree).slice(limit),
  remove(tree) {
    const crowded = [...childrenOf(tree).values()].flatMap((children) =>
      children.length > 32 ? children.slice(4) : [],
    );
    const thinned = without(tree, crowded);
    return only(thinned, leavesOf(thinned).slice(0, limit));
  },
});

/** A walk meets these names in rising order, so the last of a directory can leave it and keep its place in the walk. */
function addRisingNames(draft: Draft): void {
  const top = draft.directory(draft.directory().path, 'kk').path;
  draft.file(draft.directory(top, 'll').path, 'ii');
  const last = draft.directory(top, 'mm').path;
  for (const name of ['nn', 'oo']) draft.file(last, name);
}

export const shapes: readonly Feature[] = [
  {
    name: 'file',
    words: 'a regular file',
    indispensable: true,
    everyday: true,
    edits: [
      'name-first',
      'name-last',
      'name-length',
      'content-first',
      'content-middle',
      'content-last',
      'content-length',
      'shift-name',
    ],
    add: (draft) => void (draft.leads && draft.file(draft.directory().path, 'kl', { data: 'mno' })),
    bearers: filesOf,
    remove: (tree, bearers) => replace(tree, ...bearers.map(({ id, path }) => symlink(id, path, 'none'))),
  },
  {
    name: 'several',
    words: 'two entries',
    everyday: true,
    edits: ['swap-contents', 'shift-next-name', 'shift-content', 'swallow', 'swallow-with-nul', 'swallow-with-newline'],
    add(draft) {
      // At the top, where a path is just a name, and the newest first, as twins are made at the newest entry.
      if (draft.leads) for (const name of ['kn', 'km']) draft.file('', name);
    },
    bearers: (tree) => leavesOf(tree).slice(1),
    remove: (tree) => only(tree, leavesOf(tree).slice(0, 1)),
  },
  {
    name: 'nesting',
    words: 'an entry in a subdirectory',
    everyday: true,
    edits: ['move-up', 'move-directory-up', 'shift-directory', 'split-name', 'move-down'],
    add: (draft) => void (draft.leads ? addRisingNames(draft) : draft.folder(draft.folder().path)),
    bearers: (tree) => leavesOf(tree).filter(({ path }) => path.includes('/')),
    remove: (tree) => flatten(tree, 1),
  },
  {
    name: 'empty-tree',
    alone: true,
    likelyIn: ['refusal', 'stdin', 'oracle', 'extra'],
    words: 'an empty tree',
    likely: 'With nothing to list, a command is run without arguments. For xargs, add -r.',
    add: (draft) => void (draft.leads && draft.clear()),
    bearers: () => [],
    isIn: (tree) => tree.length === 0,
    remove: (tree) => addFile(tree, '')[0],
  },
  {
    name: 'empty-directory',
    words: 'an empty directory',
    part: { axis: 'type', type: 'directory', give: () => ({ empty: true }) },
    add: (draft) => void draft.variants([draft.place(), draft.directory().path]).map((place) => draft.directory(place)),
    // To a tool that passes over special files, a directory with only those is empty too.
    bearers: (tree) =>
      tree.filter((entry) => isDirectory(entry) && (childrenOf(tree).get(entry.path) ?? []).every(isSpecial)),
    remove(tree, bearers) {
      const [id, content] = [freshId(tree), freshContents(tree)];
      return toTree([
        ...tree,
        ...bearers.map(({ path }, index): Entry => file(id + index, joinPath(path, freeName(tree, path)), content())),
      ]);
    },
  },
  deeperThan(6, { name: 'deep', words: 'more than 6 levels of nesting', within: ['same-name'] }, [11, 17, 22]),
  deeperThan(
    31,
    { name: 'very-deep', words: 'more than 31 levels of nesting', within: ['deep', 'path-over-63'] },
    [66, 130, 42, 260],
  ),
  longerThan(63, { name: 'path-over-63', words: 'a path longer than 63 bytes' }, [170], [100, 128, 64]),
  longerThan(
    255,
    { name: 'long-path', words: 'a path longer than 255 bytes', within: ['path-over-63', 'long-name', 'longest-name'] },
    [270, 540],
    [256, 512],
  ),
  longerThan(
    1000,
    { name: 'very-long-path', words: 'a path longer than 1,000 bytes', within: ['long-path'] },
    [1100, 2100, 3200],
    [1000, 1024, 2048],
  ),
  {
    name: 'wide',
    words: 'a directory of more than 32 entries',
    madeByPooling: true,
    range: countPast(32, (amount) => `a directory of ${amount} entries`),
    likely: 'A fixed limit on entries, or a listing that is read once.',
    edits: ['remove'],
    add(draft) {
      const counts = draft.affordsBulk ? draft.inTurn([around(128), around(10, 16, 32, 64), around(100)]) : [34];
      for (const count of counts)
        addMany(draft, count, draft.leads ? draft.inTurn(['file', 'folder', 'file', 'link'] as const) : 'file');
    },
    bearers: (tree) => [...childrenOf(tree).values()].flatMap((children) => children.slice(32)),
    remove: without,
  },
  moreThan(
    250,
    { name: 'over-250-entries', words: 'more than 250 entries', within: ['wide', 'same-name', 'prefix-name'] },
    [[257], [255, 256], [300], [511, 512], [513], [260]],
  ),
  moreThan(1000, { name: 'over-1000-entries', words: 'more than 1,000 entries', within: ['over-250-entries'] }, [
    [1100],
    [1000, 1001],
    [999],
    [1024],
    [1023],
    [1025],
  ]),
];

/** The limit leaves room for the path of the tree's root. */
export const pastPathMax = longerThan(
  PATH_MAX - 200,
  {
    name: 'past-path-max',
    alone: true,
    needsDisk: true,
    words: 'a path longer than PATH_MAX',
    within: ['very-long-path', 'very-deep'],
    likely: 'Entries are opened by their whole path. Use openat, one name at a time.',
  },
  [PATH_MAX + 200, 2 * PATH_MAX],
);

export const hugeCount = moreThan(
  65_535,
  { name: 'over-65535-entries', words: 'more than 65,535 entries', within: ['over-1000-entries'], alone: true },
  [[65_537]],
);
