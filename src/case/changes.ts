import type { Bytes } from '../tree/bytes.js';
import { bytesAt, type Content, concat, filled, sizeOf, slice, splice } from '../tree/content.js';

/** Where a change puts something: at the place that an entry had when the step began, or under a name in a directory. */
export type Place = { readonly of: number } | { readonly in: number; readonly name: Bytes };

const flipped = (data: Content, at: number): Content => splice(data, at, 1, bytesAt(data, at, 1) === '2' ? '3' : '2');

/** Ways to edit a file in place, or a link's target. `rewrite` is the plain one: other bytes, and more of them. */
export const REWRITES = {
  rewrite: (data) => concat(flipped(data, 0), '4'),
  append: (data) => concat(data, '4'),
  'change-end': (data) => concat(flipped(data, Math.max(0, sizeOf(data) - 1)), '4'),
  'first-byte': (data) => flipped(data, 0),
  'middle-byte': (data) => flipped(data, Math.floor(sizeOf(data) / 2)),
  'last-byte': (data) => flipped(data, Math.max(0, sizeOf(data) - 1)),
  zeros: (data) => filled('\0', sizeOf(data)),
  truncate: (data) => slice(data, 0, Math.floor(sizeOf(data) / 2)),
  shorten: (data) => slice(flipped(data, 0), 0, Math.floor(sizeOf(data) / 2)),
  empty: () => '',
} as const satisfies Record<string, (data: Content) => Content>;

/** The mtime that a change gives a file, if not the present. */
export const TIMES = ['older', 'same', 'same-second'] as const;
export type Time = (typeof TIMES)[number];

/** One operation on the tree between two runs. Whatever stands where it puts something is removed first. */
export type Change =
  | {
      readonly op: 'edit';
      readonly entry: number;
      readonly how: keyof typeof REWRITES;
      readonly time?: Time;
    }
  | { readonly op: 'chmod'; readonly entry: number; readonly mode: number }
  | { readonly op: 'touch' | 'xattr' | 'remove'; readonly entry: number }
  | { readonly op: 'move'; readonly entry: number; readonly at: Place }
  /** The rest make an entry, which gets the id `made`. This one is a hard link to `entry`. */
  | { readonly op: 'link'; readonly entry: number; readonly made: number; readonly at: Place }
  /** A file with a content of its own, or with that of `entry`. */
  | { readonly op: 'file'; readonly entry?: number; readonly made: number; readonly at: Place; readonly time?: 'older' }
  /** A symlink to `entry`, or a dangling one. */
  | { readonly op: 'symlink'; readonly entry?: number; readonly made: number; readonly at: Place }
  | { readonly op: 'directory' | 'fifo'; readonly entry?: undefined; readonly made: number; readonly at: Place };

/** The changes before the second run, those before the third, and so on. A change that cannot be made is passed over. */
export type History = readonly (readonly Change[])[];

/** The change with each id in it replaced. */
export function renumbered(change: Change, id: (old: number) => number): Change {
  const placed = (at: Place): Place => ('of' in at ? { of: id(at.of) } : { ...at, in: id(at.in) });
  return {
    ...change,
    ...(change.entry !== undefined && { entry: id(change.entry) }),
    ...('made' in change && { made: id(change.made) }),
    ...('at' in change && { at: placed(change.at) }),
  } as Change;
}
