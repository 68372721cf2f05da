import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Command } from '../execute/tool.js';
import { statOf } from '../host/stat.js';
import type { Report } from '../report/schema.js';
import type { Session } from './session.js';

type Program = NonNullable<Report['programs']>[number];

const MOST_PROGRAMS = 8;
const MOST_LIBRARIES = 2;
const LARGEST_HASHED = 16 * 2 ** 20;
const LARGEST_SCRIPT = 2 ** 16;
const GLUE = /^(env|sh|dash|bash)$/;

/** The version of the Debian package that a program is in. Asking the program itself could do anything, and costs a run. */
function packageOf(path: string): string | undefined {
  const status = readOrNothing('/var/lib/dpkg/status') ?? '';
  const names = [
    basename(path),
    `${basename(path)}backup`,
    `rust-${basename(path)}`,
    'coreutils',
    'findutils',
    'libarchive-tools',
    'diffutils',
    'ripgrep',
  ];
  const spellings = [path, path.replace(/^\/usr/, '')].map((spelling) => `\n${spelling}\n`);
  const name = names.find((one) =>
    spellings.some((spelling) => readOrNothing(`/var/lib/dpkg/info/${one}.list`)?.includes(spelling)),
  );
  const version = name && /^Version: (.*)$/m.exec(status.slice(status.indexOf(`Package: ${name}\n`)))?.[1];
  return version && `${name} ${version}`;
}

function readOrNothing(path: string): string | undefined {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return undefined;
  }
}

/** pyenv, nvm and their like keep a program in a folder that is named after its version. */
const versionOf = (path: string): string | undefined =>
  path === process.execPath ? process.versions.node : (packageOf(path) ?? /\/v?(\d+\.\d+\.\d+)\/bin\//.exec(path)?.[1]);

function programAt(given: string): Program[] {
  try {
    const path = realpathSync(given);
    const { size } = statSync(path);
    const sha256 = size > LARGEST_HASHED ? undefined : hash('sha256', readFileSync(path));
    return [{ name: basename(given), version: versionOf(path), sha256 }];
  } catch {
    return [];
  }
}

const NPM_PACKAGE = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)(?=\/)/;
const PYTHON_PACKAGE = /^.*\/(?:site|dist)-packages\/(?:__pycache__\/)?(\w+)/;

function npmPackageAt(folder: string, name: string): Program[] {
  const version = /"version":\s*"([^"]+)"/.exec(readOrNothing(join(folder, 'package.json')) ?? '')?.[1];
  return version && !dirname(folder).includes('node_modules/') ? [{ name, version }] : [];
}

/** pip keeps the version of `name` in a folder beside it, such as `name-1.2.dist-info`. */
function pythonPackageAt(folder: string, name: string): Program[] {
  const pattern = new RegExp(`^${name}-([^-]+).*\\.(dist|egg)-info$`, 'i');
  const siblings = readdirSync(dirname(folder).replace(/\/__pycache__$/, ''));
  const [version] = siblings.flatMap((sibling) => pattern.exec(sibling)?.[1] ?? []);
  return version ? [{ name, version }] : [];
}

/** The npm and Python packages that these files belong to. */
function librariesOf(paths: readonly string[]): Program[] {
  const foldersOf = (pattern: RegExp): [folder: string, name: string][] => {
    const matches = paths.map((path) => pattern.exec(path)).filter((match) => match !== null);
    return [...new Map(matches.map(([folder, name = '']) => [folder, name]))];
  };
  return [
    ...foldersOf(NPM_PACKAGE).flatMap(([folder, name]) => npmPackageAt(folder, name)),
    ...foldersOf(PYTHON_PACKAGE).flatMap(([folder, name]) => pythonPackageAt(folder, name)),
  ];
}

/** Launchers such as pyenv's run a dozen of these. */
function isShellScript(path: string): boolean {
  const size = statOf(path)?.size ?? 0;
  return size < LARGEST_SCRIPT && /^#!.*\b(ba)?sh\b/.test(readOrNothing(path) ?? '');
}

const wordsOf = (command: Command | undefined): string[] =>
  typeof command?.run === 'string' ? command.run.split(/[\s'";|&]+/).filter(Boolean) : [];

/** What was tested, as far as the trial's trace shows: the programs that ran, and the first libraries that they loaded. */
export function programsOf({ tool, loaded }: Session): Program[] {
  const [source] = tool.tool?.sources ?? [];
  // The binary that difftest built has a name that says nothing.
  if (source) return programAt(source);
  const commands = Object.values(tool);
  const words = commands.flatMap(wordsOf);
  const namedFiles = commands.flatMap((command) => wordsOf(command).map((word) => resolve(command.cwd, word)));
  const files = loaded.filter(({ path }) => !GLUE.test(basename(path)));
  const isNamed = (path: string): boolean => namedFiles.includes(path) || words.includes(basename(path));
  const ran = files.filter(({ path, executed }) => executed || namedFiles.includes(path)).map(({ path }) => path);
  // A launcher has the name of the program that it starts, which comes after it.
  const paths = [...new Map(ran.map((path) => [basename(path), path])).values()];
  const named = paths.filter(isNamed).flatMap(programAt);
  const others = paths.filter((path) => !isNamed(path) && !isShellScript(path)).slice(0, MOST_PROGRAMS);
  // What an interpreter loads before the script is no part of the tool.
  const script = files.findIndex(({ path, executed }) => !executed && namedFiles.includes(path));
  const libraries = librariesOf(files.slice(Math.max(0, script)).map(({ path }) => path));
  const unnamed = others
    .flatMap(programAt)
    .filter(({ sha256 }) => !named.some((one) => sha256 && one.sha256 === sha256));
  return [...named, ...libraries.slice(0, MOST_LIBRARIES), ...unnamed].slice(0, MOST_PROGRAMS);
}

/** The program with which an oracle command begins, as the PATH gives it. */
export function oracleProgramOf({ tool }: Session): Program[] {
  const [name = ''] = wordsOf(tool.oracle);
  const folders = name.includes('/') ? [tool.oracle?.cwd ?? ''] : (process.env.PATH ?? '').split(':');
  const path = name && folders.map((folder) => resolve(folder, name)).find(existsSync);
  return path && !GLUE.test(name) ? programAt(path) : [];
}
