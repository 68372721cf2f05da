import { type Bytes, byteOrder } from './bytes.js';
import { childrenOf, joinPath, nameOf, parentOf } from './paths.js';
import type { Step } from './steps.js';
import { BASE_TIME, byPath, type Entry, isDirectory, isFile, isSymlink, plainMode, type Tree } from './tree.js';

/** The order in which a filesystem lists a directory, as far as we can choose it. */
export type Listing = 'newest-first' | 'oldest-first' | 'fixed';

/** A tree, with all that a disk adds to it. */
export interface Layout {
  readonly tree: Tree;
  /** 0 lists entries so that a plain walk meets paths in byte order. Any other number disturbs that. */
  readonly order: number;
  /** Seconds added to every time. */
  readonly mtimeShift: number;
  readonly atimeShift: number;
}

/** So far ahead that reading an entry does not update it, even under relatime. */
export const BASE_ATIME = 2_100_000_000;

const sortKey = (entry: Entry): Bytes => (isDirectory(entry) ? `${entry.path}/` : entry.path);

function creationOrder({ tree, order }: Layout, parent: Bytes, listing: Listing): Entry[] {
  const listed = (childrenOf(tree).get(parent) ?? []).toSorted((a, b) => byteOrder(sortKey(a), sortKey(b)));
  // Reversal alone would spare a tool that is wrong only in mixed orders.
  if (order % 2 === 1) listed.reverse();
  else if (order > 0) listed.unshift(...listed.splice(Math.ceil(listed.length / 2)));
  return listing === 'newest-first' ? listed.reverse() : listed;
}

/** `written` holds a path for each inode that exists already. */
function create(root: Bytes, entry: Entry, written: Map<number, Bytes>): Step[] {
  const path = joinPath(root, entry.path);
  if (isSymlink(entry)) return [{ op: 'symlink', path, target: entry.target }];
  if (!isFile(entry)) return [{ op: isDirectory(entry) ? 'mkdir' : entry.type, path }];
  const from = written.get(entry.inode);
  if (from) return [{ op: 'link', path, from }];
  written.set(entry.inode, path);
  const write: Step = { op: 'write', path, data: entry.data, sparse: entry.sparse };
  const steps: Step[] = [write];
  if (entry.xattr) steps.push({ op: 'xattr', path, value: entry.xattr });
  if (entry.acl) steps.push({ op: 'acl', path, present: true });
  return steps;
}

/**
 * Times, then modes from the bottom up, since a mode can bar the way to what is below. `touched` has
 * the paths whose times have moved, if not all.
 */
function finish(
  root: Bytes,
  { tree, mtimeShift, atimeShift }: Layout,
  modeNow: (entry: Entry) => number,
  touched?: ReadonlySet<Bytes>,
): Step[] {
  const atime = BASE_ATIME + atimeShift;
  const steps: Step[] =
    !touched || touched.has('')
      ? [{ op: touched ? 'touch' : 'touch-all', path: root, mtime: BASE_TIME + mtimeShift, atime }]
      : [];
  for (const entry of tree.toReversed()) {
    if (touched ? touched.has(entry.path) : entry.mtime !== undefined || entry.nanos !== undefined)
      steps.push({
        op: 'touch',
        path: joinPath(root, entry.path),
        mtime: (entry.mtime ?? BASE_TIME) + mtimeShift,
        nanos: entry.nanos,
        atime,
      });
    if (!isSymlink(entry) && entry.mode !== modeNow(entry))
      steps.push({ op: 'chmod', path: joinPath(root, entry.path), mode: entry.mode });
  }
  return steps;
}

/** The steps that make `root`, which does not exist yet. */
export function planBuild(root: Bytes, layout: Layout, listing: Listing): Step[] {
  const steps: Step[] = [{ op: 'mkdir', path: root }];
  const written = new Map<number, Bytes>();
  const parents = [''];
  for (let parent = parents.pop(); parent !== undefined; parent = parents.pop())
    for (const entry of creationOrder(layout, parent, listing)) {
      steps.push(...create(root, entry, written));
      if (isDirectory(entry)) parents.push(entry.path);
    }
  return steps.concat(finish(root, layout, plainMode));
}

export const plainLayout = (tree: Tree): Layout => ({ tree, order: 0, mtimeShift: 0, atimeShift: 0 });

const isLocked = (entry: Entry): boolean =>
  !isSymlink(entry) && (entry.mode & plainMode(entry) & 0o700) !== (plainMode(entry) & 0o700);

const sameInode = (a: Entry, b: Entry): boolean =>
  a.type === b.type &&
  (!isFile(a) || (isFile(b) && a.inode === b.inode)) &&
  (!isSymlink(a) || (isSymlink(b) && a.target === b.target));

/** Moves entries out and back, which makes each the newest, until `current` has become `wanted`. */
function arrange(root: Bytes, current: readonly number[], wanted: readonly Entry[]): Step[] {
  let placed = 0;
  for (const id of current) if (wanted[placed]?.id === id) placed++;
  return wanted.slice(placed).flatMap((entry): Step[] => [
    { op: 'rename', from: joinPath(root, entry.path), path: 'aside' },
    { op: 'rename', from: 'aside', path: joinPath(root, entry.path) },
  ]);
}

/**
 * The steps that turn one layout of `root` into another in place. An entry that is in both keeps its
 * inode, so a tool that leaks inode numbers cannot mask or mimic another fault. From a layout to
 * itself, every entry is touched.
 */
export function planChange(root: Bytes, from: Layout, to: Layout, listing: Listing): Step[] {
  const at = (entry: Entry): Bytes => joinPath(root, entry.path);
  const before = new Map(from.tree.map((entry) => [entry.id, entry]));
  /** Each entry that stays, by id, as it was. */
  const kept = new Map<number, Entry>();
  const moved = new Set<number>();
  const parentIn = (tree: Tree, { path }: Entry): Entry | undefined => byPath(tree).get(parentOf(path));
  // Unless a directory has changed, an entry that is the same value in both trees has stayed where it was.
  const sameDirectories = to.tree.every((entry) => !isDirectory(entry) || before.get(entry.id) === entry);
  for (const entry of to.tree) {
    const old = before.get(entry.id);
    if (!old || !sameInode(old, entry)) continue;
    kept.set(entry.id, old);
    if (old === entry && sameDirectories) continue;
    if (parentIn(from.tree, old)?.id !== parentIn(to.tree, entry)?.id || nameOf(old.path) !== nameOf(entry.path))
      moved.add(entry.id);
  }

  const steps = from.tree
    .filter(isLocked)
    .map((entry): Step => ({ op: 'chmod', path: at(entry), mode: plainMode(entry) }));
  for (const entry of from.tree.toReversed()) {
    if (!kept.has(entry.id)) steps.push({ op: 'remove', path: at(entry) });
    else if (moved.has(entry.id)) steps.push({ op: 'rename', from: at(entry), path: `aside-${entry.id}` });
  }

  const written = new Map<number, Bytes>();
  const arrivals: Entry[] = [];
  for (const entry of to.tree) {
    const old = kept.get(entry.id);
    if (moved.has(entry.id)) steps.push({ op: 'rename', from: `aside-${entry.id}`, path: at(entry) });
    else if (!old && isDirectory(entry)) steps.push(...create(root, entry, written));
    if (moved.has(entry.id) || (!old && isDirectory(entry))) arrivals.push(entry);
    if (!old || !isFile(old) || !isFile(entry) || written.has(entry.inode)) continue;
    written.set(entry.inode, at(entry));
    if (old.data !== entry.data || old.sparse !== entry.sparse)
      steps.push({ op: 'write', path: at(entry), data: entry.data, sparse: entry.sparse });
    if (old.xattr !== entry.xattr) steps.push({ op: 'xattr', path: at(entry), value: entry.xattr ?? '' });
    if (old.acl !== entry.acl) steps.push({ op: 'acl', path: at(entry), present: entry.acl === true });
  }
  // New files come last: one may be a hard link to a file that has only now reached its place.
  for (const entry of to.tree.filter((entry) => !kept.has(entry.id) && !isDirectory(entry))) {
    steps.push(...create(root, entry, written));
    arrivals.push(entry);
  }

  const changed = from.order || to.order ? childrenOf(to.tree).keys() : [];
  const disturbed = listing === 'fixed' ? [] : new Set([...changed, ...arrivals.map((entry) => parentOf(entry.path))]);
  for (const parent of disturbed) {
    const oldParent = parent ? kept.get(byPath(to.tree).get(parent)?.id ?? -1)?.path : '';
    const stayed =
      oldParent === undefined
        ? []
        : creationOrder(from, oldParent, listing).filter(({ id }) => kept.has(id) && !moved.has(id));
    const current = [...stayed, ...arrivals.filter((entry) => parentOf(entry.path) === parent)].map(
      (entry) => entry.id,
    );
    for (const step of arrange(root, current, creationOrder(to, parent, listing))) steps.push(step);
  }

  const modeNow = (entry: Entry): number => {
    const old = kept.get(entry.id);
    if (!old || isSymlink(old) || isLocked(old)) return plainMode(entry);
    // Writing to a file can clear its setuid bit, so that one is always set again.
    return old.mode & 0o6000 ? -1 : old.mode;
  };
  const sameTimes =
    from.mtimeShift === to.mtimeShift &&
    from.atimeShift === to.atimeShift &&
    sameDirectories &&
    !from.order &&
    !to.order;
  const touched = steps
    .flatMap((step) => ('from' in step ? [step.from, step.path] : [step.path]))
    .map((path) => path.slice(root.length + 1));
  const retimed = to.tree
    .filter(({ id, mtime, nanos }) => mtime !== kept.get(id)?.mtime || nanos !== kept.get(id)?.nanos)
    .map(({ path }) => path);
  return steps.concat(
    finish(
      root,
      to,
      modeNow,
      sameTimes && from !== to ? new Set([...touched, ...touched.map(parentOf), ...retimed]) : undefined,
    ),
  );
}
