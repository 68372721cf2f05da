import { below, changeFile, replace, without } from '../src/tree/edit.js';
import { childrenOf, parentOf } from '../src/tree/paths.js';
import { isDirectory, isFile } from '../src/tree/tree.js';
import type { Edit } from './edits.js';

/** Edits that a digest may count or ignore. Each takes away one thing that is neither a name, a content nor a target. */
export const TRAIT_EDITS = {
  'empty-directories': (tree, entry) =>
    isDirectory(entry) && !childrenOf(tree).has(entry.path) ? without(tree, [entry]) : undefined,
  'exec-bit': (tree, entry) =>
    isFile(entry) && entry.mode === 0o755 ? changeFile(tree, entry, { mode: 0o644 }) : undefined,
  'file-modes': (tree, entry) =>
    isFile(entry) && entry.mode === 0o600 ? changeFile(tree, entry, { mode: 0o644 }) : undefined,
  'directory-modes': (tree, entry) =>
    isDirectory(entry) && entry.mode === 0o700 && below(tree, entry).some(isFile)
      ? replace(tree, { ...entry, mode: 0o755 })
      : undefined,
  xattrs: (tree, entry) => (isFile(entry) && entry.xattr ? changeFile(tree, entry, { xattr: undefined }) : undefined),
  // With a file beside it, so that taking it away leaves no empty directory.
  'special-files': (tree, entry) =>
    entry.type === 'fifo' && childrenOf(tree).get(parentOf(entry.path))?.some(isFile)
      ? without(tree, [entry])
      : undefined,
} as const satisfies Record<string, Edit['apply']>;
