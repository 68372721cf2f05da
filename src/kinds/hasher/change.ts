import { twinOf } from '../../../generators/dimensions/twin.js';
import { EDITS, type Edit } from '../../../generators/edits.js';
import type { Case } from '../../case/case.js';
import type { Failure, Problem } from '../../case/problem.js';
import { lowerFirst } from '../../report/text.js';
import { below, byId, without } from '../../tree/edit.js';
import { grouped } from '../../tree/numbers.js';
import { BASE_ATIME } from '../../tree/plan.js';
import {
  BASE_TIME,
  byPath,
  type Entry,
  isDirectory,
  isFile,
  isSymlink,
  payloadOf,
  type Tree,
} from '../../tree/tree.js';
import type { Check } from '../kind.js';
import { bothDigests, digestOf, twoDigests } from './digest.js';
import type { Model } from './models.js';

const LIKELY: Readonly<Record<Edit['clause'], string | undefined>> = {
  entry: undefined,
  name: 'Names, or parts of them, are not hashed.',
  place: "Only an entry's own name is hashed. Hash its whole path below the root.",
  content: 'Contents, or parts of them, are not hashed.',
  target: "A link's target is not hashed as text.",
  swap: 'Names and contents are hashed apart. Hash each name with its content.',
  type: "An entry's type is not hashed. Begin each record with it.",
  boundary: 'Fields are run together. Put a length before each, or end each with a byte that it cannot hold.',
};

/** For each clause, the edits that change a whole name, content or target. */
const WHOLE: Readonly<Record<Edit['clause'], readonly string[]>> = {
  entry: [],
  name: ['rename'],
  place: ['rename'],
  content: ['rewrite'],
  target: ['retarget'],
  swap: ['rewrite', 'rename'],
  type: [],
  boundary: ['rewrite', 'rename'],
};

export const editCase = (tree: Tree, name: string, entry: Entry, offset?: number): Case => ({
  check: name,
  tree,
  edit: { name, entry: entry.id, offset },
});

/** If a whole entry, name, content or target is ignored, that is the finding, whichever finer edit showed it. */
function moreBasic({ name, clause, coarser = WHOLE[clause] }: Edit, { case: { tree, edit } }: Failure): Case[] {
  const entry = byId(tree, edit?.entry);
  if (name === 'remove' || !entry) return [];
  const leaf = (isDirectory(entry) && below(tree, entry).find((inner) => isFile(inner) || isSymlink(inner))) || entry;
  const wholes = [...new Set([...coarser, ...(leaf === entry ? [] : ['move-down'])])];
  return [
    editCase(tree, 'remove', entry),
    ...wholes.filter((whole) => whole !== name || leaf !== entry).map((whole) => editCase(tree, whole, leaf)),
  ];
}

const unchanged = (statement: string, digest: string, twin: Tree): Problem => ({
  statement,
  expected: 'two different digests',
  actual: `both ${digest}`,
  ...twoDigests(false, twin),
});

const LEFT_OUT = 'An entry is left out of the digest';

/**
 * One check for each edit. A twin to which the oracle in force gives the same digest, or none, is not the
 * tool's fault. For a tool that `leaksInodes`, the base digest is taken again whenever an entry has a new inode.
 */
export const changeChecks = (model: Model | undefined, leaksInodes: boolean): Check[] =>
  EDITS.map((edit) => ({
    name: edit.name,
    clause: edit.clause,
    words: `${lowerFirst(edit.words)} changes the digest`,
    moreBasic: (failure) => moreBasic(edit, failure),
    async run(lab, subject) {
      const twin = twinOf(subject) ?? subject.tree;
      if (model?.name === 'go' && [undefined, model.digest(subject.tree)].includes(model.digest(twin))) return [];
      const result = await bothDigests(lab, subject, leaksInodes);
      if ('problems' in result) return result.problems;
      const [digest, other] = result.digests;
      if (digest !== other) return [];
      const offset = subject.edit?.offset;
      const what = offset === undefined ? edit.words : `Changing the byte at offset ${grouped(offset)}`;
      const statement = edit.name === 'remove' ? LEFT_OUT : `${what} leaves the digest unchanged`;
      return [
        {
          ...unchanged(statement, digest, twin),
          likely: LIKELY[edit.clause],
          covers: /symlink/.test(edit.words) ? ['symlink', 'dangling-link'] : [],
        },
      ];
    },
  }));

/** How many of the entries that a run did not read are tried. An empty file need not be read, so those come last. */
const SUSPECTS = { withData: 2, empty: 2 };

/**
 * Finds a left-out entry among a thousand in a few runs. The tool runs once, and the entries whose
 * atime it did not move are the suspects. Taking one away then proves whether it counts.
 */
export const unreadCheck: Check = {
  name: 'unread',
  clause: 'entry',
  words: 'an entry that the tool does not read still counts',
  moreBasic: ({ case: { tree }, paths = [] }) =>
    paths.flatMap((path) => byPath(tree).get(path) ?? []).map((entry) => editCase(tree, 'remove', entry)),
  async run(plain, { tree }) {
    const lab = plain.reference({ flags: undefined, conditions: { atime: BASE_TIME - BASE_ATIME } });
    lab.begin(tree);
    const base = await digestOf(lab);
    if ('problems' in base) return base.problems;
    const unread = (await lab.stage.box.unread(lab.stage.root)).flatMap((path) => byPath(tree).get(path) ?? []);
    const empty = unread.filter((entry) => payloadOf(entry) === '');
    const withData = unread.filter((entry) => payloadOf(entry) !== '');
    const oddest = empty.filter(({ path }) => /[^a-z/]/.test(path)).slice(0, SUSPECTS.empty);
    for (const suspect of new Set([...withData.slice(0, SUSPECTS.withData - 1), ...withData.slice(-1), ...oddest])) {
      const twin = without(tree, [suspect]);
      await lab.put(twin);
      const other = await digestOf(lab);
      if ('digest' in other && other.digest === base.digest)
        return [{ ...unchanged(LEFT_OUT, base.digest, twin), paths: [suspect.path], proof: undefined }];
      if ('problems' in other) break;
      await lab.put(tree);
    }
    if (lab.stage.tree === tree) lab.keepForReuse();
    return [];
  },
};
