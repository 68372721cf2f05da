import type { Argv } from 'yargs';
import { UsageError } from '../host/errors.js';
import { suggestion } from '../host/suggest.js';
import { type KindName, OWN_SETTINGS } from './campaign-options.js';
import { KIND_HELP } from './kind-help.js';

/** What yargs knows of the command being parsed. Its type declarations leave these out. */
interface Introspectable {
  getOptions(): { key: Record<string, boolean> };
  getInternalMethods(): { getCommandInstance(): { getCommands(): string[] }; getContext(): { commands: string[] } };
}

const KIND_NAMES = Object.keys(OWN_SETTINGS) as KindName[];

const exampleOf = (kind: KindName): string => `difftest ${KIND_HELP[kind].examples[0]?.[0]}`;

function adviceOnOption(name: string, command: string | undefined, known: readonly string[]): string {
  const owners = KIND_NAMES.filter((kind) => OWN_SETTINGS[kind].some((setting) => setting === name));
  const kind = KIND_NAMES.find((one) => one === command);
  if (!kind || owners.length === 0)
    return suggestion(
      `--${name}`,
      known.map((one) => `--${one}`),
    );
  return ` It is for ${new Intl.ListFormat('en').format(owners)}. This command goes like so: ${exampleOf(kind)}.`;
}

function adviceOnCommand(word: string, known: readonly string[]): string {
  const kind = KIND_NAMES.find((one) => KIND_HELP[one].calledFor.includes(word.toLowerCase()));
  return kind ? ` Did you mean ${kind}? It goes like so: ${exampleOf(kind)}.` : suggestion(word, known);
}

/** Turns a complaint of yargs into one line that says what to do. */
export function wrongCall(message: string, parser: Argv): UsageError {
  const { getOptions, getInternalMethods } = parser as unknown as Introspectable;
  const { getCommandInstance, getContext } = getInternalMethods.call(parser);
  const [command] = getContext().commands;
  const help = `See difftest ${command ? `${command} ` : ''}--help.`;
  const unknown = /^Unknown (?:argument|command)s?: ([^,]*)/.exec(message)?.[1];
  if (unknown === undefined) {
    const isSentence = message.endsWith('.') && !message.includes('\n');
    return new UsageError(isSentence ? message : `${message.replace(/\.?\n/g, '. ').replace(/\.$/, '')}. ${help}`);
  }
  const [, , firstWord = ''] = process.argv;
  if (!command && !firstWord.startsWith('-'))
    return new UsageError(
      `unknown command "${firstWord}".${adviceOnCommand(firstWord, getCommandInstance().getCommands())} ${help}`,
    );
  const flag = process.argv
    .find((word) => word.replace(/^--?(no-)?|=.*/g, '') === unknown && word.startsWith('-'))
    ?.replace(/=.*/s, '');
  const options = Object.keys(getOptions.call(parser).key).filter((name) => name === name.toLowerCase());
  if (flag) return new UsageError(`unknown option ${flag}.${adviceOnOption(unknown, command, options)} ${help}`);
  return new UsageError(
    `unexpected word "${unknown}". A command goes after an option such as --tool, and needs quotes if it has spaces. ${help}`,
  );
}
