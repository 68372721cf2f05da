import { featuresIn } from '../../generators/feature.js';
import { MEETING_ROUNDS } from '../../generators/generate.js';
import { meetingsOf, pairsIn } from '../../generators/meetings.js';
import { reachable } from '../../generators/profiles.js';
import { findTrigger, type Trigger } from '../../generators/space.js';
import { UNSTABLE } from '../case/problem.js';
import type { Sample } from '../kinds/kind.js';
import { cached } from '../tree/tree.js';
import type { Known } from '../triage/attribute.js';
import { nameOfKey } from '../triage/symptom.js';
import type { Session } from './session.js';

export type Counts = Record<string, number>;

/** What one task counted. It is plain data, and its size does not grow with the number of trees. */
export interface Tally {
  trees: number;
  /** Trees by feature, and cases by check. */
  readonly features: Counts;
  readonly checks: Counts;
  readonly failedChecks: Counts;
  readonly marks: Counts;
  /** The pairs of features that met on an entry. */
  readonly pairs: Set<number>;
  /** Trees by the symptoms whose triggers they have, with a line break between the names, and those trees by feature. */
  overlaps: Counts;
  failedFeatures: Counts;
  /** For each of those symptoms, the first tree that has its trigger. */
  firstTrees: Record<string, Pick<Sample, 'index' | 'seed'>>;
  /** How many symptoms were known when those were counted. */
  known: number;
}

export const emptyTally = (): Tally => ({
  trees: 0,
  features: {},
  checks: {},
  failedChecks: {},
  marks: {},
  pairs: new Set(),
  overlaps: {},
  failedFeatures: {},
  firstTrees: {},
  known: 0,
});

export function count(counts: Counts, names: Iterable<string>): void {
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
}

export function addTally(total: Tally, more: Tally): void {
  total.trees += more.trees;
  for (const pair of more.pairs) total.pairs.add(pair);
  for (const [name, tree] of Object.entries(more.firstTrees))
    if (tree.index < (total.firstTrees[name]?.index ?? Number.POSITIVE_INFINITY)) total.firstTrees[name] = tree;
  for (const key of ['features', 'checks', 'failedChecks', 'marks', 'overlaps', 'failedFeatures'] as const)
    for (const [name, amount] of Object.entries(more[key])) total[key][name] = (total[key][name] ?? 0) + amount;
}

/** The features of the other dimensions that the coverage table lists. Conditions are listed with the checks. */
export const listedFeatures = cached(({ space }: Session): Session['space']['catalogue'] =>
  space.dimensions
    .slice(0, -1)
    .flatMap(({ catalogue }) => catalogue)
    .filter((feature) => !feature.circumstance && !space.excluded.includes(feature)),
);

/** A fault or a flake is no property of a tree. Nor are the conditions, which every tree is run under sooner or later. */
const countedTriggerOf = cached(({ key, failure, trigger }: Known): (Trigger & { name: string })[] => {
  const features = trigger.features.filter(({ circumstance }) => !circumstance);
  return failure.case.fault || key.clause === UNSTABLE ? [] : [{ ...trigger, features, name: nameOfKey(key) }];
});

/** Counts trees by their features, and by the known symptoms whose triggers they have. */
export function countTrees(
  tally: Tally,
  samples: readonly Sample[],
  session: Session,
  symptoms: readonly Known[],
): void {
  const ofTrees = reachable(session.profile);
  const others = listedFeatures(session);
  const meetings = meetingsOf(session.profile.features);
  const triggers = symptoms.flatMap(countedTriggerOf);
  tally.known = symptoms.length;
  for (const { subject, position, index, seed } of samples) {
    const features = [...featuresIn(subject.tree, ofTrees), ...others.filter((feature) => feature.find(subject))].map(
      ({ name }) => name,
    );
    const shown = triggers.filter((trigger) => findTrigger(trigger, subject)).map(({ name }) => name);
    tally.trees++;
    count(tally.features, features);
    for (const name of shown) tally.firstTrees[name] ??= { index, seed };
    if (shown.length > 0) count(tally.overlaps, [shown.sort().join('\n')]);
    if (shown.length > 0) count(tally.failedFeatures, features);
    if ((position?.round ?? 0) < MEETING_ROUNDS)
      for (const pair of pairsIn(subject.tree, meetings, new Set(features))) tally.pairs.add(pair);
  }
}

/** The part of a tally that depends on the symptoms, when nothing has been counted. */
export const noFailures = (): Pick<Tally, 'overlaps' | 'failedFeatures' | 'firstTrees'> => ({
  overlaps: {},
  failedFeatures: {},
  firstTrees: {},
});
