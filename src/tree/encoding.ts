import type { Bytes } from './bytes.js';
import { concat, type Run, toRuns } from './content.js';
import type { StoredEntry, StoredTree } from './schema.js';
import { type Entry, isFile, isSymlink, plainMode, type Tree, toTree } from './tree.js';

/** Printable ASCII stands for itself; `%` and every other byte are written `%XX`. */
export const encodeBytes = (bytes: Bytes): string =>
  bytes.replace(/[^ -$&-~]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);

export const decodeBytes = (text: string): Bytes =>
  text.replace(/%([0-9A-F]{2})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

function encodeEntry(entry: Entry): StoredEntry {
  const common = {
    id: entry.id,
    path: encodeBytes(entry.path),
    ...(entry.mtime !== undefined && { mtime: entry.mtime }),
    ...(entry.nanos !== undefined && { nanos: entry.nanos }),
  };
  if (isSymlink(entry)) return { type: entry.type, ...common, target: encodeBytes(entry.target) };
  const mode = entry.mode === plainMode(entry) ? {} : { mode: entry.mode.toString(8).padStart(3, '0') };
  if (!isFile(entry)) return { type: entry.type, ...common, ...mode };
  return {
    type: entry.type,
    ...common,
    ...mode,
    data: toRuns(entry.data).map((run) => (typeof run === 'string' ? encodeBytes(run) : [encodeBytes(run[0]), run[1]])),
    ...(entry.inode !== entry.id && { inode: entry.inode }),
    ...(entry.sparse && { sparse: true }),
    ...(entry.xattr !== undefined && { xattr: encodeBytes(entry.xattr) }),
    ...(entry.acl && { acl: true }),
  };
}

function decodeEntry(stored: StoredEntry): Entry {
  const common = {
    id: stored.id,
    path: decodeBytes(stored.path),
    ...(stored.mtime !== undefined && { mtime: stored.mtime }),
    ...(stored.nanos !== undefined && { nanos: stored.nanos }),
  };
  if (stored.type === 'symlink') return { type: stored.type, ...common, target: decodeBytes(stored.target) };
  const mode = Number.parseInt(stored.mode ?? (stored.type === 'directory' ? '755' : '644'), 8);
  if (stored.type !== 'file') return { type: stored.type, ...common, mode };
  return {
    type: stored.type,
    ...common,
    mode,
    data: concat(
      stored.data.map((run): Run => (typeof run === 'string' ? decodeBytes(run) : [decodeBytes(run[0]), run[1]])),
    ),
    inode: stored.inode ?? stored.id,
    ...(stored.sparse && { sparse: true }),
    ...(stored.xattr !== undefined && { xattr: decodeBytes(stored.xattr) }),
    ...(stored.acl && { acl: true }),
  };
}

export const encodeTree = (tree: Tree): StoredTree => tree.map(encodeEntry);
export const decodeTree = (stored: StoredTree): Tree => toTree(stored.map(decodeEntry));
