import { posix } from 'node:path';
import { type Case, ROOT } from '../../src/case/case.js';
import { type Operand, pathOf } from '../../src/case/operands.js';
import { addFile, below, byId, nest, newestFirst, only, replace, toFiles, without } from '../../src/tree/edit.js';
import { isAtOrBelow, isBelow, isValidName, joinPath, nameOf, parentOf } from '../../src/tree/paths.js';
import { resolvePath } from '../../src/tree/resolve.js';
import { byPath, directory, type Entry, isDirectory, isSymlink, type Tree } from '../../src/tree/tree.js';
import { drawOperands } from '../operands.js';
import type { Dimension } from './dimension.js';
import { isDestination, OPERAND_FEATURES, withPlainOperand } from './operand-features.js';

/**
 * Whether an operand names what it is meant to, and leads to the tree or to a decoy. It may never
 * lead to the case's folder or above: from there `..` in a tool's own path would leave the case.
 */
function isSound(tree: Tree, operand: Operand): boolean {
  const path = pathOf(tree, operand);
  if (path === undefined) return false;
  const entry = byId(tree, operand.entry);
  if (operand.tail && entry && entry.type !== 'directory') return false;
  if (operand.tail && !operand.otherDevice && resolvePath(tree, path.replace(/\/m$/, '')).end !== 'dangling')
    return false;
  if (operand.via !== undefined) {
    const link = byId(tree, operand.via);
    const through = link && isSymlink(link) ? resolvePath(tree, link.path) : undefined;
    if (
      !entry ||
      !through ||
      through.outside ||
      typeof through.end === 'string' ||
      through.end.path !== parentOf(entry.path)
    )
      return false;
  }
  const { end, outside } = resolvePath(tree, path + (operand.ending ?? ''));
  return !outside || typeof end === 'string' || end.path !== '';
}

const replacing = (subject: Case, operand: Operand, change: Partial<Operand>): Case => ({
  ...subject,
  operands: subject.operands?.map((other) => (other === operand ? { ...other, ...change } : other)),
});

function* fewerOperands(subject: Case): Generator<Case> {
  const { operands = [] } = subject;
  for (const [index, { slot }] of operands.entries())
    if (operands.some((other, at) => at !== index && other.slot === slot))
      yield { ...subject, operands: operands.toSpliced(index, 1) };
}

/** For a destination: where the source really goes, or a file for whatever else is in the way. */
function* plainerDestinations(subject: Case, operand: Operand): Generator<Case> {
  const { operands = [], tree } = subject;
  const [source, ...others] = operands.filter((other) => other !== operand);
  const entry = operand.tail ? undefined : byId(tree, operand.entry);
  const { end } = resolvePath(tree, pathOf(tree, operand) ?? '');
  const naming = ({ id }: Entry): Case =>
    replacing(subject, operand, { entry: id, start: undefined, ending: undefined, via: undefined });
  if (typeof end !== 'string' && isDirectory(end)) {
    const inner =
      source && others.length === 0 && byPath(tree).get(joinPath(end.path, nameOf(pathOf(tree, source) ?? '')));
    if (inner) yield naming(inner);
    if (entry && isSymlink(entry) && byPath(tree).get(end.path) === end) yield naming(end);
  } else if (entry && isSymlink(entry)) yield { ...subject, tree: toFiles(tree, [entry]) };
}

/**
 * For a source that is no file, which many commands refuse just as they do a missing one: a name beside it that
 * does not exist. For a link, also what it leads to.
 */
function* plainerSources(subject: Case, operand: Operand): Generator<Case> {
  const { tree } = subject;
  const path = pathOf(tree, operand) ?? '';
  const { end } = resolvePath(tree, path);
  const isRefused = typeof end === 'string' || operand.ending !== undefined || isDirectory(end);
  const entry = operand.tail ? operand.entry : (byPath(tree).get(parentOf(path))?.id ?? ROOT);
  if (isRefused && (operand.tail !== 'n' || operand.ending))
    yield replacing(subject, operand, { entry, tail: 'n', ending: undefined, via: undefined });
  const link = operand.tail ? undefined : byId(tree, operand.entry);
  const isInTree = typeof end !== 'string' && byPath(tree).get(end.path) === end;
  if (isInTree && link && isSymlink(link)) yield replacing(subject, operand, { entry: end.id, via: undefined });
  if (end === 'loop' && link && isSymlink(link))
    yield { ...subject, tree: replace(tree, { ...link, target: 'missing' }) };
}

/** The tree inside a directory, which takes the root's place in the operands. */
function withRootNested(subject: Case): Case {
  const tree = nest(subject.tree, 'a');
  const entry = tree[0]?.id ?? ROOT;
  return {
    ...subject,
    tree,
    operands: subject.operands?.map((operand) =>
      operand.entry === ROOT && !operand.tail ? { ...operand, entry } : operand,
    ),
  };
}

/** For an odd name that does not exist: a file of that name. A tool that cannot parse the name fails on both. */
function* withOddNameMade(subject: Case, operand: Operand): Generator<Case> {
  const { tail = '' } = operand;
  if (!/[^a-z/]/.test(tail) || !isValidName(tail) || byPath(subject.tree).has(tail)) return;
  const [tree, { id }] = addFile(subject.tree, '', tail);
  yield replacing({ ...subject, tree }, operand, { entry: id, tail: undefined, otherDevice: undefined });
}

function* equivalents(subject: Case): Generator<Case> {
  const { operands = [] } = subject;
  for (const operand of operands) {
    yield* withOddNameMade(subject, operand);
    yield* (isDestination(operands, operand) ? plainerDestinations : plainerSources)(subject, operand);
  }
  yield* fewerOperands(subject);
}

function* plainerOperands(subject: Case): Generator<Case> {
  const { operands = [], tree } = subject;
  yield* equivalents(subject);
  for (const operand of operands) {
    const entry = byId(tree, operand.entry);
    yield replacing(subject, operand, { start: undefined, ending: undefined, via: undefined });
    for (const key of ['start', 'ending', 'via', 'otherDevice'])
      yield replacing(subject, operand, { [key]: undefined });
    if (operand.ending) yield replacing(subject, operand, { ending: '/' });
    if (operand.tail) yield* [replacing(subject, operand, { tail: 'n' }), replacing(subject, operand, { entry: ROOT })];
    for (const type of ['missing', 'file'] as const) {
      const plain = withPlainOperand(subject, operand, type);
      yield { ...plain, tree: without(plain.tree, entry ? [entry] : []) };
      yield plain;
    }
    if (operand.entry === ROOT && !operand.tail) yield withRootNested(subject);
    // What a link leads to, or what a directory holds, may do as well.
    const { end } = resolvePath(tree, pathOf(tree, operand) ?? '');
    const others = [
      ...(typeof end === 'string' ? [] : [end]),
      ...tree.filter(({ path }) => isBelow(path, entry?.path ?? '')).slice(0, 2),
    ];
    for (const other of operand.tail ? [] : others) {
      const moved = replacing(subject, operand, { entry: other.id });
      yield entry && isSymlink(entry) ? { ...moved, tree: without(tree, [entry]) } : moved;
    }
    if (entry && isSymlink(entry)) yield { ...subject, tree: replace(tree, directory(entry.id, entry.path)) };
  }
}

/** A file is the plainest operand, and then a name that does not exist. A destination is plainest where it names the very place. */
function oddnessOf(operand: Operand, { tree, operands = [] }: Case): number {
  const { entry, tail, via, start, ending, otherDevice } = operand;
  const { end } = resolvePath(tree, pathOf(tree, operand) ?? '');
  const isFolder = isDestination(operands, operand) && typeof end !== 'string' && isDirectory(end);
  const ofType = { file: 0, directory: 3, symlink: 4, fifo: 4, socket: 4 }[byId(tree, entry)?.type ?? 'directory'];
  const named = tail ? tail.length + Number(entry !== ROOT) : ofType + Number(entry === ROOT);
  const details = [via, start, otherDevice].filter((detail) => detail !== undefined).length;
  return named + (ending ? 2 + ending.length : 0) + details + (isFolder ? 2 : 0);
}

const oddness = (subject: Case): number =>
  (subject.operands ?? []).reduce((sum, operand) => sum + oddnessOf(operand, subject), 0);

const BYSTANDERS = 8;

/** A command line gets a run of its own, so what no operand leads to is mostly left out of its tree. The newest entries stay. */
function withFewBystanders(tree: Tree, operands: readonly Operand[]): Tree {
  const reached = new Set(newestFirst(tree).slice(0, BYSTANDERS));
  const paths = operands.flatMap((operand) =>
    [pathOf(tree, { ...operand, tail: undefined, via: undefined }) ?? '', byId(tree, operand.via)?.path ?? []].flat(),
  );
  if (operands.some(({ entry, tail, ending }) => (entry === ROOT && !tail) || ending === '/..')) return tree;
  for (const entry of tree) if (paths.some((path) => isAtOrBelow(entry.path, path))) reached.add(entry);
  for (const entry of reached) {
    const end = isSymlink(entry) ? byPath(tree).get(posix.join(parentOf(entry.path), entry.target)) : undefined;
    for (const inner of end ? [end, ...below(tree, end).slice(0, BYSTANDERS)] : []) reached.add(inner);
  }
  return only(tree, [...reached]);
}

/** The paths on a command line, for `{path}` and `{paths}`. */
export const operandsDimension = (slots: readonly string[], hasOtherDevice: boolean): Dimension => ({
  catalogue: OPERAND_FEATURES,
  poolSize: 1,
  make(draft) {
    const drawn = drawOperands(draft, slots, hasOtherDevice);
    const tree = draft.finish();
    const tamed = (operand: Operand): Operand[] => [operand, { ...operand, ending: undefined, via: undefined }];
    const operands = drawn.map(
      (operand) =>
        tamed(operand).find((one) => isSound(tree, one)) ?? { slot: operand.slot, entry: ROOT, tail: 'none' },
    );
    const lean = withFewBystanders(tree, operands);
    return { operands, tree: operands.every((operand) => isSound(lean, operand)) ? lean : tree };
  },
  measures: [({ operands }) => operands?.length ?? 0, oddness],
  coarsePasses: [(shrinker) => shrinker.each(fewerOperands)],
  passes: [(shrinker) => shrinker.each(plainerOperands)],
  equivalents,
  fits: ({ tree, operands = [] }) => operands.every((operand) => isSound(tree, operand)),
  pinned: ({ operands = [] }) => operands.flatMap(({ entry, via }) => (via === undefined ? [entry] : [entry, via])),
});
