import { filled } from '../../execute/command-line.js';
import type { Event, RunEvent } from '../../execute/log.js';
import { redact } from '../../host/secrets.js';
import { type Bytes, toText, utf8 } from '../../tree/bytes.js';
import { isBelow } from '../../tree/paths.js';
import type { Step } from '../../tree/steps.js';
import { BASE_TIME } from '../../tree/tree.js';
import { stepCommand } from './step.js';
import { isRun, lastScenes, type Story } from './story.js';
import { bashWord, operandOf, relocated, type Spelling } from './words.js';

const MOST_LINES = 14;
const WIDTH = 72;
const LONGEST_LINE = 400;

/** A command with operands runs inside the tree, so its lines are written from there. */
function spellingOf({ log }: Story, inside: Bytes | undefined): Spelling {
  const fromInside = (path: Bytes): Bytes => {
    if (inside === undefined || path.startsWith('/')) return path;
    return isBelow(path, inside) ? path.slice(inside.length + 1) : path === inside ? '.' : `../${path}`;
  };
  const here = inside === undefined ? '"$PWD"' : '"$(dirname "$PWD")"';
  return {
    path: (path) => operandOf(fromInside(path)),
    word: (word) => relocated(word, log, here, '"$other"').replace(`${here}/${inside}`, '"$PWD"'),
  };
}

function runLines({ tool, log }: Story, run: RunEvent, spelling: Spelling): string[] {
  const { run: command, takes = [], build } = tool[run.command] ?? {};
  const folder = `${utf8(log.folders?.[0] ?? '')}/`;
  // A command that changes directory needs absolute paths, and must not take the reader's shell along.
  const moves = /\bcd\s/.test(String(command));
  const word = (bytes: Bytes): string => {
    if (run.place === 'tree' || !bytes.startsWith(folder)) return spelling.word(bytes);
    return (moves ? '$d/' : '') + bashWord(bytes.slice(folder.length));
  };
  const line = filled(utf8(build ? `./${run.command}` : redact(String(command))), takes, run.filling, word);
  const { LOCPATH: _, LANG: __, ...env } = run.env;
  const exported = Object.entries(env).map(([name, value]) => `export ${name}=${bashWord(value)}`);
  const tidy = toText(line)
    .replace(/ {2,}(?!['"])/, ' ')
    .trim();
  return [...(build ? [] : exported), moves ? `(d=$PWD; ${tidy})` : tidy];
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

/** A few lines of ordinary shell that show a failure. They leave out what it does not need. Nothing if they would be many. */
export function briefSteps(story: Story): string[] | undefined {
  const { log, timesMatter, tool } = story;
  const events = lastScenes(log);
  const runs = events.filter(isRun);
  if (runs.length === 0 || Object.values(tool).some(({ run }) => typeof run === 'function')) return undefined;
  const inside = runs.find(({ place }) => place === 'tree')?.root;
  const spelling = spellingOf(story, inside);
  const commandOf = (step: Step): string[] => {
    if (step.op === 'touch-all')
      return timesMatter ? [`find ${spelling.path(step.path)} -exec touch -hd @${step.mtime} {} +`] : [];
    const isOwnTime = step.op === 'touch' && step.mtime !== BASE_TIME && log.now === undefined;
    if ((step.op === 'touch' && !timesMatter && !isOwnTime) || (step.op === 'mkdir' && step.path === inside)) return [];
    return [stepCommand(step, spelling, log.now).replace('$((now +', '$((EPOCHSECONDS +')];
  };
  const lines: string[] = [];
  let pending: string[] = [];
  for (const event of events satisfies Event[]) {
    if (event.event === 'steps') pending.push(...event.steps.flatMap(commandOf));
    else if (isRun(event)) {
      lines.push(...packed(pending), ...runLines(story, event, spelling));
      pending = [];
    } else if (event.event === 'next-second' || !timesMatter) pending.push('sleep 1');
    if (lines.length + pending.length / 8 > MOST_LINES) return undefined;
  }
  if (lines.some((line) => line.length > LONGEST_LINE)) return undefined;
  return lines.some((line) => line.includes('"$other"'))
    ? ['other=$(mktemp -d -p /dev/shm) # on another filesystem', ...lines]
    : lines;
}
