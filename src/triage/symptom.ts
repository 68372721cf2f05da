import { hash } from 'node:crypto';
import type { CaseFeature } from '../../generators/dimensions/dimension.js';
import type { Family } from '../../generators/families.js';
import { broaderThan } from '../../generators/feature.js';
import type { Space, Trigger } from '../../generators/space.js';
import type { Case } from '../case/case.js';
import { type Failure, signatureOf } from '../case/problem.js';
import { cached } from '../tree/tree.js';

/** What symptoms are told apart and grouped by. It is plain data, so that shards can be merged without running anything. */
export interface Key extends Pick<Failure, 'clause' | 'detail' | 'mechanism' | 'vague' | 'fatal' | 'singleCause'> {
  /** The narrowest features that it needs, everyday ones aside. */
  readonly trigger: { name: string; id?: string; circumstance?: boolean; families: Family[]; mimickedBy?: string[] }[];
  readonly onOneEntry?: boolean;
  /** Every feature whose removal cures the smallest case, the everyday ones apart, and those of its failing equivalent. */
  readonly needs: string[];
  readonly everydayNeeds: string[];
}

/** One way in which the tool fails, shrunk and explained. */
export interface Symptom {
  readonly key: Key;
  /** On the smallest case. */
  readonly failure: Failure;
  /** Without rare features, it is the everyday ones that the smallest case needs. */
  readonly trigger: Trigger;
  /** Words that are more exact than a feature's own, by its name: "a file of 65,537 bytes or more". */
  readonly exactly: Readonly<Record<string, string>>;
  /** Where in the tree it has to be, if that matters. */
  readonly place?: string;
  /** A plainer case that fails too, though in another way or for a known reason. */
  readonly equivalent?: Case;
  /** Time ran out, so a smaller case may exist. */
  readonly unfinished: boolean;
}

export const nameOfKey = cached((key: Key): string => {
  const features = key.trigger.length > 0 ? key.trigger.map(({ name }) => name) : key.everydayNeeds;
  return [signatureOf(key), features.join(key.onOneEntry ? '+' : '.')].filter(Boolean).join('.');
});

/** Those of the needed features that no other implies, by the catalogue's word or because it cannot outlive the other here. */
function narrowest(subject: Case, needed: readonly CaseFeature[], space: Space): CaseFeature[] {
  const broader = broaderThan(needed, space.catalogue);
  const candidates = needed.filter(({ name }) => !broader.has(name));
  const without = new Map(candidates.map((feature) => [feature, feature.remove(subject, feature.find(subject) ?? [])]));
  const outlives = (a: CaseFeature, b: CaseFeature): boolean => a.find(without.get(b) ?? subject) !== undefined;
  const narrow = candidates.filter(
    (a) => !candidates.some((b) => !a.hasCoarseCure && !b.hasCoarseCure && outlives(a, b) && !outlives(b, a)),
  );
  return narrow.length > 0 ? narrow : candidates;
}

function meetOnOneEntry(subject: Case, features: readonly CaseFeature[]): boolean {
  const [first = [], ...others] = features
    .map((feature) => feature.find(subject) ?? [])
    .filter(({ length }) => length > 0);
  return others.length > 0 && first.some((id) => others.every((ids) => ids.includes(id)));
}

/** The same for two failures that differ in nothing but their flags. */
const evidenceOf = ({ expected, actual, case: { tree, operands = [] } }: Failure): string =>
  hash(
    'sha1',
    JSON.stringify([
      expected,
      actual,
      tree.map(({ type }) => type).sort(),
      operands.map(({ tail, ending }) => [tail, ending]),
    ]),
  ).slice(0, 8);

/** The key and the trigger of a smallest failure, from the features whose removal cures it. */
export function identify(
  failure: Failure,
  curing: readonly CaseFeature[],
  space: Space,
): Pick<Symptom, 'key' | 'trigger'> {
  const { clause, detail, mechanism, vague, fatal, singleCause } = failure;
  const narrow = narrowest(
    failure.case,
    curing.filter(({ everyday }) => !everyday),
    space,
  );
  const decisive = narrow.filter((feature) => feature.decisive);
  const rare = decisive.length > 0 ? decisive : narrow;
  const needs = curing.filter((feature) => !feature.blunt || rare.includes(feature));
  const everyday = needs.filter((feature) => feature.everyday);
  const onOneEntry = meetOnOneEntry(failure.case, rare) || undefined;
  return {
    key: {
      clause,
      detail,
      mechanism,
      vague,
      fatal,
      singleCause,
      trigger: rare.map(({ name, id, circumstance, families = [], mimickedBy, likelyIn = [clause] }) => ({
        name,
        id,
        circumstance,
        families: families.map((family) =>
          family.needsSameEvidence ? { ...family, name: `${family.name}-${evidenceOf(failure)}` } : family,
        ),
        mimickedBy: mimickedBy && likelyIn.includes(clause) ? [...mimickedBy] : undefined,
      })),
      onOneEntry,
      needs: needs.filter((feature) => !feature.everyday).map(({ name }) => name),
      everydayNeeds: everyday.map(({ name }) => name),
    },
    trigger: { features: rare.length > 0 ? rare : everyday, onOneEntry },
  };
}

/** A symptom's trigger again, from its key and its smallest case. This is how a symptom crosses to another thread. */
export function triggerOf(key: Key, smallest: Case, space: Space): Trigger {
  const needed = space.catalogue.filter(({ name }) => key.needs.includes(name) || key.everydayNeeds.includes(name));
  const known = [
    ...needed,
    ...space.dimensions.flatMap(({ leftovers }) => leftovers?.(smallest, needed) ?? []),
    COINCIDENCE,
  ];
  const names = key.trigger.length > 0 ? key.trigger.map(({ name }) => name) : key.everydayNeeds;
  return { features: known.filter(({ name }) => names.includes(name)), onOneEntry: key.onOneEntry };
}

/** Stands for the trigger of a failure that one more file cures, as when a hash function is wrong on one length of its input. */
export const COINCIDENCE: CaseFeature = {
  name: 'coincidence',
  words: 'just this tree (one more file cures it)',
  likely: 'The bug depends on a total or a position, such as the length of all the names, or which entry comes last.',
  find: () => undefined,
  remove: (subject) => subject,
};
