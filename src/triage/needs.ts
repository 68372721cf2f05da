import type { CaseFeature } from '../../generators/dimensions/dimension.js';
import type { Space, Trigger } from '../../generators/space.js';
import type { Case } from '../case/case.js';
import type { Failure } from '../case/problem.js';
import { addFile, nest, renameThese } from '../tree/edit.js';
import { byPath, filesOf, type Tree } from '../tree/tree.js';
import type { Experiment } from './experiment.js';
import { COINCIDENCE, identify, type Symptom } from './symptom.js';

/** What the experiments on one smallest case go by. `known` is the triggers of the symptoms that fail in the same way. */
export interface Setting {
  readonly experiment: Experiment;
  readonly space: Space;
  readonly known: readonly Trigger[];
}

async function filtered<T>(items: readonly T[], test: (item: T) => Promise<boolean>): Promise<T[]> {
  const verdicts = await Promise.all(items.map(test));
  return items.filter((_, index) => verdicts[index]);
}

async function isCuredWithout(
  feature: CaseFeature,
  subject: Case,
  { experiment, space, known }: Setting,
): Promise<boolean> {
  const removed = feature.remove(subject, feature.find(subject) ?? []);
  // A twin may have the feature whatever the tree holds, as when an edit makes a link dangle.
  const inTreeAlone =
    removed && !feature.find(removed) && space.fits(removed) && space.allows(removed, known) ? removed : undefined;
  const clean = (removed && space.without(removed, [{ features: [feature] }, ...known])) ?? inTreeAlone;
  // If the only way to do without it brings a known trigger, the experiment cannot be made.
  if (removed && !clean && space.has(removed, known) && space.without(removed, [{ features: [feature] }])) return false;
  // If keeping a known trigger out took entries away, a cure would prove nothing about this feature.
  if (removed && clean && clean.tree.length < removed.tree.length && !feature.everyday) return known.length === 0;
  return !clean || !(await experiment.failureOf(clean));
}

/** Whether the case passes with another tree. One that the campaign would not allow proves nothing. */
async function isCuredBy(tree: Tree, subject: Case, { experiment, space, known }: Setting): Promise<boolean> {
  const changed = { ...subject, tree };
  return space.fits(changed) && space.allows(changed, known) && !(await experiment.failureOf(changed));
}

const withFile = (tree: Tree, name: string): Tree => (byPath(tree).has(name) ? tree : addFile(tree, '', name)[0]);

/** Whether one more file, which has nothing to do with it, cures a failure. */
export const isCuredByAnyFile = (subject: Case, setting: Setting): Promise<boolean> =>
  isCuredBy(withFile(subject.tree, 'zzz'), subject, setting);

/** Whether it matters where the entries are: at the top, last, or in just this tree. */
async function placeOf(subject: Case, isRare: boolean, setting: Setting): Promise<string | CaseFeature | undefined> {
  const { tree } = subject;
  // A tree with no file can be cured by any file, and is better described by what it has.
  if (filesOf(tree).length === 0 || subject.operands || subject.patterns) return undefined;
  if (!(await isCuredBy(nest(withFile(tree, 'zzz'), 'y'), subject, setting))) return undefined;
  if (!(await isCuredByAnyFile(subject, setting))) return 'at the top of the tree';
  if (!(await isCuredBy(withFile(tree, 'zzzzz'), subject, setting))) return undefined;
  // A total does not survive one more byte in a name. If the failure does, it needs its entry to be the last.
  const longer = [(name: string) => `${name}a`, (name: string) => `a${name}`].map((lengthen) =>
    renameThese(tree, tree.slice(-1), lengthen),
  );
  const cures = isRare ? await filtered(longer, (other) => isCuredBy(other, subject, setting)) : longer;
  return cures.length < longer.length ? 'as the last entry' : COINCIDENCE;
}

/** For each feature that is a range: the amount that shrinking ended at, and whether one more fails too. */
async function amountsOf(
  features: readonly CaseFeature[],
  subject: Case,
  setting: Setting,
): Promise<[string, string, boolean][]> {
  const measured = features.flatMap((feature) =>
    feature.measure ? [{ name: feature.name, ...feature.measure(subject) }] : [],
  );
  return Promise.all(
    measured.map(async ({ name, words, amount, grown }): Promise<[string, string, boolean]> => {
      const isOnly = await isCuredBy(grown.tree, subject, setting);
      const number = amount.toLocaleString('en');
      return [name, isOnly ? words(`exactly ${number}`) : `${words(number)} or more`, isOnly];
    }),
  );
}

/** Whether an equivalent's failure can be the same bug: it needs the flags too or, with none, breaks the same clause. */
async function failsAlike(plainer: Case, { clause }: Failure, { experiment }: Setting): Promise<boolean> {
  const clauses = await experiment.clausesBrokenBy(plainer);
  if (!plainer.flags?.length) return clauses.includes(clause);
  return clauses.length > 0 && (await experiment.clausesBrokenBy({ ...plainer, flags: [] })).length === 0;
}

/** The plainest case that tools treat just like this one, and that fails too. Whatever explains that one explains this. */
async function failingEquivalentOf(subject: Case, failure: Failure, setting: Setting): Promise<Case | undefined> {
  const { space } = setting;
  for (const plainer of space
    .equivalents(subject, 1)
    .filter((one) => space.isSimpler(one, subject) && space.allows(one)))
    if (await failsAlike(plainer, failure, setting))
      return (await failingEquivalentOf(plainer, failure, setting)) ?? plainer;
  return undefined;
}

/** Finds by experiment what a smallest failure needs: each feature is taken away in turn, and those that cure it count. */
export async function explain(
  failure: Failure,
  unfinished: boolean,
  setting: Setting,
): Promise<Symptom & { isDoubtful: boolean }> {
  const { space } = setting;
  const subject = failure.case;
  const cures = (feature: CaseFeature): Promise<boolean> => isCuredWithout(feature, subject, setting);
  const needed = failure.singleCause ? [] : await filtered(space.featuresIn(subject), cures);
  const isSettled = failure.singleCause || unfinished;
  const leftovers = isSettled
    ? []
    : await filtered(
        space.dimensions.flatMap((one) => one.leftovers?.(subject, needed) ?? []),
        cures,
      );
  const identity = identify(failure, [...needed, ...leftovers], space);
  const amounts = isSettled ? [] : await amountsOf(identity.trigger.features, subject, setting);
  const isRare = identity.key.trigger.length > 0;
  const isPlaced =
    isSettled ||
    amounts.some(([, , isOnly]) => isOnly) ||
    identity.trigger.features.some(({ decisive, wholeNames }) => decisive || wholeNames);
  const place = isPlaced ? undefined : await placeOf(subject, isRare, setting);
  const { key, trigger } = typeof place === 'object' ? identify(failure, [place], space) : identity;
  const equivalent = isSettled ? undefined : await failingEquivalentOf(subject, failure, setting);
  const alsoHas = equivalent
    ? space
        .featuresIn(equivalent)
        .filter(({ everyday }) => !everyday)
        .map(({ name }) => name)
    : [];
  return {
    key: { ...key, needs: [...new Set([...key.needs, ...alsoHas])] },
    trigger,
    equivalent,
    failure,
    exactly: Object.fromEntries(amounts.map(([name, words]) => [name, words])),
    place: typeof place === 'string' ? place : undefined,
    unfinished,
    isDoubtful: leftovers.length > 0 || typeof place === 'object',
  };
}
