import { severityRank, signatureOf } from '../case/problem.js';
import { joinKin } from './kin.js';
import { type Key, nameOfKey } from './symptom.js';

/** What grouping needs to know of a symptom. */
export interface Groupable {
  readonly key: Key;
  readonly severity: string;
  readonly dataLoss?: boolean;
  /** The size of its smallest case. */
  readonly weight: number;
}

/** The symptoms of one bug. */
export interface Cause<S extends Groupable> {
  readonly id: string;
  /** The most general symptom: the others are folded into it. */
  readonly root: S;
  /** The one with the smallest case comes first. */
  readonly symptoms: readonly S[];
  readonly worst: S;
}

export const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z0-9.]+/g, '-')
    .replace(/^[-.]+|-+$/g, '');

/** The features of a trigger that are about what the tool was given, and not about how it was run. */
const essentials = ({ trigger }: Key): Key['trigger'] => trigger.filter(({ circumstance }) => !circumstance);

/** It leaves out how the tool fails, since one mistake can fail in many ways and a run meets only some. */
export function idOfKey(key: Key): string {
  const named = essentials(key).length > 0 ? essentials(key) : key.trigger;
  return slug(named.length === 0 ? key.clause : named.map(({ id, name }) => id ?? name).join('.'));
}

type Measure = (symptom: Groupable) => number | boolean | undefined;

/** Compares by each measure in turn, and then by name, so that the order in which symptoms were found never matters. */
const by =
  (...measures: Measure[]) =>
  (a: Groupable, b: Groupable): number => {
    const differences = measures.map((measure) => Number(measure(a) ?? 0) - Number(measure(b) ?? 0));
    return differences.find((difference) => difference !== 0) ?? (nameOfKey(a.key) < nameOfKey(b.key) ? -1 : 1);
  };

const isEveryday = ({ key }: Groupable): boolean => key.trigger.length === 0;
const isVague: Measure = ({ key }) => key.vague;
const isFatal: Measure = ({ key }) => key.fatal;
const needCount: Measure = ({ key }) => key.needs.length + key.everydayNeeds.length;
const harm: Measure = (symptom) => (symptom.dataLoss ? -1 : severityRank(symptom));
const includesAll = (all: readonly string[], some: readonly string[]): boolean =>
  some.every((name) => all.includes(name));

/** Whether the bug behind `root` accounts for `guest` too. */
function explains({ key: root, ...host }: Groupable, { key: guest, dataLoss }: Groupable): boolean {
  // A syncer that keeps stale entries also keeps the temporary file of a killed run. That is no second bug.
  if (root.trigger.some(({ mimickedBy }) => mimickedBy?.includes(signatureOf(guest)))) return true;
  // A bug that shows on every tree would swallow all the others, so it takes only those that break its own clause.
  if (root.trigger.length === 0) {
    const isAlike =
      root.clause === guest.clause &&
      (root.detail === guest.detail || (guest.trigger.length === 0 && !root.singleCause));
    return isAlike && (guest.trigger.length === 0 || includesAll(guest.everydayNeeds, root.everydayNeeds));
  }
  // Lost data must not hide behind a milder fault that needs less.
  if (dataLoss && !host.dataLoss && guest.trigger.length > root.trigger.length) return false;
  // A hasher that skips symlinks also fails on dangling ones. The narrower trigger has the broader one among its needs.
  const trigger = guest.vague && essentials(root).length > 0 ? essentials(root) : root.trigger;
  return includesAll(
    guest.needs,
    trigger.map(({ name }) => name),
  );
}

/** "The digest differs from the oracle's" on every tree belongs to a clearer failure on every tree, such as a leak of mtimes. */
function hostOfVague<S extends Groupable>(groups: readonly S[][], guest: S): S[] | undefined {
  const fit = by(
    ({ key }) => !includesAll(guest.key.everydayNeeds, key.everydayNeeds),
    ({ key }) => key.trigger.length === 0,
  );
  const [host] = groups
    .flatMap(([root]) => (root && !root.key.fatal && essentials(root.key).length === 0 ? [root] : []))
    .sort(fit);
  return groups.find(([root]) => root === host);
}

const isVagueEveryday = (symptom: Groupable): boolean => symptom.key.vague === true && isEveryday(symptom);
const GENERAL_FIRST = by(
  isVagueEveryday,
  ({ key }) => key.singleCause,
  ({ key }) => key.needs.length,
  isVague,
  isFatal,
  severityRank,
  needCount,
);

/** Each symptom joins the first more general one that explains it. */
function fold<S extends Groupable>(symptoms: readonly S[]): S[][] {
  let groups: S[][] = [];
  for (const symptom of symptoms.toSorted(GENERAL_FIRST)) {
    const hosts = groups.filter(([root]) => root && explains(root, symptom));
    const host =
      hosts.find(([root]) => root?.key.clause === symptom.key.clause) ??
      hosts[0] ??
      (isVagueEveryday(symptom) ? hostOfVague(groups, symptom) : undefined);
    // Two symptoms that need as much come in either order. "A long path" may come after "a long name", and still explains it.
    const isGuest = ([root]: S[]): boolean =>
      root?.key.needs.length === symptom.key.needs.length && !isEveryday(symptom) && explains(symptom, root);
    if (host) host.push(symptom);
    else groups = [...groups.filter((group) => !isGuest(group)), [symptom, ...groups.filter(isGuest).flat()]];
  }
  return groups;
}

/**
 * The symptom to show comes first. It is the smallest, unless one more entry shows data being lost. Of two that are
 * as small and as severe, it is the one that the cause is named after.
 */
function clearestFirst<S extends Groupable>(group: readonly S[], root: S): S[] {
  return group.toSorted(
    by(
      isVague,
      ({ key }) => key.singleCause,
      ({ weight, dataLoss }) => weight - Number(dataLoss ?? false),
      harm,
      (symptom) => symptom !== root,
      needCount,
      isFatal,
    ),
  );
}

/** Folds symptoms into causes: worst first, and then those on everyday trees first. */
export function groupSymptoms<S extends Groupable>(symptoms: readonly S[]): Cause<S>[] {
  const ids = new Set<string>();
  const causes = joinKin(fold(symptoms)).flatMap((group): Cause<S>[] => {
    const [root] = group;
    const [worst] = group.toSorted(by(harm, isVague));
    if (!root || !worst) return [];
    const plain = idOfKey(root.key);
    const id = ids.has(plain) ? slug(`${plain}.${nameOfKey(root.key)}`) : plain;
    ids.add(id);
    return [{ id, root, worst, symptoms: clearestFirst(group, root) }];
  });
  const isRare = ({ root }: Cause<S>): number => Number(essentials(root.key).length > 0);
  return causes.sort(
    (a, b) => Number(harm(a.worst)) - Number(harm(b.worst)) || isRare(a) - isRare(b) || (a.id < b.id ? -1 : 1),
  );
}
