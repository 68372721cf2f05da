// What the compiler says about itself: which programs it would run, and where they would search.
import { readFileSync } from 'node:fs';
import { statOf } from '../stat.js';
import { runCompiler } from './run-compiler.js';

export interface Toolchain {
  readonly isGcc: boolean;
  /** How many sources the command compiles, counting any among its flags. 0 if the compiler does not tell. */
  readonly sourceCount: number;
  /** The programs that it runs, each as a path or as a name for PATH. */
  readonly commands: readonly string[];
  /** The words of all their command lines, and of the response files that those name. */
  readonly words: readonly string[];
  /** Where programs and libraries are looked for. Some may not exist. */
  readonly toolFolders: readonly string[];
  /** The same for headers. */
  readonly headerFolders: readonly string[];
}

/** GNU ld looks here without being told to. */
const LINKER_FOLDERS = ['/usr/local/lib', '/usr/local/lib64'];

const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, one = '']) => one);

/** Splits a line that `-###` printed, or a response file. Both use quotes and backslashes. */
function wordsIn(text: string): string[] {
  const words = text.match(/(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|\S)+/gs) ?? [];
  return words.map((word) => word.replace(/\\(.)|["']/gs, '$1'));
}

/** Adds the parts of words such as `-Wl,-T,script` and `-specs=FILE`, and the words in each `@FILE`. */
function expanded(words: readonly string[]): string[] {
  // A loop over a set also meets what is added on the way, so response files may nest.
  const all = new Set(words);
  for (const word of all) {
    if (word.startsWith('-D')) continue;
    const parts = word.startsWith('-') ? word.split(/[,=]/) : [];
    const file = word.slice(1);
    if (word.startsWith('@') && statOf(file)?.isFile()) parts.push(file, ...wordsIn(readFileSync(file, 'utf8')));
    for (const part of parts) all.add(part);
  }
  return [...all];
}

/** The flags, but for any `-include FILE`, which would only make the question slow. */
const withoutForcedHeaders = (flags: readonly string[]): string[] =>
  flags.filter((flag, at) => flag !== '-include' && flags[at - 1] !== '-include');

async function headerFoldersOf(command: readonly string[], folder: string): Promise<string[]> {
  const { stderr } = await runCompiler([...withoutForcedHeaders(command), '-E', '-v', '-x', 'c++', '/dev/null'], {
    folder,
  });
  const lists = captures(stderr, /search starts here:\n((?: .*\n)*)/g).join('');
  return [...captures(lists, /^ (.*)/gm), ...captures(stderr, /^ignoring nonexistent directory "(.*)"$/gm)];
}

/** Asks the compiler, whose own words are `driver`. Nothing is compiled. */
export async function askToolchain(
  driver: readonly string[],
  sources: readonly string[],
  flags: readonly string[],
  folder: string,
): Promise<Toolchain> {
  const command = [...driver, ...sources, ...flags];
  const { stderr } = await runCompiler([...command, '-###', '-o', `${folder}/unused`], { folder });
  const steps = captures(stderr, /^ (\S.*)/gm).map(wordsIn);
  // A step's bare words, as in `-dumpbase main.cpp`, are labels and not files.
  const words = expanded([...command, ...steps.flat().filter((word) => /^[-/@]/.test(word))]);
  const linkers = ['ld', ...words.flatMap((word) => captures(word, /^-fuse-ld=(.*)/g).map((name) => `ld.${name}`))];
  return {
    isGcc: /^gcc version /m.test(stderr),
    sourceCount: steps.filter(([program = '', first]) => /\bcc1\w*$/.test(program) || first === '-cc1').length,
    commands: [
      ...driver.filter((word) => !word.startsWith('-')),
      ...captures(stderr, /^COLLECT_GCC=(.*)/gm),
      ...steps.map(([program = '']) => program),
      ...linkers,
    ],
    words,
    toolFolders: [
      ...words.flatMap((word) => captures(word, /^-[LB](.+)/gs)),
      ...captures(stderr, /^(?:COMPILER|LIBRARY)_PATH=(.*)/gm).flatMap((list) => list.split(':')),
      ...(process.env.LIBRARY_PATH?.split(':') ?? []),
      ...LINKER_FOLDERS,
    ],
    headerFolders: await headerFoldersOf([...driver, ...flags], folder),
  };
}
