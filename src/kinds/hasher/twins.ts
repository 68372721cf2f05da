import { twinOf } from '../../../generators/dimensions/twin.js';
import { EDITS } from '../../../generators/edits.js';
import { type Feature, featuresIn } from '../../../generators/feature.js';
import { hasOddInside } from '../../../generators/features/name-feature.js';
import { CATALOGUE } from '../../../generators/profiles.js';
import { mix, shuffled } from '../../../generators/seeds.js';
import type { Case } from '../../case/case.js';
import type { Bytes } from '../../tree/bytes.js';
import { outline, sizeOf } from '../../tree/content.js';
import { below, byId, newestFirst, only } from '../../tree/edit.js';
import { nameOf } from '../../tree/paths.js';
import { pointee } from '../../tree/resolve.js';
import {
  byteCount,
  type Entry,
  filesOf,
  isFile,
  isSymlink,
  isUnreadable,
  payloadOf,
  type Tree,
} from '../../tree/tree.js';
import type { Sample } from '../kind.js';
import { editCase } from './change.js';

// A twin costs a run of its own: edits cannot be pooled, since one that the tool notices would hide
// all that it does not. So each is tried where it is likeliest to matter, and only a few times.

/** In these rounds every edit is tried on every feature that it suits. */
export const isFullRound = (round: number): boolean => round === 0 || round === 3;

const MOST_BEARERS = 5;

const applicable = (cases: readonly Case[]): Case[] => cases.filter((subject) => twinOf(subject));

/** The edit at the first of these entries where it applies. */
function firstTwin(tree: Tree, edit: string, entries: readonly Entry[]): Case[] {
  for (const entry of entries) {
    const subject = editCase(tree, edit, entry);
    if (twinOf(subject)) return [subject];
  }
  return [];
}

/** Every twin of a small tree. */
export const everyTwin = (tree: Tree, edits = EDITS): Case[] =>
  applicable(edits.flatMap(({ name }) => tree.map((entry) => editCase(tree, name, entry))));

/** Bytes on each side of the boundaries of blocks and buffers, and some that are far from any edge. */
function offsetsIn(size: number, round: number, seed: number): number[] {
  const powers = round === 0 ? [12, 16, 17, 20] : [9, 10, 11, 13, 14, 15, 18, 19, 21, 22];
  const boundaries = powers.map((power) => 2 ** power).filter((boundary) => boundary < size && boundary >= size / 64);
  return [
    ...boundaries.flatMap((boundary) => [boundary - 1, boundary]),
    Math.floor(size / 4) + 1,
    mix(seed, round) % size,
  ];
}

const UNIFORM_EDITS = EDITS.filter(({ isUniform }) => isUniform).map(({ name }) => name);

/** How likely an edit is to show a fault at one bearer. Dropping a character does most where it is doubled, as in `a%%b`. */
function promiseOf(edit: string, entry: Entry, text: Bytes): number {
  if (edit === 'name-odd-dropped') return Number(/([^a-z])\1/.test(text));
  return 2 * Number(hasOddInside(text)) + Number(edit.startsWith('shift') && isSymlink(entry));
}

/** The twins that suit one feature. Where its bearers are variants, such as contents, each gets its turn. */
function twinsFor(tree: Tree, feature: Feature, round: number, seed: number): Case[] {
  const { edits = [], part, range, everyday } = feature;
  const all = newestFirst(feature.bearers(tree));
  if (everyday) return edits.flatMap((edit) => firstTwin(tree, edit, newestFirst(tree).slice(0, 40)));
  if (range) {
    const [largest] = all.toSorted((a, b) => range.measure([b]) - range.measure([a]) || (a.path < b.path ? 1 : -1));
    if (!largest) return [];
    const offsets =
      isFile(largest) && sizeOf(largest.data) > 2 ** 16 && !feature.alone
        ? offsetsIn(sizeOf(largest.data), round, seed)
        : [];
    return applicable([
      ...edits.map((edit) => editCase(tree, edit, largest)),
      ...offsets.map((offset) => editCase(tree, 'content-at', largest, offset)),
    ]);
  }
  const bearers = shuffled(all.slice(0, 2 * MOST_BEARERS), seed);
  const isName = part?.axis === 'name';
  const textOf = (entry: Entry): Bytes => (isName ? nameOf(entry.path) : outline(payloadOf(entry)));
  const variants = [
    ...new Map(all.slice(0, isName ? 2 * MOST_BEARERS : MOST_BEARERS).map((entry) => [textOf(entry), entry])).values(),
  ];
  return edits.flatMap((edit, index) => {
    const triesEach = isName ? round > 0 && index < 2 : index === 0 && !UNIFORM_EDITS.includes(edit);
    if (triesEach) return applicable(variants.map((entry) => editCase(tree, edit, entry)));
    const promise = (entry: Entry): number => promiseOf(edit, entry, textOf(entry));
    return firstTwin(
      tree,
      edit,
      round > 0 && !edit.startsWith('shift') ? bearers : bearers.toSorted((a, b) => promise(b) - promise(a)),
    );
  });
}

/** In later rounds: any edit at any entry, and the removal of the oddest entry, on which two features may meet. */
function casualTwins(tree: Tree, seed: number): Case[] {
  const entries = shuffled(tree.slice(0, 40), seed);
  const [any] = shuffled(EDITS, seed)
    .slice(0, 4)
    .flatMap(({ name }) => firstTwin(tree, name, entries));
  const odd = entries.filter(
    (entry) =>
      /[^a-z]/.test(nameOf(entry.path)) &&
      (!isFile(entry) || entry.mode !== 0o644 || /[^a-z0-9]|^$/.test(String(entry.data))),
  );
  return [...(any ? [any] : []), ...firstTwin(tree, 'remove', odd)];
}

/** Contents that begin with a word of the tool's own. A tool may read such a file and then pass over it. */
const wordTwins = (tree: Tree): Case[] =>
  applicable(
    filesOf(tree)
      .filter(({ data }) => typeof data === 'string' && /^[^a-z0-9]|_/i.test(data))
      .slice(-40)
      .map((entry) => editCase(only(tree, [entry]), 'content-last', entry)),
  );

/** The case with only the entries around its edit. */
export function cutDown(subject: Case): Case {
  const { tree, edit } = subject;
  const entry = byId(tree, edit?.entry);
  if (!entry) return subject;
  const next = tree.slice(tree.indexOf(entry) + 1).find(isFile);
  const end = isSymlink(entry) ? pointee(tree, entry) : undefined;
  const equal = end && filesOf(tree).find((other) => other !== end && other.data === payloadOf(end));
  return {
    ...subject,
    tree: only(tree, [
      entry,
      ...below(tree, entry).slice(0, 2),
      ...[next, end, equal].filter((other) => other !== undefined),
    ]),
  };
}

/** The twins of one of the campaign's trees. A tree that the user gave gets those of all its features. */
export function twinsOf({ subject: { tree }, seed, position, lead }: Sample): Case[] {
  if (tree.some(isUnreadable)) return [];
  if (!position) {
    const features = featuresIn(tree, CATALOGUE);
    const twins = features.flatMap((feature) =>
      twinsFor(tree, feature, 0, seed).map((twin) =>
        feature.madeByPooling || tree.length < 200 ? twin : cutDown(twin),
      ),
    );
    return applicable(twins);
  }
  const { round } = position;
  if (lead?.unnamed) return round >= 2 ? wordTwins(tree) : [];
  if (lead && isFullRound(round)) return twinsFor(tree, lead, round, seed);
  return round >= 2 && seed % 4 === 0 && byteCount(tree) < 2 ** 16 && tree.length < 100 ? casualTwins(tree, seed) : [];
}

/** For a large file: a twin for one byte on each side of the usual boundaries. */
export const twinsAtBoundaries = (tree: Tree): Case[] =>
  filesOf(tree)
    .filter(({ data }) => sizeOf(data) > 4096)
    .flatMap((entry) => [
      editCase(tree, 'content-last', entry),
      ...offsetsIn(sizeOf(entry.data), 0, 1).map((offset) => editCase(tree, 'content-at', entry, offset)),
    ]);
