import type { Bytes } from '../src/tree/bytes.js';
import { bytesAt, type Content, concat, filled, sameContent, sizeOf, slice, splice } from '../src/tree/content.js';
import { below, changeFile, freeName, move, replace, without } from '../src/tree/edit.js';
import { childrenOf, isValidName, joinPath, nameOf, parentOf, relativePath } from '../src/tree/paths.js';
import { pointee, resolve } from '../src/tree/resolve.js';
import {
  directory,
  type Entry,
  type File,
  file,
  freshId,
  isDirectory,
  isFile,
  isSymlink,
  PATH_MAX,
  type Symlink,
  type Tree,
  toTree,
} from '../src/tree/tree.js';
import { BYTE_EDITS, editContent } from './byte-edits.js';

/** Makes a twin that differs from a tree in one respect, at one entry, such that any digest must change. */
export interface Edit {
  readonly name: string;
  /** What it changes. Edits of one clause fail for the same reasons. */
  readonly clause: 'entry' | 'name' | 'place' | 'content' | 'target' | 'swap' | 'type' | 'boundary';
  /** The subject of a sentence: "Removing an entry". */
  readonly words: string;
  /** Coarser edits that would hide this one if a tool missed them. By default they go by the clause. */
  readonly coarser?: readonly string[];
  /** It does the same to every entry with some feature, so one of them will do. */
  readonly isUniform?: boolean;
  /** Nothing if it does not apply there. Only an edit at a chosen byte takes an offset. */
  apply(tree: Tree, entry: Entry, offset?: number): Tree | undefined;
}

const isRecord = (entry: Entry): entry is File | Symlink => isFile(entry) || isSymlink(entry);

/** Empty directories and special files need not count, so an edit to one proves nothing. */
const counts = (tree: Tree, entry: Entry): boolean => isRecord(entry) || below(tree, entry).some(isRecord);

function rename(tree: Tree, entry: Entry, name: Bytes): Tree | undefined {
  return isValidName(name) && counts(tree, entry) ? move(tree, entry, joinPath(parentOf(entry.path), name)) : undefined;
}

const refill = (tree: Tree, entry: Entry, change: (data: Content) => Content): Tree | undefined => {
  const data = isFile(entry) ? change(entry.data) : '';
  return isFile(entry) && !sameContent(data, entry.data) ? changeFile(tree, entry, { data }) : undefined;
};

const retarget = (tree: Tree, entry: Entry, change: (target: Bytes) => Bytes | undefined): Tree | undefined => {
  const target = isSymlink(entry) && change(entry.target);
  return target && target !== entry.target && target.length < PATH_MAX
    ? replace(tree, { ...entry, target })
    : undefined;
};

const nextFile = (tree: Tree, entry: Entry): File | undefined => tree.slice(tree.indexOf(entry) + 1).find(isFile);

/** Gives a file and the next one new contents. */
function refillPair(
  tree: Tree,
  entry: Entry,
  change: (first: Content, second: Content) => [Content, Content],
): Tree | undefined {
  const next = nextFile(tree, entry);
  if (!isFile(entry) || !next || next.inode === entry.inode) return undefined;
  const [first, second] = change(entry.data, next.data);
  return sameContent(first, entry.data)
    ? undefined
    : changeFile(changeFile(tree, entry, { data: first }), next, { data: second });
}

/** Moves the end of a name to the front of the content or target. The name is split as (kept)(separator)(moved). */
function shiftName(tree: Tree, entry: Entry, pattern: RegExp): Tree | undefined {
  const [, kept, separator = '', moved = ''] = pattern.exec(nameOf(entry.path)) ?? [];
  const prefix = moved + separator;
  const longer =
    kept && (refill(tree, entry, (data) => concat(prefix, data)) ?? retarget(tree, entry, (target) => prefix + target));
  return longer ? rename(longer, entry, kept) : undefined;
}

/** Moves a file or link into a new directory beside it. */
function bury(tree: Tree, entry: Entry, folder: Bytes, name: Bytes): Tree | undefined {
  const path = joinPath(parentOf(entry.path), folder);
  const others = tree.filter((other) => other !== entry);
  if (!isRecord(entry) || !isValidName(folder) || !isValidName(name) || others.some((other) => other.path === path))
    return undefined;
  return toTree([...others, directory(freshId(tree), path), { ...entry, path: joinPath(path, name) }]);
}

const moveUp = (tree: Tree, entry: Entry): Tree | undefined =>
  move(tree, entry, joinPath(parentOf(parentOf(entry.path)), nameOf(entry.path)));

const toFile = (tree: Tree, link: Entry, data: Content): Tree =>
  replace(tree, { ...file(link.id, link.path, data), inode: freshId(tree) });

function equalTarget(tree: Tree, link: Symlink): Bytes | undefined {
  const end = pointee(tree, link);
  if (resolve(tree, link).outside) return link.target.replace(/decoy\/file$/, 'decoy/same');
  const equal =
    end && isFile(end) && tree.find((other) => other !== end && isFile(other) && sameContent(other.data, end.data));
  return equal ? relativePath(parentOf(link.path), equal.path) : undefined;
}

/** A file takes in the next one's name and content, written as a tool that joins its fields with `separator` would. */
const swallow = (name: string, separator: Bytes, what: string): Edit => ({
  name,
  clause: 'boundary',
  words: `Moving the next file's name and content into a content${what}`,
  apply(tree, entry) {
    const next = nextFile(tree, entry);
    return (
      next && refill(without(tree, [next]), entry, (data) => concat(data, separator + next.path + separator, next.data))
    );
  },
});

const wholeEdits: readonly Edit[] = [
  {
    name: 'remove',
    clause: 'entry',
    isUniform: true,
    words: 'Adding or removing an entry',
    apply: (tree, entry) => (counts(tree, entry) ? without(tree, [entry]) : undefined),
  },
  {
    name: 'rename',
    clause: 'name',
    words: 'Renaming an entry',
    apply: (tree, entry) => rename(tree, entry, freeName(tree, parentOf(entry.path))),
  },
  {
    name: 'rewrite',
    clause: 'content',
    words: "Changing every byte of a file's content",
    apply: (tree, entry) =>
      refill(tree, entry, (data) => filled(bytesAt(data, 0, 1) === '2' ? '3' : '2', sizeOf(data))),
  },
  {
    name: 'retarget',
    clause: 'target',
    isUniform: true,
    words: 'Retargeting a symlink',
    apply: (tree, entry) => retarget(tree, entry, (target) => (target === 'c' ? 'd' : 'c')),
  },
];

const fieldEdits = BYTE_EDITS.flatMap(({ name, words, apply, at }): Edit[] => [
  {
    name: `name-${name}`,
    clause: 'name',
    words: `${words} a name`,
    apply: (tree, entry) => rename(tree, entry, apply(nameOf(entry.path))),
  },
  {
    name: `content-${name}`,
    clause: 'content',
    words: `${words} a file`,
    apply: (tree, entry) => refill(tree, entry, (data) => editContent(data, apply, at?.(sizeOf(data)))),
  },
  {
    name: `target-${name}`,
    clause: 'target',
    words: `${words} a symlink's target`,
    apply: (tree, entry) => retarget(tree, entry, apply),
  },
]);

const otherEdits: readonly Edit[] = [
  {
    name: 'content-at',
    clause: 'content',
    words: 'Changing one byte of a file',
    apply: (tree, entry, offset = 0) =>
      refill(tree, entry, (data) =>
        offset < sizeOf(data) ? splice(data, offset, 1, bytesAt(data, offset, 1) === 'z' ? 'y' : 'z') : data,
      ),
  },
  {
    name: 'respell-target',
    clause: 'target',
    words: "Spelling a symlink's target another way",
    apply(tree, entry) {
      const end = isSymlink(entry) && !resolve(tree, entry).outside && pointee(tree, entry);
      return end ? retarget(tree, entry, () => relativePath(parentOf(entry.path), end.path)) : undefined;
    },
  },
  {
    name: 'retarget-equal',
    clause: 'target',
    words: 'Retargeting a symlink to an equal file',
    apply: (tree, entry) => (isSymlink(entry) ? retarget(tree, entry, () => equalTarget(tree, entry)) : undefined),
  },
  {
    name: 'move-down',
    clause: 'place',
    words: 'Moving an entry into a directory',
    apply: (tree, entry) => bury(tree, entry, nameOf(entry.path), nameOf(entry.path)),
  },
  {
    name: 'move-up',
    clause: 'place',
    words: 'Moving an entry out of its directory',
    apply: (tree, entry) => (isRecord(entry) ? moveUp(tree, entry) : undefined),
  },
  {
    name: 'move-directory-up',
    clause: 'place',
    words: 'Moving a directory out of its parent',
    apply: (tree, entry) => (isDirectory(entry) && counts(tree, entry) ? moveUp(tree, entry) : undefined),
  },
  {
    name: 'swap-contents',
    clause: 'swap',
    words: 'Swapping the contents of two files',
    apply: (tree, entry) => refillPair(tree, entry, (a, b) => [b, a]),
  },
  {
    name: 'file-to-directory',
    clause: 'type',
    isUniform: true,
    words: 'Replacing a file with an empty directory',
    apply: (tree, entry) => (isFile(entry) ? replace(tree, directory(entry.id, entry.path)) : undefined),
  },
  {
    name: 'link-to-text',
    clause: 'type',
    words: "Replacing a symlink with a file that holds its target's text",
    apply: (tree, entry) => (isSymlink(entry) ? toFile(tree, entry, entry.target) : undefined),
  },
  {
    name: 'link-to-copy',
    clause: 'type',
    isUniform: true,
    words: 'Replacing a symlink with a copy of the file that it points to',
    apply(tree, entry) {
      const end = isSymlink(entry) && pointee(tree, entry);
      return end && isFile(end) ? toFile(tree, entry, end.data) : undefined;
    },
  },
  {
    name: 'shift-name',
    clause: 'boundary',
    words: 'Moving a byte from a name to its content or target',
    apply: (tree, entry) => shiftName(tree, entry, /^(.+)()([a-z])$/s),
  },
  {
    name: 'shift-over-separator',
    clause: 'boundary',
    words: 'Moving the end of a name to its content or target',
    apply: (tree, entry) => shiftName(tree, entry, /^(.+)([^a-zA-Z0-9\x80-\xff])(.*)$/s),
  },
  {
    name: 'shift-next-name',
    clause: 'boundary',
    words: 'Moving a byte from a name to the content before it',
    apply(tree, entry) {
      const next = nextFile(tree, entry);
      const name = nameOf(next?.path ?? '');
      const longer = next && /^[a-z]/.test(name) && refill(tree, entry, (data) => concat(data, name.charAt(0)));
      return longer ? rename(longer, next, name.slice(1)) : undefined;
    },
  },
  {
    name: 'shift-content',
    clause: 'boundary',
    coarser: ['rewrite'],
    words: 'Moving a byte from one file to the next',
    apply: (tree, entry) =>
      refillPair(tree, entry, (a, b) => {
        const last = sizeOf(a) > 1 ? bytesAt(a, sizeOf(a) - 1, 1) : '';
        return /[a-z0-9]/.test(last) ? [slice(a, 0, sizeOf(a) - 1), concat(last, b)] : [a, b];
      }),
  },
  swallow('swallow', '', ''),
  swallow('swallow-with-nul', '\0', ', with NULs between,'),
  swallow('swallow-with-newline', '\n', ', with newlines between,'),
  {
    name: 'split-name',
    clause: 'boundary',
    coarser: ['rewrite', 'rename', 'move-down'],
    words: 'Splitting a name into a directory and a name',
    apply(tree, entry) {
      const name = nameOf(entry.path);
      const [, folder = '', rest = ''] =
        /^(.+?)[^a-zA-Z0-9\x80-\xff](.+)$/s.exec(name) ?? /^([a-z])([a-z].*)$/s.exec(name) ?? [];
      return bury(tree, entry, folder, rest);
    },
  },
  {
    name: 'shift-directory',
    clause: 'boundary',
    coarser: ['rewrite', 'rename', 'move-down'],
    words: "Moving a byte from a directory's name to the name in it",
    apply(tree, entry) {
      const parent = tree.find((other) => isDirectory(other) && other.path === parentOf(entry.path));
      const folder = nameOf(parent?.path ?? '');
      const alone =
        parent && isRecord(entry) && childrenOf(tree).get(parent.path)?.length === 1 && /[a-z]$/.test(folder);
      const longer = alone && rename(tree, entry, folder.slice(-1) + nameOf(entry.path));
      return longer ? rename(longer, parent, folder.slice(0, -1)) : undefined;
    },
  },
];

export const EDITS: readonly Edit[] = [...wholeEdits, ...fieldEdits, ...otherEdits];
