import type { Bytes } from '../tree/bytes.js';

/** How a run differs from the most benign one, apart from what the tree holds. Each key is also the name of a feature. */
export interface Conditions {
  /** 1 lists each directory backwards, and 2 from its middle on. */
  readonly order?: number;
  /** Seconds added to every mtime, or to every atime. */
  readonly mtime?: number;
  readonly atime?: number;
  /** The root has another name, in another folder. */
  readonly root?: boolean;
  /** The name of this root begins with the name of the other, as `src2` does with `src`. */
  readonly 'root-prefix'?: 'tree' | 'out';
  readonly 'root-space'?: boolean;
  /** What the roots' names end in. */
  readonly 'root-extension'?: '.zip' | '.d';
  /** The path to the roots goes through a symlink. */
  readonly 'linked-parent'?: boolean;
  /** The path that the tool is given is itself a symlink to the root. */
  readonly 'root-link'?: boolean;
  readonly 'trailing-slash'?: boolean;
  /** The root has mode 700. */
  readonly 'private-root'?: boolean;
  /** `{out}` is on another filesystem than `{tree}`. */
  readonly 'other-device'?: boolean;
  /** Another working directory, in which relative paths mean the same. */
  readonly cwd?: boolean;
  readonly locale?: string;
  readonly timezone?: string;
  /** Another USER, LOGNAME and HOSTNAME. */
  readonly user?: boolean;
  /** Sparse files are written out in full. */
  readonly sparse?: boolean;
  /** Hard links are copies. */
  readonly hardlink?: boolean;
  /** The rest say how a tree that is on disk already is put there again. With this, every entry gets a new inode. */
  readonly inode?: boolean;
  /** In a later second of the clock. */
  readonly later?: boolean;
  /** In a later second, and every entry is touched. */
  readonly ctime?: boolean;
  /** In a later second, and every entry gets a new inode. */
  readonly 'copied-later'?: boolean;
}

export type ConditionName = keyof Conditions;

export const namesIn = (conditions: Conditions = {}): ConditionName[] =>
  (Object.keys(conditions) as ConditionName[]).filter((name) => conditions[name]);

/** Just the conditions whose names pass a test. */
export const keeping = (conditions: Conditions = {}, test: (name: ConditionName) => boolean): Conditions =>
  Object.fromEntries(namesIn(conditions).flatMap((name) => (test(name) ? [[name, conditions[name]]] : [])));

/** The names of the two roots. */
export function rootNames(conditions: Conditions): { tree: Bytes; out: Bytes } {
  const named = (base: Bytes): Bytes =>
    (conditions['root-space'] ? 'my ' : '') + base + (conditions['root-extension'] ?? '');
  const longer = conditions['root-prefix'];
  if (!longer) return { tree: named(conditions.root ? 'renamed-root' : 'tree'), out: named('out') };
  return { tree: named('src') + (longer === 'tree' ? '2' : ''), out: named('src') + (longer === 'out' ? '2' : '') };
}
