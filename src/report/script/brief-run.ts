import { filled } from '../../execute/command-line.js';
import type { RunEvent } from '../../execute/log.js';
import { redact } from '../../host/secrets.js';
import { placeholdersIn, shellWord } from '../../host/shell.js';
import { type Bytes, toText, utf8 } from '../../tree/bytes.js';
import type { Story } from './story.js';
import { bashWord, type Spelling, textWord } from './words.js';

const PATHS = ['tree', 'out', 'archive', 'state', 'twin'];
const CD = /\bcd\s/g;
const FIRST_CD = /^cd "?\{(tree|out|state)\}"?\s*(&&|;)/;

/** Such a command may read a relative path from another directory: a shell script, or `--link-dest={state}`. */
const MAY_MOVE = /\.sh\b|sh -c|=["']?\{|\bcd\s/;

/** A command line as a person would type it. */
export interface Typed {
  readonly line: string;
  /** How one of the case's absolute paths is written in it. */
  word(path: Bytes): string;
}

/** The paths in it are relative, wherever that means the same. */
export function typedOf({ tool, log }: Story, run: RunEvent, spelling: Spelling): Typed {
  const { run: given, takes = [], build } = tool[run.command] ?? {};
  const whole = build ? `./${run.command}` : redact(String(given)).trim();
  const command = run.filling.flags?.length ? whole : whole.replaceAll(' {flags}', '');
  const folder = `${utf8(log.folders?.[0] ?? '')}/`;
  const pathCount = placeholdersIn(command).filter((name) => PATHS.includes(name)).length || takes.length;
  const [, entered] = (command.match(CD)?.length === 1 && FIRST_CD.exec(command)) || [];
  const enteredPath = entered && run.filling[entered]?.[0]?.slice(folder.length);
  const climbs = enteredPath !== undefined && !enteredPath.includes('/') && !MAY_MOVE.test(command.slice('cd '.length));
  const needsStart = !climbs && pathCount > 1 && /\bcd\s/.test(command);
  const isAbsolute = !climbs && pathCount > 1 && MAY_MOVE.test(command);

  const word = (bytes: Bytes, isFirst = false): string => {
    if (run.place === 'tree' || !bytes.startsWith(folder)) return spelling.word(bytes);
    const path = bashWord(bytes.slice(folder.length));
    if (isAbsolute) return `${needsStart ? '"$here"' : '"$PWD"'}/${path}`;
    return climbs && !isFirst ? `../${path}` : path;
  };
  let words = 0;
  const line = toText(filled(utf8(command), takes, run.filling, (bytes) => word(bytes, words++ === 0)));
  return { line: needsStart ? `here=$PWD; ${line}` : line, word };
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
  return /\b(cd|export|exit|exec|set|umask|ulimit)\b/.test(line) ? `(${line})` : line;
}
