import { lstatSync, opendirSync, readFileSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { filler } from '../../generators/features/sizes.js';
import { reasonOf, UsageError } from '../host/errors.js';
import { type Bytes, toBuffer, utf8 } from '../tree/bytes.js';
import { sizeOf } from '../tree/content.js';
import { MOST_BYTES, MOST_ENTRIES } from '../tree/limits.js';
import { grouped } from '../tree/numbers.js';
import { joinPath } from '../tree/paths.js';
import { showName } from '../tree/show.js';
import { type Entry, filesOf, groupByContent, isFile, type Tree, toTree } from '../tree/tree.js';

/** Every entry with its metadata, stopping as soon as a limit is passed and before any content is read. */
function survey(
  at: (path: Bytes) => Buffer,
  fail: (problem: string) => never,
  reading: (path: Bytes) => void,
): [Bytes, Stats][] {
  const found: [Bytes, Stats][] = [];
  let bytes = 0;
  const parents = [''];
  for (let parent = parents.pop(); parent !== undefined; parent = parents.pop()) {
    reading(parent);
    const listing = opendirSync(at(parent), { encoding: 'latin1' });
    try {
      for (let item = listing.readSync(); item; item = listing.readSync()) {
        const path = joinPath(parent, item.name);
        reading(path);
        const info = lstatSync(at(path));
        bytes += info.isFile() ? info.size : 0;
        if (found.push([path, info]) > MOST_ENTRIES)
          fail(`it has more than the limit of ${grouped(MOST_ENTRIES)} entries. Choose a part of it`);
        if (bytes > MOST_BYTES) fail(`it holds more than the limit of ${MOST_BYTES >> 20} MiB. Choose a part of it`);
        if (info.isBlockDevice() || info.isCharacterDevice())
          fail(`${showName(path)} is a device, which cannot be copied. Choose a folder without one`);
        if (info.isDirectory()) parents.push(path);
      }
    } finally {
      listing.closeSync();
    }
  }
  return found;
}

/** A real directory as a tree: its names, types, contents, targets, modes and hard links. It is only ever read. */
export function readDirectory(root: string): Tree {
  const at = (path: Bytes): Buffer => toBuffer(`${utf8(root)}/${path}`);
  const fail = (problem: string): never => {
    throw new UsageError(`--from ${root}: ${problem}.`);
  };
  let current = '';
  try {
    if (!statSync(root).isDirectory()) fail('it is not a directory. Give the folder that holds it');
    const inodes = new Map<string, Entry>();
    const entries = survey(at, fail, (path) => (current = path)).map(([path, info], index): Entry => {
      current = path;
      const [id, mode, identity] = [index + 1, info.mode & 0o7777, `${info.dev} ${info.ino}`];
      if (info.isSymbolicLink()) return { type: 'symlink', id, path, target: readlinkSync(at(path), 'latin1') };
      if (!info.isFile())
        return { type: info.isDirectory() ? 'directory' : info.isFIFO() ? 'fifo' : 'socket', id, path, mode };
      const entry = inodes.get(identity) ?? {
        type: 'file',
        id,
        path,
        mode,
        inode: id,
        data: readFileSync(at(path), 'latin1'),
      };
      if (info.nlink > 1) inodes.set(identity, entry);
      return { ...entry, id, path };
    });
    return toTree(entries);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return fail(`${current && `${showName(current)}: `}${reasonOf(error)}. Give a directory that you can read all of`);
  }
}

/** The tree with made-up contents of the same sizes. Equal files stay equal. */
export function blanked(tree: Tree): Tree {
  const contents = new Map(
    groupByContent(filesOf(tree)).flatMap((equals, index) => {
      const data = filler(`${index.toString(36)}x`, sizeOf(equals[0]?.data ?? ''));
      return equals.map((entry) => [entry, data] as const);
    }),
  );
  return tree.map((entry) => (isFile(entry) ? { ...entry, data: contents.get(entry) ?? '' } : entry));
}
