import type { Case } from '../src/case/case.js';
import type { Change } from '../src/case/changes.js';
import { directory, file, symlink, type Tree } from '../src/tree/tree.js';

const TREE: Tree = [
  directory(1, 'a'),
  file(2, 'a/a', '1'),
  file(3, 'a/b', '2'),
  file(4, 'a/c', '3'),
  symlink(5, 'a/d', 'c'),
];

const STEPS: readonly (readonly Change[])[] = [
  [{ op: 'edit', entry: 2, how: 'first-byte' }],
  [{ op: 'edit', entry: 2, how: 'first-byte', time: 'same' }],
  [{ op: 'edit', entry: 2, how: 'shorten', time: 'older' }],
  [{ op: 'chmod', entry: 2, mode: 0o755 }],
  [{ op: 'remove', entry: 2 }],
  [{ op: 'file', made: 6, at: { in: 1, name: 'n' }, time: 'older' }],
  [{ op: 'symlink', entry: 2, made: 6, at: { of: 5 } }],
  [{ op: 'move', entry: 2, at: { in: 1, name: 'n' } }],
];

/**
 * Histories in which one thing changes and nothing else. Some tools first ask whether anything has
 * changed, as in "is any file newer than the last backup?". In a pool something always has, so a
 * change that such a test overlooks shows only when it is alone.
 */
export const loneChanges = (check: string): Case[] => STEPS.map((step) => ({ check, tree: TREE, history: [step] }));
