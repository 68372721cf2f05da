import type { Site } from '../case/fault.js';
import type { Problem } from '../case/problem.js';
import type { Call, Trace } from '../host/calls.js';
import type { Bytes } from '../tree/bytes.js';
import type { Step } from '../tree/steps.js';
import type { Tree } from '../tree/tree.js';
import type { Filling } from './command-line.js';

/** One run of one command. */
export interface RunEvent {
  readonly event: 'run';
  readonly command: string;
  readonly filling: Filling;
  readonly env: Readonly<Record<string, string>>;
  /** Where it ran: where it was typed, at another path to that folder, or in the root. */
  readonly place: 'typed' | 'elsewhere' | 'tree';
  readonly root: Bytes;
  readonly pipefail: boolean;
  readonly succeeded: boolean;
  readonly status: number;
  readonly stdout: Bytes;
  readonly stderr: Bytes;
  /** The case's fault hit this run. */
  readonly faulted: boolean;
}

/** What happened in a case's folder, for `repro.sh` to do again. */
export type Event =
  | RunEvent
  | { readonly event: 'steps'; readonly steps: readonly Step[] }
  /** The folder was emptied, or the clock was waited for. */
  | { readonly event: 'clear' | 'next-second' | 'tick' };

/** The call that a fault hit, and what came of that. */
export interface Hit {
  readonly call: Call;
  /** Which call of that name on that path it was, from 1. */
  readonly nth: number;
  /** The calls of that name that came before it, on any path. */
  readonly earlier: readonly Call[];
  /** The tool was killed, or failed. */
  readonly stopped: boolean;
  /** What it printed on stderr. */
  readonly complaint?: string;
  /** The path below the root that a race took away. */
  readonly victim?: Bytes;
  /** What the race or the peek showed, whatever the check makes of the result. */
  readonly problem?: Problem;
}

/** All that is noted while one case runs, besides its problems. */
export interface Log {
  /** Only if a recording was asked for. */
  readonly events?: Event[];
  /** The case's folder and the one on the second device, whose paths can be in the events. */
  folders?: readonly [string, string];
  /** Only if a trace was asked for. */
  readonly sites?: Site[];
  readonly loaded: Trace['loaded'][number][];
  /** How often each command has run. */
  readonly runs: Map<string, number>;
  /** What a check wants counted over the campaign. */
  readonly marks: string[];
  /** The trees on which the tool hung, crashed or misbehaved, and what it did. */
  readonly troubled: { readonly tree: Tree; readonly statement: string }[];
  /** The programs in a pipeline that the shell did not find. */
  readonly notFound: string[];
  /** The result says little about most of the tree, so a pool should be split. */
  inconclusive?: boolean;
  hit?: Hit;
  /** The second of the clock from which the mtimes of changes were counted. */
  now?: number;
}

export const emptyLog = (asked: { record?: boolean; trace?: boolean } = {}): Log => ({
  events: asked.record ? [] : undefined,
  sites: asked.trace ? [] : undefined,
  loaded: [],
  runs: new Map(),
  marks: [],
  troubled: [],
  notFound: [],
});
