import type { Failure } from '../../case/problem.js';
import type { Event, Log, RunEvent } from '../../execute/log.js';
import type { Tool } from '../../execute/tool.js';

/** All that is needed to tell, in shell, how a failure came about. */
export interface Story {
  readonly title: string;
  readonly failure: Failure;
  readonly tool: Tool;
  /** A recording of the failing case, and one of the tool on its trial tree if that went well. */
  readonly log: Log;
  readonly trial?: Log;
  readonly timeoutMs: number;
  readonly workdir?: string;
  readonly allowWrite?: readonly string[];
  /** The case has a name, a link or an operand that could lead a careless tool out of its folder. */
  readonly isRisky: boolean;
  /** The failure needs the times of some entry to be just so. */
  readonly timesMatter: boolean;
}

export const isRun = (event: Event): event is RunEvent => event.event === 'run';

/** The events that lead up to the last `runs` runs, from the last time before them that the folder was empty. */
export function lastScenes({ events = [] }: Log, runs = 1): Event[] {
  const first = events.filter(isRun).slice(-runs)[0];
  const start = events.slice(0, first && events.indexOf(first)).findLastIndex(({ event }) => event === 'clear');
  return events.slice(start + 1, events.findLastIndex(isRun) + 1);
}
