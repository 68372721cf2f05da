import { concat, sizeOf } from '../src/tree/content.js';
import { addFile, nest, renameThese, replace, rewrite } from '../src/tree/edit.js';
import { depthOf, nameOf, parentOf } from '../src/tree/paths.js';
import { type Entry, isFile, isSymlink, payloadOf } from '../src/tree/tree.js';
import type { Range } from './feature.js';

/** Each number with its two neighbours, since a limit shows just under, at or just over a round number. */
export const around = (...numbers: number[]): number[] => numbers.flatMap((number) => [number - 1, number, number + 1]);

const largest =
  (measure: (entry: Entry) => number): Range['measure'] =>
  (bearers) =>
    bearers.reduce((most, entry) => Math.max(most, measure(entry)), 0);

const payloadSize = largest((entry) => sizeOf(payloadOf(entry)));
const lengthenNames: Range['grow'] = (tree, bearers) => renameThese(tree, bearers, (name) => `a${name}`);

export const FILE_SIZE: Range = {
  measure: payloadSize,
  words: (amount) => `a file of ${amount} bytes`,
  grow: (tree, bearers) => rewrite(tree, bearers.filter(isFile), ({ data }) => concat(data, 'a')),
};

export const TARGET_LENGTH: Range = {
  measure: payloadSize,
  words: (amount) => `a link target of ${amount} bytes`,
  grow: (tree, bearers) =>
    replace(tree, ...bearers.filter(isSymlink).map((link) => ({ ...link, target: `${link.target}a`.slice(0, 4095) }))),
};

export const NAME_LENGTH: Range = {
  measure: largest(({ path }) => nameOf(path).length),
  words: (amount) => `a name of ${amount} bytes`,
  grow: lengthenNames,
};

export const PATH_LENGTH: Range = {
  measure: largest(({ path }) => path.length),
  words: (amount) => `a path of ${amount} bytes`,
  grow: lengthenNames,
};

export const DEPTH: Range = {
  measure: largest(({ path }) => depthOf(path)),
  words: (amount) => `${amount} levels of nesting`,
  grow: (tree) => nest(tree, 'a'),
};

/** For a feature whose bearers are the entries past a limit. */
export const countPast = (limit: number, words: Range['words']): Range => ({
  measure: (bearers) => limit + bearers.length,
  words,
  grow: (tree, bearers) => addFile(tree, parentOf(bearers.at(-1)?.path ?? ''))[0],
});
