import type { Failure, Proof } from '../../case/problem.js';
import type { Event, Log, RunEvent } from '../../execute/log.js';
import { STATE } from '../../execute/stage.js';
import type { Tool } from '../../execute/tool.js';
import { childrenOf } from '../../tree/paths.js';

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

/** Operands need not make sense, so another tool may refuse what this one took. */
export const mayFail = ({ succeeded, place }: RunEvent): boolean => !succeeded || place === 'tree';

/** A case starts from a copy of what `--init` made. A reader runs that command instead. */
function withInit(events: readonly Event[]): Event[] {
  const model = events.find(isRun);
  return events.flatMap((event): Event[] => {
    const first = event.event === 'steps' ? event.steps[0] : undefined;
    if (!model || first?.op !== 'mkdir' || first.path !== STATE) return [event];
    const plainly = { env: {}, place: 'typed', pipefail: false, succeeded: true, status: 0, faulted: false } as const;
    return [
      { event: 'steps', steps: [first] },
      { ...model, ...plainly, command: 'init' },
    ];
  });
}

/** The events that lead up to the last `runs` runs, from the last time before them that the folder was empty. */
export function lastScenes({ events = [] }: Log, tool: Tool, runs = 1): Event[] {
  const first = events.filter(isRun).slice(-runs)[0];
  const start = events.slice(0, first && events.indexOf(first)).findLastIndex(({ event }) => event === 'clear');
  const scenes = events.slice(start + 1, events.findLastIndex(isRun) + 1);
  return tool.init ? withInit(scenes) : scenes;
}

/** The run of a second command that the tool's was compared with. */
export const oracleRunOf = ({ log }: Story): RunEvent | undefined =>
  log.events?.filter(isRun).find(({ command }) => command === 'oracle');

/** The order of a listing was varied, or decides how far the tool had come when the fault hit. */
export function orderMatters({ failure }: Story): boolean {
  const { tree, conditions, fault } = failure.case;
  const hasSiblings = [...childrenOf(tree).values()].some((children) => children.length > 1);
  return Boolean(conditions?.order) || (fault !== undefined && hasSiblings);
}

/** Under most faults the tool may simply fail. This is what must hold if it does not. */
export function proofOfResult({ failure: { proof } }: Story): Proof | undefined {
  if (proof?.by !== 'any') return proof;
  const [first, second] = proof.proofs;
  return first?.by === 'status' && first.fails ? second : proof;
}
