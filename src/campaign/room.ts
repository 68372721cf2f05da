import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Profile } from '../../generators/profiles.js';
import { reasonOf, UsageError } from '../host/errors.js';
import { DEFAULT_LIMITS } from '../host/outcome.js';
import { TMPFS } from '../host/workspace.js';
import { grouped } from '../tree/numbers.js';
import type { CampaignOptions } from './options.js';

const GIB = 2 ** 30;

const needed = (bytes: number): string => `${Math.ceil(bytes / GIB)} GiB`;
const free = (bytes: number): string => `${Math.floor(bytes / GIB)} GiB`;

function roomIn(folder: string): { bytes: number; entries: number; isMemory: boolean } {
  try {
    const { bavail, bsize, ffree, files, type } = statfsSync(folder);
    // Some filesystems have no fixed number of inodes, and say 0.
    return { bytes: bavail * bsize, entries: files > 0 ? ffree : Number.POSITIVE_INFINITY, isMemory: type === TMPFS };
  } catch (error) {
    throw new UsageError(`cannot work in ${folder}: ${reasonOf(error)}. Name a folder that exists with --workdir.`);
  }
}

/** For a profile of very large trees: checks that the machine has room for them, and says how much that is. */
export function checkRoom(options: CampaignOptions, { needs, name }: Profile, jobs: number): string | undefined {
  if (!needs) return undefined;
  const folders = [options.workdir ?? tmpdir(), ...(options.outWorkdir ? [options.outWorkdir] : [])];
  const bytes = jobs * needs.bytes;
  const entries = jobs * needs.entries;
  const fewerJobs = jobs > 1 ? ', or use fewer --jobs' : '';
  for (const folder of folders) {
    const room = roomIn(folder);
    if (room.bytes < bytes || room.entries < entries)
      throw new UsageError(
        `--profile ${name} needs ${needed(bytes)} and ${grouped(entries)} inodes, and ${folder} has ${room.bytes < bytes ? free(room.bytes) : `${grouped(room.entries)} inodes`} free. Name a larger disk with --workdir${fewerJobs}.`,
      );
  }

  const inMemory = folders.find((folder) => roomIn(folder).isMemory);
  const ofTool = options.memoryBytes ?? DEFAULT_LIMITS.memoryBytes;
  const memory = jobs * (needs.memoryBytes + ofTool) + (inMemory ? bytes : 0);
  const available = process.availableMemory();
  if (available < memory) {
    const advice = inMemory
      ? `${inMemory} is in memory, so name a folder on a disk with --workdir`
      : `The tool may use ${needed(ofTool)} of that. Lower --memory`;
    throw new UsageError(
      `--profile ${name} needs ${needed(memory)} of memory, and ${free(available)} are available. ${advice}${fewerJobs}.`,
    );
  }
  const seconds = (options.timeoutMs ?? needs.timeoutMs) / 1000;
  return `The ${name} profile may use ${needed(bytes)} in ${folders.join(' and in ')}, ${needed(memory)} of memory, and ${grouped(seconds)} s for one run of the tool`;
}
