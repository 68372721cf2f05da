import { sameContent } from '../tree/content.js';
import { nameOf, parentOf } from '../tree/paths.js';
import { byPath, type Entry, payloadOf, type Tree } from '../tree/tree.js';
import { attributesOf } from './describe-entry.js';

/** How an entry stands to the other tree. One that is the same in both has no change. */
export type Change = { readonly kind: 'alone' } | { readonly kind: 'edited' | 'moved'; readonly partner: Entry };

export type Changes = ReadonlyMap<Entry, Change>;

/** Pairs by path first, because the ids in a tree that a tool wrote mean nothing; then by id, for renames. */
function partnersIn(tree: Tree, other: Tree): (entry: Entry | undefined) => Entry | undefined {
  const unpaired = new Map(other.filter((entry) => !byPath(tree).has(entry.path)).map((entry) => [entry.id, entry]));
  return (entry) => entry && (byPath(other).get(entry.path) ?? unpaired.get(entry.id));
}

const xattrOf = (entry: Entry): string | undefined => (entry.type === 'file' ? entry.xattr : undefined);

/** The entries of `tree` that differ from `other`. What lies in a renamed directory has not itself changed. */
export function changesOf(tree: Tree, other: Tree): Changes {
  const partnerOf = partnersIn(tree, other);
  const changes = new Map<Entry, Change>();
  for (const entry of tree) {
    const partner = partnerOf(entry);
    const parent = parentOf(entry.path);
    if (!partner) changes.set(entry, { kind: 'alone' });
    else if ((parent && partnerOf(byPath(tree).get(parent))?.path) !== parentOf(partner.path))
      changes.set(entry, { kind: 'moved', partner });
    else if (
      entry.type !== partner.type ||
      nameOf(entry.path) !== nameOf(partner.path) ||
      !sameContent(payloadOf(entry), payloadOf(partner)) ||
      xattrOf(entry) !== xattrOf(partner) ||
      attributesOf(tree, entry).join() !== attributesOf(other, partner).join()
    )
      changes.set(entry, { kind: 'edited', partner });
  }
  return changes;
}

export interface Span {
  readonly text: string;
  readonly marked: boolean;
}

// A spelled-out byte, a count and an arrow are each marked whole or not at all.
const UNIT = /\\x[0-9a-f]{2}|\\u\{[0-9a-f]+\}|\\.|×[\d,]+| -> |./gu;

/** Marks what lies between the start and the end that `text` shares with `other`. */
export function markDifference(text: string, other: string): Span[] {
  const [own, theirs] = [text.match(UNIT) ?? [], other.match(UNIT) ?? []];
  const shorter = Math.min(own.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < shorter && own[start] === theirs[start]) start++;
  while (start + end < shorter && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  return [
    { text: own.slice(0, start).join(''), marked: false },
    { text: own.slice(start, own.length - end).join(''), marked: true },
    { text: own.slice(own.length - end).join(''), marked: false },
  ].filter((span) => span.text !== '');
}
