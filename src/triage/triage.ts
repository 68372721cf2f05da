import { Shrinker, shrink } from '../../generators/shrinker.js';
import { leavesOf } from '../../generators/smaller.js';
import type { Trigger } from '../../generators/space.js';
import type { Case } from '../case/case.js';
import { type Failure, signatureOf, UNSTABLE } from '../case/problem.js';
import { lowerFirst } from '../report/text.js';
import { without } from '../tree/edit.js';
import type { Knowledge, Unexplained } from './attribute.js';
import type { Experiment } from './experiment.js';
import { explain } from './needs.js';
import { identify, nameOfKey, type Symptom } from './symptom.js';

export interface TriageOptions {
  /** When shrinking a failure that starts now has to stop. */
  deadline(): number;
  /** How many cases can run at once. */
  readonly width: number;
  /** Cases that could explain a new symptom better than it explains itself. The first that fails is followed up. */
  related(failure: Failure): Iterable<Case>;
  /** Whether some runs that finish take so long that passing the time limit now and then proves nothing. */
  isNearLimit(): boolean;
}

/** What is left of a failure after shrinking. It is `unfinished` if a smaller case may well fail too. */
interface Shrunk {
  readonly failure: Failure;
  readonly unfinished: boolean;
}

/** How many symptoms are looked for in one case. */
const MOST_SYMPTOMS = 60;

const asUnstable = (failure: Failure): Failure => ({
  ...failure,
  ...(failure.clause !== UNSTABLE && {
    statement: 'The result changes from one run to the next',
    actual: `in some runs only: ${lowerFirst(failure.statement)} (${failure.actual})`,
    likely: 'A race between threads or callbacks, uninitialised memory, or something random or timed.',
  }),
  clause: UNSTABLE,
  detail: undefined,
  mechanism: undefined,
  severity: 'wrong',
  singleCause: true,
  fatal: undefined,
  vague: undefined,
});

/**
 * Shrinking passes over a case that fails in another way. Say that `\a` beside `a/` makes an archiver fail, and that `\a`
 * alone is silently renamed. Later trees go without backslashes, so the second fault shows here or nowhere.
 */
function withOneEntryLess(subject: Case): Case[] {
  const { tree, fault } = subject;
  if (fault || tree.length < 2 || tree.length > 4) return [];
  return leavesOf(tree).map((leaf) => ({ ...subject, tree: without(tree, [leaf]) }));
}

/**
 * A hang is shrunk under a short time limit, which a slow run passes too. So it counts only if it comes again under
 * the full limit. If the smaller case was only slow, and the first one does hang again, the first one stands.
 */
async function confirmHang(start: Failure, shrunk: Shrunk, experiment: Experiment): Promise<Shrunk | undefined> {
  const smallest = await experiment.withPatience(shrunk.failure.case);
  if (smallest) return { ...shrunk, failure: smallest };
  const original = await experiment.withPatience(start.case);
  return original && { failure: original, unfinished: true };
}

/** Turns failures into symptoms: confirm, shrink, explain, confirm again. It asks "does this case fail?" and runs nothing itself. */
export class Triage {
  /** A timeout did not repeat and was put down to slowness, so it made no finding. */
  wasTooSlow = false;
  /** The smallest form so far of the failure that is being shrunk. */
  current: Failure | undefined;

  constructor(
    private readonly knowledge: Knowledge,
    private readonly options: TriageOptions,
  ) {}

  /**
   * Known triggers are kept out of every candidate, so that shrinking cannot slip into a known bug. An everyday one,
   * such as "a regular file", is kept out only if the failure has done without it so far.
   */
  private async shrink(start: Failure, failureOf: (subject: Case) => Promise<Failure | undefined>): Promise<Shrunk> {
    const { space } = this.knowledge.world;
    const isRare = ({ features }: Trigger): boolean => features.some(({ everyday }) => !everyday);
    const known = this.knowledge.triggersOf(start).filter((one) => isRare(one) || !space.has(start.case, [one]));
    const failures = new WeakMap([[start.case, start]]);
    const shrinker = new Shrinker(start.case, {
      deadline: this.options.deadline(),
      width: this.options.width,
      isSimpler: (candidate, best) => space.isSimpler(candidate, best) && space.allows(candidate, known),
      fails: async (candidate) => {
        this.current = best();
        const failure = await failureOf(candidate);
        if (failure) failures.set(candidate, failure);
        return failure !== undefined;
      },
    });
    const best = (): Failure => failures.get(shrinker.best) ?? start;
    const { unfinished } = await shrink(shrinker, space.passes, {
      failure: best,
      pinned: () => space.pinned(shrinker.best),
    });
    this.current = best();
    return { failure: best(), unfinished };
  }

  /** The smallest form of a failure, with nothing learned from it. */
  async smallest(failure: Failure): Promise<Failure> {
    const experiment = this.knowledge.experimentOn(failure);
    return (await this.shrink(failure, (subject) => experiment.failureOf(subject))).failure;
  }

  /** A failure as a symptom with no experiment at all, for when there is no time left or nothing to explain. */
  unexplained(failure: Failure, unfinished: boolean): Symptom {
    return {
      ...identify({ ...failure, singleCause: true }, [], this.knowledge.world.space),
      failure,
      exactly: {},
      unfinished,
    };
  }

  /** For a failure that did not repeat: the symptom `unstable`, unless that is known, or a slow machine may be to blame. */
  private async learnUnstable(start: Failure): Promise<Symptom | undefined> {
    const isSlow = start.severity === 'hang' && this.options.isNearLimit();
    this.wasTooSlow ||= isSlow;
    if (isSlow || this.knowledge.isUnstable) return undefined;
    const experiment = this.knowledge.experimentOn(start);
    // A hang that was only seen in a hurry may have been the machine's doing.
    if (start.severity === 'hang' && start.hurried) return undefined;
    if (start.costly || !(await experiment.flakeOf(start.case))) return this.unexplained(asUnstable(start), true);
    const { failure, unfinished } = await this.shrink(start, (subject) => experiment.flakeOf(subject));
    return this.unexplained(asUnstable(failure), unfinished);
  }

  /** Confirms a failure, shrinks it, and finds its trigger. */
  private async learn(start: Failure): Promise<Symptom | undefined> {
    const { knowledge } = this;
    const experiment = knowledge.experimentOn(start);
    this.current = start;
    if (start.clause === UNSTABLE) return this.learnUnstable(start);
    // A failure that points at an entry is confirmed by the first guess of the shrinker, or soon after.
    if (!start.paths && !(await experiment.repeats(start, 'candidate'))) return this.learnUnstable(start);
    const shrunk = await this.shrink(start, (subject) => experiment.failureOf(subject));
    const confirmed = shrunk.failure.severity === 'hang' ? await confirmHang(start, shrunk, experiment) : shrunk;
    if (!confirmed) return this.learnUnstable(start);
    const { failure, unfinished } = confirmed;
    const setting = { experiment, space: knowledge.world.space, known: knowledge.triggersOf(start) };
    const [symptom, isSteady] = await Promise.all([
      explain(failure, unfinished, setting),
      experiment.repeats(failure, 'smallest'),
    ]);
    if (!isSteady || (symptom.isDoubtful && !failure.costly && !(await experiment.repeats(failure, 'doubtful'))))
      return this.learnUnstable(failure);
    return symptom;
  }

  /** Adds a failure's symptom to the knowledge, if it is a new one. Other failures of its signature wait for that. */
  private learnAlone(failure: Failure): Promise<Symptom | undefined> {
    const { symptoms, inTriage } = this.knowledge;
    const learning = this.learn(failure)
      .then((symptom) => {
        this.current = undefined;
        if (!symptom || symptoms.some(({ key }) => nameOfKey(key) === nameOfKey(symptom.key))) return undefined;
        symptoms.push(symptom);
        return symptom;
      })
      .finally(() => inTriage.delete(signatureOf(failure)));
    inTriage.set(signatureOf(failure), learning);
    return learning;
  }

  /** Gives each new symptom behind the failures of one case. The knowledge has it by then. */
  async *symptomsOf(start: Pick<Unexplained, 'subject' | 'failures'>): AsyncGenerator<Symptom> {
    const { knowledge } = this;
    const dismissed = new Set<string>();
    let rest = await knowledge.attribute(start.subject, start.failures);
    for (let count = 0; rest && count < MOST_SYMPTOMS; count++) {
      const signature = signatureOf(rest.open);
      // What has been learned meanwhile, or is being learned, from another case may well explain this one too.
      const elsewhere = knowledge.inTriage.get(signature) ?? knowledge.hasTriggerFor(rest.open);
      const symptom = elsewhere ? undefined : await this.learnAlone(rest.open);
      if (elsewhere) await elsewhere;
      else if (!symptom) dismissed.add(signature);
      else {
        yield symptom;
        yield* this.followUp(symptom);
      }
      rest = await knowledge.attribute(rest.subject, rest.failures, dismissed);
    }
  }

  private *neighboursOf(failure: Failure): Generator<Case> {
    yield* this.options.related(failure);
    yield* withOneEntryLess(failure.case);
  }

  /**
   * Say that a hasher sorts `0` before a newline, since it puts numbers first. Later trees go without digits wherever
   * they have a newline, so `9` before `10` would never be seen. So each feature of such a trigger is tried alone.
   */
  private withEachFeatureAlone({ failure, trigger, key }: Symptom): Case[] {
    const { space } = this.knowledge.world;
    const ofTrees = trigger.features.filter(({ example }) => example);
    const isStill = !failure.case.history && space.pinned(failure.case).length === 0;
    if (key.trigger.length < 2 || ofTrees.length < 2 || !isStill) return [];
    return ofTrees.flatMap((feature) => {
      const others = ofTrees.filter((other) => other !== feature).map((other) => ({ features: [other] }));
      const alone = space.without({ ...failure.case, tree: feature.example?.() ?? [] }, others);
      return alone && feature.find(alone) ? [alone] : [];
    });
  }

  /** The first of these cases that fails goes through triage too. */
  private async *firstFailing(cases: Iterable<Case>, { failure, trigger }: Symptom): AsyncGenerator<Symptom> {
    const { space, ask } = this.knowledge.world;
    const unwanted = this.knowledge.fatalTriggers().filter((other) => other !== trigger || failure.costly);
    for (const related of cases) {
      const subject = space.fits(related) ? space.without(related, unwanted) : undefined;
      const failures = subject ? await ask(subject) : [];
      if (subject && failures.length > 0) return yield* this.symptomsOf({ subject, failures });
    }
  }

  /** A new symptom may be the shadow of a plainer one. */
  private async *followUp(symptom: Symptom): AsyncGenerator<Symptom> {
    const { equivalent, failure } = symptom;
    yield* this.firstFailing(equivalent ? [equivalent] : this.neighboursOf(failure), symptom);
    for (const alone of this.withEachFeatureAlone(symptom)) yield* this.firstFailing([alone], symptom);
  }
}
