import { bytesAt, type Content, concat, filled, sizeOf, slice } from '../../src/tree/content.js';
import { replace, rewrite } from '../../src/tree/edit.js';
import { cached, type File, filesOf, isFile, type Tree } from '../../src/tree/tree.js';
import type { Draft } from '../draft.js';
import type { Feature } from '../feature.js';
import { around, FILE_SIZE } from '../ranges.js';
import { WHEN_MISREAD } from './contents.js';
import type { Description } from './name-feature.js';

const KIB = 2 ** 10;
const MIB = 2 ** 20;
const GIB = 2 ** 30;

/** A content of that size. Its period is 7, so that no two neighbouring blocks are alike. */
export const filler = (start: Content, size: number): Content => slice(concat(start, filled('abcdefg', size)), 0, size);

/** Most files hold a few bytes, and no feature below is about such a size. */
const unusualOf = cached((tree: Tree) => filesOf(tree).filter(({ data }) => data === '' || sizeOf(data) > 31));

function sized(
  description: Description,
  sizes: (draft: Draft) => readonly number[],
  test: (size: number) => boolean,
  cure: (entry: File, fresh: () => string) => Content,
): Feature {
  return {
    edits: ['content-last', 'content-middle', 'content-length', 'content-first'],
    likelyIn: WHEN_MISREAD,
    ...description,
    add(draft) {
      for (const size of sizes(draft)) draft.file(undefined, undefined, { data: filler(draft.content(), size) });
    },
    bearers: (tree) => unusualOf(tree).filter(({ data }) => test(sizeOf(data))),
    remove: (tree, bearers) => rewrite(tree, bearers.filter(isFile), cure),
  };
}

const ofSize = (size: number): Feature['part'] => ({ axis: 'size', type: 'file', give: () => ({ size }) });

/** The two ends of a large file, which is where its other features are. */
const ends = ({ data }: File): Content =>
  (bytesAt(data, 0, 12) + bytesAt(data, sizeOf(data) - 4, 4)).replace(/^[\x80-\xff]+/, 'x');

const over = (
  limit: number,
  words: string,
  description: Omit<Description, 'words'>,
  sizes: (draft: Draft) => readonly number[],
): Feature =>
  sized(
    {
      words: `a file larger than ${words}`,
      range: FILE_SIZE,
      likely:
        'Only part of a file is read, or its size does not fit a field. Use every byte of every read, until the end.',
      mimickedBy: ['short-read'],
      ...description,
    },
    sizes,
    (size) => size > limit,
    ends,
  );

/** Large files are costly, so they come only in a tree that is theirs. */
const inTurn =
  (...turns: number[][]) =>
  (draft: Draft): readonly number[] =>
    draft.affordsBulk ? draft.inTurn(turns) : [];

export const sizes: readonly Feature[] = [
  sized(
    {
      name: 'empty-file',
      words: 'an empty file',
      part: { axis: 'content', type: 'file', excludes: 'size', give: () => ({ data: '' }) },
      edits: ['file-to-directory', 'name-last'],
      likely: 'A size of zero is taken for "nothing there", or for a failure to read.',
      likelyIn: undefined,
    },
    (draft) => draft.variants([0, 0]),
    (size) => size === 0,
    (_, fresh) => fresh(),
  ),
  sized(
    {
      name: 'hash-block-size',
      words: 'a file whose size is just short of a multiple of 64, or on one',
      range: FILE_SIZE,
      periodic: true,
      part: ofSize(64),
      likely: "The hash function's padding is wrong at the end of a block.",
      likelyIn: ['oracle'],
    },
    (draft) => (draft.leads ? [1, ...around(16, 32, 100), 65, 129, 55, 56, 63, 64, 119, 120, 127, 128, 255] : [55]),
    (size) => size > 0 && size <= 255 && (size % 64 >= 55 || size % 64 === 0),
    ({ data }) => slice(data, 0, 40),
  ),
  sized(
    {
      name: 'whole-blocks',
      words: 'a file whose size is a multiple of 512',
      within: ['over-255-bytes'],
      periodic: true,
      part: ofSize(512),
      likely: 'A read that ends exactly at the end of a buffer is mishandled.',
    },
    (draft) => draft.variants([512, KIB, 4 * KIB, 8 * KIB, 64 * KIB]),
    (size) => size > 0 && size % 512 === 0,
    ({ data }) => concat(data, 'x'),
  ),
  over(255, '255 bytes', { name: 'over-255-bytes', part: ofSize(257) }, (draft) =>
    draft.variants([256, 257, ...around(512, 1000, KIB, 2 * KIB), 4095]),
  ),
  over(4 * KIB, '4 KiB', { name: 'over-4-kib', within: ['over-255-bytes'], part: ofSize(4097) }, (draft) =>
    draft.variants([4097, ...around(8 * KIB, 10_000, 16 * KIB, 32 * KIB), 65_535]),
  ),
  over(64 * KIB, '64 KiB', { name: 'over-64-kib', within: ['over-4-kib'], part: ofSize(65_537) }, (draft) =>
    draft.leads
      ? [65_537, 131_073, ...draft.inTurn([around(100_000), around(128 * KIB), around(256 * KIB), [524_287, 524_288]])]
      : [65_537],
  ),
  over(
    512 * KIB,
    '512 KiB',
    { name: 'over-512-kib', within: ['over-64-kib'] },
    inTurn(around(MIB), [2 * MIB + 1], [524_289, ...around(10 ** 6), MIB + 1], [4 * MIB + 1], [2 * MIB], [MIB + 1]),
  ),
  over(
    16 * MIB,
    '16 MiB',
    { name: 'over-16-mib', within: ['over-512-kib'], alone: true, edits: ['content-last'] },
    (draft) => (draft.leads && draft.round % 12 === 0 ? [16 * MIB + 1] : []),
  ),
  {
    name: 'sparse-file',
    words: 'a sparse file',
    requires: 'holes',
    within: ['nul-content', 'over-255-bytes', 'over-4-kib', 'whole-blocks'],
    needsDisk: true,
    likely: 'Holes are skipped, or the allocated size is used. A hole is zeros like any others.',
    likelyIn: WHEN_MISREAD,
    edits: ['content-length', 'content-last'],
    add(draft) {
      const hole = filled('\0', 16 * KIB);
      for (const data of draft.variants([concat('a', hole, 'b'), concat('a', hole), hole]))
        draft.file(undefined, undefined, { data, sparse: true });
    },
    bearers: (tree) => filesOf(tree).filter((entry) => entry.sparse),
    remove: (tree, bearers) => replace(tree, ...bearers.filter(isFile).map((entry) => ({ ...entry, sparse: false }))),
  },
];

/** One sparse file of just that many GiB and a byte. */
const overGib = (count: number, within: string): Feature => ({
  ...over(count * GIB - 1, '', { name: `over-${count}-gib`, edits: ['content-last'], alone: true }, () => []),
  words: `a file of ${count} GiB or more`,
  within: [within, 'sparse-file'],
  likely: 'A size or an offset does not fit its field.',
  likelyIn: undefined,
  add(draft) {
    const data = concat('a', filled('\0', count * GIB - 1), 'b');
    if (draft.leads && draft.round === 0) draft.file('', undefined, { data, sparse: true });
  },
});

export const hugeSizes: readonly Feature[] = [
  overGib(2, 'over-16-mib'),
  overGib(4, 'over-2-gib'),
  overGib(8, 'over-4-gib'),
];
