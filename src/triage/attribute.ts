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

/** Triggers are taken out of a case this many times over, each time to see what they hid. */
const MOST_LAYERS = 12;

/**
 * A failure on everyday trees leaves nothing of its sort to examine, so its trigger is not taken out.
 * It is if the failure hides others, or says so little that others may look the same.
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

  /** The symptoms whose triggers can be taken out of a case at no cost to the rest of it. */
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

  /** Whether a known symptom accounts for a failure with no further run. */
  private isSettled(failure: Failure): boolean {
    return this.alike(failure).some((symptom) => !isRemovable(symptom) && findTrigger(symptom.trigger, failure.case));
  }

  /** A case that is about a few entries has little room for a second bug beside a known one that takes several features. */
  private isExplainedOnSight(failure: Failure): boolean {
    const { space } = this.world;
    const narrow = this.triggersOf(failure).filter(({ features }) => features.length > 1);
    return failure.case.tree.length < 30 && space.pinned(failure.case).length > 0 && space.has(failure.case, narrow);
  }

  hasTriggerFor(failure: Failure): boolean {
    return this.isSettled(failure) || this.world.space.has(failure.case, this.triggersOf(failure));
  }

  /** For a failure that has no known trigger: the most basic form of it that nothing explains. */
  private async examine(failure: Failure, depth: number): Promise<Failure | undefined> {
    const { space, ask } = this.world;
    const experiment = this.experimentOn(failure);
    if (this.isUnstable && !(await experiment.failureOf(failure.case))) return undefined;
    const mayBeChance = this.alike(failure).some(({ trigger }) => trigger.features.includes(COINCIDENCE));
    if (mayBeChance && (await isCuredByAnyFile(failure.case, { experiment, space, known: [] }))) return undefined;
    const known = this.triggersOf(failure);
    for (const plainer of known.length > 0 && depth < 3
      ? space
          .equivalents(failure.case)
          .filter((one) => space.has(one, known))
          .slice(0, 3)
      : []) {
      const failures = (await ask(plainer)).filter((other) => signatureOf(other) === signatureOf(failure));
      if (failures.length > 0) return (await this.attribute(plainer, failures, new Set(), depth + 1))?.open;
    }
    for (const basic of depth < 3 ? this.world.moreBasic(failure) : []) {
      const failures = space.fits(basic) && space.allows(basic) ? await ask(basic, { hurry: failure.costly }) : [];
      // A run that did not finish says nothing about a wrong result.
      if (failures.some(({ fatal }) => failure.fatal || !fatal))
        return (await this.attribute(basic, failures, new Set(), depth + 1))?.open;
    }
    return failure;
  }

  /**
   * For a failure that some known trigger causes. It adds nothing to a finding that has a case of one
   * entry and worse harm, so it counts only if it stays without the triggers of those.
   */
  private async ifItAdds(failure: Failure): Promise<Failure | undefined> {
    const { space, ask } = this.world;
    const present = this.rare.filter(({ trigger }) => space.has(failure.case, [trigger]));
    const better = present.filter(
      (known) => known.failure.case.tree.length <= 1 && severityRank(known.failure) < severityRank(failure),
    );
    if (better.length === 0) return failure;
    const cleaner =
      better.length < present.length
        ? space.without(
            failure.case,
            better.map(({ trigger }) => trigger),
          )
        : undefined;
    return cleaner && (await ask(cleaner)).find((other) => signatureOf(other) === signatureOf(failure));
  }

  private async firstOpen(
    suspects: readonly Unexplained[],
    dismissed: ReadonlySet<string>,
    depth: number,
  ): Promise<Unexplained | undefined> {
    for (const suspect of suspects) {
      const open = await this.examine(suspect.open, depth);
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
    depth = 0,
  ): Promise<Unexplained | undefined> {
    const { space, ask } = this.world;
    // These fail in a way in which no trigger of the case is known to make the tool fail.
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
      const found = isClean ? await this.firstOpen(suspects, dismissed, depth) : undefined;
      if (found) return novel[0] ? { ...novel[0], open: found.open } : found;
      if (!cleaner || cleaner === subject) break;
      if (!isClean) novel.push(...suspects);
      subject = cleaner;
      failures = await ask(subject);
    }
    for (const suspect of novel) {
      const open = await this.ifItAdds(suspect.open);
      const found = open && (await this.firstOpen([{ ...suspect, open }], dismissed, depth));
      if (found) return found;
    }
    return undefined;
  }
}
