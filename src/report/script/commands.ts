import type { RunEvent } from '../../execute/log.js';
import { redactCommand } from '../../host/secrets.js';
import { bracedWordsIn, fillCommand, shellWord } from '../../host/shell.js';
import type { Story } from './story.js';
import { textWord } from './words.js';

/** How a script gets the commands that it runs. Each is in a variable of its name, which the environment can replace. */
export interface Commands {
  readonly names: readonly string[];
  readonly definitions: readonly string[];
  /** What must run before they can be used. */
  readonly preparations: readonly string[];
}

/** A placeholder inside quotes is taken out of them, where its words have quotes of their own. */
function unquoted(command: string, runs: readonly RunEvent[]): string {
  const needsQuotes = (name: string): boolean =>
    runs.some(({ filling }) => filling[name]?.some((word) => shellWord(word) !== word));
  const names = bracedWordsIn(command).flatMap(({ name, quote }) => (quote && needsQuotes(name) ? [name] : []));
  return fillCommand(command, (name) => (names.includes(name) ? `''{${name}}` : undefined));
}

const compiling = (name: string, build: string): string =>
  `[[ -n $${name} ]] || { ${name}=$(mktemp) && scratch+=("$${name}") && sh -c ${textWord(`${build} -o "$0"`)} "$${name}"; } || cannot 'the ${name} does not compile'`;

const needing = (name: string, variable: string): string =>
  `[[ $${name} != *${variable}* || -n $${variable} ]] || cannot 'set ${variable}, which the command needs'`;

const appending = (name: string, takes: readonly string[]): string =>
  `[[ $${name} =~ \\{(tree|out|archive|state|twin|paths?|globs?)\\} ]] || ${name}+=' ${takes.map((one) => `{${one}}`).join(' ')}'`;

export function commandsOf({ tool }: Story, runs: readonly RunEvent[]): Commands {
  const used = Object.entries(tool).filter(([name]) => runs.some(({ command }) => command === name));
  const [main] = used.find(([name]) => name !== 'init' && name !== 'oracle') ?? [];
  const definitions: string[] = [];
  const preparations: string[] = [];
  for (const [name, { run, build, takes }] of used) {
    const given = `${name}=${name === main ? `\${*:-$${name.toUpperCase()}}` : `$${name.toUpperCase()}`}`;
    const { command, variables } = redactCommand(build ? '' : unquoted(String(run), runs));
    definitions.push(build ? given : `${given}; [ -n "$${name}" ] || ${name}=${textWord(command)}`);
    preparations.push(
      ...(build ? [compiling(name, build)] : []),
      ...variables.map((variable) => needing(name, variable)),
      appending(name, takes),
    );
  }
  return { names: used.map(([name]) => name), definitions, preparations };
}
