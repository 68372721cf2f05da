import type { CallName } from '../host/calls.js';
import type { Entry } from '../tree/tree.js';

export const EFFECTS = ['error', 'short', 'unknown-type', 'kill', 'swap', 'vanish', 'peek'] as const;
export const AREAS = ['tree', 'out', 'state', 'archive'] as const;
export type Area = (typeof AREAS)[number];

/** What `--faults` takes. */
export const FAULT_GROUPS = ['errors', 'kills', 'races'] as const;
export type FaultGroup = (typeof FAULT_GROUPS)[number];

/** One call of one run. It is not counted from the start of the run, which threads and shrinking would move. */
export interface Site {
  readonly command: string;
  /** Which run of that command in the case, from 1. */
  readonly run: number;
  readonly call: CallName;
  readonly area: Area;
  /** The id of the entry that the call is on. Without one it is on anything in the area, such as a temporary file. */
  readonly entry?: number;
  /** Which of those calls, from 1. */
  readonly occurrence: number;
  /** What was there when the run was traced. */
  readonly type: Entry['type'] | 'missing';
  /** The call changes something, or is on a descriptor that is for writing. */
  readonly writes: boolean;
}

/** Something that goes wrong at one call. */
export interface Fault extends Site {
  readonly effect: (typeof EFFECTS)[number];
  /** For `error`, a name such as EIO. */
  readonly errno?: string;
  /** It also hits each later call of the same sort. */
  readonly lasting?: boolean;
  /** For `swap` and `vanish`: the id of the entry, in the same area, that becomes a link to a decoy or is removed. */
  readonly victim?: number;
}
