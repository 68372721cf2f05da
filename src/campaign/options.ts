import type { Feature } from '../../generators/feature.js';
import type { BoxOptions } from '../host/box.js';
import type { Kind, Target } from '../kinds/kind.js';

/** What runs, and what it may touch. None of this is ever taken from a saved case or a report. */
export type Trusted = Target & Pick<BoxOptions, 'confinement' | 'workdir' | 'outWorkdir' | 'allowWrite'>;

export const COMMAND_KEYS = ['tool', 'pack', 'unpack', 'save', 'restore', 'commands', 'source'] as const;
const TRUSTED_KEYS = [
  ...COMMAND_KEYS,
  'init',
  'oracle',
  'includes',
  'cwd',
  'confinement',
  'workdir',
  'outWorkdir',
  'allowWrite',
] as const;

/** Just the trusted part of some options. */
export const trustedIn = (options: Trusted): Trusted =>
  Object.fromEntries(TRUSTED_KEYS.map((key) => [key, options[key]]));

export interface CampaignOptions extends Trusted {
  readonly kind: string | Kind;
  /** 1,000 unless `timeMs` is given. */
  readonly trees?: number;
  readonly timeMs?: number;
  /** Random unless given. */
  readonly seed?: number;
  readonly profile?: string;
  /** Features of your own, added to the profile. */
  readonly features?: readonly Feature[];
  /** A real directory to use as the only tree. */
  readonly from?: string;
  readonly without?: readonly string[];
  /** Features that every tree has. */
  readonly with?: readonly string[];
  /** A file of words to try as names and contents, one on each line. */
  readonly words?: string;
  /** What `{flags}` is filled from. An item with a space in it is several words. */
  readonly flags?: readonly string[];
  /** Any of `errors`, `kills` and `races`, or `none`. By default, the first two. */
  readonly faults?: readonly string[];
  /** Features whose entries the tool leaves out by design. */
  readonly omits?: readonly string[];
  readonly followsLinks?: boolean;
  readonly ignore?: readonly string[];
  readonly require?: readonly string[];
  readonly rerun?: boolean;
  /** Gives functions a memfs volume where it can hold the tree. */
  readonly memfs?: boolean;
  readonly jobs?: number;
  readonly timeoutMs?: number;
  readonly quotaBytes?: number;
  readonly memoryBytes?: number;
  /** For shrinking each failure. */
  readonly shrinkTimeMs?: number;
  readonly bail?: boolean;
  readonly shard?: { readonly index: number; readonly of: number };
  /** A folder of saved cases, which run first. */
  readonly corpus?: string;
  /** A file of accepted findings. */
  readonly baseline?: string;
  /** The name of the target in a config file, which keeps its entries in a baseline apart. */
  readonly name?: string;
}
