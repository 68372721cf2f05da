import type { Case } from '../../src/case/case.js';
import { without } from '../../src/tree/edit.js';
import { cached, type Tree } from '../../src/tree/tree.js';
import { type Feature, strip } from '../feature.js';
import { exampleOf } from '../generate.js';
import { treeMeasures } from '../smaller.js';
import type { CaseFeature, Dimension } from './dimension.js';
import { leftoverOf } from './leftovers.js';
import { deleteLevels, guess, treePasses } from './tree-passes.js';

/** Removes a feature from some of its bearers. If it stays there all the same, those entries go. */
function stripAt(tree: Tree, feature: Feature, ids: readonly number[]): Tree {
  const chosen = new Set(ids);
  const bearing = (some: Tree): Tree => feature.bearers(some).filter(({ id }) => chosen.has(id));
  if (bearing(tree).length === feature.bearers(tree).length) return strip(tree, [feature]);
  const cured = feature.remove(tree, bearing(tree));
  return without(cured, bearing(cured));
}

/** A feature of trees as a feature of cases. */
export const ofTree = cached((feature: Feature): CaseFeature => {
  const { range } = feature;
  const find = cached((tree: Tree): readonly number[] | false => {
    const ids = feature.bearers(tree).map(({ id }) => id);
    return (ids.length > 0 || feature.isIn?.(tree) === true) && ids;
  });
  return {
    ...feature,
    find: ({ tree }) => find(tree) || undefined,
    remove: (subject, ids) => ({ ...subject, tree: stripAt(subject.tree, feature, ids) }),
    example: () => exampleOf(feature),
    measure:
      range &&
      ((subject) => {
        const bearers = feature.bearers(subject.tree);
        return {
          words: range.words,
          amount: range.measure(bearers),
          grown: { ...subject, tree: range.grow(subject.tree, bearers) },
        };
      }),
  };
});

export function treeDimension(features: readonly Feature[]): Dimension {
  const named = features.filter(({ unnamed }) => !unnamed);
  return {
    catalogue: named.map(ofTree),
    measures: treeMeasures(named).map((measure) => (subject: Case) => measure(subject.tree)),
    guesses: [guess],
    coarsePasses: [deleteLevels],
    passes: treePasses(named),
    leftovers({ tree }, needed) {
      const leftover = leftoverOf(
        tree,
        named.filter((feature) => needed.includes(ofTree(feature))),
        features.flatMap(({ vocabulary = [] }) => vocabulary),
      );
      return leftover ? [ofTree(leftover)] : [];
    },
  };
}
