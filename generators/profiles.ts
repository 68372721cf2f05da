import type { Bytes } from '../src/tree/bytes.js';
import { cached } from '../src/tree/tree.js';
import { broaderThan, type Feature } from './feature.js';
import { contents } from './features/contents.js';
import { copies } from './features/copies.js';
import { ignoreRules, ruleFeatures } from './features/ignore-rules.js';
import { linkTargets } from './features/link-targets.js';
import { links } from './features/links.js';
import { metadataFeatures, unreadableFeatures } from './features/metadata.js';
import { gitReserved, names } from './features/names.js';
import { pairs } from './features/pairs.js';
import { punctuation } from './features/punctuation.js';
import { hugeCount, pastPathMax, shapes } from './features/shapes.js';
import { hugeSizes, sizes } from './features/sizes.js';
import { TOOL_WORD, toolWords } from './features/words.js';

/** Which features trees may have, and the shape of the plain tree that they are added to. */
export interface Profile {
  readonly name: string;
  readonly features: readonly Feature[];
  /** Never in a tree, not even by accident. */
  readonly excluded: readonly Feature[];
  /** In every tree. */
  readonly always: readonly Feature[];
  /** How many trees a campaign runs by default, where that is not the usual number. */
  readonly trees?: number;
  /** For a profile of very large trees: the room that each job needs, and the default limits. */
  readonly needs?: {
    readonly bytes: number;
    readonly entries: number;
    /** Besides what the tool itself may use. */
    readonly memoryBytes: number;
    readonly timeoutMs: number;
    readonly shrinkTimeMs: number;
  };
  /** How many directories the plain tree has, how deep they go, and how long their names can be. */
  readonly directories: readonly [least: number, most: number];
  readonly depth: number;
  readonly nameLength: number;
  readonly longestPath: number;
}

const readable = [
  ...shapes,
  ...links,
  ...linkTargets,
  ...copies,
  ...contents,
  ...sizes,
  ...names,
  ...punctuation,
  ...pairs,
  ...metadataFeatures,
  ignoreRules,
  toolWords([]),
];
const huge = [...hugeSizes, hugeCount];
const hostile = [...unreadableFeatures, pastPathMax];

export const CATALOGUE: readonly Feature[] = [...readable, ...ruleFeatures, gitReserved, ...hostile, ...huge];

const EVERYDAY_PROJECT = new Set(
  `file several nesting empty-directory deep path-over-63 wide symlink directory-link upward-link empty-file same-content near-content
  newline-content crlf-content blank-content uppercase-content punctuation-content non-ascii-content binary-content nul-content
  control-content hash-block-size whole-blocks over-255-bytes over-4-kib over-64-kib over-512-kib leading-dot extension uppercase
  digit vcs-folder vcs-file build-folder project-file scratch-extension non-ascii space underscore inner-dash slash-order
  prefix-name same-name executable private-file read-only-file`.split(/\s+/),
);

const base = {
  features: readable,
  excluded: [...hostile, ...huge],
  always: [],
  directories: [0, 3],
  depth: 3,
  nameLength: 0,
  longestPath: 2400,
} as const;

export const PROFILES: readonly Profile[] = [
  { ...base, name: 'default' },
  {
    ...base,
    name: 'plain',
    features: CATALOGUE.filter(({ name }) => EVERYDAY_PROJECT.has(name)),
    excluded: CATALOGUE.filter(({ name }) => !EVERYDAY_PROJECT.has(name)),
  },
  { ...base, name: 'deep', directories: [6, 30], depth: 30, nameLength: 60, longestPath: 3400 },
  { ...base, name: 'hostile', features: [...readable, ...hostile], excluded: huge },
  {
    ...base,
    name: 'huge',
    features: huge,
    excluded: hostile,
    trees: huge.length,
    // A file of 8 GiB can be there three times without holes: in the source, in an archive and in the result.
    needs: {
      bytes: 25 * 2 ** 30,
      entries: 300_000,
      memoryBytes: 2 * 2 ** 30,
      timeoutMs: 600_000,
      shrinkTimeMs: 1_800_000,
    },
  },
];

/** The profile with these features taken out, and with the link features if `symlink` is one. */
export function excluding(profile: Profile, unwanted: readonly Feature[]): Profile {
  const gone = new Set(unwanted);
  if (unwanted.some(({ name }) => name === 'symlink'))
    for (const feature of profile.features) if (broaderThan([feature], CATALOGUE).has('symlink')) gone.add(feature);
  return { ...profile, excluded: [...new Set([...profile.excluded, ...gone])] };
}

/** The profile with these words of the tool's in its trees. */
export function withWords(profile: Profile, words: readonly Bytes[]): Profile {
  const takesWords = (feature: Feature): boolean => feature.name === TOOL_WORD && !profile.excluded.includes(feature);
  return {
    ...profile,
    features: profile.features.map((feature) => (takesWords(feature) ? toolWords(words) : feature)),
  };
}

/** All that a tree of this profile can have. */
export const reachable = cached(({ features, excluded }: Profile): Feature[] =>
  features.filter((feature) => !excluded.includes(feature)),
);

/** The profile's features, and the rest of the catalogue: a tree that has been edited or shrunk can have any of them. */
export const catalogueOf = ({ features }: Profile): Feature[] => [
  ...CATALOGUE.map((feature) => features.find(({ name }) => name === feature.name) ?? feature),
  ...features.filter(({ name }) => !CATALOGUE.some((feature) => feature.name === name)),
];
