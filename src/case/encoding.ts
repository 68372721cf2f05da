import { decodeBytes, decodeTree, encodeBytes, encodeTree } from '../tree/encoding.js';
import type { Case } from './case.js';
import type { Change } from './changes.js';
import type { StoredCase } from './schema.js';

type Parts = Omit<Case, 'tree'>;

/** The parts of a case besides its tree, with the names in them recoded. */
function recoded(
  { check, edit, history, flags, operands, patterns, conditions, fault }: Parts,
  recode: (name: string) => string,
): Parts {
  const placed = (change: Change): Change =>
    'at' in change && 'name' in change.at ? { ...change, at: { ...change.at, name: recode(change.at.name) } } : change;
  return {
    check,
    edit,
    history: history?.map((changes) => changes.map(placed)),
    flags,
    operands: operands?.map((operand) => (operand.tail ? { ...operand, tail: recode(operand.tail) } : operand)),
    patterns,
    conditions,
    fault,
  } satisfies Record<keyof Parts, unknown>;
}

export const encodeCase = (subject: Case): StoredCase =>
  ({ ...recoded(subject, encodeBytes), tree: encodeTree(subject.tree) }) as StoredCase;

export const decodeCase = (stored: StoredCase): Case => ({
  ...recoded(stored, decodeBytes),
  tree: decodeTree(stored.tree),
});
