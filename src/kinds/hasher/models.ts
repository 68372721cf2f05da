import { createHash, hash } from 'node:crypto';
import { type Bytes, byteOrder, toBuffer } from '../../tree/bytes.js';
import { type Content, feed, sha256Of, sizeOf } from '../../tree/content.js';
import { childrenOf, nameOf } from '../../tree/paths.js';
import { pointee } from '../../tree/resolve.js';
import {
  cached,
  type Entry,
  type File,
  isDirectory,
  isFile,
  isSpecial,
  isSymlink,
  type Tree,
} from '../../tree/tree.js';

/** A digest format, computed in memory. The script of the same name in oracles/ computes it from disk. */
export interface Model {
  readonly name: string;
  /** The features of trees on which it is not defined. */
  readonly without: readonly string[];
  /** Nothing for a tree on which it is not defined. */
  digest(tree: Tree): string | undefined;
}

const hashOfRuns = cached((runs: Exclude<Content, Bytes>) => sha256Of(runs));
const sha256 = (bytes: Bytes, encoding: 'hex' | 'base64'): string => hash('sha256', toBuffer(bytes), encoding);
const contentHash = ({ data }: File): string => (typeof data === 'string' ? sha256(data, 'hex') : hashOfRuns(data));
const isExecutable = (entry: File): boolean => (entry.mode & 0o100) !== 0;

function referenceRecord(entry: Entry): Bytes {
  if (isSymlink(entry)) return `L:${entry.path.replace(/[:\\]/g, '\\$&')}:${entry.target}\0`;
  return isFile(entry) ? `F:${entry.path}:${contentHash(entry)}\0` : '';
}

const gitObject = (type: string, body: Content): Bytes =>
  feed(createHash('sha1').update(`${type} ${sizeOf(body)}\0`), body).digest('binary');

function gitEntries(tree: Tree, parent: Bytes): Bytes {
  const sortKey = (entry: Entry): Bytes => entry.path + (isDirectory(entry) ? '/' : '');
  const line = (entry: Entry): Bytes => {
    const head = (mode: string): Bytes => `${mode} ${nameOf(entry.path)}\0`;
    if (isFile(entry)) return head(isExecutable(entry) ? '100755' : '100644') + gitObject('blob', entry.data);
    if (isSymlink(entry)) return head('120000') + gitObject('blob', entry.target);
    const inner = isDirectory(entry) ? gitEntries(tree, entry.path) : '';
    return inner && head('40000') + gitObject('tree', inner);
  };
  return (childrenOf(tree).get(parent) ?? [])
    .toSorted((a, b) => byteOrder(sortKey(a), sortKey(b)))
    .map(line)
    .join('');
}

function goDigest(tree: Tree): string | undefined {
  let lines = '';
  for (const entry of tree) {
    if (isDirectory(entry)) continue;
    const read = isSymlink(entry) ? pointee(tree, entry) : entry;
    if (!read || !isFile(read) || entry.path.includes('\n')) return undefined;
    lines += `${contentHash(read)}  ${entry.path}\n`;
  }
  return `h1:${sha256(lines, 'base64')}`;
}

/** Each string with its length before it, and padded to a multiple of eight bytes. */
function narStrings(...strings: Content[]): Content[] {
  return strings.flatMap((content) => {
    const length = Buffer.alloc(8);
    length.writeBigUInt64LE(BigInt(sizeOf(content)));
    return [length.toString('latin1'), content, '\0'.repeat((8 - (sizeOf(content) % 8)) % 8)];
  });
}

function narNode(tree: Tree, entry?: Entry): Content[] {
  if (entry && isFile(entry))
    return narStrings(
      '(',
      'type',
      'regular',
      ...(isExecutable(entry) ? ['executable', ''] : []),
      'contents',
      entry.data,
      ')',
    );
  if (entry && isSymlink(entry)) return narStrings('(', 'type', 'symlink', 'target', entry.target, ')');
  const children = (childrenOf(tree).get(entry?.path ?? '') ?? []).flatMap((child) => [
    ...narStrings('entry', '(', 'name', nameOf(child.path), 'node'),
    ...narNode(tree, child),
    ...narStrings(')'),
  ]);
  return [...narStrings('(', 'type', 'directory'), ...children, ...narStrings(')')];
}

const narDigest = (tree: Tree): string =>
  `sha256-${[...narStrings('nix-archive-1'), ...narNode(tree)].reduce(feed, createHash('sha256')).digest('base64')}`;

export const REFERENCE: Model = {
  name: 'reference',
  without: [],
  digest: cached((tree: Tree) => sha256(tree.map(referenceRecord).join(''), 'hex')),
};

export const MODELS: readonly Model[] = [
  REFERENCE,
  {
    name: 'git',
    without: ['vcs-folder', 'vcs-file', 'git-reserved', 'ignore-rules', 'past-path-max'],
    digest: (tree) => toBuffer(gitObject('tree', gitEntries(tree, ''))).toString('hex'),
  },
  {
    name: 'go',
    without: [
      'newline',
      'dangling-link',
      'directory-link',
      'link-loop',
      'special-link',
      'absolute-link',
      'fifo',
      'socket',
      'past-path-max',
    ],
    digest: goDigest,
  },
  {
    name: 'nar',
    without: ['fifo', 'socket', 'past-path-max'],
    digest: (tree) => (tree.some(isSpecial) ? undefined : narDigest(tree)),
  },
];
