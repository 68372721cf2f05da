import type { Bytes } from './bytes.js';
import { cached, type Entry, groupBy, NAME_MAX, type Tree } from './tree.js';

// The root's own path is the empty string.
export const nameOf = (path: Bytes): Bytes => path.slice(path.lastIndexOf('/') + 1);
export const parentOf = (path: Bytes): Bytes => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const joinPath = (parent: Bytes, name: Bytes): Bytes => (parent ? `${parent}/${name}` : name);
export const isBelow = (path: Bytes, parent: Bytes): boolean => path[parent.length] === '/' && path.startsWith(parent);
export const isAtOrBelow = (path: Bytes, top: Bytes): boolean => path === top || isBelow(path, top);

export function depthOf(path: Bytes): number {
  let depth = path ? 1 : 0;
  for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1)) depth++;
  return depth;
}

export const isValidName = (name: Bytes): boolean =>
  name !== '' && name !== '.' && name !== '..' && name.length <= NAME_MAX && !/[/\0]/.test(name);

/** The entries of each directory that has any. */
export const childrenOf = cached(
  (tree: Tree): ReadonlyMap<Bytes, readonly Entry[]> => groupBy(tree, (entry) => parentOf(entry.path)),
);

/** The tidy relative target by which a link in the directory `from` reaches `to`. */
export function relativePath(from: Bytes, to: Bytes): Bytes {
  const [up, down] = [from ? from.split('/') : [], to ? to.split('/') : []];
  let shared = 0;
  while (shared < up.length && up[shared] === down[shared]) shared++;
  return [...up.slice(shared).map(() => '..'), ...down.slice(shared)].join('/') || '.';
}

/** `a` to `z`, then `aa`, `ab` and so on. */
export const plainName = (index: number): Bytes =>
  (index >= 26 ? plainName(Math.floor(index / 26) - 1) : '') + String.fromCharCode(97 + (index % 26));
