import type { Tree } from '../tree/tree.js';
import type { History } from './changes.js';
import type { Conditions } from './conditions.js';
import type { Fault } from './fault.js';
import type { Operand } from './operands.js';
import type { Pattern } from './patterns.js';

/** Makes the twin of a tree: the edit of that name, at one entry. */
export interface TwinEdit {
  readonly name: string;
  /** The entry's id. */
  readonly entry: number;
  readonly offset?: number;
}

/**
 * All that is needed to ask "does this fail?", as plain data. The other parts refer to the tree's
 * entries by id, so they keep their meaning while the tree is shrunk and its entries are renamed.
 */
export interface Case {
  /** The name of the check that judges it. */
  readonly check: string;
  readonly tree: Tree;
  readonly edit?: TwinEdit;
  readonly history?: History;
  readonly flags?: readonly string[];
  readonly operands?: readonly Operand[];
  readonly patterns?: readonly Pattern[];
  readonly conditions?: Conditions;
  readonly fault?: Fault;
}

/** Where a case would name an entry's id, this stands for the root. */
export const ROOT = 0;

/** The check that every kind has. It asks only that the tool runs properly. */
export const RUN = 'run';
