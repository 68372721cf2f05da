import type { Case } from '../../src/case/case.js';
import type { Failure } from '../../src/case/problem.js';
import type { Tree } from '../../src/tree/tree.js';
import type { Draft } from '../draft.js';
import type { FeatureFacts } from '../feature.js';
import type { Pass } from '../shrinker.js';

/** A feature of any part of a case: a name with a newline, the flag `-b`, a link that becomes a file. */
export interface CaseFeature extends FeatureFacts {
  /** The word that its words follow in a title. By default "with". */
  readonly conjunction?: 'with' | 'when' | 'depending on';
  /** What a finding on it is called, if not its name. */
  readonly id?: string;
  /** It is about how the tool was run. A finding is named after it only if no other feature is needed. */
  readonly circumstance?: boolean;
  /** A tool can depend on it in one way only, so the tree that it takes to show that does not matter. */
  readonly decisive?: boolean;
  /** Its cure replaces so much that what else goes with it says nothing about which feature implies which. */
  readonly hasCoarseCure?: boolean;
  /** What cannot be checked once a tool is known to depend on it. */
  readonly hides?: string;
  /** The ids of the entries that have it, which may be none. Nothing if the case does not have it. */
  find(subject: Case): readonly number[] | undefined;
  /** The case without it at those entries, changed as little as may be. Nothing if there is no such case. */
  remove(subject: Case, entries: readonly number[]): Case | undefined;
  /** For a feature of trees: a small tree that has it, in its usual variants. */
  example?(): Tree;
  /** For a range: its words for this very case, and the case with one more of it. */
  measure?(subject: Case): { words(amount: string): string; amount: number; grown: Case };
}

/** What a shrinking pass may go by. */
export interface Clues {
  /** The failure of the best case so far. */
  failure(): Failure;
  /** The ids of the entries that the case cannot do without. */
  pinned(): number[];
}

/** One part of a case. The engine generates, shrinks, attributes and groups through this alone. */
export interface Dimension {
  /** Every feature that it can give a case, for coverage and `--without`. */
  readonly catalogue: readonly CaseFeature[];
  /** Adds its part to a case. It may add entries to the draft, which then becomes the case's tree. */
  make?(draft: Draft): Partial<Case>;
  /** How many cases with this part can be pooled into one. By default, any number. */
  readonly poolSize?: number;
  /** Its part of a pool, from those of the members. `renumber` gives a member's ids in the pool. By default, the first member's. */
  join?(members: readonly Case[], renumber: (member: number, id: number) => number): Partial<Case>;
  /** How complex its part is. Measures are compared in turn, and smaller is simpler. */
  readonly measures: readonly ((subject: Case) => number)[];
  /** Shrinking passes. The guesses of all dimensions go first, and then the coarse ones, which make every later run cheaper. */
  readonly guesses?: readonly Pass<Case, Clues>[];
  readonly coarsePasses?: readonly Pass<Case, Clues>[];
  readonly passes: readonly Pass<Case, Clues>[];
  /** Plainer cases that most tools treat just like this one. If one fails for a known reason, so does this. */
  equivalents?(subject: Case): Iterable<Case>;
  /** Whether its part still makes sense, now that another part has changed. */
  fits?(subject: Case): boolean;
  /** The ids of the entries that its part cannot do without. */
  pinned?(subject: Case): number[];
  /** Features made for the occasion, for what shrinking could not make plain and the catalogue has no word for. */
  leftovers?(smallest: Case, needed: readonly CaseFeature[]): CaseFeature[];
  /** The trees that its part makes the tool see, besides the case's own. */
  laterTrees?(subject: Case): readonly Tree[];
  /** The case without whatever makes a later tree unwanted. Nothing if that cannot be had. */
  avoid?(subject: Case, isUnwanted: (tree: Tree) => boolean): Case | undefined;
}
