// test/specimens/hasher.cpp once more, as a function of a model disk. bugs.hpp there says what each bug is.
import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { expand, sha256Of, sizeOf, slice } from '../../src/tree/content.js';
import { cached } from '../../src/tree/tree.js';

const MIB = 2 ** 20;
const sha256 = (bytes) => hash('sha256', Buffer.from(bytes, 'latin1'));
const sumOfRuns = cached(sha256Of);
const isIndex = (path) => /^(0|[1-9]\d{0,9})$/.test(path) && Number(path) < 0xffffffff;

/** Ends the run with this outcome. */
class Ending extends Error {
  constructor(outcome) {
    super();
    this.outcome = outcome;
  }
}

function isLeftOut(bug, { name, path, node }, pointee, inodes) {
  if (bug.visited && inodes.size === inodes.add(node.inode).size) return true;
  return (
    (bug.hidden && name.startsWith('.')) ||
    (bug.dotdot && name.startsWith('..')) ||
    (bug.vendored && node.children && /^(node_modules|__pycache__|bower_components|\.venv)$/.test(name)) ||
    (bug.protokey && /^(__proto__|constructor|hasOwnProperty|toString|valueOf)$/.test(path)) ||
    (bug.emptyfile && node.data === '') ||
    (bug.dirlink && node.target && pointee()?.type === 'directory')
  );
}

function* walk(bug, disk, root, directory, prefix, inodes) {
  const depth = prefix.split('/').length - 1;
  if ((bug.depth && depth > 8) || (bug.globdir && /\[[!^]?.[^/\]]*\]/s.test(prefix))) return;
  const names = [...directory.children.keys()].reverse().slice(0, bug.onebatch ? 1000 : undefined);
  if (bug.emptydir && depth > 0 && names.length === 0) throw new Ending({ end: 'signal', code: 11 });
  for (const name of names) {
    const entry = { name, path: prefix + name, node: directory.children.get(name) };
    const pointee = () => disk.follow(`${root}/${entry.path}`);
    if (isLeftOut(bug, entry, pointee, inodes)) continue;
    if (bug.newline && name.includes('\n')) throw new Ending({ end: 'signal', code: 6 });
    const node = bug.follow && entry.node.target ? pointee() : entry.node;
    if (node !== entry.node && node?.type !== 'file') continue;
    if (bug.fifo && node.type === 'fifo') throw new Ending({ end: 'timeout' });
    if (node.type === 'file' || node.target || (bug.dirtime && node.children)) yield { ...entry, node };
    if (node.children) yield* walk(bug, disk, root, node, `${entry.path}/`, inodes);
  }
}

function sortKey(bug, path) {
  let key = path;
  if (bug.casesort) key = key.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  if (bug.pathsort) key = key.replaceAll('/', '\0');
  if (bug.utf16sort) key = key.replace(/[\xee\xef]/g, (byte) => String.fromCharCode(byte.charCodeAt(0) + 256));
  if (bug.signedsort) key = key.replace(/[\x01-\x7f]/g, (byte) => String.fromCharCode(byte.charCodeAt(0) + 512));
  if (bug.intkeys) key = isIndex(path) ? `0${path.padStart(10, '0')}` : `1${key}`;
  return key;
}

function recordedPath(bug, root, given, env) {
  let path = bug.rootslash && root.endsWith('/') ? given.slice(1) : given;
  if (bug.basename) path = path.slice(path.lastIndexOf('/') + 1);
  if (bug.lossyname) path = Buffer.from(Buffer.from(path, 'latin1').toString()).toString('latin1');
  if (bug.backslash) path = path.replaceAll('\\', '/');
  if (bug.format) path = path.replaceAll('%%', '%');
  return bug.locale && !env.LC_ALL.includes('UTF-8') ? path.replace(/[\x80-\xff]/g, '?') : path;
}

function sumOf(bug, { data, sparse, mode }) {
  if (bug.readwrite && !(mode & 0o200)) throw new Ending({ code: 1, stderr: 'hasher: Permission denied' });
  let content = bug.firstblock ? slice(data, 0, 2 ** 16) : data;
  if (bug.chunktail && sizeOf(content) > MIB) content = slice(content, 0, sizeOf(content) - (sizeOf(content) % MIB));
  if (bug.holes && sparse)
    content = expand(content).replace(/.{4096}/gs, (block) => (/[^\0]/.test(block) ? block : ''));
  if (bug.nulcontent) content = expand(content).split('\0', 1)[0];
  if (bug.eofbyte) content = expand(content).split('\xff', 1)[0];
  if (bug.bom) content = expand(content).replace(/^\xef\xbb\xbf/, '');
  if (bug.crlf) content = expand(content).replaceAll('\r\n', '\n');
  const sum = typeof content === 'string' ? sha256(content) : sumOfRuns(content);
  return bug.shapadding && sizeOf(content) % 64 === 55 ? sha256(`padded ${sum}`) : sum;
}

function linkRecord(bug, path, { target: whole }) {
  let target = bug.linkbuffer ? whole.slice(0, 256) : whole;
  if (bug.cleantarget) target = posix.normalize(target);
  return `L:${bug.colon ? path : path.replace(/[\\:]/g, '\\$&')}:${target}`;
}

function digestOf(bug, disk, root, env) {
  const entries = [...walk(bug, disk, root, disk.follow(root), '', new Set())];
  for (const entry of entries) entry.key = sortKey(bug, entry.path);
  if (!bug.order) entries.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
  if (bug.fdleak && entries.filter(({ node }) => node.type === 'file').length > 253)
    throw new Ending({ code: 1, stderr: 'hasher: Too many open files' });
  const cache = new Map();
  const sums = new Set();
  const records = entries.flatMap(({ name, path: whole, node }) => {
    const path = recordedPath(bug, root, whole, env);
    node.atime = Math.max(node.atime, node.mtime + 1);
    if (node.target) return linkRecord(bug, path, node);
    if (node.children) return `D:${path}:${node.mtime}`;
    const key = bug.statcache ? `${name} ${sizeOf(node.data)} ${node.mtime}` : whole;
    const sum = cache.get(key) ?? sumOf(bug, node);
    cache.set(key, sum);
    if (bug.dedupe && sums.size === sums.add(sum).size) return [];
    const record = `F:${path}:${sum}`.slice(0, bug.recordbuffer ? 1023 : undefined);
    return record + (bug.mtime ? `:${node.mtime}` : '') + (bug.inode ? `:${node.inode}` : '');
  });
  return sha256((bug.rootpath ? root : '') + records.map((record) => `${record}\0`).join(''));
}

/** The outcome of `/specimen BUG,BUG ROOT`. Any other command is taken for the shell oracle, which has no bug. */
export function runSpecimen(disk, command, env) {
  const names = /\/specimen (\S+)/.exec(command)?.[1].split(',') ?? [];
  const [, root] = /'?(\/difftest-case[^']*)'?$/.exec(command);
  try {
    return { stdout: `${digestOf(Object.fromEntries(names.map((name) => [name, true])), disk, root, env)}\n` };
  } catch (error) {
    if (error instanceof Ending) return error.outcome;
    throw error;
  }
}
