import type { Case } from '../../src/case/case.js';
import { type ConditionName, type Conditions, keeping, namesIn } from '../../src/case/conditions.js';
import { UNSTABLE } from '../../src/case/problem.js';
import type { Tree } from '../../src/tree/tree.js';
import { strip } from '../feature.js';
import { CATALOGUE } from '../profiles.js';
import type { CaseFeature, Dimension } from './dimension.js';

type Facts = Omit<CaseFeature, 'name' | 'find' | 'remove' | 'within'> & {
  /** The conditions that it cannot help varying too. */
  readonly within?: readonly ConditionName[];
  /** Those of them that are worth trying in its place. */
  readonly simpler?: readonly ConditionName[];
};

const ofTheRoot = (words: string, likely?: string): Facts => ({
  words,
  likely,
  conjunction: 'with',
  decisive: true,
  within: ['root', 'ctime'],
  simpler: ['root'],
});

/** In the order in which they are tried alone. Each one's words complete "The result depends on ...". */
export const CONDITIONS: Readonly<Record<ConditionName, Facts>> = {
  mtime: {
    words: 'modification times (mtime)',
    within: ['ctime'],
    likely: 'The mtime is hashed or sorted by. Leave it out.',
  },
  order: {
    words: 'the order in which a directory is listed',
    within: ['ctime'],
    likely: 'Entries are used in listing order, or the sort leaves ties. Sort the paths as bytes.',
  },
  atime: { words: 'access times (atime)', within: ['ctime'], likely: 'The atime is hashed. Leave it out.' },
  root: {
    words: "the root's place or name",
    decisive: true,
    within: ['ctime'],
    likely: "The root's path gets into the result. Use paths relative to it.",
  },
  'root-prefix': ofTheRoot(
    "one root's name beginning with the other's",
    'A path is tested for a prefix without the "/" after it.',
  ),
  'root-space': { ...ofTheRoot("a space in the root's name", 'A path reaches a shell unquoted.'), escapes: true },
  'root-extension': ofTheRoot("an extension on the root's name", 'A name with a dot in it is taken for a file.'),
  'linked-parent': ofTheRoot(
    'a symlink in the path to the root',
    'A path as it was given is compared with a resolved one.',
  ),
  'trailing-slash': {
    id: 'root',
    words: 'a slash after the path of the root',
    decisive: true,
    likely: "The root's path gets into the result, or is cut from other paths by its length.",
  },
  'root-link': {
    id: 'root',
    words: 'whether the root is reached through a symlink',
    decisive: true,
    likely: 'A root that is a symlink is not entered. For find, add -H.',
  },
  'private-root': { words: 'a root that others may not enter', conjunction: 'with' },
  'other-device': { words: 'a destination on another device', conjunction: 'with' },
  cwd: {
    words: 'the working directory',
    decisive: true,
    likely: 'Paths are made relative to the working directory. Make them relative to the root.',
  },
  locale: {
    words: 'the locale (LC_ALL)',
    decisive: true,
    likely: 'Names are sorted or decoded by the locale. Compare bytes; for sort, set LC_ALL=C.',
  },
  timezone: { words: 'the time zone (TZ)', decisive: true, likely: 'A local time gets into the result.' },
  user: {
    words: "the user's or the machine's name in the environment",
    decisive: true,
    likely: 'Part of the environment gets into the result.',
  },
  inode: {
    words: 'inode numbers',
    within: ['ctime'],
    likely: 'The inode number is hashed or sorted by. Leave it out.',
  },
  sparse: {
    words: 'whether a file is sparse',
    requires: 'holes',
    within: ['ctime'],
    likely: 'Holes are skipped, or the allocated size is hashed.',
  },
  hardlink: {
    words: 'whether equal files are hard links or copies',
    within: ['inode', 'ctime'],
    simpler: ['inode'],
    likely: 'An inode that was seen before is skipped, or the link count is hashed. Treat every name alike.',
  },
  later: { id: UNSTABLE, words: 'the clock', decisive: true, likely: 'The time of the run gets into the result.' },
  ctime: {
    words: 'change times (ctime)',
    decisive: true,
    within: ['later'],
    simpler: ['later'],
    hides: 'every clause that needs a twin',
    likely: 'The ctime is hashed, perhaps with a whole stat structure. Leave it out.',
  },
  'copied-later': {
    id: 'inode',
    words: 'creation times',
    within: ['inode', 'ctime', 'later'],
    simpler: ['inode', 'later', 'ctime'],
    likely: 'The birth time is hashed. Leave it out.',
  },
};

const NAMES = Object.keys(CONDITIONS) as ConditionName[];

const implies = (given: ConditionName, name: ConditionName): boolean =>
  given === name || CONDITIONS[given].within?.includes(name) === true;

const featureOf = (name: ConditionName): CaseFeature => ({
  conjunction: 'depending on',
  // The hints of the others are about digests.
  likelyIn: CONDITIONS[name].decisive ? undefined : ['stay'],
  ...CONDITIONS[name],
  name,
  circumstance: true,
  find: ({ conditions }) => (namesIn(conditions).some((given) => implies(given, name)) ? [] : undefined),
  remove: (subject) => ({ ...subject, conditions: keeping(subject.conditions, (given) => !implies(given, name)) }),
});

function* simpler(subject: Case): Generator<Case> {
  const given = namesIn(subject.conditions);
  const under = (conditions: Conditions): Case => ({ ...subject, conditions });
  if (given.length > 0) yield under({});
  for (const name of NAMES.filter((one) => given.includes(one)))
    yield under(keeping(subject.conditions, (one) => one === name));
  for (const name of given) yield under(keeping(subject.conditions, (one) => one !== name));
  for (const name of given)
    for (const broader of CONDITIONS[name].simpler ?? [])
      yield under({ ...keeping(subject.conditions, (one) => one !== name), [broader]: true });
  if (subject.conditions?.order) yield under({ ...subject.conditions, order: 1 });
}

/** Everything about a run that is not in the tree or on the command line. */
export const conditionsDimension: Dimension = {
  catalogue: NAMES.map(featureOf),
  measures: [
    ({ conditions }) => namesIn(conditions).length,
    ({ conditions }) => namesIn(conditions).reduce((sum, name) => sum + (CONDITIONS[name].simpler?.length ?? 0), 0),
    ({ conditions }) => conditions?.order ?? 0,
  ],
  passes: [],
  guesses: [(shrinker) => shrinker.first([{ ...shrinker.best, conditions: {} }])],
  coarsePasses: [
    async (shrinker) => {
      while (await shrinker.first(simpler(shrinker.best)));
    },
  ],
};

const ROOTS: readonly Conditions[] = [
  {},
  { 'root-prefix': 'out' },
  { 'root-space': true, 'root-extension': '.zip' },
  { 'root-prefix': 'tree', 'linked-parent': true },
  { 'root-extension': '.d' },
];

/** All that is odd about the roots at once, for a tree that every campaign runs. */
export const ODD_ROOTS: Conditions = {
  'root-prefix': 'out',
  'root-space': true,
  'root-extension': '.zip',
  'linked-parent': true,
};

/** The conditions of a campaign's nth pool. They take turns, since a slow tool has too few pools to leave it to chance. */
export const conditionsInTurn = (turn: number): Conditions => ({
  ...ROOTS[turn % ROOTS.length],
  ...(turn % 3 > 0 && { order: turn % 3 }),
});

/** A tree as conditions leave it: with its holes filled, or its hard links made copies. */
export function underConditions(tree: Tree, { sparse, hardlink }: Conditions): Tree {
  const gone = [sparse && 'sparse-file', hardlink && 'hard-link'];
  const features = CATALOGUE.filter(({ name }) => gone.includes(name));
  return strip(tree, features);
}
