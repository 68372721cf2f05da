import type { Bytes } from './bytes.js';
import { type Content, toRuns } from './content.js';
import { CASE_FOLDER } from './outside.js';
import {
  depthOf,
  isAtOrBelow,
  isBelow,
  isValidName,
  joinPath,
  nameOf,
  parentOf,
  plainName,
  relativePath,
} from './paths.js';
import { pointee, resolve } from './resolve.js';
import {
  byPath,
  cached,
  directory,
  type Entry,
  type File,
  file,
  freshId,
  isFile,
  isSymlink,
  type Symlink,
  type Tree,
  toTree,
} from './tree.js';

const idsOf = cached((tree: Tree) => new Map(tree.map((entry) => [entry.id, entry])));

export const byId = (tree: Tree, id: number | undefined): Entry | undefined => idsOf(tree).get(id ?? -1);

export const below = (tree: Tree, { path }: Entry): Entry[] => tree.filter((entry) => isBelow(entry.path, path));

/** The tree without these entries and what is below them. */
export function without(tree: Tree, unwanted: readonly Entry[]): Tree {
  const gone = new Set(unwanted.map((entry) => entry.path));
  return tree.filter((entry) => !(gone.has(entry.path) || (gone.has(parentOf(entry.path)) && gone.add(entry.path))));
}

/** Just these entries and the directories that lead to them. */
export function only(tree: Tree, wanted: readonly Entry[]): Tree {
  const kept = new Set<Bytes>();
  for (let { path } of wanted) for (; path && !kept.has(path); path = parentOf(path)) kept.add(path);
  return tree.filter((entry) => kept.has(entry.path));
}

/** Puts each entry in the place of the one with its id. */
export function replace(tree: Tree, ...entries: readonly Entry[]): Tree {
  const replacements = new Map(entries.map((entry) => [entry.id, entry]));
  return tree.map((entry) => replacements.get(entry.id) ?? entry);
}

export type FileChange = Partial<Pick<File, 'data' | 'mode' | 'mtime' | 'nanos' | 'sparse' | 'xattr' | 'acl'>>;

/** Changes a file under all its names. */
export const changeFile = (tree: Tree, { inode }: File, change: FileChange): Tree =>
  tree.map((entry) => (isFile(entry) && entry.inode === inode ? { ...entry, ...change } : entry));

export function freeName(tree: Tree, parent: Bytes): Bytes {
  for (let index = 0; ; index++) if (!byPath(tree).has(joinPath(parent, plainName(index)))) return plainName(index);
}

/** Returns a source of short contents that no file of the tree has, nor any given before. */
export function freshContents(tree: Tree): () => Bytes {
  const taken = new Set(tree.map((entry) => (isFile(entry) && entry.data.length < 8 ? entry.data : '')));
  let last = 0;
  return () => {
    while (taken.has(String(++last)));
    return String(last);
  };
}

export function addFile(tree: Tree, parent: Bytes, name = freeName(tree, parent)): [Tree, File] {
  const added = file(freshId(tree), joinPath(parent, name), freshContents(tree)());
  return [toTree([...tree, added]), added];
}

/** Each of these becomes a plain file. */
export function toFiles(tree: Tree, entries: readonly Entry[]): Tree {
  const [content, inode] = [freshContents(tree), freshId(tree)];
  return replace(
    tree,
    ...entries.map(({ id, path }, index) => ({ ...file(id, path, content()), inode: inode + index })),
  );
}

/** Moves one entry and what is below it, leaving link targets alone. Nothing if the place is invalid or taken. */
export function move(tree: Tree, { path: from }: Entry, to: Bytes): Tree | undefined {
  if (!isValidName(nameOf(to)) || byPath(tree).has(to)) return undefined;
  return toTree(
    tree.map((entry) =>
      isAtOrBelow(entry.path, from) ? { ...entry, path: to + entry.path.slice(from.length) } : entry,
    ),
  );
}

/** A link of `before`, as it must read once entries have moved, to point at the same thing. */
function follow(before: Tree, link: Symlink, paths: ReadonlyMap<Bytes, Bytes>): Bytes {
  const [from, now] = [parentOf(link.path), parentOf(paths.get(link.path) ?? link.path)];
  const root = `${CASE_FOLDER}/tree/`;
  if (link.target.startsWith(root))
    return root + (paths.get(link.target.slice(root.length)) ?? link.target.slice(root.length));
  const ups = /^(?:\.\.(?:\/|$))*/.exec(link.target)?.[0] ?? '';
  let base = from;
  for (let up = 0; up < ups.length; up += 3) {
    if (!base) return `${now ? `${relativePath(now, '')}/` : ''}${link.target.slice(up)}`;
    base = parentOf(base);
  }
  const rest = link.target.slice(ups.length);
  const direct =
    paths.get(rest && rest !== '.' ? joinPath(base, rest) : base) ?? (base || (rest && rest !== '.') ? undefined : '');
  if (direct !== undefined) return relativePath(now, direct);
  // An untidy target keeps its spelling if it can, with the last name brought up to date.
  const old = resolve(before, link).outside ? undefined : pointee(before, link)?.path;
  const renamed = old && paths.get(old);
  return renamed
    ? link.target
        .split('/')
        .map((name) => (name === nameOf(old) ? nameOf(renamed) : name))
        .join('/')
    : link.target;
}

/**
 * Gives every entry the name that `rename` picks; for a directory, null dissolves it into its parent.
 * A name that is taken gets letters added. Links go on pointing at what they pointed at.
 */
export function renameAll(tree: Tree, rename: (entry: Entry, name: Bytes) => Bytes | null): Tree {
  const wanted = new Map(tree.map((entry) => [entry, rename(entry, nameOf(entry.path))]));
  const keepsName = (entry: Entry | undefined): boolean =>
    entry !== undefined && wanted.get(entry) === nameOf(entry.path);
  const paths = new Map<Bytes, Bytes>();
  const taken = new Set<Bytes>();
  for (const [entry, name] of wanted) {
    const parent = paths.get(parentOf(entry.path)) ?? '';
    const isFree = (choice: Bytes): boolean => {
      const holder = byPath(tree).get(joinPath(parentOf(entry.path), choice));
      return isValidName(choice) && !taken.has(joinPath(parent, choice)) && (holder === entry || !keepsName(holder));
    };
    let choice = name;
    for (let index = 0; choice !== null && !isFree(choice); index++)
      choice = (name ?? '').replace(/[/\0]/g, '').slice(0, 250) + plainName(index);
    const path = choice === null ? parent : joinPath(parent, choice);
    paths.set(entry.path, path);
    taken.add(path);
  }
  return toTree(
    tree.flatMap((entry): Entry[] => {
      const path = paths.get(entry.path) ?? entry.path;
      if (wanted.get(entry) === null) return [];
      if (isSymlink(entry)) return [{ ...entry, path, target: follow(tree, entry, paths) }];
      return [path === entry.path ? entry : { ...entry, path }];
    }),
  );
}

/** Renames some entries, as `renameAll` does. */
export function renameThese(
  tree: Tree,
  entries: readonly Entry[],
  rename: (name: Bytes, entry: Entry) => Bytes | null,
): Tree {
  const chosen = new Set(entries);
  return renameAll(tree, (entry, name) => (chosen.has(entry) ? rename(name, entry) : name));
}

/** The whole tree inside a new directory. Links go on pointing at what they pointed at. */
export function nest(tree: Tree, name: Bytes): Tree {
  const root = `${CASE_FOLDER}/tree`;
  const targetOf = ({ path, target }: Symlink): Bytes => {
    if (`${target}/`.startsWith(`${root}/`)) return `${root}/${name}${target.slice(root.length)}`;
    return `${target}/`.startsWith('../'.repeat(depthOf(path))) ? `../${target}` : target;
  };
  const inner = tree.map((entry): Entry => {
    const path = joinPath(name, entry.path);
    return isSymlink(entry) ? { ...entry, path, target: targetOf(entry) } : { ...entry, path };
  });
  return [directory(freshId(tree), name), ...inner];
}

const hasBlockOfZeros = (data: Content): boolean =>
  toRuns(data).some((run) => typeof run !== 'string' && run[0] === '\0' && run[1] >= 4096);

/** Rewrites files, each under all its names. */
export function rewrite(
  tree: Tree,
  chosen: readonly File[],
  change: (entry: File, fresh: () => Bytes) => Content,
): Tree {
  const fresh = freshContents(tree);
  const contents = new Map(chosen.map((entry) => [entry.inode, change(entry, fresh)]));
  return tree.map((entry) => {
    const data = isFile(entry) ? contents.get(entry.inode) : undefined;
    if (data === undefined || !isFile(entry)) return entry;
    return { ...entry, data, sparse: entry.sparse && hasBlockOfZeros(data) };
  });
}

/** A generator gives each new entry a higher id, so these come in reverse order of making. */
export const newestFirst = (entries: readonly Entry[]): Entry[] => entries.toSorted((a, b) => b.id - a.id);
