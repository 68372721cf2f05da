import type { Bytes } from './bytes.js';
import type { Content } from './content.js';

/** One change to a disk. The runner, a memfs volume and a shell script can each carry it out. */
export type Step = { readonly path: Bytes } & (
  | { readonly op: 'mkdir' | 'fifo' | 'socket' }
  /** Removes all below it too. It need not exist. */
  | { readonly op: 'remove' }
  /** Creates a file, or rewrites it in place. */
  | { readonly op: 'write'; readonly data: Content; readonly sparse?: boolean }
  | { readonly op: 'symlink'; readonly target: Bytes }
  | { readonly op: 'link' | 'rename'; readonly from: Bytes }
  | { readonly op: 'chmod'; readonly mode: number }
  /** An empty value removes the attribute. */
  | { readonly op: 'xattr'; readonly value: Bytes }
  /** Adds or removes an ACL entry that lets the owner read by name. The mode stays as it is. */
  | { readonly op: 'acl'; readonly present: boolean }
  /** `touch-all` also sets the times of all below it. `nanos` is the mtime's fraction of a second. */
  | { readonly op: 'touch' | 'touch-all'; readonly mtime: number; readonly nanos?: number; readonly atime: number }
);

/** Steps whose paths start at a tree's root, for when that root is at `root`. */
export const stepsIn = (root: Bytes, steps: readonly Step[]): Step[] =>
  steps.map((step) => ({
    ...step,
    path: `${root}/${step.path}`,
    ...('from' in step && { from: `${root}/${step.from}` }),
  }));
