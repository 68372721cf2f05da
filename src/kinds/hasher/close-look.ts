import { twinOf } from '../../../generators/dimensions/twin.js';
import { pool, renumber } from '../../../generators/pool.js';
import type { Case } from '../../case/case.js';
import { below, byId, nest, newestFirst, only } from '../../tree/edit.js';
import { plainName } from '../../tree/paths.js';
import { byteCount, file, isUnreadable, type Tree } from '../../tree/tree.js';
import type { Sample, Suite } from '../kind.js';
import { type HasherTrait, traitCases } from './traits.js';
import { cutDown, isFullRound, twinsOf } from './twins.js';

/** This many trees share one base digest. */
const TREES_PER_BASE = 12;

const isSmall = ({ tree }: Case): boolean => byteCount(tree) < 2 ** 16;

/** A hash function can be wrong on one length of its whole input. These trees have each length modulo 64 in turn. */
const ofLength = (length: number): Case => ({ check: 'oracle', tree: [file(1, 'a'.repeat(1 + (length % 64)), '1')] });

const traitTwinsOf = ({ subject: { tree }, lead }: Sample, traits: readonly HasherTrait[]): Case[] =>
  tree.some(isUnreadable)
    ? []
    : traits.filter(({ feature }) => !lead || lead.name === feature).flatMap((trait) => traitCases(trait, tree));

/** One tree that holds each of these twins in a directory of its own. With an oracle, that does for all their runs. */
function allTwinsAtOnce(cases: readonly Case[]): Case {
  const nested = cases.map((subject, index) => ({
    check: 'oracle',
    tree: nest(twinOf(cutDown(subject)) ?? [], plainName(index)),
  }));
  return pool([{ check: 'oracle', tree: [] }, ...nested], []);
}

/** A feature such as "one name in several directories" needs entries besides the edited one. They are among the newest. */
const NEWEST_KEPT = 8;

function neededBy(cases: readonly Case[]): Tree {
  const tree = cases[0]?.tree ?? [];
  return only(tree, [...cases.flatMap((subject) => cutDown(subject).tree), ...newestFirst(tree).slice(0, NEWEST_KEPT)]);
}

/** The twins of several trees, as edits of one tree that holds what they need. Its digest then has to be taken only once. */
function onOneBase(groups: readonly (readonly Case[])[]): Case[] {
  const bases = groups.map((cases) => ({ check: '', tree: neededBy(cases) }));
  const { tree } = pool([{ check: '', tree: [] }, ...bases], []);
  return groups.flatMap((cases, index) =>
    cases.map((subject) => {
      const moved = {
        ...subject,
        tree,
        edit: subject.edit && { ...subject.edit, entry: renumber(index + 1, subject.edit.entry) },
      };
      return twinOf(moved) ? moved : subject;
    }),
  );
}

/** A bug can depend on where an entry is in its tree, so the twins of everyday features, of counts and of later rounds keep their trees whole. */
const canShareBase = ({ lead, position, subject }: Sample): boolean =>
  lead !== undefined &&
  !lead.everyday &&
  !lead.range &&
  !lead.alone &&
  !lead.unnamed &&
  isFullRound(position?.round ?? -1) &&
  isSmall(subject);

/**
 * Two names collide only if no other sorts between them. So in the first round, each name that is
 * edited gets a directory to itself.
 */
function groupsOf({ lead, position, index }: Sample, cases: readonly Case[]): (readonly Case[])[] {
  if (lead?.part?.axis !== 'name' || position?.round !== 0) return [cases];
  return cases.map((subject, number) => {
    const entry = byId(subject.tree, subject.edit?.entry);
    const alone = entry ? only(subject.tree, [entry, ...below(subject.tree, entry).slice(0, 1)]) : subject.tree;
    const nested = { ...subject, tree: nest(alone, `n${plainName(index)}x${plainName(number)}`) };
    return [twinOf(nested) ? nested : subject];
  });
}

/** The twins. With an oracle that the tool agrees with, all those of a pool take one run, and `stands` is told which they were. */
export function closeLookOf(
  agrees: boolean,
  traits: readonly HasherTrait[],
  stands: WeakMap<Case, string[]>,
): Suite['closeLook'] {
  if (!agrees)
    return {
      size: (round) => (round === 1 ? 0 : TREES_PER_BASE),
      *cases(samples) {
        const casesOf = (sample: Sample): Case[] => [...traitTwinsOf(sample, traits), ...twinsOf(sample)];
        yield* samples.filter((sample) => !canShareBase(sample)).flatMap(casesOf);
        yield* onOneBase(samples.filter(canShareBase).flatMap((sample) => groupsOf(sample, casesOf(sample))));
      },
    };
  return {
    size: (round) => (isFullRound(round) ? Number.POSITIVE_INFINITY : 0),
    *cases(samples, round) {
      yield* samples.flatMap((sample) => traitTwinsOf(sample, traits));
      if (round > 0)
        return yield* samples.flatMap(({ position }) =>
          position && position.slot < 64 ? [ofLength(position.slot)] : [],
        );
      const twins = samples.flatMap(twinsOf).filter(isSmall);
      const pooled = allTwinsAtOnce(twins);
      stands.set(
        pooled,
        twins.map(({ check }) => check),
      );
      yield pooled;
    },
  };
}
