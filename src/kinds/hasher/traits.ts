import { twinOf } from '../../../generators/dimensions/twin.js';
import { TRAIT_EDITS } from '../../../generators/trait-edits.js';
import type { Case } from '../../case/case.js';
import type { Lab } from '../../execute/lab.js';
import { byId } from '../../tree/edit.js';
import { directory, type Entry, file, type Tree } from '../../tree/tree.js';
import type { Check, Trait } from '../kind.js';
import { editCase } from './change.js';
import { baseDigest, bothDigests, digestOf, twoDigests } from './digest.js';

/** Something that a digest may count or ignore, as long as it always does the same. */
export interface HasherTrait {
  readonly name: keyof typeof TRAIT_EDITS;
  readonly words: string;
  /** The feature that it is about. */
  readonly feature: string;
  /** The id of its entry in the probe. */
  readonly entry: number;
}

export const HASHER_TRAITS: readonly HasherTrait[] = [
  { name: 'empty-directories', words: 'empty directories', feature: 'empty-directory', entry: 2 },
  { name: 'exec-bit', words: 'the exec bit', feature: 'executable', entry: 3 },
  { name: 'file-modes', words: "files' other mode bits", feature: 'private-file', entry: 4 },
  { name: 'directory-modes', words: "directories' modes", feature: 'private-directory', entry: 5 },
  { name: 'xattrs', words: 'extended attributes', feature: 'xattr', entry: 1 },
  { name: 'special-files', words: 'special files', feature: 'fifo', entry: 7 },
];

const PROBE: Tree = [
  { ...file(1, 'a', '1'), xattr: 'value' },
  directory(2, 'b'),
  { ...file(3, 'c', '2'), mode: 0o755 },
  { ...file(4, 'd', '3'), mode: 0o600 },
  { ...directory(5, 'e'), mode: 0o700 },
  file(6, 'e/a', '4'),
];

/** The FIFO has a probe of its own, since it can make a tool hang. */
const FIFO_PROBE: Tree = [file(1, 'a', '1'), { type: 'fifo', id: 7, path: 'b', mode: 0o644 }];

/** The cases that try a trait on a tree: at the first entry that it applies to, and at the last. */
export function traitCases({ name }: HasherTrait, tree: Tree): Case[] {
  const entries = tree.filter((entry) => TRAIT_EDITS[name](tree, entry));
  return [...new Set([...entries.slice(0, 1), ...entries.slice(-1)])].map((entry) => editCase(tree, name, entry));
}

/** Whether the tool counts each of these. Nothing for one on which it gives no steady answer. */
export async function probeTraits(lab: Lab, traits: readonly HasherTrait[]): Promise<Trait[]> {
  const found: Trait[] = [];
  let isSteady: boolean | undefined;
  for (const { name, words, entry } of traits) {
    const probe = byId(PROBE, entry) ? PROBE : FIFO_PROBE;
    const result = await bothDigests(lab, editCase(probe, name, byId(probe, entry) as Entry), true);
    if ('problems' in result) continue;
    const holds = result.digests[0] !== result.digests[1];
    // A difference could be chance, or the ctime that any change moves.
    if (holds) isSteady ??= await staysWhenTouched(lab, probe);
    if (!holds || isSteady) found.push({ name, holds, words: `${holds ? 'counts' : 'ignores'} ${words}` });
  }
  return found;
}

async function staysWhenTouched(lab: Lab, tree: Tree): Promise<boolean> {
  const base = await baseDigest(lab, tree, true);
  await lab.stage.waitFor('tick');
  lab.stage.put(tree, { ctime: true });
  const again = await digestOf(lab);
  return 'digest' in base && 'digest' in again && base.digest === again.digest;
}

/** Checks that the tool does everywhere what it did on the probe, or what the user requires. */
export const traitCheck = (trait: HasherTrait, counts: boolean, required: boolean): Check => ({
  name: trait.name,
  words: `the digest always ${counts ? 'counts' : 'ignores'} ${trait.words}`,
  moreBasic({ case: { tree, edit } }) {
    const entry = byId(tree, edit?.entry);
    return [
      { check: 'repeat', tree },
      { check: 'birth-time', tree, conditions: { ctime: true } },
      ...(entry ? [editCase(tree, 'remove', entry)] : []),
    ];
  },
  async run(lab, subject) {
    const result = await bothDigests(lab, subject, true);
    if ('problems' in result) return result.problems;
    const [digest, other] = result.digests;
    if ((digest !== other) === counts) return [];
    const contrast = required
      ? ', which --require asks for'
      : ` here, and ${counts ? 'counts' : 'ignores'} that elsewhere`;
    return [
      {
        statement: `The digest ${counts ? 'ignores' : 'counts'} ${trait.words}${contrast}`,
        expected: counts ? 'two different digests' : 'the same digest',
        actual: counts ? `both ${digest}` : `${digest} and ${other}`,
        covers: [trait.feature],
        ...twoDigests(!counts, twinOf(subject)),
      },
    ];
  },
});
