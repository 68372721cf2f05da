import { type Bytes, isUtf8, toText, utf8 } from '../../src/tree/bytes.js';
import { renameThese } from '../../src/tree/edit.js';
import { childrenOf, nameOf, parentOf, plainName } from '../../src/tree/paths.js';
import { byPath, cached, type Entry, isDirectory, type Tree } from '../../src/tree/tree.js';
import type { Draft } from '../draft.js';
import type { Feature } from '../feature.js';
import { type Description, oddNamesOf } from './name-feature.js';
import { DECODED } from './names.js';

/** Of each group of entries with one key, all but the first. */
export function repeats<T extends Entry>(entries: readonly T[], keyOf: (entry: T) => unknown): T[] {
  const seen = new Set<unknown>();
  return entries.filter((entry) => {
    const key = keyOf(entry);
    const isRepeat = seen.has(key);
    seen.add(key);
    return isRepeat;
  });
}

const namedLike = (tree: Tree, pattern: RegExp): Entry[] =>
  oddNamesOf(tree)
    .filter(({ name }) => pattern.test(name))
    .map(({ entry }) => entry);
const nonAscii = cached((tree: Tree) => namedLike(tree, /[\x80-\xff]/));

function withSiblings(tree: Tree, entries: readonly Entry[]): Entry[] {
  const parents = new Set(entries.map(({ path }) => parentOf(path)));
  return [...parents].flatMap((parent) => childrenOf(tree).get(parent) ?? []);
}

function addPairs(
  draft: Draft,
  pairs: readonly (readonly Bytes[])[],
  firstIsFolder = draft.inTurn([false, true]),
): void {
  for (const names of draft.variants(pairs)) {
    const place = draft.room(draft.place(), names);
    names.forEach(
      (name, index) => void (index === 0 && firstIsFolder ? draft.folder(place, name) : draft.file(place, name)),
    );
  }
}

/** Two siblings whose names become one under `fold`. The cure sets them apart and keeps what is odd in each. */
const alike = (
  description: Description,
  pairs: Bytes[][],
  among: (tree: Tree) => readonly Entry[],
  fold: (path: Bytes) => string,
): Feature => ({
  edits: ['remove', 'swap-contents'],
  ...description,
  add: (draft) => addPairs(draft, pairs),
  bearers: (tree) => repeats(among(tree), ({ path }) => path.slice(0, path.lastIndexOf('/') + 1) + fold(nameOf(path))),
  remove: (tree, bearers) => renameThese(tree, bearers, (name, { id }) => `${plainName(id)}${name}`),
});

/** The entries whose names begin with those of sibling directories that hold something, with the byte after each. */
const extendersOf = cached((tree: Tree) => {
  const children = childrenOf(tree);
  const found: { entry: Entry; nextBytes: Bytes[] }[] = [];
  for (const siblings of children.values()) {
    // In byte order, a name comes after every name that it begins with.
    let folders: Bytes[] = [];
    for (const entry of siblings) {
      const { path } = entry;
      if (folders.length > 0) folders = folders.filter((folder) => path.startsWith(folder));
      if (folders.length > 0) found.push({ entry, nextBytes: folders.map(({ length }) => path.charAt(length)) });
      if (isDirectory(entry) && children.has(path)) folders.push(path);
    }
  }
  return found;
});

/** Entries whose name is that of a sibling directory with more added, the next character being one that `next` accepts. */
const extending = (tree: Tree, next: (character: Bytes) => boolean): Entry[] =>
  extendersOf(tree).flatMap(({ entry, nextBytes }) => (nextBytes.some(next) ? [entry] : []));

const apart = (tree: Tree, bearers: readonly Entry[]): Tree =>
  renameThese(tree, bearers, (name, { id }) => `x${plainName(id)}${name}`);

/** Names that are harmless alone and trouble together. */
export const pairs: readonly Feature[] = [
  alike(
    {
      name: 'case-pair',
      words: 'two names that differ only in case',
      within: ['uppercase'],
      likely: 'Names are compared without regard to case. Compare bytes.',
    },
    [
      ['a', 'A'],
      ['Bc', 'bC'],
    ],
    (tree) => withSiblings(tree, namedLike(tree, /[A-Z]/)),
    (name) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  ),
  alike(
    {
      name: 'normal-form-pair',
      words: 'two names that differ only in Unicode normal form',
      within: ['unnormalized'],
      likely: 'Names are compared as text. Compare bytes.',
    },
    [['é', 'e\u0301'].map(utf8)],
    (tree) => nonAscii(tree).filter(({ path }) => isUtf8(nameOf(path))),
    (name) => toText(name).normalize(),
  ),
  alike(
    {
      name: 'invalid-utf8-pair',
      words: 'two names that differ only in a byte that is not UTF-8',
      within: ['invalid-utf8'],
      needsDisk: true,
      likely: DECODED,
    },
    [['a\xfe', 'a\xff']],
    nonAscii,
    toText,
  ),
  alike(
    {
      name: 'long-prefix-pair',
      words: 'two names that differ only after 64 bytes',
      within: ['long-name'],
      likely: 'Only the start of a name is compared.',
    },
    [70, 130, 230].map((length) => ['b', 'c'].map((end) => 'a'.repeat(length) + end)),
    (tree) => namedLike(tree, /^.{64}/s),
    (name) => name.slice(0, 64),
  ),
  alike(
    {
      name: 'number-pair',
      words: 'two names that are the same number',
      within: ['digit'],
      likely: 'Names are compared as numbers. Compare bytes.',
    },
    [
      ['1', '01'],
      ['a2', 'a02'],
    ],
    (tree) => namedLike(tree, /\d/),
    (name) => name.replace(/(?<!\d)0+(?=\d)/, ''),
  ),
  {
    name: 'utf16-order',
    words: 'two names that UTF-16 sorts the other way round',
    within: ['emoji', 'invisible', 'replacement-character', 'unnormalized'],
    likely: 'Names are sorted as JavaScript or Java strings. Sort their UTF-8 bytes.',
    add: (draft) => addPairs(draft, [['～', '😀'].map(utf8)]),
    bearers: (tree) =>
      nonAscii(tree).some(({ path }) => /[\xf0-\xff]/.test(path))
        ? nonAscii(tree).filter(({ path }) => /[\xee\xef]/.test(nameOf(path)))
        : [],
    remove: (tree, bearers) =>
      renameThese(tree, bearers, (name) => name.replace(/[\xee\xef][\x80-\xbf]{0,2}/g, utf8('日'))),
  },
  {
    name: 'slash-order',
    likelyIn: ['oracle', 'stdout'],
    words: 'a directory beside a name that extends it with a byte below "/", as in a/b and a.b',
    within: ['extension', 'trailing-dot', 'inner-dash', 'space', 'edge-space', 'prefix-name'],
    likely:
      'Paths are sorted name by name, as std::filesystem::path and a sorted walk do. Sort the whole paths as bytes.',
    add: (draft) =>
      addPairs(
        draft,
        [
          ['a', 'a.b'],
          ['b', 'b-c'],
          ['c', 'c d'],
        ],
        true,
      ),
    bearers: (tree) => extending(tree, (character) => character < '/'),
    remove: apart,
  },
  {
    name: 'prefix-name',
    words: 'a directory beside a name that begins with its name, as in a/b and ab',
    likely: 'A path is tested for a prefix without the "/" after it.',
    add: (draft) =>
      addPairs(
        draft,
        [
          ['a', 'ab'],
          ['b', 'b0', 'bb'],
        ],
        true,
      ),
    bearers: (tree) => extending(tree, () => true),
    remove: apart,
  },
  {
    name: 'same-name',
    words: 'one name in several directories',
    likely: 'Entries are keyed by name. Key them by path.',
    edits: ['rewrite', 'remove', 'swap-contents'],
    add(draft) {
      const name = draft.pick(['a', 'b', 'ab']);
      const first = draft.directory(draft.place(), draft.inTurn([undefined, name])).path;
      // With one size and one mtime too, only the directory tells them apart.
      for (const parent of [first, draft.directory().path, draft.place()])
        draft.file(parent, name, { data: draft.content().padEnd(12, 'x') });
    },
    bearers: (tree) => repeats(tree, ({ path }) => nameOf(path)),
    remove(tree, bearers) {
      const taken = new Set([...byPath(tree).keys()].map(nameOf));
      let index = 0;
      // What is odd in a name stays, as it is another feature's.
      return renameThese(tree, bearers, (name) => {
        const make = (): Bytes => (/^[a-z]+$/.test(name) ? '' : name.slice(0, 250)) + plainName(index);
        while (taken.has(make())) index++;
        taken.add(make());
        return make();
      });
    },
  },
];
