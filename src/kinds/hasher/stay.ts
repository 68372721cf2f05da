import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CONDITIONS, underConditions } from '../../../generators/dimensions/conditions.js';
import { PROBE_TREE } from '../../../generators/generate.js';
import type { Case } from '../../case/case.js';
import { type ConditionName, type Conditions, namesIn } from '../../case/conditions.js';
import { type Failure, type Problem, UNSTABLE } from '../../case/problem.js';
import type { Lab } from '../../execute/lab.js';
import { LOCALES } from '../../host/locales.js';
import { BASE_TIME, isDirectory, type Tree } from '../../tree/tree.js';
import { type Check, type Omission, type SuiteOptions, TRIAL_TREE } from '../kind.js';
import { baseDigest, digestOf, twoDigests } from './digest.js';

const DAY = 86_400;
const ZONES = ['Pacific/Kiritimati', 'XYZ+11:30'];
const SHIFTS = [400 * DAY + 4321, -900 * DAY - 1234];

const inTurn = <T>(items: readonly T[], turn: number): T => items[turn % items.length] as T;

/** Everything that a digest must not depend on, all varied at once. */
export const allVaried = (turn: number, hasRootLink: boolean): Conditions => ({
  order: 1 + (turn % 2),
  mtime: inTurn(SHIFTS, turn),
  atime: DAY + 4321,
  root: true,
  'trailing-slash': true,
  'root-link': hasRootLink && turn % 2 === 0,
  cwd: true,
  locale: inTurn(LOCALES, turn),
  timezone: inTurn(ZONES, turn),
  user: true,
  sparse: true,
  hardlink: true,
  inode: true,
});

/** Without namespaces there is no second path to the user's directory, and a relative path would break. */
function needsItsDirectory({ tool: { tool }, stage }: Lab): boolean {
  if (stage.box.confinement === 'namespaces' || typeof tool?.run !== 'string') return false;
  const words = tool.run.split(/[\s"'=;&|()<>]+/);
  return (
    words.some((word) => word && !word.startsWith('/') && existsSync(resolve(tool.cwd, word))) ||
    !/^\s*['"]?\//.test(tool.run)
  );
}

/** What is not varied for this tool on this machine. */
export const unvaried = (lab: Lab, { variesOrder, ignore }: SuiteOptions): Omission[] => [
  { features: ignore.includes('clock') ? ['copied-later'] : [], why: 'ignored by --ignore' },
  { features: variesOrder ? [] : ['order'], why: "the workspace's filesystem chooses its own listing order" },
  {
    features: typeof lab.tool.tool?.run === 'function' ? ['cwd', 'locale', 'timezone', 'user'] : [],
    why: "the tool is a function in difftest's own process",
  },
  {
    features: needsItsDirectory(lab) ? ['cwd'] : [],
    why: "without namespaces, the tool's command may need its working directory",
  },
];

const retimed = (tree: Tree, shift: number): Tree =>
  tree.map((entry) =>
    isDirectory(entry) && tree.length > 1 ? entry : { ...entry, mtime: (entry.mtime ?? BASE_TIME) + shift },
  );

const VALUES: Partial<Record<ConditionName, string>> = { locale: 'LC_ALL', timezone: 'TZ' };

function dependence({ tree, conditions = {}, flags = [], fault }: Case, base: string, again: string): Problem {
  const names = namesIn(conditions);
  const values = names.flatMap((name) => (VALUES[name] ? [` under ${VALUES[name]}=${conditions[name]}`] : []));
  const twin = underConditions(tree, conditions);
  const drawn = conditions.mtime ? retimed(twin, conditions.mtime) : twin;
  const common = {
    expected: `${base} again`,
    actual: again + values.join(','),
    ...twoDigests(true, drawn === tree ? undefined : drawn),
  };
  if (names.length > 0) {
    const words = names.map((name) => CONDITIONS[name].words).join(' together with ');
    return {
      ...common,
      statement: `The digest depends on ${words}`,
      covers: ['sparse-file', 'hard-link'].filter(() => twin !== tree),
    };
  }
  if (flags.length > 0 || fault) return { ...common, statement: 'The digest changes' };
  const likely =
    'Something other than the tree is hashed: the time, a process id, an address, or the order in which threads finish.';
  return { ...common, clause: UNSTABLE, statement: 'The digest depends on chance: a second run gives another', likely };
}

/** Compares the most benign run with one under the case's flags, conditions and fault. */
const stays: Check['run'] = async (lab, subject) => {
  const { tree, conditions } = subject;
  const isRebuilt = conditions?.inode || conditions?.['copied-later'];
  // With nothing varied, an earlier baseline will not do: the tree may have been touched since.
  if (namesIn(conditions).length === 0 && !subject.fault) lab.forgetBaseline();
  const base = await baseDigest(lab, tree, !isRebuilt);
  if ('problems' in base) return base.problems;
  await lab.put(tree);
  const again = await digestOf(lab);
  if ('problems' in again) return again.problems;
  return again.digest === base.digest ? [] : [dependence(subject, base.digest, again.digest)];
};

/** Whether a copy of the trial tree has another digest. */
export async function leaksInodes(lab: Lab): Promise<boolean> {
  const copied = { check: 'together', tree: TRIAL_TREE, conditions: { inode: true } };
  return (await stays(lab.with(copied), copied)).length > 0;
}

/** A copy that is made a second later has other inodes, ctimes and creation times. */
export const LATER_COPY: Case = { check: 'birth-time', tree: PROBE_TREE, conditions: { 'copied-later': true } };
const LATER_TOUCH: Case = { check: 'together', tree: PROBE_TREE, conditions: { ctime: true } };

/**
 * Whatever is varied, the tool runs a second time, mostly on new ctimes, and with `inode` on new creation times. Any of
 * these alone may be the cause. A time in whole seconds differs only if the clock happens to tick between the two runs,
 * so it would pass for a race. The cases that wait for the tick tell the two apart.
 */
function moreBasic({ case: subject, fatal }: Failure): Case[] {
  const { tree, conditions = {} } = subject;
  const varied = namesIn(conditions);
  if (fatal || varied.length === 0) return [];
  const repeated = { ...subject, check: 'repeat', conditions: undefined, flags: undefined };
  // A large tree is costly to run again, and is soon shrunk.
  const cases: Case[] = tree.length > 8 ? [] : [repeated];
  if (conditions.later || conditions.ctime) return cases;
  if (!conditions.inode) return [...cases, LATER_TOUCH];
  const inPlace = { ...subject, conditions: { ...conditions, inode: false } };
  return [...cases, ...(varied.length > 1 ? [inPlace] : []), LATER_TOUCH, LATER_COPY];
}

const stayCheck = (name: string, words: string): Check => ({ name, clause: 'stay', words, run: stays, moreBasic });

export const TOGETHER = stayCheck('together', 'the digest stays when all that must not matter is varied at once');

export const STAY_CHECKS: readonly Check[] = [
  stayCheck('repeat', 'the digest stays on a second run'),
  stayCheck('birth-time', 'the digest stays on a copy made a second later, with other ctimes'),
  TOGETHER,
];
