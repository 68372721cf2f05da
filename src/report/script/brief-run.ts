import { anchored, filled } from '../../execute/command-line.js';
import type { RunEvent } from '../../execute/log.js';
import { redact } from '../../host/secrets.js';
import { placeholdersIn, shellWord } from '../../host/shell.js';
import { type Bytes, toText, utf8 } from '../../tree/bytes.js';
import type { Story } from './story.js';
import { bashWord, type Spelling, textWord } from './words.js';

const PATHS = ['tree', 'out', 'archive', 'state', 'twin'];
const CD = /\bcd\s/;
const FIRST_CD = /^cd "?\{(tree|state)\}"?\s*(&&|;)/;
const CHANGES_THE_SHELL = /(^|[\s;&|])(cd|export|exit|exec|set|umask|ulimit)\b/;

/** Such a command may read a relative path from another directory: a shell script, or `--link-dest={state}`. */
const MAY_MOVE = /\.sh\b|sh -c|=["']?\{|\bcd\s/;

/** A command line as a person would type it. */
export interface Typed {
  readonly line: string;
  /** How one of the case's absolute paths is written in it. */
  word(path: Bytes): string;
}

/** How a command names the case's paths: from where it starts, from the folder that it enters first, or in full. */
function styleOf(command: string, run: RunEvent, { tool, failure }: Story): 'relative' | 'from-inside' | 'absolute' {
  const { cwd, root, 'linked-parent': isLinked } = failure.case.conditions ?? {};
  const paths = placeholdersIn(command).filter((name) => PATHS.includes(name));
  const pathCount = paths.length || (tool[run.command]?.takes.length ?? 0);
  if (cwd) return 'absolute';
  if (pathCount <= 1 || !MAY_MOVE.test(command)) return 'relative';
  const entersOnce = FIRST_CD.test(command) && !MAY_MOVE.test(command.slice('cd '.length));
  return entersOnce && !root && !isLinked ? 'from-inside' : 'absolute';
}

/** The paths in it are relative, wherever that means the same. */
export function typedOf(story: Story, run: RunEvent, spelling: Spelling): Typed {
  const { run: given, takes = [], build, cwd = '' } = story.tool[run.command] ?? {};
  const isElsewhere = run.place === 'elsewhere';
  const program = `${isElsewhere ? '"$here"' : '.'}/${run.command}`;
  const whole = build ? program : redact(isElsewhere ? anchored(String(given), cwd) : String(given)).trim();
  const command = run.filling.flags?.length ? whole : whole.replaceAll(' {flags}', '');
  const folder = `${utf8(story.log.folders?.[0] ?? '')}/`;
  const style = styleOf(command, run, story);
  const leaves = style === 'absolute' && (isElsewhere || CD.test(command));

  const word = (bytes: Bytes, isFirst = false): string => {
    if (run.place === 'tree' || !bytes.startsWith(folder)) return spelling.word(bytes);
    const path = bashWord(bytes.slice(folder.length));
    if (style === 'absolute') return `${leaves ? '"$here"' : '"$PWD"'}/${path}`;
    return style === 'from-inside' && !isFirst ? `../${path}` : path;
  };
  let words = 0;
  const line = toText(filled(utf8(command), takes, run.filling, (bytes) => word(bytes, words++ === 0)));
  return { line: `${leaves ? 'here=$PWD; ' : ''}${isElsewhere ? 'cd /; ' : ''}${line}`, word };
}

/** One program with its arguments, which another can be put in front of. */
const isSimple = (line: string): boolean =>
  !/[;&|()<>\n]|^\w+=|^cd\s/.test(line.replace(/\$'(\\.|[^\\'])*'|'[^']*'/g, ''));

/** The environment without the options that difftest gives a sanitizer. */
const withoutOwn = ({ tool }: Story, { command, env }: RunEvent): RunEvent['env'] =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !tool[command]?.env?.[name]));

/** A run as one command that leaves the reader's shell as it was. `tracer` goes in front of it. */
export function commandOf(story: Story, run: RunEvent, { line }: Typed, tracer?: string): string {
  const { LOCPATH: _, LANG: __, ...env } = withoutOwn(story, run);
  const variables = Object.entries(env).map(([name, value]) => `${name}=${textWord(value)}`);
  if (isSimple(line)) return [...variables, ...(tracer ? [tracer] : []), line].join(' ');
  if (tracer) return [...variables, tracer, `bash${run.pipefail ? ' -o pipefail' : ''} -c`, shellWord(line)].join(' ');
  if (variables.length > 0) return `(export ${variables.join(' ')}; ${line})`;
  return CHANGES_THE_SHELL.test(line) ? `(${line})` : line;
}
