import type { Fault } from '../case/fault.js';
import type { Problem } from '../case/problem.js';
import type { CallName } from '../host/calls.js';
import { lowerFirst } from '../report/text.js';
import { isAtOrBelow } from '../tree/paths.js';
import type { Hit } from './log.js';

/** Code that a tool runs only when something goes wrong. A failure under a fault is named after it, whatever the tree. */
export interface ErrorPath {
  readonly name: string;
  /** Completes "When ...". */
  readonly words: string;
  readonly likely?: string;
}

const IGNORED = 'The error is ignored, or taken for the end. Report it, and exit with a failure.';
const FOLLOWED = 'A path is looked at and then used again. Work through descriptors, with openat and O_NOFOLLOW.';

const errorPath = (name: string, words: string, likely?: string): ErrorPath => ({ name, words, likely });

export const FAILED_CLOSE = errorPath('close-errors', 'closing a written file fails', IGNORED);
const UNREADABLE = errorPath('unreadable-source', 'an entry cannot be opened', IGNORED);
const FAILED_READ = errorPath('failed-read', 'a read fails', IGNORED);
const FULL = errorPath('full-destination', 'the destination cannot take the data', IGNORED);

const BY_CALL: Partial<Record<CallName, ErrorPath>> = {
  list: errorPath(
    'failed-list',
    'listing a directory fails',
    'readdir returns nothing both at the end and on an error. Look at errno.',
  ),
  stat: errorPath('failed-stat', 'a stat fails', 'Any error from stat is taken for "there is no such file".'),
  read: FAILED_READ,
  readlink: FAILED_READ,
  remove: errorPath('failed-remove', 'removing an entry fails', IGNORED),
  close: FAILED_CLOSE,
};

const OTHERS = {
  shortRead: errorPath(
    'short-read',
    'a read gives fewer bytes than were asked for',
    'A short read is taken for the end. Read until it gives 0.',
  ),
  shortWrite: errorPath(
    'short-write',
    'a write takes only some of the bytes',
    'The count that write returns is ignored. Write the rest.',
  ),
  unknownType: errorPath(
    'unknown-type',
    'listings give no types (DT_UNKNOWN)',
    'd_type is trusted. Fall back on lstat.',
  ),
  interrupted: errorPath(
    'interrupted-run',
    'a run is killed or fails part-way',
    'A step is taken for done before it is. Delete and record last.',
  ),
  sourceSwap: errorPath('swapped-source', 'an entry of the source becomes a link during the run', FOLLOWED),
  destinationSwap: errorPath('swapped-destination', 'a link appears in the destination during the run', FOLLOWED),
  state: errorPath('failed-state', "the tool's own state cannot be read", IGNORED),
  vanish: errorPath('vanished-entry', 'an entry vanishes during the run'),
  peek: errorPath('exposed-copy', 'another user looks during the run'),
};

export const ERROR_PATHS: readonly ErrorPath[] = [
  UNREADABLE,
  FULL,
  ...new Set(Object.values(BY_CALL)),
  ...Object.values(OTHERS),
];

export function errorPathOf({ effect, call, writes, area }: Fault): ErrorPath {
  if (effect === 'error' && area === 'state' && !writes) return OTHERS.state;
  if (effect === 'error') return BY_CALL[call] ?? (writes ? FULL : UNREADABLE);
  if (effect === 'short') return call === 'read' ? OTHERS.shortRead : OTHERS.shortWrite;
  if (effect === 'swap') return area === 'tree' ? OTHERS.sourceSwap : OTHERS.destinationSwap;
  return { 'unknown-type': OTHERS.unknownType, kill: OTHERS.interrupted, vanish: OTHERS.vanish, peek: OTHERS.peek }[
    effect
  ];
}

const UNNOTICED: Problem = {
  statement: 'The tool does not notice',
  expected: 'a failure',
  actual: 'nothing is said',
  proof: { by: 'status', fails: true },
};

/** Which of a check's problems still count under a fault. */
function remaining(
  problems: readonly Problem[],
  { effect, call }: Fault,
  { victim, stopped, problem, complaint }: Hit,
): Problem[] {
  if (problem) return [problem];
  if (effect === 'error' && call === 'close' && !stopped) return [UNNOTICED];
  // A mode that could not be kept is only worth a warning to many tools, GNU mv among them.
  const isExcused = ({ trait, clause }: Problem): boolean =>
    trait === true || (clause === 'mode' && Boolean(complaint));
  if (victim === undefined) return effect === 'peek' ? [] : problems.filter((one) => !isExcused(one));
  // In a race, anything may become of the entry that was taken away. No other may be lost.
  const isOther = (path: string): boolean => !isAtOrBelow(path, victim);
  return problems.filter(
    ({ clause, severity, paths = [] }) => severity === 'hang' || (clause === 'missing' && paths.some(isOther)),
  );
}

/** What went wrong after the command that met the fault had exited 0. It may be that a later command failed. */
const afterSuccess = ({ severity, outputOf, actual }: Problem, { command }: Fault): string =>
  severity === 'refusal' && outputOf
    ? `exit status 0 from ${command}, and then ${actual} from ${outputOf}`
    : `exit status 0, and ${actual}`;

/** What a check found under a fault, as a failure of the error path that the fault exercised. */
export function underFault(problems: readonly Problem[], fault: Fault, hit: Hit): Problem[] {
  const [problem] = remaining(problems, fault, hit);
  if (!problem) return [];
  const isHang = problem.severity === 'hang';
  const isRace = hit.victim !== undefined || fault.effect === 'peek';
  const isInterrupted = hit.stopped && !isRace;
  const path = isInterrupted ? OTHERS.interrupted : errorPathOf(fault);
  const exitsWell = fault.effect === 'error' && !hit.stopped && !isHang;
  const complained = exitsWell && hit.complaint !== undefined;
  const details = [fault.command !== 'tool' && fault.command, (isHang || isInterrupted) && problem.clause];
  const manner = complained ? 'complains' : `${fault.writes ? 'writing' : fault.type} ${problem.clause}`;
  const failing = { by: 'status', fails: true } as const;
  return [
    {
      ...problem,
      clause: path.name,
      detail: details.filter(Boolean).join(' ') || undefined,
      // Opening a directory and listing it often share their error handling, and then fail alike.
      mechanism: exitsWell || isInterrupted ? `${fault.command} ${isInterrupted ? path.name : manner}` : undefined,
      singleCause: true,
      severity: isHang ? 'hang' : complained && !problem.dataLoss ? 'misconduct' : 'wrong',
      fatal: undefined,
      vague: undefined,
      statement: fault.effect === 'peek' ? problem.statement : `When ${path.words}, ${lowerFirst(problem.statement)}`,
      expected: exitsWell && problem !== UNNOTICED ? `a failure, or ${problem.expected}` : problem.expected,
      actual: exitsWell ? afterSuccess(problem, fault) : problem.actual,
      output: hit.complaint ?? problem.output,
      outputOf: hit.complaint ? fault.command : problem.outputOf,
      likely: isHang ? 'The call is tried again without end.' : fault.effect === 'peek' ? problem.likely : path.likely,
      proof: hit.stopped || isRace || !problem.proof ? problem.proof : { by: 'any', proofs: [failing, problem.proof] },
    },
  ];
}
