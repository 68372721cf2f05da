import { hash } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Report } from '../report/schema.js';
import type { Session } from './session.js';

type Program = NonNullable<Report['programs']>[number];

const MOST_PROGRAMS = 8;
const MOST_LIBRARIES = 2;
const LARGEST_HASHED = 16 * 2 ** 20;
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

function programAt(given: string): Program[] {
  try {
    const path = realpathSync(given);
    const { size } = statSync(path);
    const sha256 = size > LARGEST_HASHED ? undefined : hash('sha256', readFileSync(path));
    return [
      { name: basename(given), version: path === process.execPath ? process.versions.node : packageOf(path), sha256 },
    ];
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

/** The files that a command names and an interpreter read, such as the script in `node copy.js`. */
function scriptsOf({ tool, loaded }: Session): string[] {
  const named = Object.values(tool).flatMap(({ run, cwd }) =>
    typeof run === 'string' ? run.split(/[\s'";|&]+/).map((word) => resolve(cwd, word)) : [],
  );
  return loaded.map(({ path }) => path).filter((path) => named.includes(path) && !GLUE.test(basename(path)));
}

/** What was tested, as far as the trial's trace shows: the programs that ran, and the first libraries that they loaded. */
export function programsOf(session: Session): Program[] {
  const { tool, loaded } = session;
  const [source] = tool.tool?.sources ?? [];
  // The binary that difftest built has a name that says nothing.
  if (source) return programAt(source);
  const executed = loaded.filter(({ path, executed: ran }) => ran && !GLUE.test(basename(path)));
  const files = new Set([...executed.map(({ path }) => path), ...scriptsOf(session)]);
  const libraries = librariesOf(loaded.map(({ path }) => path)).slice(0, MOST_LIBRARIES);
  return [...[...files].slice(0, MOST_PROGRAMS - libraries.length).flatMap(programAt), ...libraries];
}
