import type { Case } from '../../case/case.js';
import { DECOY } from '../../execute/stage.js';
import type { Bytes } from '../../tree/bytes.js';
import { isAtOrBelow, isBelow } from '../../tree/paths.js';
import type { Step } from '../../tree/steps.js';
import { BASE_TIME } from '../../tree/tree.js';
import { stepCommand } from './step.js';
import { orderMatters, type Story } from './story.js';
import type { Spelling } from './words.js';

const WIDTH = 72;

/** Leaves out the decoys to which no link leads. */
function withoutIdleDecoys(steps: readonly Step[], { log }: Story): Step[] {
  const all = log.events?.flatMap((event) => (event.event === 'steps' ? event.steps : [])) ?? [];
  const reached = all.flatMap((step) =>
    step.op === 'symlink' && step.target.includes(DECOY)
      ? [step.target.slice(step.target.lastIndexOf(DECOY)).replace(/\/+$/, '')]
      : [],
  );
  const isReached = (path: Bytes): boolean => reached.some((end) => isAtOrBelow(path, end) || isBelow(end, path));
  return steps.filter(({ path }) => !isAtOrBelow(path, DECOY) || isReached(path));
}

/** A time that a history sets far back is older than the first tree, whenever that was made. */
function hasOnlyOlderTimes({ history = [] }: Case): boolean {
  const times = history.flat().flatMap((change) => ('time' in change && change.time ? [change.time] : []));
  return times.length > 0 && times.every((time) => time === 'older');
}

/** An entry is moved out and back only to give it its place in a listing. */
const isReordering = (step: Step): boolean => step.op === 'rename' && [step.from, step.path].includes('aside');

function commandsOf(step: Step, { log, timesMatter, failure }: Story, spelling: Spelling): string[] {
  if (step.op === 'touch-all') {
    const touch = failure.case.conditions?.atime ? `-had @${step.atime}` : `-hd @${step.mtime}`;
    return timesMatter && !hasOnlyOlderTimes(failure.case)
      ? [`find ${spelling.path(step.path)} -exec touch ${touch} {} +`]
      : [];
  }
  if (step.op === 'touch' && !timesMatter && (step.mtime === BASE_TIME || log.now !== undefined)) return [];
  if (isReordering(step) && !failure.case.conditions?.order) return [];
  if (step.op === 'write' && step.data === '' && log.now === undefined) return [`touch ${spelling.path(step.path)}`];
  return [stepCommand(step, spelling, log.now).replace('$((now +', '$((EPOCHSECONDS +')];
}

/** Commands that are short go on one line. */
function packed(commands: readonly string[]): string[] {
  const lines: string[] = [];
  for (const command of commands) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + command.length < WIDTH) lines[lines.length - 1] = `${last}; ${command}`;
    else lines.push(command);
  }
  return lines;
}

/** One mkdir for all the directories, where nothing depends on when each is made. */
function oneMkdir(steps: readonly Step[], spelling: Spelling): string[] {
  const made = steps.filter(({ op }) => op === 'mkdir').map(({ path }) => path);
  const deepest = made.filter((path) => !made.some((other) => isBelow(other, path)));
  const flags = deepest.length < made.length ? '-p ' : '';
  return made.length > 0 ? [`mkdir ${flags}${deepest.map(spelling.path).join(' ')}`] : [];
}

/** The lines that prepare a run. With `waits`, they begin by letting the clock move on. */
export function setupLines(given: readonly Step[], waits: boolean, story: Story, spelling: Spelling): string[] {
  const steps = withoutIdleDecoys(given, story);
  const isOrdered = orderMatters(story) || steps.some(({ op }) => op === 'remove' || op === 'rename');
  const others = isOrdered ? steps : steps.filter(({ op }) => op !== 'mkdir');
  return packed([
    ...(waits ? ['sleep 1'] : []),
    ...(isOrdered ? [] : oneMkdir(steps, spelling)),
    ...others.flatMap((step) => commandsOf(step, story, spelling)),
  ]);
}
