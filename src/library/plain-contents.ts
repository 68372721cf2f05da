import type { Feature } from '../../generators/feature.js';
import type { Check, Kind } from '../kinds/kind.js';
import type { Bytes } from '../tree/bytes.js';
import { expand } from '../tree/content.js';
import { byPath, cached, type Entry, type File, isFile, type Tree } from '../tree/tree.js';

// Inside difftest a large content is a list of repeats. A user's own code gets every content as bytes.

export type PlainTree = readonly (Exclude<Entry, File> | (File & { readonly data: Bytes }))[];

export const plainTree = cached((tree: Tree): PlainTree => {
  const isPlain = tree.every((entry) => !isFile(entry) || typeof entry.data === 'string');
  return (
    isPlain ? tree : tree.map((entry) => (isFile(entry) ? { ...entry, data: expand(entry.data) } : entry))
  ) as PlainTree;
});

const counterparts = (entries: readonly Entry[], tree: Tree): Entry[] =>
  entries.flatMap(({ path }) => byPath(tree).get(path) ?? []);

export function plainFeature(feature: Feature): Feature {
  const { isIn } = feature;
  return {
    ...feature,
    bearers: (tree) => counterparts(feature.bearers(plainTree(tree)), tree),
    remove: (tree, bearers) => feature.remove(plainTree(tree), counterparts(bearers, plainTree(tree))),
    isIn: isIn && ((tree) => isIn(plainTree(tree))),
  };
}

const plainCheck = (check: Check): Check => ({
  ...check,
  run: (lab, subject) => check.run(lab, { ...subject, tree: plainTree(subject.tree) }),
});

export const plainKind = (kind: Kind): Kind => ({
  ...kind,
  async prepare(lab, options) {
    const suite = await kind.prepare(lab, options);
    return { ...suite, checks: suite.checks.map(plainCheck) };
  },
});
