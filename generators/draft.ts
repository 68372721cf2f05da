import type { Arbitrary, Random } from 'fast-check';
import type { Bytes } from '../src/tree/bytes.js';
import { joinPath, parentOf, plainName, relativePath } from '../src/tree/paths.js';
import {
  type Directory,
  directory,
  type Entry,
  type File,
  file,
  freshId,
  type Symlink,
  symlink,
  type Tree,
  toTree,
} from '../src/tree/tree.js';

// Two-letter names let a twin move a letter across a boundary. `aa` and `ch` sort late in Danish and Czech.
const NAMES = ['a', 'b', 'c', 'd', 'e', 'i', 'y', 'z', 'aa', 'ch', 'fg', 'hk', 'mn', 'pq', 'rs', 'tu', 'wx'];

/** A tree while it is being generated. Where a name is taken, the entry goes into a new directory there. */
export class Draft {
  /** Whether the feature being added is the one that the tree is for. It then adds all its variants, not a sample. */
  leads = false;
  /** Counts up each time a feature leads, so that it can take its variants in turn. */
  turn = 0;
  /** The campaign's round, from 0, for what is too costly to add in every one. */
  round = 0;
  /** The directories that features may build in. */
  readonly places: Bytes[] = [''];
  private readonly entries = new Map<Bytes, Entry>();
  private lastId = 0;

  constructor(
    private readonly random: Random,
    /** No chain of directories grows longer than this, in bytes. */
    readonly longestPath: number,
    /** The tree's place in its round. It goes into plain names at the top and into contents, so that the trees of a pool do not clash. */
    readonly slot: number,
  ) {}

  /** Whether to add variants of hundreds of entries or of megabytes. Each has had its turn after six rounds. */
  get affordsBulk(): boolean {
    return this.leads && (this.round < 6 || this.round % 5 === 0);
  }

  /** Goes on from a tree that exists. */
  include(tree: Tree): void {
    for (const entry of tree) this.entries.set(entry.path, entry);
    this.lastId = freshId(tree) - 1;
  }

  /** An id that no entry has. */
  newId(): number {
    return ++this.lastId;
  }

  draw<T>(arbitrary: Arbitrary<T>): T {
    return arbitrary.generate(this.random, undefined).value;
  }

  /** From `least` to `most`, both included. */
  int(least: number, most: number): number {
    return this.random.nextInt(least, most);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.int(0, items.length - 1)] as T;
  }

  /** The item whose turn it is. */
  inTurn<T>(items: readonly T[], offset = 0): T {
    return items[(this.turn + offset) % items.length] as T;
  }

  /** All the items when the feature leads, else one. */
  variants<T>(items: readonly T[]): readonly T[] {
    return this.leads ? items : [this.pick(items)];
  }

  place(): Bytes {
    return this.pick(this.places);
  }

  /** A short content that no other file has. */
  content(): Bytes {
    return `${this.pick(NAMES)}${this.slot}x${this.lastId}`;
  }

  /** A name with no feature. It may be taken. */
  plainName(parent: Bytes): Bytes {
    return parent ? this.pick(NAMES) : plainName(this.int(0, 25)) + plainName(26 + this.slot);
  }

  /** The parent given, or a new directory in it, in which all these names are free. The top is kept for the leader. */
  room(parent: Bytes, names: readonly Bytes[]): Bytes {
    const isTaken = (parent === '' && !this.leads) || names.some((name) => this.entries.has(joinPath(parent, name)));
    return isTaken ? this.directory(parent).path : parent;
  }

  put<T extends Entry>(parent: Bytes, name: Bytes | undefined, make: (id: number, path: Bytes) => T): T {
    let path =
      name === undefined ? joinPath(parent, this.plainName(parent)) : joinPath(this.room(parent, [name]), name);
    while (this.entries.has(path))
      path = joinPath(parent, plainName(this.int(0, 25 + this.lastId)) + this.plainName(parent));
    const entry = make(this.newId(), path);
    this.entries.set(path, entry);
    return entry;
  }

  file(parent = this.place(), name?: Bytes, details: Partial<File> = {}): File {
    return this.put(parent, name, (id, path) => ({ ...file(id, path, this.content()), ...details }));
  }

  directory(parent = this.place(), name?: Bytes, details: Partial<Directory> = {}): Directory {
    return this.put(parent, name, (id, path) => ({ ...directory(id, path), ...details }));
  }

  /** A directory with a file in it. */
  folder(parent = this.place(), name?: Bytes, details: Partial<Directory> = {}): Directory {
    const made = this.directory(parent, name, details);
    this.file(made.path);
    return made;
  }

  link(target: Bytes, parent = this.place(), name?: Bytes): Symlink {
    return this.put(parent, name, (id, path) => symlink(id, path, target));
  }

  /** A tidy relative link to a path, by default from beside it. */
  linkTo(to: Bytes, parent = parentOf(to), name?: Bytes): Symlink {
    return this.put(parent, name, (id, path) => symlink(id, path, relativePath(parentOf(path), to)));
  }

  clear(): void {
    this.entries.clear();
    this.places.length = 1;
  }

  finish(): Tree {
    return toTree([...this.entries.values()]);
  }
}
