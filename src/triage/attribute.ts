import { findTrigger, type Space, type Trigger } from '../../generators/space.js';
import type { Case } from '../case/case.js';
import { type Failure, severityRank, signatureOf, UNSTABLE } from '../case/problem.js';
import { type Ask, Experiment } from './experiment.js';
import { remembering } from './memory.js';
import { isCuredByAnyFile } from './needs.js';
import { COINCIDENCE, type Symptom } from './symptom.js';

/** All that triage needs of the world. */
export interface World {
  readonly space: Space;
  readonly ask: Ask;
  /** Cases with less to them than that of a failure. If one fails too, it says better what is wrong. */
  moreBasic(failure: Failure): Iterable<Case>;
}

export type Known = Pick<Symptom, 'key' | 'failure' | 'trigger'>;

/** A case with its failures, and one of them that nothing known explains. */
export interface Unexplained {
  readonly subject: Case;
  readonly failures: readonly Failure[];
  readonly open: Failure;
}

/** Taking triggers out of a case can uncover a failure with other known triggers. That is repeated this many times at most. */
const MOST_LAYERS = 12;
/** A failure is traded for a more basic one this many times at most. */
const MOST_TRADES = 3;
/** A case with fewer entries than this has little room for a second bug. */
const SMALL_CASE = 30;

/**
 * Whether it is worth taking a symptom's trigger out of a case, to see what else fails there. For a rare
 * trigger, such as a newline in a name, it always is. For an everyday one, such as "a regular file", it is
 * only if the symptom can hide others: a crash does, and so does a digest that is wrong on every tree.
 */
const isRemovable = ({ key, trigger }: Known): boolean =>
  !key.singleCause &&
  trigger.features.length > 0 &&
  (key.trigger.length > 0 || key.vague === true || key.fatal === true);

/** The symptoms so far, and which failures they account for. */
export class Knowledge {
  readonly symptoms: Known[] = [];

  /** The signatures that are being shrunk just now. Each promise resolves when that is over. */
  readonly inTriage = new Map<string, Promise<unknown>>();
  readonly world: World;

  constructor(world: World) {
    this.world = { ...world, ask: remembering(world.ask) };
  }

  private alike(failure: Pick<Failure, 'clause' | 'detail'>): Known[] {
    return this.symptoms.filter(({ key }) => signatureOf(key) === signatureOf(failure));
  }

  /** The triggers of the symptoms that fail in the way that this failure does. */
  triggersOf(failure: Failure): Trigger[] {
    return this.alike(failure)
      .filter(isRemovable)
      .map(({ trigger }) => trigger);
  }

  /** The triggers that keep the tool from finishing. A case is better run without them. */
  fatalTriggers(): Trigger[] {
    return this.symptoms
      .filter((symptom) => (symptom.key.fatal || symptom.failure.costly) && isRemovable(symptom))
      .map(({ trigger }) => trigger);
  }

  /** The symptoms whose triggers can be taken out of a case without losing much. A newline can; "over 250 entries" cannot. */
  private get rare(): Known[] {
    const isCheap = ({ key, trigger }: Known): boolean =>
      key.fatal === true || (key.trigger.length > 0 && !trigger.features.some(({ madeByPooling }) => madeByPooling));
    return this.symptoms.filter((symptom) => isRemovable(symptom) && isCheap(symptom));
  }

  rareTriggers(): Trigger[] {
    return this.rare.map(({ trigger }) => trigger);
  }

  /** Whether a case that is about one entry is bound to fail in this clause, so that running it would show nothing new. */
  predicts(clause: string, subject: Case): boolean {
    const pinned = this.world.space.pinned(subject);
    return this.symptoms.some(({ key, trigger }) => {
      const found = key.clause === clause && pinned.length > 0 ? findTrigger(trigger, subject) : undefined;
      return found !== undefined && (key.trigger.length === 0 || found.entries.some((id) => pinned.includes(id)));
    });
  }

  get isUnstable(): boolean {
    return this.symptoms.some(({ key }) => key.clause === UNSTABLE || key.trigger.some(({ id }) => id === UNSTABLE));
  }

  experimentOn(failure: Failure): Experiment {
    const hangs = [failure, ...this.symptoms.map((symptom) => symptom.failure)].some(
      ({ severity }) => severity === 'hang',
    );
    return new Experiment(this.world.ask, signatureOf(failure), { isUnstable: this.isUnstable, hangs });
  }

  /** Whether a known symptom accounts for a failure with no further run, as a leak of mtimes does for every later one. */
  private isSettled(failure: Failure): boolean {
    return this.alike(failure).some((symptom) => !isRemovable(symptom) && findTrigger(symptom.trigger, failure.case));
  }

  /** A small command line that has all of a known trigger, such as -b with a link as the destination, is taken for that bug. */
  private isExplainedOnSight(failure: Failure): boolean {
    const { space } = this.world;
    const isSmall = failure.case.tree.length < SMALL_CASE;
    const narrow = this.triggersOf(failure).filter(({ features }) => features.length > 1);
    return isSmall && space.pinned(failure.case).length > 0 && space.has(failure.case, narrow);
  }

  hasTriggerFor(failure: Failure): boolean {
    return this.isSettled(failure) || this.world.space.has(failure.case, this.triggersOf(failure));
  }

  private async cameByChance(failure: Failure): Promise<boolean> {
    return this.isUnstable && !(await this.experimentOn(failure).failureOf(failure.case));
  }

  /** Whether a failure is gone when it is tried again: it came by chance, or is the coincidence that is known already. */
  private async isFluke(failure: Failure): Promise<boolean> {
    if (await this.cameByChance(failure)) return true;
    const experiment = this.experimentOn(failure);
    const mayBeCoincidence = this.alike(failure).some(({ trigger }) => trigger.features.includes(COINCIDENCE));
    return mayBeCoincidence && isCuredByAnyFile(failure.case, { experiment, space: this.world.space, known: [] });
  }

  /**
   * Another case that fails, and that stands for this failure better than its own does. It may be an equivalent with a
   * known trigger: `cp a d`, where `d/a` exists, stands for `cp a d/a`. Or it may be more basic: if a hasher misses a
   * changed byte, it may miss the whole file.
   */
  private async standInFor(failure: Failure): Promise<Omit<Unexplained, 'open'> | undefined> {
    const { space, ask, moreBasic } = this.world;
    const known = this.triggersOf(failure);
    const equivalents = known.length > 0 ? space.equivalents(failure.case) : [];
    for (const subject of equivalents.filter((one) => space.has(one, known)).slice(0, 3)) {
      const failures = (await ask(subject)).filter((other) => signatureOf(other) === signatureOf(failure));
      if (failures.length > 0) return { subject, failures };
    }
    for (const subject of moreBasic(failure)) {
      if (!space.fits(subject) || !space.allows(subject)) continue;
      const failures = await ask(subject, { hurry: failure.costly });
      // A run that did not finish says nothing about a wrong result.
      const basic = failures.find(({ fatal }) => failure.fatal || !fatal);
      if (basic && !(await this.cameByChance(basic))) return { subject, failures };
    }
    return undefined;
  }

  /** For a failure that has no known trigger: the most basic form of it that nothing explains. */
  private async examine(failure: Failure, trades: number): Promise<Failure | undefined> {
    if (await this.isFluke(failure)) return undefined;
    const standIn = trades < MOST_TRADES ? await this.standInFor(failure) : undefined;
    if (!standIn) return failure;
    return (await this.attribute(standIn.subject, standIn.failures, new Set(), trades + 1))?.open;
  }

  /**
   * Whether a new way to fail on known triggers is worth shrinking. Say that a newline is known to lose a file, on a
   * tree of one entry. A refusal on a newline would then add nothing to that finding. So the failure counts only if it
   * stays once the triggers of such smaller and worse symptoms are gone.
   */
  private async ifItAdds(failure: Failure): Promise<Failure | undefined> {
    const { space, ask } = this.world;
    const present = this.rare.filter(({ trigger }) => space.has(failure.case, [trigger]));
    const better = present.filter(
      (known) => known.failure.case.tree.length <= 1 && severityRank(known.failure) < severityRank(failure),
    );
    if (better.length === 0) return failure;
    if (better.length === present.length) return undefined;
    const triggers = better.map(({ trigger }) => trigger);
    const cleaner = space.without(failure.case, triggers);
    return cleaner && (await ask(cleaner)).find((other) => signatureOf(other) === signatureOf(failure));
  }

  private async firstOpen(
    suspects: readonly Unexplained[],
    dismissed: ReadonlySet<string>,
    trades: number,
  ): Promise<Unexplained | undefined> {
    for (const suspect of suspects) {
      const open = await this.examine(suspect.open, trades);
      if (open && !dismissed.has(signatureOf(open))) return { ...suspect, open };
    }
    return undefined;
  }

  /**
   * Takes the known triggers out of a failing case, and runs it again. If it then passes, the failures
   * were theirs. `dismissed` holds the signatures that have been looked into for this case already.
   */
  async attribute(
    start: Case,
    first: readonly Failure[],
    dismissed: ReadonlySet<string> = new Set(),
    trades = 0,
  ): Promise<Unexplained | undefined> {
    const { space, ask } = this.world;
    // Failures of a new sort on a case that still had known triggers. They are looked into last.
    const novel: Unexplained[] = [];
    let subject = start;
    let failures = first;
    for (let layer = 0; layer < MOST_LAYERS; layer++) {
      const unsettled = failures.filter((failure) => !dismissed.has(signatureOf(failure)) && !this.isSettled(failure));
      if (unsettled.every((failure) => layer === 0 && this.isExplainedOnSight(failure))) break;
      const own = unsettled.flatMap((failure) => this.triggersOf(failure));
      const strays = unsettled.filter((failure) => !space.has(subject, this.triggersOf(failure)));
      const suspects = strays.map((open) => ({ subject, failures, open }));
      const cleaner = space.without(subject, [...own, ...this.rareTriggers()]) ?? space.without(subject, own);
      const isClean = !cleaner || cleaner === subject || strays.some(({ costly }) => costly);
      const found = isClean ? await this.firstOpen(suspects, dismissed, trades) : undefined;
      if (found) return novel[0] ? { ...novel[0], open: found.open } : found;
      if (!cleaner || cleaner === subject) break;
      if (!isClean) novel.push(...suspects);
      subject = cleaner;
      failures = await ask(subject);
    }
    for (const suspect of novel) {
      const open = await this.ifItAdds(suspect.open);
      const found = open && (await this.firstOpen([{ ...suspect, open }], dismissed, trades));
      if (found) return found;
    }
    return undefined;
  }
}
