import { type Case, ROOT } from '../src/case/case.js';
import { nest } from '../src/tree/edit.js';
import { childrenOf, plainName } from '../src/tree/paths.js';
import { type Entry, isFile, toTree } from '../src/tree/tree.js';
import type { Dimension } from './dimensions/dimension.js';

/** Each member of a pool has this many ids to itself. */
const IDS = 2 ** 20;

/** Which member of a pool an entry came from. */
export const memberOf = (id: number): number => Math.floor(id / IDS);

export const renumber = (member: number, id: number): number => (id === ROOT ? ROOT : member * IDS + id);

/**
 * One case that holds the trees of several, side by side, so that one run of the tool does for all.
 * Each tree keeps its paths. Only one whose names at the top are taken goes into a directory.
 */
export function pool(members: readonly [Case, ...Case[]], dimensions: readonly Dimension[]): Case {
  const [first] = members;
  if (members.length === 1) return first;
  const taken = new Set<string>();
  const entries: Entry[] = [];
  members.forEach(({ tree }, member) => {
    const clashes = childrenOf(tree)
      .get('')
      ?.some(({ path }) => taken.has(path));
    for (const entry of clashes ? nest(tree, `pool${plainName(member)}`) : tree) {
      if (!entry.path.includes('/')) taken.add(entry.path);
      const id = renumber(member, entry.id);
      entries.push(isFile(entry) ? { ...entry, id, inode: renumber(member, entry.inode) } : { ...entry, id });
    }
  });
  const parts = dimensions.map((dimension) => dimension.join?.(members, renumber));
  return Object.assign({ ...first, tree: toTree(entries) }, ...parts);
}
