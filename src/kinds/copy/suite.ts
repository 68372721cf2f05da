import { UNSEEN_EDITS } from '../../../generators/dimensions/change-features.js';
import type { Case } from '../../case/case.js';
import type { Conditions } from '../../case/conditions.js';
import type { Failure, Problem } from '../../case/problem.js';
import type { Lab } from '../../execute/lab.js';
import type { Tool } from '../../execute/tool.js';
import { probeAbilities } from '../../host/abilities.js';
import { DIFFERENCES } from '../../tree/differences.js';
import { addFile, replace } from '../../tree/edit.js';
import { parentOf } from '../../tree/paths.js';
import { pointee } from '../../tree/resolve.js';
import { byPath, filesOf, isSymlink, type Tree } from '../../tree/tree.js';
import { notCheckedOf, omissionsOf } from '../by-design.js';
import {
  type Check,
  type Kind,
  type Omission,
  type Suite,
  type SuiteOptions,
  TRIAL_TREE,
  type Trait,
} from '../kind.js';
import { checkOfOracle, eachCheck } from '../shell-oracle.js';
import { refusedSpecials } from '../specials.js';
import { BASICS, type Expectations, ROOT_MODE } from './judge.js';
import { COPY_TRAITS, type CopyTrait, OWN_INODES, SPECIAL_FILES, TRAIT_PROBE } from './traits.js';

/** A kind of tool that must leave a copy of `{tree}` in `{out}`. */
export interface Copying extends Pick<Kind, 'name' | 'commands' | 'outExists' | 'resumes' | 'clauses' | 'traits'> {
  readonly oracle: Tool;
  /** Writes a tree and has the tool copy it once. It resolves to the problems of a run that did not go well. */
  copy(lab: Lab, tree: Tree): Promise<Problem[] | undefined>;
  /** The shell oracle is put through the first of these. */
  checks(expectations: Expectations, options: SuiteOptions): [Check, ...Check[]];
  /** Whether `{out}` is on a second device in a round. Traits are probed as in the first. */
  crossesDevices?(round: number): boolean;
  readonly without?: readonly Omission[];
  notChecked?(options: SuiteOptions): NonNullable<Suite['notChecked']>;
}

/** Required, it makes an edit that keeps the size and the second of the mtime count. A quick check passes over those by design. */
const QUIET_EDITS = 'quiet-edits';

const traitOf = ({ name, words }: Pick<CopyTrait, 'name' | 'words'>, holds: boolean): Trait => {
  const ownInodes = holds ? 'shares no inodes with the source' : 'shares inodes with the source';
  return { name, holds, words: name === OWN_INODES ? ownInodes : `${holds ? 'keeps' : 'loses'} ${words}` };
};

/** What the tool keeps on a tree that has every trait. A tool that fails on the link is asked again without it. */
async function probeTraits(
  lab: Lab,
  kind: Copying,
  possible: readonly CopyTrait[],
): Promise<{ traits: Trait[]; nests: boolean }> {
  for (const probe of [TRAIT_PROBE, TRAIT_PROBE.slice(0, -1)]) {
    if (await kind.copy(lab, probe)) continue;
    const { root, tree } = await lab.read('out');
    const nests = !byPath(tree).has('a') && filesOf(tree).some(({ path }) => `/${path}`.endsWith('/tree/a'));
    // A file that is not there at all says nothing of what would be kept with it.
    if (filesOf(probe).some(({ path }) => !byPath(tree).has(path))) return { traits: [], nests };
    const keepsLinks = tree.some(isSymlink);
    const judged = possible.filter(({ name }) => name !== SPECIAL_FILES && (keepsLinks || name !== 'link-mtimes'));
    const rootMode = traitOf(
      { name: ROOT_MODE, words: "the root's mode" },
      root?.type === 'directory' && root.mode === 0o700,
    );
    return { traits: [...judged.map((trait) => traitOf(trait, !trait.lost(probe, tree))), rootMode], nests };
  }
  return { traits: [], nests: false };
}

/** For a tool whose whole copy lands in a folder below `{out}`, where every path would differ. */
function nestingSuite(check: Check): Suite {
  const likely =
    "The root's own name or path is kept. Give the tool what is in it, as with tar -C {tree} . or {tree}/.";
  const run: Check['run'] = async (lab, subject) =>
    (await check.run(lab, subject)).map((problem) => ({ ...problem, likely }));
  return { checks: [{ ...check, run }], failsTrial: true, opening: [{ check: check.name, tree: TRIAL_TREE }] };
}

/** Shrinking leaves a link dangling where it can. A tool that fails on it may do worse with one that leads to a file. */
function withLiveLinks({ case: subject, fatal }: Failure): Case[] {
  const [link] = subject.tree.filter(isSymlink);
  if (!fatal || !subject.history || !link || pointee(subject.tree, link)) return [];
  const [tree] = addFile(subject.tree, parentOf(link.path), 'target');
  return [{ ...subject, tree: replace(tree, { ...link, target: 'target' }) }];
}

async function prepare(kind: Copying, plain: Lab, options: SuiteOptions): Promise<Suite> {
  const { box, abilities } = plain.stage;
  const hasSecondDevice = box.outFolder !== box.folder;
  const lab = plain.with({ conditions: { 'other-device': kind.crossesDevices?.(0) } });
  lab.begin([]);
  const there = hasSecondDevice ? await probeAbilities(box, '/') : abilities;
  const possible = COPY_TRAITS.filter(({ needs }) => !needs || (abilities[needs] && there[needs]));
  const { traits, nests } = await probeTraits(
    lab.with({ conditions: { 'other-device': kind.crossesDevices?.(0), 'private-root': true } }),
    kind,
    possible,
  );
  if (nests) return nestingSuite(kind.checks(BASICS, options)[0]);

  const specials = await refusedSpecials(
    lab,
    async (_, { tree }) => {
      const problems = await kind.copy(lab, tree);
      const fifos = COPY_TRAITS.filter(({ name }) => name === SPECIAL_FILES && !problems && byPath(tree).has('b'));
      for (const trait of fifos) traits.push(traitOf(trait, !trait.lost(tree, (await lab.read('out')).tree)));
      return problems ?? [];
    },
    options,
  );
  const holds = (name: string): boolean | undefined => traits.find((trait) => trait.name === name)?.holds;
  const isKept = ({ name, allOrNothing }: CopyTrait): boolean =>
    options.require.includes(name) ||
    (allOrNothing === true && holds(name) === true && !(options.followsLinks && name === 'hard-links'));
  const expectations = { ...options, kept: possible.filter(isKept), required: options.require };
  const checks = kind.checks(expectations, options);
  const oracleCheck = checkOfOracle(kind.oracle, kind.checks(BASICS, options)[0]);
  // A copy that is made of hard links cannot reach another device.
  const crosses = hasSecondDevice && holds(OWN_INODES) !== false;
  const conditions = (round: number): Conditions => ({
    'other-device': crosses && kind.crossesDevices?.(round),
    'private-root': options.require.includes(ROOT_MODE) && round % 2 === 0,
  });
  const hasHistory = checks.some(({ history }) => history) && !options.require.includes(QUIET_EDITS);
  return {
    checks,
    oracleCheck,
    related: withLiveLinks,
    cases: eachCheck([...checks, oracleCheck], conditions),
    traits: [...traits, ...specials.traits],
    without: [
      ...specials.without,
      ...omissionsOf(options),
      ...(kind.without ?? []),
      {
        features: hasHistory ? UNSEEN_EDITS : [],
        why: `a quick check passes over such an edit by design; see --require ${QUIET_EDITS}`,
      },
    ],
    notChecked: [
      ...COPY_TRAITS.filter((trait) => !possible.includes(trait)).map(({ words }) => ({
        what: words,
        why: 'a filesystem of this run has none',
      })),
      ...(kind.crossesDevices && !crosses
        ? [
            {
              what: 'a destination on another device',
              why: hasSecondDevice ? 'the tool makes hard links' : 'no second filesystem was found; see --out-workdir',
            },
          ]
        : []),
      ...(kind.notChecked?.(options) ?? []),
      ...notCheckedOf(options),
    ],
  };
}

export function copyingKind(kind: Copying): Kind {
  const traits = [...COPY_TRAITS.map(({ name }) => name), ROOT_MODE, QUIET_EDITS, ...(kind.traits ?? [])];
  return {
    ...kind,
    traits,
    clauses: [...DIFFERENCES, ...(kind.clauses ?? [])],
    trial: async (lab, { tree }: Case) => (await kind.copy(lab, tree)) ?? [],
    prepare: (lab, options) => prepare(kind, lab, options),
  };
}
