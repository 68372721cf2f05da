import type { Bytes } from '../tree/bytes.js';

/** Text as one word of a shell command. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** Where in a command a placeholder stands: bare, or inside one kind of quotes. */
function quoteAt(command: string, index: number): string {
  // One level for each command substitution, since quoting starts afresh inside one.
  const levels = [''];
  for (let at = 0; at < index; at++) {
    const [character, quote] = [command.charAt(at), levels.at(-1)];
    if (quote === "'") levels[levels.length - 1] = character === "'" ? '' : quote;
    else if (character === '\\') at++;
    else if (character === '(' && (!quote || command[at - 1] === '$')) levels.push('');
    else if (character === ')' && !quote && levels.length > 1) levels.pop();
    else if (character === '"' || (character === "'" && !quote)) levels[levels.length - 1] = quote ? '' : character;
  }
  return levels.at(-1) ?? '';
}

const PLACEHOLDER = /(?<!\$)\{([a-z]+)\}/g;

export const placeholdersIn = (command: string): string[] =>
  [...command.matchAll(PLACEHOLDER)].map(([, name = '']) => name);

/** Each word in braces, with the quote that it stands in and whether it is all that is in those quotes. */
export const bracedWordsIn = (command: string): { name: string; quote: string; isAlone: boolean }[] =>
  [...command.matchAll(PLACEHOLDER)].map(({ 0: text, 1: name = '', index }) => {
    const quote = quoteAt(command, index);
    return { name, quote, isAlone: command[index - 1] === quote && command[index + text.length] === quote };
  });

/**
 * Puts shell words in place of each `{name}`, so that they stay whole however the placeholder was
 * quoted. `wordsFor` gives nothing for braces that are the command's own.
 */
export const fillCommand = (command: string, wordsFor: (name: string) => string | undefined): string =>
  command.replace(PLACEHOLDER, (placeholder, name: string, index: number) => {
    const words = wordsFor(name);
    if (words === undefined) return placeholder;
    const quote = /['"]/.test(words) ? quoteAt(command, index) : '';
    return quote + words + quote;
  });

/** A command of plain words that names its program by path needs no shell, which would double the cost of a fast tool. */
export const argvOf = (command: string): string[] =>
  /^[\w.+-]*\/[\w./+-]+( +[\w@%+=:,./-]+)*$/.test(command) ? command.split(/ +/) : ['/bin/sh', '-c', command];

const NAMED: Readonly<Record<string, string>> = { '\n': '\\n', '\t': '\\t', '\r': '\\r', "'": "\\'", '\\': '\\\\' };

/** Bytes as one word for bash, in printable ASCII. They cannot hold NUL. */
export const bashBytes = (bytes: Bytes): string =>
  /^[\w@%+=:,./-]+$/.test(bytes)
    ? bytes
    : `$'${bytes.replace(/[^ -~]|['\\!]/g, (byte) => NAMED[byte] ?? `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}'`;
