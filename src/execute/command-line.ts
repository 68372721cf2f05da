import { resolve } from 'node:path';
import type { Case } from '../case/case.js';
import { type Bases, wordOf } from '../case/operands.js';
import { textOf } from '../case/patterns.js';
import { fillCommand, placeholdersIn, shellWord } from '../host/shell.js';
import { statOf } from '../host/stat.js';
import { type Bytes, utf8 } from '../tree/bytes.js';
import type { PathName } from './tool.js';

export const OPERANDS = ['path', 'paths'];
export const PATTERNS = ['glob', 'globs'];

/** The placeholders of these names in a command, in order. A second `{path}` is `path-2`. */
export function slotsIn(command: string, names: readonly string[]): string[] {
  const used = placeholdersIn(command).filter((name) => names.includes(name));
  return used.map((name, index) => slotName(name, used.slice(0, index).filter((other) => other === name).length));
}

const slotName = (name: string, earlier: number): string => (earlier > 0 ? `${name}-${earlier + 1}` : name);

/** A command with an operand or a pattern runs inside the tree. */
export const runsInTree = (command: string): boolean => slotsIn(command, [...OPERANDS, ...PATTERNS]).length > 0;

/** A flag such as `-t x` is several words. */
export const flagWords = ({ flags = [] }: Case): string[] => flags.flatMap((flag) => flag.split(' '));

/** A case's operands and patterns as the tool gets them, each with its placeholder. */
export const argumentsOf = (
  { tree, operands = [], patterns = [] }: Case,
  bases: Bases,
): { slot: string; word: Bytes }[] => [
  ...operands.map((operand) => ({ slot: operand.slot, word: wordOf(tree, operand, bases) })),
  ...patterns.map((pattern) => ({ slot: pattern.slot, word: textOf(tree, pattern, bases) })),
];

/** What goes in place of each placeholder: any number of words. */
export type Filling = Readonly<Record<string, readonly Bytes[]>>;

export function fillingOf(paths: Readonly<Record<PathName, string | number>>, subject: Case, bases: Bases): Filling {
  const filling: Record<string, Bytes[]> = { flags: flagWords(subject).map(utf8) };
  for (const [name, path] of Object.entries(paths)) filling[name] = [utf8(String(path))];
  const given = argumentsOf(subject, bases);
  for (const { slot, word } of given) filling[slot] = [...(filling[slot] ?? []), word];
  // A probe has no operands of its own, and gets the first entry.
  if (given.length === 0)
    for (const name of [...OPERANDS, ...PATTERNS]) filling[name] = [`./${subject.tree[0]?.path ?? 'a'}`];
  return filling;
}

/** The command with its placeholders filled. `quote` makes one word of the shell's from any bytes. */
export function filled(
  command: Bytes,
  takes: readonly PathName[],
  filling: Filling,
  quote: (word: Bytes) => string = shellWord,
): Bytes {
  const hasPaths = placeholdersIn(command).some(
    (name) => name !== 'flags' && name !== 'number' && Object.hasOwn(filling, name),
  );
  const whole = hasPaths ? command : [command.trimEnd(), ...takes.map((name) => `{${name}}`)].join(' ');
  const seen = new Map<string, number>();
  return fillCommand(whole, (name) => {
    const earlier = [...OPERANDS, ...PATTERNS].includes(name) ? (seen.get(name) ?? 0) : 0;
    seen.set(name, earlier + 1);
    return Object.hasOwn(filling, name)
      ? (filling[slotName(name, earlier)] ?? filling[name])?.map(quote).join(' ')
      : undefined;
  });
}

/** For a command that runs inside the tree: each word that names a file where the user typed it, as an absolute path. */
export const anchored = (command: string, cwd: string): string =>
  command.replace(/(?<=^|[\s;&|(])[\w.+@-][\w.+@/-]*(?=$|[\s;&|)])/g, (word) => {
    const path = resolve(cwd, word);
    const isFile = /[./]/.test(word) && statOf(path)?.isFile();
    return isFile ? shellWord(path) : word;
  });
