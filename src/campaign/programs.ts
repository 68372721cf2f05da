import { hash } from 'node:crypto';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Report } from '../report/schema.js';
import type { Session } from './session.js';

type Program = NonNullable<Report['programs']>[number];

const MOST_PROGRAMS = 8;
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

/** The npm package or the Python distribution that a loaded file belongs to. */
function libraryOf(path: string): Program[] {
  const [, folder, name] = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\//.exec(path) ?? [];
  const version = folder && /"version":\s*"([^"]+)"/.exec(readOrNothing(join(folder, 'package.json')) ?? '')?.[1];
  return name && version && !dirname(folder).includes('node_modules/') ? [{ name, version }] : [];
}

/** What was tested, as far as the trial's trace shows: the programs that ran, and the first libraries that they loaded. */
export function programsOf({ loaded }: Session): Program[] {
  const executed = new Set(
    loaded.filter(({ path, executed: ran }) => ran && !GLUE.test(basename(path))).map(({ path }) => path),
  );
  const folders = new Map(loaded.map(({ path }) => [/^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0], path]));
  const all = [
    ...[...executed].slice(0, MOST_PROGRAMS).flatMap(programAt),
    ...[...folders.values()].flatMap(libraryOf).slice(0, 2),
  ];
  return all.slice(0, MOST_PROGRAMS);
}
