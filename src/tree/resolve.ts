import type { Bytes } from './bytes.js';
import { CASE_FOLDER, DECOYS } from './outside.js';
import { parentOf } from './paths.js';
import { byPath, cached, directory, type Entry, isDirectory, isSymlink, type Symlink, type Tree } from './tree.js';

/** Where a symlink leads, as the kernel would follow it. */
export interface Resolution {
  /** What is at the end. The root and the folders above it count as a directory with an empty path. */
  readonly end: Entry | 'dangling' | 'loop';
  /** Whether it ends, or breaks off, outside the tree. */
  readonly outside: boolean;
  /** How many further links it goes through. */
  readonly hops: number;
}

const ROOT = `${CASE_FOLDER}/tree`;
const DECOY = `${CASE_FOLDER}/decoy`;
const KERNEL_HOPS = 40;
const BARE_FOLDER = directory(0, '');

function lookUp(tree: Tree, absolute: Bytes): Entry | undefined {
  if (absolute.startsWith(`${ROOT}/`)) return byPath(tree).get(absolute.slice(ROOT.length + 1));
  if (absolute.startsWith(`${DECOY}/`)) return byPath(DECOYS).get(absolute.slice(DECOY.length + 1));
  return [ROOT, DECOY, CASE_FOLDER, ''].includes(absolute) ? BARE_FOLDER : undefined;
}

/** Where a path leads from the tree's root, with every link in it followed. */
export function resolvePath(tree: Tree, path: Bytes): Resolution {
  let here = ROOT;
  let hops = -1;
  const ahead = path.split('/').reverse();
  const stop = (end: Resolution['end']): Resolution => ({ end, hops, outside: !`${here}/`.startsWith(`${ROOT}/`) });
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === '..') here = parentOf(here);
    if (name === '' || name === '.' || name === '..') continue;
    const entry = lookUp(tree, `${here}/${name}`);
    if (!entry) return stop('dangling');
    if (isSymlink(entry)) {
      if (++hops >= KERNEL_HOPS) return stop('loop');
      if (entry.target.startsWith('/')) here = '';
      ahead.push(...entry.target.split('/').reverse());
    } else if (isDirectory(entry)) here = `${here}/${name}`;
    else return stop(ahead.length > 0 ? 'dangling' : entry);
  }
  return stop(lookUp(tree, here) ?? 'dangling');
}

const resolutions = cached((_tree: Tree) => new Map<Symlink, Resolution>());

export function resolve(tree: Tree, link: Symlink): Resolution {
  const known = resolutions(tree);
  const resolution = known.get(link) ?? resolvePath(tree, link.path);
  known.set(link, resolution);
  return resolution;
}

/** The entry that a link leads to, inside the tree or among the decoys. */
export function pointee(tree: Tree, link: Symlink): Entry | undefined {
  const { end } = resolve(tree, link);
  return typeof end === 'string' ? undefined : end;
}
