import { without } from '../tree/edit.js';
import { childrenOf, joinPath, nameOf } from '../tree/paths.js';
import { pointee } from '../tree/resolve.js';
import { type Entry, freshId, isDirectory, isFile, isSymlink, type Tree, toTree } from '../tree/tree.js';
import type { Omission, SuiteOptions } from './kind.js';

/** What the user has said that the tool does on purpose. */
export type Design = Pick<SuiteOptions, 'omits' | 'followsLinks'>;

/** Two directories with links to each other would never end. */
const MOST_FOLLOWED = 3;

/** The tree as a tool sees it that follows links: each is a copy of what it leads to. */
export function followed(tree: Tree): Tree {
  let id = freshId(tree);
  const entries: Entry[] = [];
  const visit = (entry: Entry, path: string, links: number): void => {
    const end = isSymlink(entry) ? pointee(tree, entry) : entry;
    if (!end || links > MOST_FOLLOWED) return;
    entries.push(end === entry && links === 0 ? entry : { ...end, id: ++id, path, ...(isFile(end) && { inode: id }) });
    for (const child of isDirectory(end) ? (childrenOf(tree).get(end.path) ?? []) : [])
      visit(child, joinPath(path, nameOf(child.path)), links + Number(end !== entry));
  };
  for (const entry of childrenOf(tree).get('') ?? []) visit(entry, entry.path, 0);
  return toTree(entries);
}

/** The tree without what the tool leaves out. Taking that away can leave more of it, such as an empty directory. */
export function withoutOmitted(tree: Tree, omits: Design['omits']): Tree {
  const omitted = omits.flatMap((feature) => feature.bearers(tree));
  return omitted.length > 0 ? withoutOmitted(without(tree, omitted), omits) : tree;
}

export const omissionsOf = ({ followsLinks }: Design): Omission[] =>
  followsLinks
    ? [
        {
          features: ['dangling-link', 'link-loop', 'link-cycle', 'special-link', 'outside-link'],
          why: 'a tool that follows links has no right answer for them',
        },
      ]
    : [];

export const notCheckedOf = ({ omits, followsLinks }: Design): { what: string; why: string }[] => [
  ...omits.map(({ words }) => ({
    what: `what becomes of ${words}`,
    why: 'the tool leaves it out by design (--omits)',
  })),
  ...(followsLinks ? [{ what: 'keeping symlinks', why: 'the tool follows them by design (--follows-links)' }] : []),
];
