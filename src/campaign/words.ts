import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Tool } from '../execute/tool.js';
import type { Trace } from '../host/calls.js';
import { reasonOf, UsageError } from '../host/errors.js';
import { type Bytes, utf8 } from '../tree/bytes.js';
import { isValidName } from '../tree/paths.js';

const MOST_WORDS = 840;
const LARGEST_FILE = 128 * 2 ** 20;
const MOST_TEXT = 4 * 2 ** 20;

/** The system's libraries and data, and the interpreters with their standard libraries. Their words are not the tool's. */
const OF_THE_SYSTEM =
  /^\/(etc|usr\/share\/(locale|zoneinfo)|(usr\/)?lib\w*\/(locale|ssl))\/|\.so(\.|$)|\/gconv|\/lib\/python[\d.]+\/(?!(site|dist)-packages)|\/perl(5|-base)?\/|package\.json$|\.(cnf|cfg|pth)$/;
const INTERPRETER = /^(env|sh|dash|bash|node(js)?|python[\d.]*|perl[\d.]*|ruby[\d.]*|java)$/;

/** The read-only data of a 64-bit ELF file, where its string literals are. */
function literalsOf(elf: Buffer): Buffer {
  const headerOf = (index: number): number => Number(elf.readBigUInt64LE(0x28)) + index * elf.readUInt16LE(0x3a);
  const bodyOf = (index: number): Buffer => {
    const offset = Number(elf.readBigUInt64LE(headerOf(index) + 0x18));
    return elf.subarray(offset, offset + Number(elf.readBigUInt64LE(headerOf(index) + 0x20)));
  };
  const names = bodyOf(elf.readUInt16LE(0x3e));
  const isLiterals = (index: number): boolean =>
    names.toString('latin1', elf.readUInt32LE(headerOf(index))).startsWith('.rodata\0');
  const index = [...Array(elf.readUInt16LE(0x3c)).keys()].find(isLiterals);
  return index === undefined ? Buffer.alloc(0) : bodyOf(index);
}

const matches = (text: string, pattern: RegExp): string[] =>
  [...text.slice(0, MOST_TEXT).matchAll(pattern)].map(([all, word = all]) => word);

const quotedIn = (text: string): string[] => matches(text, /(?<=(?:['"`]))([!#-&(-_a-~]{3,40})(?=['"`])/g);
const shellWordsIn = (text: string): string[] => [
  ...quotedIn(text),
  ...matches(text.replace(/^\s*#.*/gm, ''), /(?<=[\s/*'"=])[\w.~#@][\w.~#@-]{1,39}(?=[\s/*'";)]|$)/g),
];

function wordsInFile(path: string): string[] {
  try {
    // Python loads the compiled form of a module, and has the source beside it.
    const source = path.replace(/__pycache__\/([^/.]+)\.[^/]*pyc$/, '$1.py');
    const bytes = statSync(source).size > LARGEST_FILE ? Buffer.alloc(0) : readFileSync(source);
    if (bytes.toString('latin1', 0, 5) === '\x7fELF\x02')
      return matches(literalsOf(bytes).toString('latin1'), /(?<=\0|^)[!-~]{3,40}(?: [!-~]{0,40})?(?=\0)/g);
    const text = bytes.toString('latin1', 0, MOST_TEXT);
    return /^#!.*sh\b/.test(text) || source.endsWith('.sh') ? shellWordsIn(text) : quotedIn(text);
  } catch {
    // A file that cannot be read or parsed just gives no words.
    return [];
  }
}

/** Options, formats, symbols, paths and the names that git reserves are of no use. A word with a slash can still start a content. */
const isUseful = (word: string): boolean =>
  /[a-zA-Z]{2}/.test(word) && !/^[-+/]|\.\.|[%\\(){}<>[\]$&|;=:,*?'"`^!]|^_Z|^_*(N|St)?\d|^\.git|git~1/i.test(word);

/** What looks most like a special name comes first: a dot, then other marks, then plain words. Phrases come last. */
const LIKELIEST_FIRST = [/^[.#@~]\S*$/, /^[a-z0-9]+[._~-]\S*$/, /^[a-zA-Z]+$/, /^[^ /]+$/, /./];

const rankOf = (word: string): number => LIKELIEST_FIRST.findIndex((pattern) => pattern.test(word));

/** A word this far down its own file's list counts as one rank lower. */
const WORDS_PER_RANK = 30;

/** The words of all the files, so that the thousands in a large program do not crowd out the few in its script. */
function likeliestFirst(sources: readonly string[][]): string[] {
  const placed = sources.flatMap((words) =>
    [...new Set(words)]
      .filter(isUseful)
      .map((word) => ({ word, rank: rankOf(word) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ word, rank }, position) => ({ word, place: rank + position / WORDS_PER_RANK })),
  );
  return placed.sort((a, b) => a.place - b.place).map(({ word }) => word);
}

function wordsInList(path: string): Bytes[] {
  try {
    const lines = new TextDecoder('utf-8', { fatal: true })
      .decode(readFileSync(path))
      .split(/\r\n?|\n/)
      .map((line) => line.trim());
    const bad = lines.findIndex((line) => line !== '' && (!isValidName(utf8(line)) || utf8(line).length > 200));
    if (bad >= 0) throw new Error(`line ${bad + 1} cannot be a file's name`);
    return lines.filter(Boolean).map(utf8);
  } catch (error) {
    throw new UsageError(
      `--words ${path}: ${error instanceof TypeError ? 'it is not UTF-8' : reasonOf(error)}. Give a text file with one word on each line.`,
    );
  }
}

/** The words that may mean something to this tool: the user's, and the strings of its commands and of the files that it loaded. */
export function wordsOf(tool: Tool, loaded: Trace['loaded'], list: string | undefined): Bytes[] {
  const files = loaded.filter(
    ({ path, executed }) => !OF_THE_SYSTEM.test(path) && !(executed && INTERPRETER.test(basename(path))),
  );
  const sources = [
    Object.values(tool).flatMap(({ run, build }) => (build ? [] : quotedIn(String(run)))),
    ...[...new Set(files.map(({ path }) => path))].sort().map(wordsInFile),
  ];
  const ranked = [...new Set(likeliestFirst(sources))];
  return [...new Set([...(list === undefined ? [] : wordsInList(list)), ...ranked.slice(0, MOST_WORDS)])];
}
