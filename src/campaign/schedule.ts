import { conditionsInTurn } from '../../generators/dimensions/conditions.js';
import { treeOf } from '../../generators/generate.js';
import { loneChanges } from '../../generators/lone-changes.js';
import { positionOf, treeSeeds } from '../../generators/seeds.js';
import type { Case } from '../case/case.js';
import type { Sample } from '../kinds/kind.js';
import type { Tree } from '../tree/tree.js';
import type { Session } from './session.js';

export const DEFAULT_TREES = 1000;

/** A slow tool costs its start on every run, so this many trees go into one. */
const LARGEST_POOL = 36;
/** A small campaign still gets this many pools, so that the conditions can take turns. */
const FEWEST_POOLS = 8;

/** Consecutive trees of one round, by their indices in the campaign. */
export interface Block {
  readonly number: number;
  readonly round: number;
  readonly from: number;
  readonly to: number;
}

/** Runs the block's trees as a pool, and counts them. With `indices` it runs just those, and leaves out the first `done` cases. */
export interface PoolTask {
  readonly type: 'pool';
  readonly block: Block;
  readonly indices?: readonly number[];
  readonly done?: number;
}

/** A piece of work, as plain data, so that any thread can do it. */
export type Task =
  | PoolTask
  /** Runs the cases of a block that cannot be pooled, but for those that are `done`. */
  | { readonly type: 'look'; readonly block: Block; readonly done?: readonly string[] }
  /** Traces the tool, and gives the cases with faults as further tasks. */
  | { readonly type: 'faults'; readonly isRetry?: boolean }
  | { readonly type: 'case'; readonly subject: Case };

export const asTask = (subject: Case): Task => ({ type: 'case', subject });

/** Trees that the user chose, in place of generated ones. */
export interface Given {
  readonly trees: readonly Tree[];
  /** The seed of the one tree that is replayed. */
  readonly seed?: number;
}

/** Which trees a campaign runs, and in what order. It depends on the options and the seed alone. */
export class Schedule {
  /** In the whole campaign, over all shards. */
  readonly total: number;
  private readonly seedAt: (index: number) => number;
  readonly poolSize: number;

  constructor(
    private readonly session: Session,
    seed: number,
    readonly given?: Given,
  ) {
    const { options, profile, space } = session;
    this.total =
      given?.trees.length ??
      options.trees ??
      profile.trees ??
      (options.timeMs ? Number.POSITIVE_INFINITY : DEFAULT_TREES);
    this.seedAt = treeSeeds(seed, profile.features.length);
    const limits = space.dimensions.map(({ poolSize = LARGEST_POOL }) => poolSize);
    const most = Math.min(
      ...limits,
      Math.ceil(this.total / FEWEST_POOLS),
      Math.floor(this.total / (options.shard?.of ?? 1)),
    );
    // A function costs no start, and memfs holds a pool only if it holds every tree in it.
    this.poolSize = given || options.memfs ? 1 : Math.max(1, most);
  }

  /** This shard's blocks. Each round is divided evenly. */
  *blocks(): Generator<Block> {
    const { length } = this.session.profile.features;
    const perRound = Math.ceil(length / this.poolSize);
    const { index = 1, of = 1 } = this.session.options.shard ?? {};
    const startOf = (number: number): number => Math.floor((number * length) / perRound);
    for (let number = index - 1; startOf(number) < this.total; number += of)
      yield {
        number,
        round: this.given ? 0 : Math.floor(number / perRound),
        from: startOf(number),
        to: Math.min(startOf(number + 1), this.total),
      };
  }

  private *looksAt(block: Block): Generator<Task> {
    const size = this.session.suite.closeLook?.size(block.round);
    for (let { from } = block; size && from < block.to; from += size)
      yield { type: 'look', block: { ...block, from, to: Math.min(from + size, block.to) } };
  }

  /** The pools of the first round, which have every feature. They do not wait for triage. */
  *firstRound(): Generator<Task> {
    for (const block of this.blocks()) {
      if (block.round > 0) return;
      yield { type: 'pool', block };
    }
  }

  /** The cases that are not made from the campaign's trees go to the first shard. */
  private get takesExtras(): boolean {
    return !this.given && (this.session.options.shard?.index ?? 1) === 1;
  }

  get hasFaults(): boolean {
    return this.takesExtras && this.session.faults.length > 0;
  }

  *rest(): Generator<Task> {
    for (const block of this.blocks()) {
      if (block.round > 0) break;
      yield* this.looksAt(block);
    }
    for (const { name, history } of this.takesExtras ? this.session.suite.checks : [])
      if (history) yield* loneChanges(name).map(asTask);
    if (this.hasFaults) yield { type: 'faults' };
    for (const block of this.blocks())
      if (block.round > 0) yield* [{ type: 'pool', block } as const, ...this.looksAt(block)];
  }

  /** The tree of that index, with its share of every dimension. */
  sample(index: number, block: Pick<Block, 'number'>): Sample {
    const { profile, space } = this.session;
    const seed = this.given ? (this.given.seed ?? 0) : this.seedAt(index);
    const position = positionOf(seed, profile.features.length);
    const made = space.make(this.given?.trees[index] ?? treeOf(seed, profile), seed, position.slot);
    // The roots' names are no part of an operand, and a command line has enough else to vary.
    const conditions = made.operands || made.patterns ? { order: block.number % 3 } : conditionsInTurn(block.number);
    const subject = { ...made, conditions };
    return this.given
      ? { subject, index, seed }
      : { subject, index, seed, position, lead: profile.features[position.slot] };
  }

  samples(block: Block): Sample[] {
    return Array.from({ length: block.to - block.from }, (_, offset) => this.sample(block.from + offset, block));
  }
}
