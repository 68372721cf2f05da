import type { Case } from '../src/case/case.js';
import { RUN } from '../src/case/case.js';
import type { Tree } from '../src/tree/tree.js';
import type { CaseFeature, Clues, Dimension } from './dimensions/dimension.js';
import { Draft } from './draft.js';
import { mix, randomOf } from './seeds.js';
import { isLess, type Pass } from './shrinker.js';

/** Features that matter together. A feature that is left out of a campaign is a trigger of one. */
export interface Trigger {
  readonly features: readonly CaseFeature[];
  /** They must meet on one entry, as in a file that is both hidden and empty. */
  readonly onOneEntry?: boolean;
}

/** Where a case has a trigger: the one feature that is best taken away, and the entries to take it from. */
export function findTrigger(
  { features, onOneEntry }: Trigger,
  subject: Case,
): { feature?: CaseFeature; entries: readonly number[] } | undefined {
  let weakest: { feature?: CaseFeature; entries: readonly number[] } = { entries: [] };
  for (const feature of features) {
    const found = feature.find(subject);
    if (!found) return undefined;
    // A feature of some entries goes before one of the whole case, such as a flag, which would take more with it.
    if (found.length === 0 && weakest.entries.length > 0) continue;
    const earlier = onOneEntry && weakest.entries.length > 0 ? new Set(weakest.entries) : undefined;
    weakest = { feature, entries: earlier ? found.filter((id) => earlier.has(id)) : found };
    if (earlier && weakest.entries.length === 0) return undefined;
  }
  return weakest;
}

const MOST_ROUNDS = 12;

/** All the cases of one campaign: its dimensions, and the features that it goes without. */
export class Space {
  readonly catalogue: readonly CaseFeature[];
  readonly passes: readonly Pass<Case, Clues>[];
  private readonly measures: Dimension['measures'];
  readonly exclusions: readonly Trigger[];

  /** The tree's dimension comes last, so that a simpler command line or history counts for more than a smaller tree. */
  constructor(
    readonly dimensions: readonly Dimension[],
    readonly excluded: readonly CaseFeature[],
  ) {
    this.catalogue = dimensions.toReversed().flatMap(({ catalogue }) => catalogue);
    this.measures = dimensions.flatMap(({ measures }) => measures);
    this.passes = [
      ...dimensions.toReversed().flatMap(({ guesses = [] }) => guesses),
      ...dimensions.toReversed().flatMap(({ coarsePasses = [] }) => coarsePasses),
      ...dimensions.flatMap(({ passes }) => passes),
    ];
    this.exclusions = excluded.map((feature) => ({ features: [feature] }));
  }

  /** A case on this tree, with each dimension's part drawn from the seed. */
  make(tree: Tree, seed: number, mark: number): Case {
    const plain = { check: RUN, tree };
    if (!this.dimensions.some(({ make }) => make)) return plain;
    for (let attempt = 1; ; attempt++) {
      const draft = new Draft(randomOf(mix(seed, attempt)), 0, mark);
      draft.include(attempt < MOST_ROUNDS ? tree : []);
      draft.leads = true;
      const parts = this.dimensions.map((dimension) => dimension.make?.(draft));
      const made = this.without(Object.assign({ ...plain, tree: draft.finish() }, ...parts));
      if (made) return made;
    }
  }

  featuresIn(subject: Case): CaseFeature[] {
    return this.catalogue.filter((feature) => feature.find(subject));
  }

  fits(subject: Case): boolean {
    return this.dimensions.every((dimension) => dimension.fits?.(subject) ?? true);
  }

  pinned(subject: Case): number[] {
    return this.dimensions.flatMap((dimension) => dimension.pinned?.(subject) ?? []);
  }

  /** The cases that are up to three steps plainer than this one, and that most tools treat just like it. */
  equivalents(subject: Case, steps = 3): Case[] {
    const near = this.dimensions
      .flatMap(({ equivalents }) => [...(equivalents?.(subject) ?? [])])
      .filter((one) => this.fits(one));
    return steps > 1 ? [...near, ...near.flatMap((one) => this.equivalents(one, steps - 1))] : near;
  }

  isSimpler(a: Case, b: Case): boolean {
    return this.fits(a) && isLess(a, b, this.measures);
  }

  /** Whether the case, or a later tree of it, has one of these triggers. */
  has(subject: Case, triggers: readonly Trigger[]): boolean {
    const isIn = (some: Case): boolean => triggers.some((trigger) => findTrigger(trigger, some));
    if (triggers.length === 0) return false;
    return (
      isIn(subject) ||
      this.dimensions.some(({ laterTrees }) => laterTrees?.(subject).some((tree) => isIn(seeing(subject, tree))))
    );
  }

  /** Whether a case keeps clear of the excluded features, and of these triggers. */
  allows(subject: Case, triggers: readonly Trigger[] = []): boolean {
    return !this.has(subject, [...triggers, ...this.exclusions]);
  }

  /**
   * The case without these triggers and without the excluded features: the very same case if it has
   * none, and nothing if it cannot do without. Taking away one feature of a trigger is enough.
   */
  without(start: Case, triggers: readonly Trigger[] = []): Case | undefined {
    const unwanted = [...triggers, ...this.exclusions];
    let subject: Case | undefined = start;
    // Removing one trigger can make another.
    for (let round = 0, before: Case | undefined; subject !== before; round++) {
      if (round === MOST_ROUNDS) return undefined;
      before = subject;
      for (const trigger of unwanted) {
        const found = findTrigger(trigger, subject);
        if (found) subject = found.feature?.remove(subject, found.entries);
        if (!subject) return undefined;
      }
    }
    for (const { laterTrees, avoid } of this.dimensions) {
      const current: Case = subject;
      const isUnwanted = (tree: Tree): boolean =>
        unwanted.some((trigger) => findTrigger(trigger, seeing(current, tree)));
      if (this.fits(current) && laterTrees?.(current).some(isUnwanted)) subject = avoid?.(current, isUnwanted);
      if (!subject) return undefined;
    }
    return this.fits(subject) ? subject : undefined;
  }
}

/** A later tree of a case, as if the tool met it on a first run. */
const seeing = ({ check, flags, conditions }: Case, tree: Tree): Case => ({ check, tree, flags, conditions });
