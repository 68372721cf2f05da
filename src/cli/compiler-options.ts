import { resolve } from 'node:path';
import type { Argv, InferredOptionTypes, Options } from 'yargs';
import { UsageError } from '../host/errors.js';
import { statOf } from '../host/stat.js';
import { suggestion } from '../host/suggest.js';
import { allOf, standardOf, textOption } from './values.js';

const text = { ...textOption, group: 'Compiler:' } as const;

export const compilerOptions = {
  include: { ...text, alias: 'I', coerce: allOf, describe: 'A folder of headers (repeatable)' },
  define: { ...text, alias: 'D', coerce: allOf, describe: 'A macro, as NAME or NAME=VALUE (repeatable)' },
  std: { ...text, coerce: standardOf, describe: 'The C++ standard', defaultDescription: 'c++20' },
} satisfies Record<string, Options>;

/** Lets words such as `-Iinclude` and `-lz` through to the positionals, where yargs would read a letter at a time. */
export const acceptingCompilerWords = <T>(parser: Argv<T>): Argv<T> =>
  parser.strict(false).parserConfiguration({
    'parse-positional-numbers': false,
    'parse-numbers': false,
    'short-option-groups': false,
    'unknown-options-as-args': true,
    'populate--': true,
  });

const COMPILER_WORD = /^-(?:[IDULlWfm].+|iquote.+|isystem.+|O\w*|g\w*|w|pthread|pedantic.*)$/;

/** Builds run in other folders too, and are cached by their flags, so a folder is named in full. */
function absolute(flag: string): string {
  const [, option, folder] = /^(-I|-L|-iquote|-isystem)(.+)$/s.exec(flag) ?? [];
  if (!folder) return flag;
  if (statOf(folder)?.isDirectory()) return option + resolve(folder);
  throw new UsageError(`${option} ${folder}: no such folder.`);
}

/** Sorts a command's loose words into files and the compiler's flags. `known` is the command's own options. */
export function splitWords(
  argv: InferredOptionTypes<typeof compilerOptions> & { readonly _: readonly (string | number)[] },
  positionals: readonly (string | undefined)[],
  known: Readonly<Record<string, Options>>,
): { files: string[]; flags: string[] } {
  const words = [...positionals.filter((word) => word !== undefined), ...argv._.slice(1).map(String)];
  const loose = words.filter((word) => word.startsWith('-'));
  const unknown = loose.find((word) => !COMPILER_WORD.test(word));
  const names = Object.keys(known).map((name) => `--${name}`);
  if (unknown)
    throw new UsageError(`unknown option ${unknown}.${suggestion(unknown, names) || ' --help lists the options.'}`);
  const flags = [
    ...(argv.std ? [`-std=${argv.std}`] : []),
    ...(argv.include ?? []).map((folder) => `-I${folder}`),
    ...(argv.define ?? []).map((macro) => `-D${macro}`),
    ...loose,
  ];
  return { files: words.filter((word) => !word.startsWith('-')), flags: flags.map(absolute) };
}
