import { constants } from 'node:fs';
import type { Bytes } from '../tree/bytes.js';
import { type Content, concat, type Run, sizeOf } from '../tree/content.js';
import { joinPath } from '../tree/paths.js';
import { BASE_TIME, type Entry, type File } from '../tree/tree.js';
import { HarnessError } from './errors.js';
import type { Reply } from './wire.js';

/** What a disk says of one entry. */
export interface Found {
  readonly path: Bytes;
  /** With the bits for its type. */
  readonly mode: number;
  readonly mtime: number;
  readonly nanos: number;
  /** The index of the entry under which this file was first met. That one has its content and attributes. */
  readonly first: number;
  readonly links: number;
  readonly allocatedBytes: number;
  readonly acl: boolean;
  /** A file's content or a link's target. */
  readonly payload: Content;
  readonly xattr: Bytes;
}

type Draft<T> = { -readonly [Key in keyof T]: T[Key] };

const BLOCK = 4096;

function toFile(id: number, path: Bytes, inode: Found, namesMet: number): File {
  const file: Draft<File> = {
    type: 'file',
    id,
    path,
    mode: inode.mode & 0o7777,
    data: inode.payload,
    inode: inode.first,
  };
  if (inode.allocatedBytes + BLOCK <= sizeOf(inode.payload)) file.sparse = true;
  if (inode.xattr) file.xattr = inode.xattr;
  if (inode.acl) file.acl = true;
  if (inode.links > namesMet) file.shared = true;
  return file;
}

function toOtherEntry(id: number, { path, mode: fullMode, payload }: Found): Entry {
  const format = fullMode & constants.S_IFMT;
  const mode = fullMode & 0o7777;
  if (format === constants.S_IFLNK) return { type: 'symlink', id, path, target: payload as Bytes };
  if (format === constants.S_IFDIR) return { type: 'directory', id, path, mode };
  return { type: format === constants.S_IFIFO ? 'fifo' : 'socket', id, path, mode };
}

/** What a scan found, as entries. An entry's id is its index. */
export function toEntries(scan: readonly Found[]): Entry[] {
  const namesMet = new Uint32Array(scan.length);
  for (const { first } of scan) namesMet[first] = (namesMet[first] ?? 0) + 1;
  return scan.map((found, id) => {
    const isFile = (found.mode & constants.S_IFMT) === constants.S_IFREG;
    const entry: Draft<Entry> = isFile
      ? toFile(id, found.path, scan[found.first] ?? found, namesMet[found.first] ?? 1)
      : toOtherEntry(id, found);
    if (found.mtime !== BASE_TIME) entry.mtime = found.mtime;
    if (found.nanos !== 0) entry.nanos = found.nanos;
    return entry;
  });
}

function readRuns(reply: Reply, count: number): Content {
  const runs = Array.from({ length: count }, (): Run => {
    const pattern = reply.bytes();
    const repeats = reply.number();
    return repeats === 1 ? pattern : [pattern, repeats];
  });
  try {
    return concat(runs);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new HarnessError('a file has over 512 MiB in a row that do not repeat, which is more than a tree can hold');
  }
}

function toDoubles(bytes: Bytes): Float64Array {
  const doubles = new Float64Array(bytes.length / Float64Array.BYTES_PER_ELEMENT);
  Buffer.from(doubles.buffer).write(bytes, 'latin1');
  return doubles;
}

/**
 * Reads a scan as native/runner/scan.hpp sends it. The entries are in listing order. The first is the
 * scanned path itself, with an empty path.
 */
export function parseScan(reply: Reply): Entry[] {
  const records = toDoubles(reply.bytes());
  const text = reply.bytes();
  let recordsRead = 0;
  let textRead = 0;
  const nextNumber = (): number => records[recordsRead++] ?? 0;
  const nextText = (): Bytes => {
    const start = textRead;
    textRead += nextNumber();
    return text.slice(start, textRead);
  };

  const scan: Found[] = [];
  const lastPathAtDepth: Bytes[] = [];
  while (recordsRead < records.length) {
    const depth = nextNumber();
    const mode = nextNumber();
    const mtime = nextNumber();
    const nanos = nextNumber();
    const first = nextNumber();
    const links = nextNumber();
    const allocatedBytes = nextNumber();
    const acl = nextNumber() === 1;
    const name = nextText();
    const small = nextText();
    const xattr = nextText();
    const runs = nextNumber();
    const path = depth === 0 ? '' : joinPath(lastPathAtDepth[depth - 1] ?? '', name);
    lastPathAtDepth[depth] = path;
    const payload = runs === 0 ? small : readRuns(reply, runs);
    scan.push({ path, mode, mtime, nanos, first, links, allocatedBytes, acl, payload, xattr });
  }
  return toEntries(scan);
}
