import type { Bytes } from '../tree/bytes.js';
import type { Step } from '../tree/steps.js';
import type { Entry } from '../tree/tree.js';

/**
 * The system calls on files, by what they do. `create` is mkdir, link, symlink and mknod. `copy` is
 * copy_file_range, sendfile, splice and reflinks. `metadata` sets a mode, an owner, a time or an attribute.
 */
export const CALLS = [
  'open',
  'list',
  'stat',
  'read',
  'readlink',
  'write',
  'copy',
  'truncate',
  'sync',
  'close',
  'create',
  'rename',
  'remove',
  'metadata',
] as const;
export type CallName = (typeof CALLS)[number];

/** One system call of a traced run, on something in the box's folders. */
export interface Call {
  readonly call: CallName;
  /** As the kernel names it, such as `getdents64`. */
  readonly syscall: string;
  /** Where the entry really is, written as in a `Step`. For `copy`, `create` and `rename` it is the destination. */
  readonly path: Bytes;
  /** For `copy` and `rename`, the source, if that is in the box's folders. */
  readonly from?: Bytes;
  /** The path as the tool wrote it. Nothing for a call on a descriptor. */
  readonly spelled?: Bytes;
  /** What was at `path` just before the call. */
  readonly type: Entry['type'] | 'missing';
  /** For `open` and `close`: the descriptor is for writing. */
  readonly writes: boolean;
}

/** What to do to one call of a run. */
export type Injection = {
  readonly call: CallName;
  /** The call must be on this path or, with `below`, on it or on anything below it. */
  readonly path: Bytes;
  readonly below?: boolean;
  /** Which of the calls that match, from 1. */
  readonly occurrence: number;
  /** It also hits every later call that matches. */
  readonly lasting?: boolean;
} & (
  | { readonly effect: 'error'; readonly errno: string }
  /** A read, write or copy of more than one byte moves only a part of what it would have. */
  | { readonly effect: 'short' }
  /** A listing gives DT_UNKNOWN as every entry's type. */
  | { readonly effect: 'unknown-type' }
  /** SIGKILL to all the tool's processes, before the call. */
  | { readonly effect: 'kill' }
  /** These steps are carried out just before the call, as if by another process. */
  | { readonly effect: 'change'; readonly steps: readonly Step[] }
  /** This path is scanned just before the call. */
  | { readonly effect: 'peek'; readonly at: Bytes }
);

/** What the interceptor saw of one run. */
export interface Trace {
  /** In the order in which they were made. A run that makes very many has only its first ones here. */
  readonly calls: readonly Call[];
  /** The index in `calls` of the first call that the injection hit. Nothing if it never fired. */
  readonly fired?: number;
  /** What a `peek` saw, as `Box.scan` gives it. */
  readonly peeked?: readonly Entry[];
  /** The regular files outside the box's folders that the run executed, or opened for reading. */
  readonly loaded: readonly { readonly path: string; readonly executed: boolean }[];
}
