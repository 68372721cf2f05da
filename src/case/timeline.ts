import type { Bytes } from '../tree/bytes.js';
import { expand } from '../tree/content.js';
import type { FileChange } from '../tree/edit.js';
import { isAtOrBelow, isBelow, isValidName, joinPath, parentOf, relativePath } from '../tree/paths.js';
import { BASE_ATIME } from '../tree/plan.js';
import type { Step } from '../tree/steps.js';
import {
  BASE_TIME,
  directory,
  type Entry,
  file,
  isDirectory,
  isFile,
  isSymlink,
  type Symlink,
  symlink,
  type Tree,
  toTree,
} from '../tree/tree.js';
import { ROOT } from './case.js';
import { type Change, type History, type Place, REWRITES, type Time } from './changes.js';

/** Stands for the present where no real clock is at hand. */
const NOMINAL_NOW = 1_700_000_000;

/** Mtimes lie this many seconds apart, so that a tool which rounds them can still tell them apart. */
const TICK = 4;

/** The tree at one run of a history, and how it came to be. */
export interface Moment {
  readonly tree: Tree;
  /** What turns the tree of the run before into this one, with paths from the root. */
  readonly steps: readonly Step[];
  /** The changes that could be made, each with the paths that it affected. */
  readonly made: ReadonlyMap<Change, readonly Bytes[]>;
}

/** A tree while changes are made to it. Each change is also noted as the real operations that it takes. */
class Changing {
  private readonly entries: Map<Bytes, Entry>;
  private readonly paths: Map<number, Bytes>;
  /** Where each entry was when the present step began, or where it last was. */
  private readonly places = new Map<number, Bytes>();
  private steps: Step[] = [];
  private affected: Bytes[] = [];
  private ticks = 0;

  constructor(
    tree: Tree,
    private readonly now: number,
  ) {
    this.entries = new Map(tree.map((entry) => [entry.path, entry]));
    this.paths = new Map(tree.map(({ id, path }) => [id, path]));
  }

  private find(id: number | undefined): Entry | undefined {
    return this.entries.get(this.paths.get(id ?? ROOT) ?? '');
  }

  private set(entry: Entry): void {
    this.entries.set(entry.path, entry);
    this.paths.set(entry.id, entry.path);
  }

  private withAllBelow(entry: Entry): Entry[] {
    return isDirectory(entry)
      ? [entry, ...[...this.entries.values()].filter(({ path }) => isBelow(path, entry.path))]
      : [entry];
  }

  private forget(entries: readonly Entry[]): void {
    for (const { id, path } of entries) {
      this.entries.delete(path);
      this.paths.delete(id);
    }
  }

  /** Changes an entry under all its names. */
  private update(entry: Entry, change: FileChange): void {
    const names = isFile(entry)
      ? [...this.entries.values()].filter((other) => isFile(other) && other.inode === entry.inode)
      : [entry];
    for (const name of names) {
      this.set({ ...name, ...change } as Entry);
      this.affected.push(name.path);
    }
  }

  /** Gives an entry an mtime. By default it is one that no other entry has, a moment from now. */
  private stamp(entry: Entry, time?: Time): void {
    const { mtime = BASE_TIME, nanos } = entry;
    const offset = TICK * ++this.ticks;
    const times = {
      present: { mtime: this.now + offset, nanos: undefined },
      older: { mtime: BASE_TIME - 10 ** 7 - offset, nanos: undefined },
      same: { mtime, nanos },
      'same-second': { mtime, nanos: ((nanos ?? 0) + 300_000_000) % 10 ** 9 },
    }[time ?? 'present'];
    this.update(entry, times);
    this.steps.push({ op: 'touch', path: entry.path, ...times, atime: BASE_ATIME });
  }

  /** A directory's mtime moves when a name in it does. */
  private stampParent(path: Bytes): void {
    const parent = this.entries.get(parentOf(path));
    const { length } = this.affected;
    if (parent) this.stamp(parent);
    this.affected.length = length;
    this.affected.push(path);
  }

  /** Whether its owner could make or remove a name at this path. */
  private isOpen(path: Bytes): boolean {
    const parent = this.entries.get(parentOf(path));
    return parentOf(path) === '' || (parent !== undefined && isDirectory(parent) && (parent.mode & 0o700) === 0o700);
  }

  private canRemove(entry: Entry): boolean {
    return this.withAllBelow(entry).every(({ path }) => this.isOpen(path));
  }

  private remove(entry: Entry): void {
    this.forget(this.withAllBelow(entry));
    this.steps.push({ op: 'remove', path: entry.path });
    this.stampParent(entry.path);
  }

  /** Frees a place and gives its path. Nothing if that cannot be done, or would take `spared` with it. */
  private clear(at: Place, spared?: Entry): Bytes | undefined {
    const parent = 'in' in at && isValidName(at.name) ? (at.in === ROOT ? '' : this.paths.get(at.in)) : undefined;
    const path = 'of' in at ? this.places.get(at.of) : parent === undefined ? undefined : joinPath(parent, at.name);
    if (path === undefined || !this.isOpen(path)) return undefined;
    if (spared && (isAtOrBelow(spared.path, path) || isBelow(path, spared.path))) return undefined;
    const occupant = this.entries.get(path);
    if (occupant && ('in' in at || !this.canRemove(occupant))) return undefined;
    if (occupant) this.remove(occupant);
    return path;
  }

  private move(entry: Entry, at: Place): void {
    const path =
      this.canRemove(entry) && (!isDirectory(entry) || entry.mode & 0o200) ? this.clear(at, entry) : undefined;
    if (path === undefined) return;
    const moved = this.withAllBelow(this.find(entry.id) ?? entry);
    this.forget(moved);
    for (const inner of moved) this.set({ ...inner, path: path + inner.path.slice(entry.path.length) });
    this.steps.push({ op: 'rename', from: entry.path, path });
    this.stampParent(entry.path);
    this.stampParent(path);
  }

  private make(change: Extract<Change, { made: number }>, model: Entry | undefined): void {
    const needsFile = change.op === 'link' || (change.op === 'file' && change.entry !== undefined);
    if (this.paths.has(change.made) || (change.entry !== undefined && !model) || (needsFile && model?.type !== 'file'))
      return;
    const path = this.clear(change.at, change.op === 'link' ? model : undefined);
    if (path === undefined) return;
    const { made: id, op } = change;
    if (op === 'link' && model) {
      this.set({ ...model, id, path });
      this.steps.push({ op, path, from: model.path });
    } else if (op === 'file') {
      const data = model && isFile(model) ? model.data : `new${this.ticks}`;
      this.set(file(id, path, data));
      this.steps.push({ op: 'write', path, data });
    } else if (op === 'symlink') {
      const target = model ? relativePath(parentOf(path), model.path) : 'missing';
      this.set(symlink(id, path, target));
      this.steps.push({ op, path, target });
    } else if (op === 'directory') {
      this.set(directory(id, path));
      this.steps.push({ op: 'mkdir', path });
      // A new directory would inherit a setgid bit.
      const parent = this.entries.get(parentOf(path));
      if (parent && isDirectory(parent) && parent.mode & 0o2000) this.steps.push({ op: 'chmod', path, mode: 0o755 });
    } else {
      this.set({ type: 'fifo', id, path, mode: 0o644 });
      this.steps.push({ op: 'fifo', path });
    }
    const made = this.find(id);
    if (made && op !== 'link') this.stamp(made, 'time' in change ? change.time : undefined);
    this.stampParent(path);
  }

  private chmod(entry: Entry, drawn: number): void {
    if (isSymlink(entry) || (isFile(entry) && entry.acl)) return;
    // A directory stays searchable, whichever mode was drawn.
    const mode = isDirectory(entry) ? drawn | 0o100 | ((drawn & 0o044) >> 2) : drawn;
    this.update(entry, { mode });
    this.steps.push({ op: 'chmod', path: entry.path, mode });
  }

  /** Only a target that is one plain name is edited, so that the link cannot come to lead out of the tree. */
  private retarget(link: Symlink, how: keyof typeof REWRITES): void {
    const target = expand(REWRITES[how](link.target));
    if (![link.target, target].every((name) => /^[a-z0-9]+$/.test(name)) || !this.isOpen(link.path)) return;
    const retargeted = { ...link, target };
    this.remove(link);
    this.set(retargeted);
    this.steps.push({ op: 'symlink', path: link.path, target });
    this.stamp(retargeted);
    this.stampParent(link.path);
  }

  private write(entry: Entry, change: Change): void {
    // Writing to a file would clear its setuid bit.
    if (!isFile(entry) || (entry.mode & 0o6200) !== 0o200) return;
    if (change.op === 'edit') {
      const data = REWRITES[change.how](entry.data);
      this.update(entry, { data, sparse: undefined });
      this.steps.push({ op: 'write', path: entry.path, data });
      this.stamp(entry, change.time);
    } else {
      const xattr = entry.xattr ? undefined : 'new';
      this.update(entry, { xattr });
      this.steps.push({ op: 'xattr', path: entry.path, value: xattr ?? '' });
    }
  }

  private apply(change: Change): void {
    const entry = this.find(change.entry);
    if ('made' in change) this.make(change, entry);
    else if (!entry) return;
    else if (change.op === 'move') this.move(entry, change.at);
    else if (change.op === 'touch') this.stamp(entry);
    else if (change.op === 'chmod') this.chmod(entry, change.mode);
    else if (change.op === 'edit' && isSymlink(entry)) this.retarget(entry, change.how);
    else if (change.op !== 'remove') this.write(entry, change);
    else if (this.canRemove(entry)) this.remove(entry);
  }

  step(changes: readonly Change[]): Moment {
    for (const [id, path] of this.paths) this.places.set(id, path);
    this.steps = [];
    const made = new Map<Change, Bytes[]>();
    for (const change of changes) {
      this.affected = [];
      this.apply(change);
      if (this.affected.length > 0) made.set(change, this.affected);
    }
    return { tree: toTree([...this.entries.values()]), steps: this.steps, made };
  }
}

/** Each file gets an mtime of its own, as it would have in life. A quick check by size and mtime counts on that. */
function dated(tree: Tree): Tree {
  const times = new Map<number, number>();
  return tree.map((entry) => {
    if (!isFile(entry) || entry.mtime !== undefined) return entry;
    const mtime = times.get(entry.inode) ?? BASE_TIME + TICK * times.size;
    times.set(entry.inode, mtime);
    return mtime === BASE_TIME ? entry : { ...entry, mtime };
  });
}

/** The tree at each run of a history. What is changed gets mtimes from `now` on. */
export function timelineOf(tree: Tree, history: History, now = NOMINAL_NOW): Moment[] {
  const first = dated(tree);
  const changing = new Changing(first, now);
  return [{ tree: first, steps: [], made: new Map() }, ...history.map((changes) => changing.step(changes))];
}
