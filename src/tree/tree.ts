import { type Bytes, byteOrder } from './bytes.js';
import { type Content, SMALL, sameContent, sizeOf } from './content.js';

interface Common {
  /** Follows an entry through renames and edits, so that a twin can be made in place. */
  readonly id: number;
  /** Relative to the root, with `/` between names. */
  readonly path: Bytes;
  /** Seconds since 1970. Without it an entry has `BASE_TIME`. */
  readonly mtime?: number;
  /** The mtime's fraction of a second, in nanoseconds. */
  readonly nanos?: number;
}

export interface File extends Common {
  readonly type: 'file';
  readonly data: Content;
  readonly mode: number;
  /** Files with the same number are hard links, and agree in everything but `id` and `path`. */
  readonly inode: number;
  /** Blocks of zeros are holes. */
  readonly sparse?: boolean;
  /** The value of the extended attribute `user.difftest`. */
  readonly xattr?: Bytes;
  /** It has an access control list with more in it than its mode says. */
  readonly acl?: boolean;
  /** In a tree that was read from disk: the file also has a name outside that tree. */
  readonly shared?: boolean;
}

export interface Directory extends Common {
  readonly type: 'directory';
  readonly mode: number;
}

export interface Symlink extends Common {
  readonly type: 'symlink';
  readonly target: Bytes;
}

export interface Special extends Common {
  readonly type: 'fifo' | 'socket';
  readonly mode: number;
}

export type Entry = File | Directory | Symlink | Special;

/** Everything below a root, in byte order of paths. Every entry's parent is a directory of the tree. */
export type Tree = readonly Entry[];

export const BASE_TIME = 1_600_000_000;
export const NAME_MAX = 255;
export const PATH_MAX = 4096;

export const file = (id: number, path: Bytes, data: Content): File => ({
  type: 'file',
  id,
  path,
  data,
  mode: 0o644,
  inode: id,
});
export const directory = (id: number, path: Bytes): Directory => ({ type: 'directory', id, path, mode: 0o755 });
export const symlink = (id: number, path: Bytes, target: Bytes): Symlink => ({ type: 'symlink', id, path, target });

export const isFile = (entry: Entry): entry is File => entry.type === 'file';
export const isDirectory = (entry: Entry): entry is Directory => entry.type === 'directory';
export const isSymlink = (entry: Entry): entry is Symlink => entry.type === 'symlink';
export const isSpecial = (entry: Entry): entry is Special => entry.type === 'fifo' || entry.type === 'socket';

/** A file's content or a link's target. */
export const payloadOf = (entry: Entry): Content => (isFile(entry) ? entry.data : isSymlink(entry) ? entry.target : '');

/** The mode that an entry of this type has unless a feature says otherwise. */
export const plainMode = (entry: Entry): number => (isDirectory(entry) ? 0o755 : 0o644);

/** Whether the entry's owner is denied what a tool needs in order to read it. */
export const isUnreadable = (entry: Entry): boolean =>
  (isFile(entry) && !(entry.mode & 0o400)) || (isDirectory(entry) && (entry.mode & 0o500) !== 0o500);

export const toTree = (entries: readonly Entry[]): Tree => entries.toSorted((a, b) => byteOrder(a.path, b.path));

export const freshId = (tree: Tree): number =>
  tree.reduce((most, entry) => Math.max(most, entry.id, isFile(entry) ? entry.inode : 0), 0) + 1;

export const byteCount = (tree: Tree): number =>
  tree.reduce((sum, entry) => sum + (isFile(entry) ? sizeOf(entry.data) : 0), 0);

/** Remembers a function of an immutable value for as long as that value lives. */
export function cached<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = compute(key);
      known.set(key, value);
    }
    return value;
  };
}

export const filesOf = cached((tree: Tree) => tree.filter(isFile));

export const byPath = cached(
  (tree: Tree): ReadonlyMap<Bytes, Entry> => new Map(tree.map((entry) => [entry.path, entry])),
);

export function groupBy<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const name = key(item);
    const group = groups.get(name);
    if (group) group.push(item);
    else groups.set(name, [item]);
  }
  return groups;
}

function splitByContent(files: readonly File[]): File[][] {
  const groups: File[][] = [];
  for (const entry of files) {
    const group = groups.find(([first]) => first && sameContent(first.data, entry.data));
    if (group) group.push(entry);
    else groups.push([entry]);
  }
  return groups;
}

/** Files in sets of equal content. */
export function groupByContent(files: readonly File[]): File[][] {
  const alike = groupBy(files, ({ data }) => (sizeOf(data) <= SMALL ? data : sizeOf(data)));
  const groups: File[][] = [];
  for (const candidates of alike.values()) {
    if (candidates.length === 1) groups.push(candidates);
    else groups.push(...splitByContent(candidates));
  }
  return groups;
}
