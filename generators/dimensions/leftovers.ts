import { type Bytes, toBuffer } from '../../src/tree/bytes.js';
import { type Content, outline, sizeOf } from '../../src/tree/content.js';
import { depthOf } from '../../src/tree/paths.js';
import { pointee, resolve } from '../../src/tree/resolve.js';
import { quoteBytes } from '../../src/tree/show.js';
import { type Entry, isSymlink, type Tree } from '../../src/tree/tree.js';
import { family } from '../families.js';
import type { Feature } from '../feature.js';
import { deeperThan, moreThan } from '../features/shapes.js';
import { FILE_SIZE, NAME_LENGTH, TARGET_LENGTH } from '../ranges.js';
import { leavesOf } from '../smaller.js';
import { FIELDS, type Field } from './byte-passes.js';

const WORDING = {
  name: { noun: 'a name', range: NAME_LENGTH },
  content: { noun: 'a file', range: FILE_SIZE },
  target: { noun: 'a link target', range: TARGET_LENGTH },
} as const;

const PLAIN = /^([a-fxz1-9]{0,2}|none|missing)$/;
/** Shrinking turns every letter that does not matter into an `a`, so two others in a row are a word. */
const WORD = /[c-zA-Z].?[b-zA-Z]|[b-zA-Z].?[c-zA-Z]/s;

function fieldLeftover(field: Field, text: Content, within: readonly string[]): Feature {
  const { noun, range } = WORDING[field.name as keyof typeof WORDING];
  const bytes = outline(text);
  const common = {
    within,
    add: () => undefined,
    remove: (tree: Tree, bearers: readonly Entry[]) => field.write(tree, bearers, () => 'x'),
  };
  const bearing = (test: (other: Content) => boolean) => (tree: Tree) =>
    tree.filter((entry) => test(field.read(entry) ?? ''));
  if (/^a*[a-z1-9]$/.test(bytes) && sizeOf(text) > 2)
    return {
      ...common,
      name: `${field.name}-of-${sizeOf(text)}-bytes`,
      words: range.words(String(sizeOf(text))),
      range,
      families: [family(`${field.name}-length`)],
      bearers: bearing((other) => sizeOf(other) >= sizeOf(text)),
    };
  const spelled = /^[a-z0-9]+$/.test(bytes)
    ? bytes
    : WORD.test(bytes)
      ? bytes
          .toLowerCase()
          .match(/[a-z0-9]+/g)
          ?.join('-')
      : toBuffer(bytes).toString('hex');
  return {
    ...common,
    name: `${field.name}-with-${spelled?.slice(0, 24)}`,
    words: `${noun} with ${quoteBytes(text)} in it`,
    bearers: bearing((other) => outline(other).includes(bytes)),
  };
}

/** The known word that a text is, but for a byte or so that an edit needs to work on. */
const wordIn = (text: Bytes, vocabulary: readonly Bytes[]): Bytes | undefined =>
  vocabulary
    .filter((word) => text.includes(word) && word.length >= text.length - 2)
    .sort((a, b) => b.length - a.length)[0];

/** A word, such as `zz_scratch`, that is left in a name, a content or a target. `rare` is the rare features that the failure needs. */
function wordLeftover(tree: Tree, rare: readonly Feature[], vocabulary: readonly Bytes[]): Feature | undefined {
  for (const field of FIELDS)
    for (const entry of tree) {
      const text = field.read(entry) ?? '';
      const borne = rare.filter((feature) => feature.bearers(tree).includes(entry));
      const isWord = sizeOf(text) <= 64 && WORD.test(outline(text)) && !PLAIN.test(outline(text));
      // A target that leads somewhere has to spell the way there.
      const isPath =
        isSymlink(entry) &&
        text === entry.target &&
        (resolve(tree, entry).outside || pointee(tree, entry) || text.startsWith('/'));
      if (!isWord || isPath || borne.some(({ wholeNames }) => wholeNames)) continue;
      const known = wordIn(outline(text), vocabulary);
      const within = borne.filter(({ part }) => part?.axis === field.name).map(({ name }) => name);
      return { ...fieldLeftover(field, known ?? text, within), wholeNames: known !== undefined };
    }
  return undefined;
}

/**
 * What shrinking could not make plain, as a feature made for the occasion. It stands in where the
 * catalogue has no word for a trigger. A word says more than the features of its characters do, so it
 * counts even beside those.
 */
export function leftoverOf(tree: Tree, needed: readonly Feature[], vocabulary: readonly Bytes[]): Feature | undefined {
  const rare = needed.filter(({ everyday }) => !everyday);
  // A word is looked for only in a tree that has shrunk to next to nothing.
  const word = tree.length <= 3 ? wordLeftover(tree, rare, vocabulary) : undefined;
  if (word) return word;
  if (rare.length > 0) return undefined;
  const depth = tree.reduce((most, { path }) => Math.max(most, depthOf(path)), 0);
  const { length } = leavesOf(tree);
  if (length > 3)
    return moreThan(
      length - 1,
      { name: `${length}-entries`, words: `${length} entries`, families: [family('count')] },
      [],
    );
  if (depth > 3)
    return deeperThan(
      depth - 1,
      { name: `${depth}-levels`, words: `${depth} levels of nesting`, families: [family('depth')] },
      [],
    );
  for (const field of FIELDS) {
    const odd = tree.map((entry) => field.read(entry) ?? '').find((text) => !PLAIN.test(outline(text)));
    if (odd !== undefined) return fieldLeftover(field, odd, []);
  }
  return undefined;
}
