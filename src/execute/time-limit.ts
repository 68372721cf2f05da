import { byteCount, cached, type Tree } from '../tree/tree.js';

/** `--timeout` is the limit for a tree of up to this many entries. */
export const SMALL_TREE = 32;

/** A run may take this many times as long as expected before it counts as a hang. */
const MARGIN = 4;
const LEAST_MS = 400;

/** 64 KiB of content count as one entry. */
export const sizeOfTree = cached((tree: Tree): number => Math.max(1, tree.length + byteCount(tree) / 2 ** 16));

/** Learns how long the tool takes on trees of each size, so that a slow tool on a large tree is not said to hang. */
export class TimeLimit {
  /** The slowest run that succeeded, for each power of two in size. */
  private readonly slowest = new Map<number, number>();

  constructor(readonly timeoutMs: number) {}

  note(tree: Tree, ms: number): void {
    const size = 2 ** Math.floor(Math.log2(sizeOfTree(tree)));
    this.slowest.set(size, Math.max(ms, this.slowest.get(size) ?? 0));
  }

  /** Whether any tree has finished that is large enough to tell the cost of an entry from that of starting. */
  get isCalibrated(): boolean {
    return [...this.slowest.keys()].some((size) => size >= SMALL_TREE);
  }

  private expected(tree: Tree): number {
    return Math.min(...[...this.slowest].map(([size, ms]) => ms * Math.max(1, sizeOfTree(tree) / size)));
  }

  /** The limit grows with the tree only as far as the tool has shown that it needs to. */
  full(tree: Tree): number {
    const most = this.timeoutMs * Math.max(1, sizeOfTree(tree) / SMALL_TREE);
    return this.isCalibrated ? Math.max(this.timeoutMs, Math.min(most, MARGIN * this.expected(tree))) : this.timeoutMs;
  }

  /** For a tool that is known to hang. What hangs under this limit is confirmed under the full one. */
  hurried(tree: Tree): number {
    return Math.min(this.full(tree), Math.max(LEAST_MS, MARGIN * this.expected(tree)));
  }

  /** Whether some runs that finish take so long that passing the limit now and then proves nothing. */
  get isNear(): boolean {
    return MARGIN * Math.max(...this.slowest.values()) > this.timeoutMs;
  }
}
