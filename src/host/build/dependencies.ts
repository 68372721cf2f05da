// Works out all that a build depended on, from what the compiler and the linker said that they read.
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { statOf } from '../stat.js';
import { type Input, lookAt, programsCalled } from './inputs.js';
import type { Toolchain } from './toolchain.js';

export interface Dependencies {
  readonly inputs: readonly Input[];
  readonly wanted: readonly string[];
}

const unique = (items: readonly string[]): string[] => [...new Set(items)];
const withoutLastSlash = (folder: string): string => folder.replace(/(?<=.)\/+$/, '');
const isFile = (path: string): boolean => statOf(path)?.isFile() === true;

/** The sources and headers in the make rules that `-M -MT binary` gives. */
function prerequisitesIn(rules: string): string[] {
  const words = rules.replaceAll('\\\n', ' ').match(/(?:\\.|\S)+/g) ?? [];
  return unique(words.map((word) => word.replace(/\\([ #])/g, '$1').replaceAll('$$', '$'))).filter(isFile);
}

/** The files in the linker's `--trace`. A line is `FILE`, `ARCHIVE(MEMBER)`, `(ARCHIVE)MEMBER` or `-lNAME (FILE)`. */
function linkedFilesIn(trace: string): string[] {
  const lines = trace.split('\n');
  return unique(lines.flatMap((line) => [line, ...line.split(/[()]/)])).filter(isFile);
}

/** Most builds of one run share their headers and their compiler, which are then read once. */
const seenFiles = new Map<string, Input>();
const seenQuestions = new Map<string, string[]>();

function fileInput(path: string): Input {
  const input = lookAt('file', path, [], seenFiles.get(path));
  seenFiles.set(path, input);
  return input;
}

/** The headers that a file only asks about. One that is missing now would change the build by appearing. */
function headersAskedAbout(file: string): string[] {
  const { digest } = fileInput(file);
  const known = seenQuestions.get(digest);
  if (known) return known;
  const questions = readFileSync(file, 'latin1').matchAll(/__has_include(?:_next)?\s*\(\s*[<"]([^>"\n]+)/g);
  const names = [...questions].map(([, name = '']) => name);
  seenQuestions.set(digest, names);
  return names;
}

/** The ways in which an `#include` could have named a header: `sys/stat.h` and `stat.h` for /usr/include/sys/stat.h. */
const namesOf = (header: string, roots: readonly string[]): string[] =>
  roots.filter((root) => header.startsWith(`${root}/`)).map((root) => header.slice(root.length + 1));

/** The folders on the way to a header: `a` and `a/b` for `a/b/c.h`. */
const foldersOnTheWayTo = (name: string): string[] =>
  [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));

/** Where a new header could hide one that was used, and the names that it could have. */
function headerSearch(headers: readonly string[], toolchain: Toolchain): { folders: string[]; names: string[] } {
  // An #include in quotes looks beside the file that holds it first.
  const searched = [...toolchain.headerFolders, ...headers.map(dirname)];
  const roots = unique(searched.map(withoutLastSlash));
  // A compiler leaves "./" off the path of a header in the working directory.
  const named = headers.flatMap((header) => namesOf(header.startsWith('/') ? header : `./${header}`, roots));
  const included = unique([
    ...named,
    ...headers.flatMap((header) => namesOf(header, roots)),
    ...headers.flatMap(headersAskedAbout),
  ]);
  const inner = unique(included.flatMap(foldersOnTheWayTo));
  // An inner folder that does not exist needs no watching: its own name is wanted in its parent.
  const below = roots.flatMap((root) => inner.map((path) => `${root}/${path}`)).filter((path) => statOf(path));
  return { folders: [...roots, ...below], names: included.flatMap((name) => name.split('/')) };
}

/** `-lz` takes libz.so or libz.a, so either could hide the other. */
function libraryNames(file: string): string[] {
  const name = basename(file);
  const stem = /^(lib.*)\.(?:a|so)$/.exec(name)?.[1];
  return stem ? [`${stem}.a`, `${stem}.so`] : [name];
}

/** `rules` is the compiler's list of headers, and `trace` the linker's of libraries. */
export function dependenciesOf(toolchain: Toolchain, rules: string, trace: string): Dependencies {
  const headers = prerequisitesIn(rules);
  const linked = linkedFilesIn(trace);
  const commands = unique(toolchain.commands);
  const programs = commands.flatMap(programsCalled);
  const precompiled = headers.map((header) => `${header}.gch`);
  const files = unique([...headers, ...linked, ...programs, ...[...precompiled, ...toolchain.words].filter(isFile)]);

  const search = headerSearch(headers, toolchain);
  const toolFolders = [...toolchain.toolFolders, ...linked.map(dirname)].map(withoutLastSlash);
  const folders = unique([...search.folders, ...toolFolders]);
  const wanted = unique([
    ...search.names,
    ...linked.flatMap(libraryNames),
    ...[...precompiled, ...commands].map((path) => basename(path)),
  ]);
  return {
    inputs: [
      ...commands.map((command) => lookAt('command', command, wanted)),
      ...files.map(fileInput),
      ...folders.map((folder) => lookAt('folder', folder, wanted)),
    ],
    wanted,
  };
}

/** Whether an input changed at or after a time, and so perhaps after the compiler had read it. */
export function changedSince({ inputs, wanted }: Dependencies, time: number): boolean {
  const isNew = (path: string): boolean => (statOf(path)?.ctimeMs ?? 0) >= time;
  const isNewFile = (path: string): boolean => isFile(path) && isNew(path);
  return inputs.some(({ kind, path }) => {
    if (kind === 'command' || !isNew(path)) return false;
    return kind === 'file' || wanted.some((name) => isNewFile(`${path}/${name}`));
  });
}
