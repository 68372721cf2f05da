import { concat, sizeOf, splice } from '../../src/tree/content.js';
import { replace, rewrite } from '../../src/tree/edit.js';
import { type Entry, filesOf, freshId, groupBy, groupByContent, isFile, type Tree } from '../../src/tree/tree.js';
import type { Feature } from '../feature.js';
import { repeats } from './pairs.js';
import { filler } from './sizes.js';

/** Gives each of these files an inode of its own. */
function unlink(tree: Tree, entries: readonly Entry[]): Tree {
  const inode = freshId(tree);
  return replace(tree, ...entries.filter(isFile).map((entry, index) => ({ ...entry, inode: inode + index })));
}

/** Files that are equal, nearly equal, or one and the same. */
export const copies: readonly Feature[] = [
  {
    name: 'same-content',
    words: 'two files with the same content',
    edits: ['remove'],
    likely: 'Files are keyed or combined by content, so equal ones count once or cancel out.',
    likelyIn: ['entry', 'oracle'],
    add(draft) {
      for (const data of draft.variants([draft.content(), filler(draft.content(), 5000)]))
        for (let count = draft.int(2, 3); count > 0; count--) draft.file(undefined, undefined, { data });
    },
    bearers: (tree) =>
      groupByContent(filesOf(tree))
        .filter(({ length }) => length > 1)
        .flatMap((equals) => equals.slice(1)),
    remove(tree, bearers) {
      const unlinked = unlink(tree, bearers);
      const ids = new Set(bearers.map(({ id }) => id));
      const chosen = filesOf(unlinked).filter(({ id }) => ids.has(id));
      return rewrite(unlinked, chosen, ({ data }, fresh) => splice(data, 0, 1, fresh()));
    },
  },
  {
    name: 'near-content',
    words: 'two large files of one size with different contents',
    within: ['over-255-bytes'],
    edits: ['swap-contents'],
    likely: 'Files are compared by size and a sample. Compare all their bytes.',
    add(draft) {
      const size = draft.leads ? draft.inTurn([70_000, 9000, 140_000]) : 9000;
      const data = filler(draft.content(), size);
      draft.file(undefined, undefined, { data });
      for (const at of draft.variants([size - 1, size >> 1, 0, draft.int(size >> 3, size >> 2)]))
        draft.file(undefined, undefined, { data: splice(data, at, 1, '0') });
    },
    bearers: (tree) =>
      repeats(
        groupByContent(filesOf(tree).filter(({ data }) => sizeOf(data) > 255)).flatMap((equals) => equals.slice(0, 1)),
        ({ data }) => sizeOf(data),
      ),
    remove: (tree, bearers) =>
      rewrite(tree, bearers.filter(isFile), ({ data, id }) => concat(data, 'x'.repeat(1 + (id % 50)))),
  },
  {
    name: 'hard-link',
    words: 'a hard link',
    within: ['same-content'],
    part: {
      axis: 'links',
      type: 'file',
      give: () => ({ linked: true }),
      bearers: (tree) => [...groupBy(filesOf(tree), ({ inode }) => inode).values()].filter((names) => names[1]).flat(),
    },
    likely: 'An inode that was seen before is skipped, or the link count is used. Treat every name alike.',
    likelyIn: ['entry', 'oracle', 'stay', 'missing', 'stdout'],
    edits: ['remove'],
    add(draft) {
      const { data, inode } = draft.file();
      for (let count = draft.inTurn([1, 2]); count > 0; count--) draft.file(undefined, undefined, { data, inode });
      if (!draft.leads) return;
      // An equal file before, between and after a linked pair, as tools that group by content meet them.
      for (const [alone, first, second] of ['klm', 'lkm', 'mkl']) {
        const place = draft.directory('').path;
        const shared = { data: draft.content() };
        draft.file(place, alone, shared);
        draft.file(place, second, { ...shared, inode: draft.file(place, first, shared).inode });
      }
    },
    bearers: (tree) => repeats(filesOf(tree), ({ inode }) => inode),
    remove: unlink,
  },
];
