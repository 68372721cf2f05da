import type { Bytes } from '../../src/tree/bytes.js';
import { addFile, replace } from '../../src/tree/edit.js';
import { childrenOf, joinPath, nameOf, parentOf } from '../../src/tree/paths.js';
import { byPath, cached, isFile, isSymlink, type Symlink, type Tree } from '../../src/tree/tree.js';
import type { Draft } from '../draft.js';
import type { Feature } from '../feature.js';
import type { Part } from '../meetings.js';
import type { Description } from './name-feature.js';

export const linksOf = cached((tree: Tree) => tree.filter(isSymlink));

/** Points each link at a plain file beside it, adding one where there is none, under a name that no twin is likely to want. */
function pointAtFiles(tree: Tree, links: readonly Symlink[]): Tree {
  let result = tree;
  const targets = new Map<Bytes, Bytes>();
  for (const parent of new Set(links.map((link) => parentOf(link.path)))) {
    let beside = childrenOf(tree)
      .get(parent)
      ?.find((entry) => isFile(entry) && /^[a-z]{1,8}$/.test(nameOf(entry.path)));
    if (!beside) [result, beside] = addFile(result, parent, byPath(tree).has(joinPath(parent, 'z')) ? undefined : 'z');
    targets.set(parent, nameOf(beside.path));
  }
  return replace(result, ...links.map((link) => ({ ...link, target: targets.get(parentOf(link.path)) ?? 'a' })));
}

export interface LinkFeature extends Description {
  add(draft: Draft): void;
  test(link: Symlink, tree: Tree): boolean;
  /** The nearest target without the feature. By default, or without an answer, the link is pointed at a file. */
  cure?(link: Symlink, tree: Tree): Bytes | undefined;
}

export function linkFeature({ test, cure, ...feature }: LinkFeature): Feature {
  return {
    edits: ['retarget'],
    ...feature,
    within: ['symlink', ...(feature.within ?? [])],
    bearers: (tree) => linksOf(tree).filter((link) => test(link, tree)),
    remove(tree, bearers) {
      const cured = bearers.filter(isSymlink).map((link) => ({ ...link, target: cure?.(link, tree) ?? '' }));
      return pointAtFiles(
        replace(tree, ...cured.filter((link) => link.target)),
        cured.filter((link) => !link.target),
      );
    },
  };
}

/** A link whose target is made for the directory that it is put in. */
export const pointing = (target: (draft: Draft, parent: Bytes) => Bytes): Part => ({
  axis: 'type',
  type: 'symlink',
  give: (draft, parent) => ({ target: target(draft, parent) }),
});
