import type { Case } from '../../src/case/case.js';
import { type Change, type History, renumbered } from '../../src/case/changes.js';
import { type Moment, timelineOf } from '../../src/case/timeline.js';
import { addFile, byId, freshContents } from '../../src/tree/edit.js';
import { parentOf } from '../../src/tree/paths.js';
import { byPath, cached, file, freshId, isFile, type Tree, toTree } from '../../src/tree/tree.js';
import { drawHistory } from '../changes.js';
import type { Pass } from '../shrinker.js';
import { CHANGE_FEATURES } from './change-features.js';
import type { Clues, Dimension } from './dimension.js';
import { momentsOf } from './moments.js';

const keeping = (subject: Case, kept: ReadonlySet<Change>): Case => ({
  ...subject,
  history: subject.history?.map((changes) => changes.filter((change) => kept.has(change))),
});

const dropChanges: Pass<Case, Clues> = async (shrinker) => {
  const { best } = shrinker;
  if (!best.history) return;
  const made = momentsOf(best).flatMap((moment) => [...moment.made.keys()]);
  await shrinker.first([{ ...best, history: undefined }, keeping(best, new Set(made))]);
  await shrinker.deleteFrom(shrinker.best.history?.flat() ?? [], (subject, kept) => keeping(subject, new Set(kept)));
};

/** A later tree without the mtimes that the history's clock gave it. */
const withTimesOf = (first: Tree, later: Tree): Tree =>
  later.map((entry) => {
    const mtime = byId(first, entry.id)?.mtime;
    return entry.mtime === mtime ? entry : { ...entry, mtime };
  });

/** The case that begins once its first changes have been made. */
function advanced(subject: Case, first: readonly Change[], history: History): Case {
  const later = timelineOf(subject.tree, [first]).at(-1)?.tree ?? [];
  return { ...subject, tree: withTimesOf(subject.tree, later), history };
}

function* fewerRuns(subject: Case): Generator<Case> {
  const { history = [] } = subject;
  const [first = [], ...later] = history;
  for (let index = history.length - 1; index > 0; index--)
    yield {
      ...subject,
      history: history.toSpliced(index - 1, 2, [...(history[index - 1] ?? []), ...(history[index] ?? [])]),
    };
  if (history.length > 0) yield advanced(subject, first, later);
  if (first.length > 0) yield advanced(subject, first.slice(0, 1), [first.slice(1), ...later]);
}

/** Operations that leave much the same difference, and are easier to think about. */
function* plainerThan(change: Change, tree: Tree): Generator<Change> {
  const replaced = 'at' in change && 'of' in change.at ? change.at.of : undefined;
  if (replaced !== undefined) {
    for (const how of ['rewrite', 'first-byte', 'shorten'] as const)
      for (const time of [undefined, 'older'] as const) yield { op: 'edit', entry: replaced, how, time };
    const inner = tree.filter(({ path }) => parentOf(path) === byId(tree, replaced)?.path).slice(0, 2);
    for (const entry of [replaced, ...inner.map(({ id }) => id)]) yield { op: 'remove', entry };
    yield { op: 'chmod', entry: replaced, mode: 0o644 };
  }
  if (change.op === 'move') yield { op: 'remove', entry: change.entry };
  if ('at' in change) {
    const made = 'made' in change ? change.made : freshId(tree) + 1000 + change.entry;
    for (const op of ['file', 'directory', 'symlink'] as const) yield { op, made, at: change.at };
    if ('name' in change.at) yield { ...change, at: { in: 0, name: change.at.name } };
    if ('name' in change.at) for (const name of 'nm') yield { ...change, at: { ...change.at, name } };
  }
  if ('time' in change) yield { ...change, time: undefined };
  if (change.op === 'edit') for (const how of ['rewrite', 'first-byte', 'shorten'] as const) yield { ...change, how };
  if (change.op === 'chmod') yield { ...change, mode: 0o600 };
}

function* plainerChanges(subject: Case): Generator<Case> {
  const { history = [], tree } = subject;
  for (const change of history.flat().slice(0, 6))
    for (const plainer of plainerThan(change, tree)) {
      const candidate = {
        ...subject,
        history: history.map((changes) => changes.map((one) => (one === change ? plainer : one))),
      };
      const moments = momentsOf(candidate);
      if (!moments.some(({ made }) => made.has(plainer))) continue;
      yield candidate;
      // The campaign may go without empty trees. Then a removal needs a file that stays.
      if (moments.some((moment) => moment.tree.length === 0)) yield { ...candidate, tree: addFile(tree, '')[0] };
    }
}

/**
 * A removal is a part of other changes. A directory that is replaced is removed first. And to a tool that
 * goes by names, a rename is much like having both names and then removing the old one.
 */
function* asRemovals(subject: Case): Generator<Case> {
  const [[change, ...others] = [], ...later] = subject.history ?? [];
  if (!change || others.length + later.length > 0) return;
  const replaced = 'at' in change && 'of' in change.at ? byId(subject.tree, change.at.of) : undefined;
  if (replaced?.type === 'directory') yield { ...subject, history: [[{ op: 'remove', entry: replaced.id }]] };
  if (change.op !== 'move') return;
  const moved = byId(laterTrees(subject)[0] ?? [], change.entry);
  if (!moved || byPath(subject.tree).has(moved.path)) return;
  const id = freshId(subject.tree);
  const copy = isFile(moved) ? file(id, moved.path, freshContents(subject.tree)()) : { ...moved, id };
  yield { ...subject, tree: toTree([...subject.tree, copy]), history: [[{ op: 'remove', entry: change.entry }]] };
}

const OPS_PLAINEST_FIRST: readonly Change['op'][] = [
  'edit',
  'remove',
  'chmod',
  'touch',
  'xattr',
  'file',
  'directory',
  'symlink',
  'fifo',
  'link',
  'move',
];

function oddness(change: Change): number {
  const details = [
    'time' in change && change.time !== undefined,
    change.op === 'edit' && change.time === 'same-second',
    'made' in change && change.entry !== undefined,
    change.op === 'edit' && change.how !== 'rewrite',
    change.op === 'edit' && !['rewrite', 'first-byte', 'shorten'].includes(change.how),
    change.op === 'chmod' && change.mode !== 0o600,
    'at' in change && 'name' in change.at && change.at.name.length > 1,
    'at' in change && 'name' in change.at && change.at.in !== 0,
  ];
  return 8 * OPS_PLAINEST_FIRST.indexOf(change.op) + details.filter(Boolean).length;
}

/** Every change moves an mtime. That is not counted as a feature, or leaving out odd mtimes would leave out all changes. */
const laterTreesOf = cached((first: Tree) =>
  cached((moments: readonly Moment[]): Tree[] => moments.slice(1).map(({ tree }) => withTimesOf(first, tree))),
);

const laterTrees = (subject: Case): Tree[] => (subject.history ? laterTreesOf(subject.tree)(momentsOf(subject)) : []);

/** Keeps as many changes as it can: all, or else each half in turn, and so on. */
function avoid(subject: Case, isUnwanted: (tree: Tree) => boolean): Case {
  let kept = new Set<Change>();
  const admit = (changes: readonly Change[]): void => {
    const more = new Set([...kept, ...changes]);
    if (!laterTrees(keeping(subject, more)).some(isUnwanted)) kept = more;
    else if (changes.length > 1)
      for (const half of [changes.slice(0, changes.length >> 1), changes.slice(changes.length >> 1)]) admit(half);
  };
  admit(subject.history?.flat() ?? []);
  return keeping(subject, kept);
}

/** Later runs of the tool, and what happens to the tree between them. */
export const historyDimension: Dimension = {
  catalogue: CHANGE_FEATURES,
  make: (draft) => ({ history: drawHistory(draft) }),
  join(members, renumber) {
    const steps = Math.max(...members.map(({ history }) => history?.length ?? 0));
    const changesAt = (step: number): Change[] =>
      members.flatMap(({ history }, member) =>
        (history?.[step] ?? []).map((change) => renumbered(change, (id) => renumber(member, id))),
      );
    return { history: Array.from({ length: steps }, (_, step) => changesAt(step)) };
  },
  measures: [
    ({ history }) => history?.length ?? 0,
    ({ history }) => history?.flat().length ?? 0,
    ({ history = [] }) => history.flat().reduce((sum, change) => sum + oddness(change), 0),
  ],
  coarsePasses: [dropChanges],
  passes: [(shrinker) => shrinker.each(fewerRuns), (shrinker) => shrinker.each(plainerChanges)],
  equivalents: asRemovals,
  laterTrees,
  avoid,
};
