import { without } from '../src/tree/edit.js';
import type { Entry, Tree } from '../src/tree/tree.js';
import type { Draft } from './draft.js';
import type { Family } from './families.js';
import type { Part } from './meetings.js';

/**
 * What a campaign must have in order to test a feature. The first four are abilities of the filesystem.
 * With `permissions`, modes bind the tool. With `ordinary-user`, it does not take itself for root either.
 * With `words`, some were found in the tool.
 */
export type Requirement = 'holes' | 'xattrs' | 'acls' | 'nanoseconds' | 'permissions' | 'ordinary-user' | 'words';

/** What is known of a feature, whichever part of a case it is about. */
export interface FeatureFacts {
  readonly name: string;
  /** A noun phrase: "a name with a newline". */
  readonly words: string;
  /** Nearly every case has it, so it tells no two bugs apart. */
  readonly everyday?: boolean;
  /** The broader features that it implies or is made of. */
  readonly within?: readonly string[];
  /** One mistake tends to hit all the features of a family. */
  readonly families?: readonly Family[];
  /** Removing it takes other features along, so a cure proves nothing about it if one of those is needed. */
  readonly blunt?: boolean;
  /** It could lead a careless tool out of its case, so it is left out where the tool is not confined. */
  readonly escapes?: boolean;
  /** A campaign that lacks this goes without the feature, and says so. */
  readonly requires?: Requirement;
  /** Putting trees side by side can make it, though none of them has it. */
  readonly madeByPooling?: boolean;
  /** It is a list of whole names, and its words say more than any one of them would. */
  readonly wholeNames?: boolean;
  /** The fault that it usually points to, and the fix. */
  readonly likely?: string;
  /** The clauses whose failure supports that hint. By default, any. */
  readonly likelyIn?: readonly string[];
  /** The signatures of failures under faults that the same mistake brings about. They are then no bug of their own. */
  readonly mimickedBy?: readonly string[];
}

/** Something that a tree can hold and a tool can trip over. It drives generation, shrinking, attribution and coverage. */
export interface Feature extends FeatureFacts {
  /** The edits most likely to expose a fault at an entry that bears it. */
  readonly edits?: readonly string[];
  /** A tree that has it is never pooled: it is about the whole tree, or is costly, or may make a correct tool fail. */
  readonly alone?: boolean;
  /** A memfs volume cannot hold it, or treats it differently from a disk. */
  readonly needsDisk?: boolean;
  /** Trees cannot be made without it. */
  readonly indispensable?: boolean;
  /** It only steers generation. A finding names what is left of it, such as one word. */
  readonly unnamed?: boolean;
  /** It comes and goes as a size shrinks. If it counted against a tree, shrinking would stop just above a round number. */
  readonly periodic?: boolean;
  /** The words that it puts into trees, where it is made of words. */
  readonly vocabulary?: readonly string[];
  /** For a feature that is a range of sizes, lengths or counts. */
  readonly range?: Range;
  /** What it gives an entry on which it meets other features. */
  readonly part?: Part;
  add(draft: Draft): void;
  /** The entries that have it. */
  bearers(tree: Tree): readonly Entry[];
  /** For a feature that a tree can have without any entry bearing it. */
  isIn?(tree: Tree): boolean;
  /** The tree without it, changed as little as may be. */
  remove(tree: Tree, bearers: readonly Entry[]): Tree;
}

export interface Range {
  /** The amount that these bearers have. */
  measure(bearers: readonly Entry[]): number;
  /** The feature's words for one amount: "a file of 65,536 bytes". */
  words(amount: string): string;
  /** The tree with one more of it. */
  grow(tree: Tree, bearers: readonly Entry[]): Tree;
}

export const has = (tree: Tree, feature: Feature): boolean => feature.isIn?.(tree) ?? feature.bearers(tree).length > 0;

export const featuresIn = (tree: Tree, features: readonly Feature[]): Feature[] =>
  features.filter((feature) => has(tree, feature));

const GENTLE_ROUNDS = 3;

/** Removes features. Where removing one brings back another, the entries that bear them go instead. */
export function strip(tree: Tree, features: readonly Feature[]): Tree {
  let stripped = tree;
  for (let round = 0; round < 2 * GENTLE_ROUNDS; round++) {
    const before = stripped;
    for (const feature of features) {
      if (!has(stripped, feature)) continue;
      const bearers = feature.bearers(stripped);
      stripped =
        round < GENTLE_ROUNDS || bearers.length === 0 ? feature.remove(stripped, bearers) : without(stripped, bearers);
    }
    if (stripped === before) break;
  }
  return stripped;
}

/** The names of all the features that these imply, themselves left out. */
export function broaderThan(features: readonly FeatureFacts[], catalogue: readonly FeatureFacts[]): Set<string> {
  const names = new Set(features.flatMap((feature) => feature.within ?? []));
  for (const name of names)
    for (const broader of catalogue.find((feature) => feature.name === name)?.within ?? []) names.add(broader);
  return names;
}
