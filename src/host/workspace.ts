import {
  accessSync,
  constants,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statfsSync,
  statSync,
} from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { HarnessError, reasonOf, UsageError } from './errors.js';

export const TMPFS = 0x01021994;
const SHARED_MEMORY = '/dev/shm';

/** Enough for several jobs whose tools all fill their quota. */
const AMPLE_ROOM = 1024 * 2 ** 20;
/** Enough for the usual cases of one job. */
const LITTLE_ROOM = 16 * 2 ** 20;

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The free bytes in a folder, if it is in memory and can be written to. */
function roomInMemory(folder: string): number | undefined {
  if (!isWritable(folder)) return undefined;
  const { type, bavail, bsize } = statfsSync(folder);
  return type === TMPFS ? bavail * bsize : undefined;
}

const sharedMemoryHas = (room: number): boolean => (roomInMemory(SHARED_MEMORY) ?? 0) >= room;

/**
 * Memory if there is room, since it is faster and its listing order can be chosen; else the temporary
 * folder. With `smallMemory`, a little room is enough.
 */
export const defaultParent = (smallMemory = false): string =>
  sharedMemoryHas(smallMemory ? LITTLE_ROOM : AMPLE_ROOM) ? SHARED_MEMORY : tmpdir();

/**
 * Whether the default workspace is on disk only because /dev/shm is small, as in most containers. This
 * says nothing about a box under namespaces, which has memory of its own, or about one with a `workdir`.
 */
export const isOnDiskForLackOfRoom = (): boolean =>
  roomInMemory(SHARED_MEMORY) !== undefined && roomInMemory(defaultParent()) === undefined;

/** Every folder in which a workspace is made without the user naming it. */
export const usualParents = (): string[] => [...new Set([SHARED_MEMORY, tmpdir(), '/var/tmp'])];

/** A place for a workspace on another filesystem than this folder. A small /dev/shm is the last resort. */
export function parentOnAnotherDevice(folder: string): string | undefined {
  const candidates = [defaultParent(), tmpdir(), '/var/tmp', defaultParent(true)];
  const { dev } = statSync(folder);
  return candidates.find((parent) => isWritable(parent) && statSync(parent).dev !== dev);
}

/** Process ids mean something only on one machine and in one PID namespace, and the folder may be shared beyond those. */
const prefix = (): string =>
  `difftest-work-${hostname().replace(/\W/g, '')}${readlinkSync('/proc/self/ns/pid').replace(/\D/g, '')}-`;

function isAlive(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

/** A new empty folder. Its name says which process owns it. */
export async function createWorkspace(parent: string): Promise<string> {
  try {
    return await mkdtemp(join(realpathSync(parent), `${prefix()}${process.pid}-`));
  } catch (error) {
    const message = `cannot make a workspace in ${parent}: ${reasonOf(error)}`;
    if ((error as NodeJS.ErrnoException).code === 'ENOSPC') throw new HarnessError(message);
    throw new UsageError(`${message}. Name a folder that you can write to with --workdir.`);
  }
}

/** This user's workspaces whose run was killed before it could remove them. */
export function staleWorkspaces(parent: string): string[] {
  try {
    const start = prefix();
    return readdirSync(parent)
      .filter((name) => name.startsWith(start) && !isAlive(Number.parseInt(name.slice(start.length), 10)))
      .map((name) => join(realpathSync(parent), name))
      .filter((path) => {
        const info = lstatSync(path, { throwIfNoEntry: false });
        return info?.isDirectory() && info.uid === process.getuid?.();
      });
  } catch {
    return [];
  }
}
