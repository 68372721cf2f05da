import { accessSync, constants, readdirSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { delimiter } from 'node:path';
import { cacheKey } from '../cache.js';
import { statOf } from '../stat.js';

/** Something that decided what a build gave, as it was when last looked at. */
export interface Input {
  /**
   * A `file` counts by its content. A `folder` that was searched counts by which of the wanted names
   * it holds, so that a new header or library that hides the old one is noticed. A `command`, such
   * as `g++`, counts by where PATH finds it.
   */
  readonly kind: 'file' | 'folder' | 'command';
  readonly path: string;
  /** While this stays the same, so does the digest. It is empty if that cannot be relied on. */
  readonly signature: string;
  readonly digest: string;
}

const ABSENT = 'absent';

/** On the coarsest filesystems, a second change this soon after a first leaves the times as they were. */
const CLOCK_TICK_MS = 2000;

function isProgram(path: string): boolean {
  if (!statOf(path)?.isFile()) return false;
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Every program that a command could mean, since a wrapper such as ccache runs the next one on PATH. */
export function programsCalled(command: string): string[] {
  const folders = (process.env.PATH ?? '/usr/bin:/bin').split(delimiter);
  const paths = command.includes('/') ? [command] : folders.map((folder) => `${folder || '.'}/${command}`);
  return [...new Set(paths.filter(isProgram).map((path) => realpathSync.native(path)))];
}

/** No program can set the time of a change, so this differs even after `cp -p` or `touch -r`. */
const signatureOf = (info: Stats | undefined): string =>
  info ? `${info.ino} ${info.size} ${info.mtimeMs} ${info.ctimeMs}` : ABSENT;

function digestOf(kind: Input['kind'], path: string, wanted: readonly string[]): string {
  try {
    if (kind === 'command') return programsCalled(path).join(delimiter);
    if (kind === 'file') return cacheKey([readFileSync(path)]);
    const present = new Set(readdirSync(path));
    return cacheKey([realpathSync.native(path), ...wanted.filter((name) => present.has(name))]);
  } catch {
    return ABSENT;
  }
}

/**
 * An input as it is now. `wanted` is the names that matter in a folder. If `known` is an earlier look
 * and its signature still holds, nothing is read and `known` itself is returned.
 */
export function lookAt(kind: Input['kind'], path: string, wanted: readonly string[], known?: Input): Input {
  if (kind === 'command') {
    const digest = digestOf(kind, path, wanted);
    return digest === known?.digest ? known : { kind, path, signature: '', digest };
  }
  const info = statOf(path);
  const signature = signatureOf(info);
  if (signature === known?.signature) return known;
  const isRecent = info !== undefined && Date.now() - info.ctimeMs < CLOCK_TICK_MS;
  return { kind, path, signature: isRecent ? '' : signature, digest: digestOf(kind, path, wanted) };
}
