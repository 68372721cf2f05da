import type { Options } from 'yargs';
import type { CampaignOptions } from '../campaign/options.js';
import { CONFINEMENTS } from '../host/confinement.js';
import { UsageError } from '../host/errors.js';
import {
  allOf,
  duration,
  flagsOf,
  type Given,
  lastOf,
  namesOf,
  seedNumber,
  shardOf,
  size,
  wholeNumber,
} from './values.js';

/** An option of a campaign, as a flag and as a key of the config file. */
export interface Setting {
  /** Its key in `CampaignOptions`, where that differs from its name. */
  readonly key?: keyof CampaignOptions;
  readonly group: string;
  readonly describe: string;
  /** Without it, the option is a switch. */
  readonly parse?: (given: Given) => unknown;
  /** In a config file, it is relative to that file. */
  readonly isPath?: boolean;
  /** Only `--help --all` shows it. */
  readonly isRare?: boolean;
}

function confinementOf(given: Given): string {
  const name = lastOf(given);
  if (CONFINEMENTS.some((known) => known === name)) return name;
  throw new UsageError(`--confinement takes namespaces, landlock or none, not "${name}".`);
}

const [tool, trees, checks, limits] = ['The tool:', 'Trees:', 'Checks:', 'Limits and places:'];

export const SETTINGS = {
  tool: { group: tool, parse: lastOf, describe: 'The shell command to test' },
  pack: { group: tool, parse: lastOf, describe: 'The command that packs {tree} into {archive}' },
  unpack: { group: tool, parse: lastOf, describe: 'The command that unpacks {archive} into {out}' },
  save: { group: tool, parse: lastOf, describe: 'The command that saves {tree} into {state} as backup {number}' },
  restore: {
    group: tool,
    parse: lastOf,
    describe: 'The command that restores backup {number} from {state} into {out}',
  },
  init: { group: tool, parse: lastOf, describe: 'A command that prepares {state} once' },
  flags: { group: tool, parse: flagsOf, describe: `What {flags} is filled from, as in --flags='-a -r "-t x"'` },
  source: { group: tool, parse: lastOf, describe: 'A one-file C++ hasher to compile and test' },
  include: { group: tool, key: 'includes', parse: allOf, describe: "A folder for --source's headers (repeatable)" },
  oracle: {
    group: tool,
    parse: lastOf,
    describe: 'What to compare with: auto, reference, git, go, nar, none or a command',
  },
  sanitize: { group: tool, describe: 'Also run it under ASan, UBSan and TSan' },

  trees: { group: trees, parse: wholeNumber('--trees', 1), describe: 'How many trees to run [default: 1000]' },
  time: { group: trees, key: 'timeMs', parse: duration('--time'), describe: 'Run trees for this long, such as 10m' },
  seed: { group: trees, parse: seedNumber, describe: 'The seed of the trees [default: random]' },
  profile: { group: trees, parse: lastOf, describe: 'default, plain, deep, hostile or huge' },
  without: { group: trees, parse: namesOf, describe: 'A feature to leave out (see difftest features)' },
  with: { group: trees, parse: namesOf, describe: 'A feature that every tree has' },
  words: {
    group: trees,
    parse: lastOf,
    isPath: true,
    isRare: true,
    describe: 'A file of words to try as names and contents',
  },
  from: { group: trees, parse: lastOf, isPath: true, describe: 'Use a copy of this real directory as the only tree' },
  corpus: { group: trees, parse: lastOf, isPath: true, isRare: true, describe: 'A folder of saved cases to run first' },
  shard: { group: trees, parse: shardOf, isRare: true, describe: 'Run share I of N, such as 2/4' },

  faults: {
    group: checks,
    parse: namesOf,
    describe: 'Any of errors, kills and races, or none [default: errors,kills]',
  },
  ignore: { group: checks, parse: namesOf, describe: 'A clause not to check, such as mtime' },
  require: { group: checks, parse: namesOf, describe: 'A trait that the tool must have, such as exec-bit' },
  omits: {
    group: checks,
    parse: namesOf,
    describe: 'A feature that the tool leaves out by design, such as empty-directory',
  },
  'follows-links': { group: checks, key: 'followsLinks', describe: 'The tool follows symlinks by design' },
  rerun: { group: checks, describe: 'Also run it over a destination where it has run before' },
  baseline: {
    group: checks,
    parse: lastOf,
    isPath: true,
    describe: 'A file of accepted findings, which do not fail the run',
  },
  bail: { group: checks, describe: 'Stop at the first finding' },

  jobs: {
    group: limits,
    parse: wholeNumber('--jobs', 1, 256),
    describe: 'Trees at once [default: the number of cores, plus 1]',
  },
  timeout: {
    group: limits,
    key: 'timeoutMs',
    parse: duration('--timeout'),
    describe: 'The limit on one run of the tool [default: 10s]',
  },
  quota: {
    group: limits,
    key: 'quotaBytes',
    isRare: true,
    parse: size('--quota'),
    describe: 'What one run may write [default: 256M]',
  },
  memory: {
    group: limits,
    key: 'memoryBytes',
    isRare: true,
    parse: size('--memory'),
    describe: 'The memory that one run may use [default: 2G]',
  },
  'shrink-time': {
    group: limits,
    key: 'shrinkTimeMs',
    isRare: true,
    parse: duration('--shrink-time'),
    describe: 'The budget for shrinking one failure [default: 30s]',
  },
  workdir: {
    group: limits,
    parse: lastOf,
    isPath: true,
    isRare: true,
    describe: 'Write the trees on the filesystem of this folder [default: memory]',
  },
  'out-workdir': {
    group: limits,
    key: 'outWorkdir',
    isRare: true,
    parse: lastOf,
    isPath: true,
    describe: 'Put {out} on the filesystem of this folder',
  },
  'allow-write': {
    group: limits,
    key: 'allowWrite',
    isRare: true,
    parse: allOf,
    isPath: true,
    describe: 'A path that the tool may write to (repeatable)',
  },
  confinement: {
    group: limits,
    parse: confinementOf,
    isRare: true,
    describe: 'namespaces, landlock or none [default: the strongest here]',
  },
} as const satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;

/** The settings that belong to some kinds only. */
export const OWN_SETTINGS = {
  hasher: ['tool', 'source', 'include', 'oracle', 'sanitize'],
  copier: ['tool', 'rerun', 'omits', 'follows-links', 'out-workdir'],
  mover: ['tool', 'omits', 'out-workdir'],
  syncer: ['tool', 'omits', 'follows-links', 'out-workdir'],
  archiver: ['pack', 'unpack', 'rerun', 'omits', 'follows-links', 'out-workdir'],
  backup: ['save', 'restore', 'omits', 'follows-links', 'out-workdir'],
  lister: ['tool', 'omits', 'follows-links'],
  dupes: ['tool'],
  compare: ['tool', 'oracle', 'out-workdir'],
} as const satisfies Record<string, readonly SettingName[]>;

export type KindName = keyof typeof OWN_SETTINGS;

const ALL_NAMES = Object.keys(SETTINGS) as SettingName[];
const OWN_NAMES: readonly SettingName[] = Object.values(OWN_SETTINGS).flat();

export const COMMON_SETTINGS = ALL_NAMES.filter((name) => !OWN_NAMES.includes(name));
export const settingsOfKind = (kind: KindName): SettingName[] => [...OWN_SETTINGS[kind], ...COMMON_SETTINGS];

/** These settings as options for yargs. With `isBrief`, the help leaves out the rare ones. */
export function flagsFor<Name extends SettingName>(names: readonly Name[], isBrief = false): Record<Name, Options> {
  const flag = ({ group, describe, parse, isRare }: Setting): Options => ({
    group,
    describe,
    hidden: isBrief && isRare,
    ...(parse ? { type: 'string', requiresArg: true, coerce: parse } : { type: 'boolean' }),
  });
  return Object.fromEntries(names.map((name) => [name, flag(SETTINGS[name])])) as Record<Name, Options>;
}

/** The settings among parsed values, under the names that the engine knows. */
export function optionsIn(values: Readonly<Record<string, unknown>>): Partial<CampaignOptions> {
  const given = ALL_NAMES.filter((name) => values[name] !== undefined);
  return Object.fromEntries(given.map((name) => [(SETTINGS[name] as Setting).key ?? name, values[name]]));
}
