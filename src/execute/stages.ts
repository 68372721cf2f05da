import fs from 'node:fs';
import pLimit, { type LimitFunction } from 'p-limit';
import { type Abilities, probeAbilities } from '../host/abilities.js';
import { type Box, type BoxOptions, openBox } from '../host/box.js';
import { HarnessError } from '../host/errors.js';
import type { Tree } from '../tree/tree.js';
import { Stage } from './stage.js';

export type OpenBox = (options: BoxOptions) => Promise<Box & { readonly fs?: typeof fs }>;

/** Stages that are all alike, of which `most` work at once. They are opened as they are needed, and closed together. */
export class Stages {
  private readonly boxes: Promise<Box>[] = [];
  private readonly idle: Stage[] = [];
  private readonly limit: LimitFunction;
  private abilities: Abilities | undefined;
  private isClosed = false;

  constructor(
    public options: BoxOptions,
    private readonly most: number,
    private readonly open: OpenBox = openBox,
  ) {
    this.limit = pLimit(most);
  }

  /** The first box, for what is the same in all. */
  async first(): Promise<{ box: Box; abilities: Abilities }> {
    const abilities = await this.use([], async (stage) => stage.abilities);
    return { box: await (this.boxes[0] as Promise<Box>), abilities };
  }

  private async another(): Promise<Stage> {
    if (this.isClosed) throw new HarnessError('the run is over');
    const opening = this.open(this.options);
    this.boxes.push(opening);
    const box = await opening;
    this.options = { ...this.options, confinement: box.confinement };
    this.abilities ??= await probeAbilities(box);
    return new Stage(box, this.abilities, box.fs ?? fs);
  }

  /** The stage that has this tree on it already, or else one that has nothing worth keeping, or else the one idle for longest. */
  private take(tree: Tree): Stage | Promise<Stage> {
    const holder = this.idle.findIndex(({ baseline }) => baseline?.tree === tree);
    const spare = holder >= 0 ? holder : this.idle.findIndex(({ baseline }) => !baseline);
    const isFull = this.boxes.length >= 2 * this.most;
    return (spare >= 0 || isFull ? this.idle.splice(Math.max(0, spare), 1)[0] : undefined) ?? this.another();
  }

  /** Lends a stage, as soon as fewer than `most` are in use. */
  use<T>(tree: Tree, work: (stage: Stage) => Promise<T>): Promise<T> {
    return this.limit(async () => {
      const stage = await this.take(tree);
      return work(stage).finally(() => this.idle.push(stage));
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled(this.boxes.map(async (box) => (await box).close()));
  }
}
