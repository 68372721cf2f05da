import type { Aspect, Proof } from '../../case/problem.js';
import type { Abilities } from '../../host/abilities.js';
import type { Bytes } from '../../tree/bytes.js';
import { concat, filled } from '../../tree/content.js';
import { joinPath } from '../../tree/paths.js';
import {
  BASE_TIME,
  byPath,
  directory,
  type Entry,
  file,
  filesOf,
  groupBy,
  isDirectory,
  isFile,
  isSymlink,
  symlink,
  type Tree,
} from '../../tree/tree.js';

/** The entry of a source that lost a trait, and what would show that it no longer does. `out` is the copy's root. */
export interface Loss {
  readonly entry: Entry;
  proof(out: Bytes, root: Bytes): Proof;
}

/** Something that a copy may keep or lose. */
export interface CopyTrait {
  readonly name: string;
  readonly words: string;
  /** A tool that keeps it on the probe must keep it everywhere. The others depend on thresholds and on the filesystem. */
  readonly allOrNothing?: boolean;
  /** What both filesystems must be able to do. */
  readonly needs?: keyof Abilities;
  lost(source: Tree, copy: Tree): Loss | undefined;
}

/** For a trait that each entry keeps or loses by itself. An entry that is not there at all says nothing of it. */
const each =
  (aspect: Aspect, isKept: (entry: Entry, copy: Entry) => boolean): CopyTrait['lost'] =>
  (source, copy) => {
    const entry = source.find((one) => {
      const counterpart = byPath(copy).get(one.path);
      return counterpart?.type === one.type && !isKept(one, counterpart);
    });
    return entry && { entry, proof: (out) => ({ by: 'entry', path: joinPath(out, entry.path), aspect, like: entry }) };
  };

const timeOf = ({ mtime }: Entry): number => mtime ?? BASE_TIME;

/** Few formats can hold every time, so only those from 1981 to 2037 count. Zip keeps even seconds only. */
const keepsTime = (entry: Entry, copy: Entry): boolean =>
  timeOf(entry) < 350_000_000 || timeOf(entry) > 2_140_000_000 || Math.abs(timeOf(copy) - timeOf(entry)) <= 2;

/** Each file's first name, which is the same for the same links in another tree. */
function firstNames(tree: Tree): Map<Bytes, Bytes> {
  const groups = [...groupBy(filesOf(tree), ({ inode }) => inode).values()];
  return new Map(groups.flatMap((names) => names.slice(1).map(({ path }) => [path, names[0]?.path ?? ''])));
}

const hardLinks: CopyTrait['lost'] = (source, copy) => {
  const wanted = firstNames(source);
  const found = firstNames(copy);
  const entry = source.find(({ path }) => byPath(copy).has(path) && wanted.get(path) !== found.get(path));
  const first = entry && (wanted.get(entry.path) ?? found.get(entry.path));
  return (
    entry && {
      entry,
      proof: (out) => ({
        by: 'inodes',
        paths: [joinPath(out, entry.path), joinPath(out, first ?? '')],
        same: wanted.has(entry.path),
      }),
    }
  );
};

export const SPECIAL_FILES = 'special-files';
export const OWN_INODES = 'own-inodes';

export const COPY_TRAITS: readonly CopyTrait[] = [
  { name: 'hard-links', words: 'hard links', allOrNothing: true, lost: hardLinks },
  {
    name: 'mtimes',
    words: "files' mtimes",
    allOrNothing: true,
    lost: each('mtime', (entry, copy) => !isFile(entry) || keepsTime(entry, copy)),
  },
  {
    name: 'nanosecond-mtimes',
    words: "the nanoseconds of files' mtimes",
    needs: 'nanoseconds',
    lost: each(
      'nanos',
      (entry, copy) => !isFile(entry) || (timeOf(entry) === timeOf(copy) && (entry.nanos ?? 0) === (copy.nanos ?? 0)),
    ),
  },
  {
    name: 'directory-mtimes',
    words: "directories' mtimes",
    lost: each('mtime', (entry, copy) => !isDirectory(entry) || keepsTime(entry, copy)),
  },
  {
    name: 'link-mtimes',
    words: "links' mtimes",
    lost: each('mtime', (entry, copy) => !isSymlink(entry) || keepsTime(entry, copy)),
  },
  {
    name: 'sparseness',
    words: 'holes in sparse files',
    needs: 'holes',
    lost: each('holes', (entry, copy) => !isFile(entry) || !entry.sparse || (isFile(copy) && copy.sparse === true)),
  },
  {
    name: 'xattrs',
    words: 'extended attributes',
    needs: 'xattrs',
    lost: each('xattr', (entry, copy) => !isFile(entry) || !isFile(copy) || (entry.xattr ?? '') === (copy.xattr ?? '')),
  },
  {
    name: 'acls',
    words: 'ACLs',
    needs: 'acls',
    lost: each('acl', (entry, copy) => !isFile(entry) || !isFile(copy) || !entry.acl === !copy.acl),
  },
  {
    name: 'special-bits',
    words: 'setuid, setgid and sticky bits',
    lost: each(
      'mode',
      (entry, copy) => isSymlink(entry) || isSymlink(copy) || (entry.mode & 0o7000) === (copy.mode & 0o7000),
    ),
  },
  {
    name: OWN_INODES,
    words: "the copy's files apart from the source's, as inodes of their own",
    allOrNothing: true,
    lost(source, copy) {
      const entry = byPath(source).get(filesOf(copy).find(({ shared }) => shared)?.path ?? '');
      return (
        entry && {
          entry,
          proof: (out, root) => ({
            by: 'inodes',
            paths: [`${out}/${entry.path}`, `${root}/${entry.path}`],
            same: false,
          }),
        }
      );
    },
  },
  {
    name: SPECIAL_FILES,
    words: 'FIFOs',
    allOrNothing: true,
    lost(source, copy) {
      const entry = source.find(({ type, path }) => type === 'fifo' && byPath(copy).get(path)?.type !== 'fifo');
      return (
        entry && { entry, proof: (out) => ({ by: 'entry', path: `${out}/${entry.path}`, aspect: 'type', like: entry }) }
      );
    },
  },
];

/** Has every trait but the FIFO, which is probed alone since it can make a tool hang. The link comes last, to be left off. */
export const TRAIT_PROBE: Tree = [
  { ...file(1, 'a', '1'), xattr: 'value', nanos: 123_456_789 },
  file(2, 'b', '2'),
  { ...file(3, 'c', '2'), inode: 2 },
  { ...file(4, 'd', concat('3', filled('\0', 1 << 16), '4')), sparse: true },
  { ...file(5, 'e', '5'), mode: 0o4755 },
  directory(6, 'f'),
  { ...file(7, 'f/g', '6'), acl: true },
  symlink(8, 'h', 'b'),
];
