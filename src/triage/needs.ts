import type { CaseFeature } from '../../generators/dimensions/dimension.js';
import type { Space, Trigger } from '../../generators/space.js';
import type { Case } from '../case/case.js';
import type { Failure } from '../case/problem.js';
import { addFile, nest, renameThese } from '../tree/edit.js';
import { grouped } from '../tree/numbers.js';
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

/** Whether a failure needs a feature: without it, and without the known triggers, the case passes or cannot exist. */
async function isCuredWithout(feature: CaseFeature, subject: Case, setting: Setting): Promise<boolean> {
  const { experiment, space, known } = setting;
  const removed = feature.remove(subject, feature.find(subject) ?? []);
  if (!removed) return true;
  const alone = [{ features: [feature] }];
  // A twin may have the feature whatever the tree holds, as when an edit makes a link dangle.
  const isGoneFromTree = !feature.find(removed) && space.fits(removed) && space.allows(removed, known);
  const clean = space.without(removed, [...alone, ...known]) ?? (isGoneFromTree ? removed : undefined);
  // A link can only become a file. If every file is known to fail, the experiment cannot be made, and shows no need.
  if (!clean) return !space.has(removed, known) || !space.without(removed, alone);
  // If keeping a known trigger out took entries away, a cure would prove nothing about this feature.
  if (clean.tree.length < removed.tree.length && !feature.everyday) return known.length === 0;
  return !(await experiment.failureOf(clean));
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

/** Whether it matters where the entries are. It moves them into a directory, and adds a file after them. */
async function placeOf(subject: Case, isRare: boolean, setting: Setting): Promise<string | CaseFeature | undefined> {
  const { tree } = subject;
  // A tree with no file can be cured by any file, and is better described by what it has.
  if (filesOf(tree).length === 0 || subject.operands || subject.patterns) return undefined;
  if (!(await isCuredBy(nest(withFile(tree, 'zzz'), 'y'), subject, setting))) return undefined;
  if (!(await isCuredByAnyFile(subject, setting))) return 'at the top of the tree';
  if (!(await isCuredBy(withFile(tree, 'zzzzz'), subject, setting))) return undefined;
  // Any further file cures it. Either its entry must come last, or it depends on a total, such as the length of all the
  // names. One more byte in a name changes that total, and leaves the entry last.
  const longer = [(name: string) => `${name}a`, (name: string) => `a${name}`].map((lengthen) =>
    renameThese(tree, tree.slice(-1), lengthen),
  );
  const cures = isRare ? await filtered(longer, (other) => isCuredBy(other, subject, setting)) : longer;
  return cures.length < longer.length ? 'as the last entry' : COINCIDENCE;
}

/** The size, count or depth that shrinking ended at. */
interface Amount {
  readonly feature: string;
  readonly words: string;
  /** With one more, the case passes. */
  readonly isExact: boolean;
}

async function amountsOf(features: readonly CaseFeature[], subject: Case, setting: Setting): Promise<Amount[]> {
  const measured = features.flatMap(({ name, measure }) => (measure ? [{ name, ...measure(subject) }] : []));
  return Promise.all(
    measured.map(async ({ name, words, amount, grown }) => {
      const isExact = await isCuredBy(grown.tree, subject, setting);
      const number = grouped(amount);
      return { feature: name, words: isExact ? words(`exactly ${number}`) : `${words(number)} or more`, isExact };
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

/**
 * Finds by experiment what a smallest failure needs: each feature is taken away in turn, and those that cure it count.
 * The result `isDoubtful` if no feature of the catalogue says it all, which is also what shrinking a race leaves behind.
 */
export async function explain(
  failure: Failure,
  unfinished: boolean,
  setting: Setting,
): Promise<Symptom & { isDoubtful: boolean }> {
  const { space } = setting;
  const subject = failure.case;
  const cures = (feature: CaseFeature): Promise<boolean> => isCuredWithout(feature, subject, setting);
  const needed = failure.singleCause ? [] : await filtered(space.featuresIn(subject), cures);
  // The finer experiments would say nothing on a case that is not the smallest.
  if (failure.singleCause || unfinished)
    return { ...identify(failure, needed, space), failure, exactly: {}, unfinished, isDoubtful: false };

  const candidates = space.dimensions.flatMap((dimension) => dimension.leftovers?.(subject, needed) ?? []);
  const leftovers = await filtered(candidates, cures);
  const identity = identify(failure, [...needed, ...leftovers], space);
  const { features } = identity.trigger;
  const amounts = await amountsOf(features, subject, setting);
  // An exact count, or a name that means something as a whole, is cured by any change, and says enough as it is.
  const saysEnough = amounts.some(({ isExact }) => isExact) || features.some((one) => one.decisive || one.wholeNames);
  const place = saysEnough ? undefined : await placeOf(subject, identity.key.trigger.length > 0, setting);
  const isCoincidence = place === COINCIDENCE;
  const { key, trigger } = isCoincidence ? identify(failure, [COINCIDENCE], space) : identity;
  const equivalent = await failingEquivalentOf(subject, failure, setting);
  const ofEquivalent = equivalent ? space.featuresIn(equivalent).filter(({ everyday }) => !everyday) : [];
  return {
    key: { ...key, needs: [...new Set([...key.needs, ...ofEquivalent.map(({ name }) => name)])] },
    trigger,
    equivalent,
    failure,
    exactly: Object.fromEntries(amounts.map(({ feature, words }) => [feature, words])),
    place: typeof place === 'string' ? place : undefined,
    unfinished,
    isDoubtful: leftovers.length > 0 || isCoincidence,
  };
}
