import type { Family } from '../../generators/families.js';
import { severityRank, signatureOf } from '../case/problem.js';
import type { Key } from './symptom.js';

// One mistake often shows on several features, none of which implies another: a tool that splits
// names into words fails on a space, a tab and a newline. Such groups of symptoms are joined here.

interface Member {
  readonly key: Key;
  readonly severity: string;
}

/** The first of a group is its root. */
type Group = readonly Member[];

/** If a space, a tab and a newline are all refused, they are one bug, even though the tab also loses a file. It takes this many. */
const CLASS_OF = 3;

const triggerOf = ([root]: Group): Key['trigger'] => root?.key.trigger ?? [];
const worstOf = (group: Group): number => Math.min(...group.map(severityRank));

/** Whether all the ways in which one group fails are among those of the other. */
function shareSignatures(first: Group, second: Group): boolean {
  const [a = [], b = []] = [first, second].map((group) => group.map(({ key }) => signatureOf(key)));
  return a.every((signature) => b.includes(signature)) || b.every((signature) => a.includes(signature));
}

const failAlike = (first: Group, second: Group): boolean =>
  worstOf(first) === worstOf(second) && shareSignatures(first, second);

/** Whether enough groups fail on a family as these two do. */
function hasQuorum(family: Family, first: Group, second: Group, all: readonly Group[]): boolean {
  const members = all.filter((group) =>
    triggerOf(group).some(({ families }) => families.some(({ name }) => name === family.name)),
  );
  const count = (alike: typeof failAlike): number =>
    members.filter((group) => alike(group, first) && alike(group, second)).length;
  return failAlike(first, second)
    ? count(failAlike) >= family.quorum
    : family.quorum < CLASS_OF && count(shareSignatures) >= CLASS_OF;
}

/** Whether each feature of one trigger is in the other, or has a relative there. */
function covers(first: Group, second: Group, all: readonly Group[]): boolean {
  const isRelative = (family: Family): boolean =>
    triggerOf(second).some(({ families }) => families.some(({ name }) => name === family.name)) &&
    hasQuorum(family, first, second, all);
  return triggerOf(first).every(
    ({ name, families }) => triggerOf(second).some((other) => other.name === name) || families.some(isRelative),
  );
}

const idsOf = (group: Group): string =>
  triggerOf(group)
    .map(({ id, name }) => id ?? name)
    .join() ||
  (group[0]?.key.clause ?? '');

/** Two groups are one bug if they have the same telling evidence, the same id, or related triggers that fail alike. */
function areKin(first: Group, second: Group, all: readonly Group[]): boolean {
  const [a, b] = [first[0]?.key, second[0]?.key];
  if (a?.mechanism !== undefined && a.mechanism === b?.mechanism) return true;
  if (triggerOf(first).length + triggerOf(second).length > 0 && idsOf(first) === idsOf(second)) return true;
  const areRare = triggerOf(first).length > 0 && triggerOf(second).length > 0;
  return areRare && shareSignatures(first, second) && covers(first, second, all) && covers(second, first, all);
}

/** Which of the joined groups names them: a family's typical feature, or else the one in most families, as a newline is. */
function typicalFirst(a: Group, b: Group): number {
  const isTypical = (group: Group): boolean =>
    triggerOf(group).some(({ name, families }) => families.some(({ typical }) => typical === name));
  const familyCount = (group: Group): number => triggerOf(group).flatMap(({ families }) => families).length;
  return (
    triggerOf(a).length - triggerOf(b).length ||
    Number(isTypical(b)) - Number(isTypical(a)) ||
    familyCount(b) - familyCount(a) ||
    (idsOf(a) < idsOf(b) ? -1 : 1)
  );
}

/** Joins the groups that have the same telling evidence, or that fail alike on features of one family. */
export function joinKin<S extends Member>(groups: readonly S[][]): S[][] {
  let joined: S[][][] = [];
  for (const group of groups) {
    const isKin = (member: Group): boolean => areKin(member, group, groups);
    const keepsApart = triggerOf(group).some(({ families }) => families.some((family) => family.keepsApart));
    const related = keepsApart
      ? joined.filter((set) => set.every(isKin)).slice(0, 1)
      : joined.filter((set) => set.some(isKin));
    joined = [...joined.filter((set) => !related.includes(set)), [...related.flat(), group]];
  }
  const position = (set: S[][]): number => Math.min(...set.map((group) => groups.indexOf(group)));
  return joined.sort((a, b) => position(a) - position(b)).map((set) => set.sort(typicalFirst).flat());
}
