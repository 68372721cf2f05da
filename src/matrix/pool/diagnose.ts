import { inParallel } from '../../host/parallel.js';
import type { NotChecked } from '../../report/schema.js';
import { type Built, PLAIN } from '../checks.js';
import { LEAK, type Sighting } from '../sighting.js';
import { type Cause, causeOf } from './cause.js';
import { ALLOCATION } from './faults.js';
import { type Harness, type Manner, type Result, TIMEOUT, type Trial } from './harness.js';
import { listSteps } from './listing.js';
import { BAD_POINTERS, type BadPointer, isOrdinary, letterOf } from './operations.js';
import { type Shrunk, shrinkOperations } from './shrink.js';

/** What is known of a header, and what can still be tried without meeting that again. */
export interface Knowledge {
  readonly causes: readonly Cause[];
  readonly hidden: readonly NotChecked[];
  readonly trial: Trial;
  /** A check leaves when ordinary use fails under it. */
  readonly builds: readonly Built[];
  /** The id of the cause that ordinary use runs into, if any. */
  readonly broken?: string;
  readonly hasLocked: boolean;
}

interface Failure extends Result {
  readonly built: Built;
  readonly sighting: Sighting;
}

interface Explained {
  readonly cause: Cause;
  readonly trigger?: BadPointer;
}

export const hiddenBy = (id: string, what: string): NotChecked => ({ what, why: `hidden by ${id}` });

/** The shortest list that fails in the same way, or nothing if the failure does not come again. */
const shrink = (
  harness: Harness,
  { built, sighting }: Failure,
  trial: Trial,
  manner: Manner,
): Promise<Shrunk | undefined> =>
  harness.inOneBox(async (run) => {
    const fails = async (operations: Trial['operations']): Promise<boolean> => {
      const result = await run(built, { ...trial, operations }, { ...manner, unsymbolized: true });
      return result.sighting?.kind === sighting.kind;
    };
    return (await fails(trial.operations)) ? shrinkOperations(trial.operations, fails) : undefined;
  });

async function explain(harness: Harness, { trial: whole, builds }: Knowledge, failure: Failure): Promise<Explained> {
  const { built, sighting, begun } = failure;
  const manner = { impatient: sighting.kind === 'hang' };
  const reached = whole.operations.slice(0, begun);
  const shrunk =
    sighting.kind === TIMEOUT ? undefined : await shrink(harness, failure, { ...whole, operations: reached }, manner);
  if (!shrunk) {
    const cause = causeOf(whole, [sighting], undefined);
    return { cause: { ...cause, evidence: { ...cause.evidence, operations: reached.length, unfinished: true } } };
  }

  const { operations, unfinished } = shrunk;
  const trial = { ...whole, operations };
  const bad = operations.findLast((operation) => !isOrdinary(operation));
  const trigger =
    sighting.kind === ALLOCATION ? undefined : BAD_POINTERS.find(({ letter }) => letter === letterOf(bad ?? ''));
  const traced = await harness.run(built, trial, { ...manner, trace: true });
  const others = builds.filter((other) => other !== built);
  const anyway = trigger
    ? await harness.survey(others, { ...trial, operations: operations.filter(isOrdinary) }, manner)
    : [];
  const agreeing = (await harness.survey(others, trial, manner)).filter(
    ({ check, kind }) =>
      [ALLOCATION, LEAK].every((apart) => (kind === apart) === (sighting.kind === apart)) &&
      !anyway.some((other) => other.check === check),
  );
  const cause = causeOf(trial, [traced.sighting ?? sighting, ...agreeing], trigger);
  const listing = { label: 'Operations', text: listSteps(traced.steps) };
  const evidence = { ...cause.evidence, operations: operations.length, listing, unfinished: unfinished || undefined };
  return { trigger, cause: { ...cause, evidence } };
}

/** Takes a cause out of the way, so that the search can go on behind it. */
function learn(known: Knowledge, { cause, trigger }: Explained): Knowledge {
  const causes = [...known.causes, cause];
  const { kind } = cause.sightings[0];
  if (kind === ALLOCATION) return { ...known, causes, trial: { ...known.trial, mayAllocate: true } };
  if (trigger) {
    const within = BAD_POINTERS.filter((bad) => bad.within === trigger.letter);
    const letters = [trigger, ...within].map(({ letter }) => letter);
    const operations = known.trial.operations.filter((operation) => !letters.includes(letterOf(operation)));
    const hidden = [...known.hidden, ...within.map(({ words }) => hiddenBy(cause.id, `releasing ${words}`))];
    // Damage that shows only later can be traced to a narrow kind before the broad one is reached.
    const broadest = causes.filter((one) => !within.some(({ id }) => one.id === cause.id.replace(trigger.id, id)));
    return { ...known, causes: broadest, hidden, trial: { ...known.trial, operations } };
  }
  const stopped = cause.sightings.map(({ check }) => check);
  const builds = known.builds.filter(({ check }) => !stopped.includes(check));
  if (kind === LEAK) return { ...known, causes, builds };
  const hidden = [...known.hidden, hiddenBy(known.broken ?? cause.id, `later operations under ${stopped.join(', ')}`)];
  if (!known.broken) return { ...known, causes, builds, hidden, broken: cause.id };
  // A sanitizer saw the defect itself, and the builds that went on past it have now met its effects.
  const folded = known.causes.map(
    (one): Cause => (one.id === known.broken ? { ...one, sightings: [...one.sightings, ...cause.sightings] } : one),
  );
  return { ...known, causes: folded, builds, hidden };
}

/** A sanitizer's diagnosis says more than the mirror's, and the plain build is the quickest to shrink with. */
const rankOf = ({ sighting: { diagnosed, frame, check } }: Failure): number =>
  diagnosed ? 0 : frame ? 1 : check === PLAIN ? 2 : 3;

/** Runs the trial under every check, and explains one failure after another until none is left. */
export async function diagnose(
  harness: Harness,
  start: Knowledge,
  tell: (known: Knowledge) => void,
): Promise<Knowledge> {
  let known = start;
  for (let pending = known.builds; pending.length > 0; ) {
    const { trial } = known;
    const results = await inParallel(pending, async (built) => ({ built, ...(await harness.run(built, trial)) }));
    known = { ...known, hasLocked: known.hasLocked || results.some(({ hasLocked }) => hasLocked) };
    const failures = results.filter((result): result is Failure => result.sighting !== undefined);
    const [first] = failures.toSorted((a, b) => rankOf(a) - rankOf(b));
    if (!first) break;
    known = learn(known, await explain(harness, known, first));
    tell(known);
    pending = known.builds.filter((built) => failures.some((failure) => failure.built === built));
  }
  return known;
}
