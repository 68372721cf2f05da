import type { Case } from '../../src/case/case.js';
import { type Bytes, MULTIBYTE, utf8 } from '../../src/tree/bytes.js';
import {
  type Content,
  concat,
  expand,
  filled,
  mapBytes,
  SMALL,
  sizeOf,
  slice,
  splice,
  toRuns,
} from '../../src/tree/content.js';
import { byId, renameThese, replace, rewrite } from '../../src/tree/edit.js';
import { isValidName, nameOf } from '../../src/tree/paths.js';
import { type Entry, groupBy, isFile, isSymlink, type Tree } from '../../src/tree/tree.js';
import { mapping, type Shrinker } from '../shrinker.js';
import { LARGEST_FILLED } from '../smaller.js';

type Rewrite = (content: Content) => Content;

/** A name, a content or a target. */
export interface Field {
  readonly name: string;
  /** Nothing for an entry of a type that has none. */
  read(entry: Entry): Content | undefined;
  write(tree: Tree, entries: readonly Entry[], change: Rewrite): Tree;
}

export const FIELDS: readonly Field[] = [
  {
    name: 'name',
    read: (entry) => nameOf(entry.path),
    write: (tree, entries, change) =>
      renameThese(tree, entries, (name) => (isValidName(expand(change(name))) ? expand(change(name)) : name)),
  },
  {
    name: 'content',
    read: (entry) => (isFile(entry) ? entry.data : undefined),
    write: (tree, entries, change) => rewrite(tree, entries.filter(isFile), ({ data }) => change(data)),
  },
  {
    name: 'target',
    read: (entry) => (isSymlink(entry) ? entry.target : undefined),
    write: (tree, entries, change) =>
      replace(
        tree,
        ...entries.filter(isSymlink).map((link) => ({ ...link, target: expand(change(link.target)) || link.target })),
      ),
  },
];

const CHARACTER = new RegExp(`${MULTIBYTE.source}|[^]`, 'g');
/** Up to this many bytes are tried one by one. */
const SHORT = 24;

const charactersOf = (content: Content): Bytes[] => expand(content).match(CHARACTER) ?? [];
const asLetters = (content: Content): Content => filled('a', sizeOf(content));
const keepingLast =
  (count: number): Rewrite =>
  (content) =>
    concat(asLetters(slice(content, count)), slice(content, sizeOf(content) - count));

/** Ways to make a long text plain at the same length, keeping less and less of it plain. */
const FILLS: readonly Rewrite[] = [
  asLetters,
  (content) => mapBytes(content, (bytes) => bytes.replace(/[b-z0-9]+/g, (run) => 'a'.repeat(run.length))),
  keepingLast(1),
  keepingLast(2),
  (content) =>
    mapBytes(content, (bytes) => bytes.replace(/abcdefg|bcdefga|cdefgab|defgabc|efgabcd|fgabcde|gabcdef/g, 'aaaaaaa')),
  (content) => concat(slice(content, 0, SHORT), asLetters(slice(content, SHORT))),
];

/** Takes bytes out of the longest repeat, so that what is odd stays. */
function shortened(content: Content, by: number): Content {
  let longest = { start: 1, length: 0 };
  let offset = 0;
  for (const run of toRuns(content, 2)) {
    const length = sizeOf([run]);
    if (typeof run !== 'string' && length > longest.length) longest = { start: offset, length };
    offset += length;
  }
  return sizeOf(content) > by ? splice(content, longest.length >= by ? longest.start : 1, by) : content;
}

/** What a character might be replaced by. */
function plainerThan(character: Bytes): Bytes[] {
  if (/[a-z0-9]/.test(character)) return ['a'];
  return character.length > 1 ? [utf8('é')] : ['b', '.'];
}

/** Makes each change to the same field of several entries at once, which keeps a pair a pair. */
async function shrinkTogether(shrinker: Shrinker<Case>, field: Field, ids: readonly number[]): Promise<void> {
  const entriesIn = ({ tree }: Case): Entry[] => ids.flatMap((id) => byId(tree, id) ?? []);
  const changed = (subject: Case, change: Rewrite): Case => ({
    ...subject,
    tree: field.write(subject.tree, entriesIn(subject), change),
  });
  const longest = (subject = shrinker.best): Content =>
    entriesIn(subject).reduce<Content>(
      (most, entry) => (sizeOf(field.read(entry) ?? '') > sizeOf(most) ? (field.read(entry) ?? '') : most),
      '',
    );
  const offer = (changes: readonly Rewrite[]): Promise<boolean> => {
    const { best } = shrinker;
    return shrinker.first(mapping(changes, (change) => changed(best, change)));
  };

  if (sizeOf(longest()) <= SMALL && expand(longest()).includes('\n', 1)) {
    const start = shrinker.best;
    const lines = expand(longest()).split(/(?<=\n)/);
    if (ids.length === 1) await shrinker.deleteFrom(lines, (_, kept) => changed(start, () => kept.join('')));
  }
  if (sizeOf(longest()) > SHORT / 2) {
    if (sizeOf(longest()) <= LARGEST_FILLED) await offer(FILLS);
    const start = shrinker.best;
    const size = sizeOf(longest());
    await shrinker.lessen(1, size, (amount) => changed(start, (content) => shortened(content, size - amount)));
    const halves: Rewrite[] = [
      (content) => slice(content, 0, Math.ceil(sizeOf(content) / 2)),
      (content) => slice(content, Math.floor(sizeOf(content) / 2)),
    ];
    while (sizeOf(longest()) > SHORT && (await offer(halves)));
  }
  if (sizeOf(longest()) > SHORT) return;
  const spliced =
    (index: number, ...replacement: Bytes[]): Rewrite =>
    (content) =>
      charactersOf(content)
        .toSpliced(index, 1, ...replacement)
        .join('');
  // Most often the letters do not matter, and an odd character or two do.
  await offer([(content) => expand(content).replace(/[a-z0-9]/g, '')]);
  await shrinker.each((best) => mapping(charactersOf(longest(best)).keys(), (index) => changed(best, spliced(index))));
  await shrinker.each(function* (best) {
    for (const [index, character] of charactersOf(longest(best)).entries())
      for (const plainer of plainerThan(character)) yield changed(best, spliced(index, plainer));
  });
}

/** Shortens and simplifies the names, contents and targets that cannot simply be replaced by plain ones. */
export async function shrinkBytes(shrinker: Shrinker<Case>): Promise<void> {
  for (const field of FIELDS) {
    const isOdd = (text: Content = ''): boolean => typeof text !== 'string' || !/^[a-z1-9]?$/.test(text);
    const odd = (): Entry[] => shrinker.best.tree.filter((entry) => isOdd(field.read(entry)));
    const idsOf = (entries: readonly Entry[]): number[] => entries.map(({ id }) => id);
    if (odd().length > 1) await shrinkTogether(shrinker, field, idsOf(odd()));
    for (const equals of groupBy(odd(), field.read).values()) await shrinkTogether(shrinker, field, idsOf(equals));
  }
}
