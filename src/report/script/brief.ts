import { anchored } from '../../execute/command-line.js';
import type { Event, RunEvent } from '../../execute/log.js';
import { isInProcess } from '../../execute/tool.js';
import type { Bytes } from '../../tree/bytes.js';
import { isBelow } from '../../tree/paths.js';
import type { Step } from '../../tree/steps.js';
import { isUnreadable } from '../../tree/tree.js';
import { faultedLines } from './brief-fault.js';
import { looksOf } from './brief-look.js';
import { commandOf, typedOf } from './brief-run.js';
import { setupLines } from './brief-setup.js';
import { isRun, lastScenes, oracleRunOf, orderMatters, proofOfResult, type Story } from './story.js';
import { bashWord, operandOf, relocated, type Spelling } from './words.js';

const MOST_LINES = 14;
const MOST_STEPS = 200;
const LONGEST_LINE = 400;

/** A command with operands runs inside the tree, so its lines are written from there. */
function spellingOf({ log }: Story, inside: Bytes | undefined): Spelling {
  const fromInside = (path: Bytes): Bytes => {
    if (inside === undefined || path.startsWith('/')) return path;
    return isBelow(path, inside) ? path.slice(inside.length + 1) : path === inside ? '.' : `../${path}`;
  };
  const here = inside === undefined ? '"$PWD"' : `"\${PWD%/*}"`;
  return {
    path: (path) => operandOf(fromInside(path)),
    word: (word) => relocated(word, log, here, '"$other"').replace(`${here}/${inside}`, '"$PWD"'),
  };
}

const stepsIn = (events: readonly Event[]): Step[] =>
  events.flatMap((event) => (event.event === 'steps' ? event.steps : []));

/** A backup is restored once for each number. Only the last of those restores went wrong. */
function withoutGoodRestores(events: readonly Event[]): Event[] {
  const isRestore = (event: Event): boolean => isRun(event) && event.command === 'restore';
  const last = events.findLast(isRestore);
  const lastSave = events.findLastIndex((event) => isRun(event) && event.command === 'save');
  return last && lastSave >= 0 ? [...events.slice(0, lastSave + 1), last] : [...events];
}

function runLines(story: Story, run: RunEvent, isLast: boolean, spelling: Spelling): string[] {
  const typed = typedOf(story, run, spelling);
  const faulted = run.faulted ? faultedLines(story, run, typed, spelling) : undefined;
  const lines = faulted ?? [commandOf(story, run, typed)];
  const isSilent = run.faulted && story.failure.case.fault?.effect === 'error' && run.succeeded;
  const showsStatus = isSilent || (isLast && proofOfResult(story)?.by === 'status');
  const oracle = isLast ? oracleRunOf(story) : undefined;
  const oracleLine = oracle && typedOf(story, oracle, spelling).line.replaceAll('\n', '; ');
  const remark =
    run.faulted && !faulted ? 'only difftest replay can inject the fault' : oracle && `the oracle: ${oracleLine}`;
  return `${lines.join('\n')}${showsStatus ? '; echo $?' : ''}${remark ? `  # ${remark}` : ''}`.split('\n');
}

/**
 * Where the steps are to run. Operands and odd names can lead a tool to the reader's own files, and
 * only tmpfs lists a directory in an order that follows from how it was filled.
 */
function placeLines(story: Story, lines: readonly string[], inside: Bytes | undefined): string[] {
  const isOrdered = orderMatters(story);
  const enter = `cd "$(mktemp -d${isOrdered ? ' -p /dev/shm' : ''})"`;
  if (inside !== undefined) {
    const reachesParent = lines.some((line) => /\.\.|PWD/.test(line));
    return [reachesParent ? `${enter}; mkdir ${bashWord(inside)}; cd ${bashWord(inside)}` : enter];
  }
  if (!isOrdered && !story.isRisky) return [];
  const staysHere = Object.values(story.tool).some(
    ({ run, build, cwd }) => build || anchored(String(run), cwd) !== run,
  );
  if (!staysHere) return [enter];
  return [isOrdered ? '# in a scratch folder on tmpfs, such as /dev/shm' : '# in a scratch folder'];
}

/** What must be there before the first step. */
function openingLines(story: Story, runs: readonly RunEvent[], lines: readonly string[]): string[] {
  const builds = Object.entries(story.tool).flatMap(([name, { build }]) =>
    build && runs.some(({ command }) => command === name) ? [`${build} -o ${name}`] : [],
  );
  const { locale } = story.failure.case.conditions ?? {};
  const otherPlace = orderMatters(story) ? '/var/tmp' : '/dev/shm';
  const hasOther = lines.some((line) => line.includes('"$other"'));
  return [
    ...(story.failure.case.tree.some(isUnreadable) ? ['# not as root'] : []),
    ...(locale && locale !== 'C' ? [`# with the locale ${locale} installed`] : []),
    ...builds,
    ...(hasOther ? [`export other=$(mktemp -d -p ${otherPlace})  # on another filesystem`] : []),
  ];
}

/** A few lines of ordinary shell that show a failure. They leave out what it does not need. Nothing if they would be many. */
export function briefSteps(story: Story): string[] | undefined {
  const events = withoutGoodRestores(lastScenes(story.log, story.tool));
  const runs = events.filter(isRun);
  if (runs.length === 0 || isInProcess(story.tool) || stepsIn(events).length > MOST_STEPS) return undefined;
  const inside = runs.find(({ place }) => place === 'tree')?.root;
  const spelling = spellingOf(story, inside);
  const lines: string[] = [];
  let start = 0;
  for (const run of runs) {
    const before = events.slice(start, events.indexOf(run));
    const steps = stepsIn(before).filter(({ op, path }) => op !== 'mkdir' || path !== inside);
    const isTimed = !story.timesMatter && steps.some(({ op }) => op !== 'remove' && op !== 'touch');
    const waits = before.some(({ event }) => event === 'next-second' || (event === 'tick' && isTimed));
    lines.push(...setupLines(steps, waits, story, spelling), ...runLines(story, run, run === runs.at(-1), spelling));
    start += before.length + 1;
  }
  const looks = looksOf(proofOfResult(story), spelling);
  if (looks.length > 0) lines.push(looks.join('; '));
  if (lines.length > MOST_LINES || lines.some((line) => line.length > LONGEST_LINE)) return undefined;
  return [...placeLines(story, lines, inside), ...openingLines(story, runs, lines), ...lines];
}
