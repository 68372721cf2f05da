import type { Bytes } from '../../src/tree/bytes.js';
import { renameThese } from '../../src/tree/edit.js';
import { nameOf } from '../../src/tree/paths.js';
import { cached, type Entry, type Tree } from '../../src/tree/tree.js';
import type { Draft } from '../draft.js';
import type { Feature } from '../feature.js';

export type Description = Omit<Feature, 'add' | 'bearers' | 'remove'>;

export interface NameFeature extends Description {
  /** Tests a name. */
  readonly pattern: Pick<RegExp, 'test'>;
  readonly names: readonly Bytes[];
  /** The nearest name without the feature. By default each match of `pattern` becomes a letter. */
  readonly cure?: (name: Bytes) => Bytes;
}

const namesOf = cached((tree: Tree) => tree.map((entry) => ({ name: nameOf(entry.path), entry })));

const SHORT_AND_PLAIN = /^[a-z]{1,3}$/;

/** Most names are up to three letters, and few features can be in such a name. */
export const oddNamesOf = cached((tree: Tree) => namesOf(tree).filter(({ name }) => !SHORT_AND_PLAIN.test(name)));

/** With letters on both sides of an odd character, there is something to move across it or to cut off after it. */
export const hasOddInside = (text: Bytes): boolean => /^[a-z]+[^a-z][a-z]+$/.test(text);

/** A name matters differently on a file, a directory and a link, and at the top, where it begins a path. */
function addNames(draft: Draft, names: readonly Bytes[]): void {
  if (draft.leads)
    names.forEach((name, index) => {
      if (draft.inTurn([true, false], index)) draft.file('', name);
      else draft.folder('', name);
    });
  const [place, name] = [draft.place(), draft.inTurn(names)];
  const type = draft.leads ? 'link' : draft.pick(['file', 'file', 'directory', 'link']);
  if (type === 'link') draft.linkTo(draft.file(place).path, place, name);
  const inner = draft.leads ? names.find(hasOddInside) : undefined;
  if (inner && inner !== name) draft.link('missing', draft.place(), inner);
  if (type === 'file' || draft.leads) draft.file(draft.place(), draft.pick(names));
  if (type === 'directory') {
    const { path } = draft.folder(place, name);
    if (name.length < 20) draft.places.push(path);
  }
}

/** The bits of one or two bytes near the start of a name. A feature that none of them has is about whole words. */
const piecesOf = (name: Bytes): Bytes[] =>
  [...name.slice(0, 12)].flatMap((byte, at) => [byte, `a${byte}a`, name.slice(at, at + 2)]);

/** A feature that some names have, from a pattern and examples. */
export function nameFeature({ pattern, names, cure, ...description }: NameFeature): Feature {
  const candidates = names.some((name) => SHORT_AND_PLAIN.test(name)) ? namesOf : oddNamesOf;
  const nearest =
    cure ??
    ((name: Bytes): Bytes =>
      pattern instanceof RegExp ? name.replace(new RegExp(pattern, `${pattern.flags}g`), 'a') : 'a');
  return {
    edits: ['name-odd-dropped', 'name-odd-replaced', 'shift-over-separator', 'split-name'],
    part: { axis: 'name', give: (draft) => ({ name: draft.pick(names) }) },
    wholeNames: !names.flatMap(piecesOf).some((piece) => pattern.test(piece)),
    ...description,
    add: (draft) => addNames(draft, names),
    bearers(tree) {
      const found: Entry[] = [];
      for (const { name, entry } of candidates(tree)) if (pattern.test(name)) found.push(entry);
      return found;
    },
    remove: (tree, bearers) => renameThese(tree, bearers, nearest),
  };
}
