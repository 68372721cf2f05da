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

/** Where this many of a close family fail in one way, one that also fails in a worse way is still one of them. */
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

function areKin(first: Group, second: Group, all: readonly Group[]): boolean {
  const [a, b] = [first[0]?.key, second[0]?.key];
  if (a?.mechanism !== undefined && a.mechanism === b?.mechanism) return true;
  if (triggerOf(first).length + triggerOf(second).length > 0 && idsOf(first) === idsOf(second)) return true;
  const areRare = triggerOf(first).length > 0 && triggerOf(second).length > 0;
  return areRare && shareSignatures(first, second) && covers(first, second, all) && covers(second, first, all);
}

/** The group that names a clan: a family's typical feature, or else the one that most mistakes hit, a newline before a carriage return. */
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
  let clans: S[][][] = [];
  for (const group of groups) {
    const isKin = (member: Group): boolean => areKin(member, group, groups);
    const keepsApart = triggerOf(group).some(({ families }) => families.some((family) => family.keepsApart));
    const related = keepsApart
      ? clans.filter((clan) => clan.every(isKin)).slice(0, 1)
      : clans.filter((clan) => clan.some(isKin));
    clans = [...clans.filter((clan) => !related.includes(clan)), [...related.flat(), group]];
  }
  const position = (clan: S[][]): number => Math.min(...clan.map((group) => groups.indexOf(group)));
  return clans.sort((a, b) => position(a) - position(b)).map((clan) => clan.sort(typicalFirst).flat());
}
