import type * as NodeFs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { underConditions } from '../../generators/dimensions/conditions.js';
import { type Conditions, rootNames } from '../case/conditions.js';
import type { Abilities, Disk } from '../host/abilities.js';
import type { Box } from '../host/box.js';
import { type Bytes, utf8 } from '../tree/bytes.js';
import { CASE_FOLDER, DECOYS, rebase } from '../tree/outside.js';
import { type Layout, plainLayout, planBuild, planChange } from '../tree/plan.js';
import { type Step, stepsIn } from '../tree/steps.js';
import { cached, directory, type Entry, isSymlink, symlink, type Tree } from '../tree/tree.js';
import type { Event } from './log.js';

/** Where things are in a case's folder, as paths of steps. */
export const DECOY = 'decoy';
export const STATE = 'state';
export const TWIN = 'twin';
export const ARCHIVE = 'pack/archive';
const ELSEWHERE = 'elsewhere';
const ROOT_LINK = 'root-link';
const PARENT_LINK = 'via';

/** The kernel stamps files from a clock that can lag this far behind. */
const CLOCK_LAG_MS = 15;

export const usesDecoys = cached((tree: Tree): boolean =>
  tree.some((entry) => isSymlink(entry) && entry.target.includes(DECOY)),
);

const pointsAtItself = cached((tree: Tree): boolean =>
  tree.some((entry) => isSymlink(entry) && entry.target.startsWith(`${CASE_FOLDER}/tree`)),
);

const rootOf = (conditions: Conditions): Bytes => (conditions.root ? `${ELSEWHERE}/` : '') + rootNames(conditions).tree;

/** The links beside a root. Those for a root that has moved keep the tree's own links leading where they led. */
function linksBeside(tree: Tree, conditions: Conditions): Entry[] {
  const root = rootOf(conditions);
  const links: [wanted: boolean | undefined, path: Bytes, target: Bytes][] = [
    [conditions['root-link'], ROOT_LINK, root],
    [conditions['linked-parent'], PARENT_LINK, '.'],
    [root !== 'tree' && pointsAtItself(tree), 'tree', root],
    [conditions.root && usesDecoys(tree), `${ELSEWHERE}/${DECOY}`, `../${DECOY}`],
  ];
  return links.flatMap(([wanted, path, target]) => (wanted ? [symlink(0, path, target)] : []));
}

/** One job's folder, and what is in it. Putting another tree there changes the folder in place. */
export class Stage {
  /** The tree as it is on disk, absolute targets and all, and as it was given. */
  layout: Layout | undefined;
  tree: Tree | undefined;
  conditions: Conditions = {};
  /** The path of `{out}`. It begins with a slash if it is on the second device. */
  out: Bytes = 'out';
  usesSecondDevice = false;
  /** The trees beside the root that no tool may change, by their paths. */
  readonly fixtures = new Map<Bytes, Tree>();
  links: readonly Entry[] = [];
  /** While it is set, all that happens is noted here. */
  events: Event[] | undefined;
  /** The first tree put here, while it can be had back, and a result on it. `exact` is lost when an entry gets a new inode. */
  baseline: { readonly tree: Tree; readonly value?: unknown; exact: boolean } | undefined;
  /** What `--init` made of `{state}` in this folder. */
  initialState: Tree | undefined;
  private isSpoiled = false;
  private ranAt = 0;
  readonly asSeen: (tree: Tree) => Tree;

  constructor(
    readonly box: Disk & Pick<Box, 'run' | 'confinement' | 'unread'>,
    readonly abilities: Abilities,
    readonly fs: typeof NodeFs,
  ) {
    const folder = utf8(box.folder);
    this.asSeen = cached((tree: Tree) => rebase(tree, folder));
  }

  get root(): Bytes {
    return rootOf(this.conditions);
  }

  /** What is beside the root, besides the fixtures. */
  get surroundings(): Entry[] {
    return [...(this.conditions.root ? [directory(0, ELSEWHERE)] : []), ...this.links];
  }

  /** The paths of the two roots, as a tool is given them. */
  given(): { tree: string; out: string } {
    const { conditions, box, out } = this;
    const parent = box.folder + (conditions['linked-parent'] ? `/${PARENT_LINK}` : '');
    return {
      tree: `${parent}/${conditions['root-link'] ? ROOT_LINK : this.root}${conditions['trailing-slash'] ? '/' : ''}`,
      out: out.startsWith('/') ? box.outFolder + out : `${parent}/${out}`,
    };
  }

  apply(steps: readonly Step[]): void {
    this.box.apply(steps);
    this.events?.push({ event: 'steps', steps });
  }

  /** Empties the folder, and says where `{out}` will be. */
  clear(out: Bytes = 'out'): void {
    this.events?.push({ event: 'clear' });
    this.box.clear([out.replace(/^\//, ''), 'pack', STATE]);
    this.out = out;
    this.usesSecondDevice = out.startsWith('/');
    this.layout = undefined;
    this.tree = undefined;
    this.baseline = undefined;
    this.conditions = {};
    this.fixtures.clear();
    this.links = [];
    this.isSpoiled = false;
  }

  /** Says that the folder no longer holds what was put there, so that the next tree is written from nothing. */
  spoil(): void {
    this.isSpoiled = true;
    this.baseline = undefined;
  }

  build(path: Bytes, tree: Tree): void {
    this.apply(planBuild(path, plainLayout(this.asSeen(tree)), this.abilities.listing));
  }

  addFixture(path: Bytes, tree: Tree): void {
    if (!this.fixtures.has(path)) this.build(path, tree);
    this.fixtures.set(path, this.asSeen(tree));
  }

  private relocate(tree: Tree, conditions: Conditions): void {
    const from = this.root;
    const wasMoved = this.conditions.root;
    const steps = this.links.map(({ path }): Step => ({ op: 'remove', path }));
    this.conditions = conditions;
    this.links = linksBeside(tree, conditions);
    if (conditions.root && !wasMoved) steps.push({ op: 'mkdir', path: ELSEWHERE });
    if (this.layout && from !== this.root) steps.push({ op: 'rename', from, path: this.root });
    if (wasMoved && !conditions.root) steps.push({ op: 'remove', path: ELSEWHERE });
    for (const link of this.links.filter(isSymlink))
      steps.push({ op: 'symlink', path: link.path, target: link.target });
    this.apply(steps);
  }

  /** The old tree stays until the new one is made, or a filesystem could hand its inode numbers out again. */
  private rebuild(layout: Layout): Step[] {
    const { listing } = this.abilities;
    // Built in another order and then rearranged, the new inodes are not even in the same sequence.
    const first = layout.order === 0 && listing !== 'fixed' ? { ...layout, order: 1 } : layout;
    const arranged = first === layout ? [] : planChange(this.root, first, layout, listing);
    return [
      { op: 'rename', from: this.root, path: 'old' },
      ...planBuild(this.root, first, listing),
      ...arranged,
      { op: 'remove', path: 'old' },
    ];
  }

  /** From a layout to itself, every entry is touched. */
  private stepsTo(layout: Layout, isSameTree: boolean): Step[] {
    const { layout: before, conditions, root } = this;
    const { listing } = this.abilities;
    if (!before) return planBuild(root, layout, listing);
    if (conditions.inode || conditions['copied-later']) return this.rebuild(layout);
    const isSame =
      isSameTree &&
      layout.order === before.order &&
      layout.mtimeShift === before.mtimeShift &&
      layout.atimeShift === before.atimeShift;
    return [
      ...(isSame ? [] : planChange(root, before, layout, listing)),
      ...(conditions.ctime ? planChange(root, layout, layout, 'fixed') : []),
    ];
  }

  put(given: Tree, conditions: Conditions = {}): void {
    if (this.isSpoiled) this.clear(this.out);
    const tree = underConditions(given, conditions);
    const { order = 0, mtime: mtimeShift = 0, atime: atimeShift = 0 } = conditions;
    const layout = { tree: this.asSeen(tree), order, mtimeShift, atimeShift };
    this.relocate(tree, conditions);
    if (usesDecoys(tree)) this.addFixture(DECOY, DECOYS);
    const steps = this.stepsTo(layout, tree === this.tree);
    this.apply(conditions['private-root'] ? [...steps, { op: 'chmod', path: this.root, mode: 0o700 }] : steps);
    if (this.baseline && steps.some(({ op }) => op === 'remove')) this.baseline.exact = false;
    this.layout = layout;
    this.tree = tree;
  }

  /** Carries out the operations of a history, which lead to `tree`. Nothing else is touched. */
  change(tree: Tree, steps: readonly Step[]): void {
    this.apply(stepsIn(this.root, steps));
    this.layout = { ...plainLayout(this.asSeen(tree)) };
    this.tree = tree;
    this.baseline = undefined;
  }

  noteRun(): void {
    this.ranAt = Date.now();
  }

  /** Waits until files get a later time than they had at the last run: by a tick of the clock, or in whole seconds. */
  async waitFor(event: 'tick' | 'next-second'): Promise<void> {
    this.events?.push({ event });
    const until = event === 'tick' ? this.ranAt : (Math.floor(this.ranAt / 1000) + 1) * 1000;
    await sleep(Math.max(0, until + CLOCK_LAG_MS - Date.now()));
  }
}
