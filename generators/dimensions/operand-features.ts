import { type Case, ROOT } from '../../src/case/case.js';
import { type Operand, pathOf } from '../../src/case/operands.js';
import { addFile, byId } from '../../src/tree/edit.js';
import { isBelow, joinPath, nameOf, parentOf } from '../../src/tree/paths.js';
import { resolvePath } from '../../src/tree/resolve.js';
import { byPath, cached, type Entry, isFile } from '../../src/tree/tree.js';
import { family } from '../families.js';
import type { CaseFeature } from './dimension.js';

/** One operand of a case, with all that its features ask about. */
interface Seen {
  readonly operand: Operand;
  readonly subject: Case;
  readonly path: string;
  /** What it names, and what that leads to once links are followed. */
  readonly type: Entry['type'] | 'missing';
  readonly end?: Entry;
  readonly isDestination: boolean;
  readonly earlier: readonly Seen[];
}

/** Where a command has several placeholders, the last one is taken for a destination. */
export const isDestination = (operands: readonly Operand[], { slot }: Operand): boolean =>
  slot === operands.at(-1)?.slot && slot !== operands[0]?.slot;

const seen = cached((subject: Case): Seen[] => {
  const { tree, operands = [] } = subject;
  const all: Seen[] = [];
  for (const operand of operands) {
    const path = pathOf(tree, operand) ?? '';
    const type = operand.tail ? 'missing' : (byId(tree, operand.entry)?.type ?? 'directory');
    const { end } = resolvePath(tree, path + (operand.ending === '/..' ? '/..' : ''));
    const reached = typeof end === 'string' || operand.otherDevice ? undefined : end;
    all.push({
      operand,
      subject,
      path,
      type,
      end: reached,
      isDestination: isDestination(operands, operand),
      earlier: [...all],
    });
  }
  return all;
});

/** The case with one operand replaced by the plainest: a new file, or for a destination a new name. */
export function withPlainOperand(subject: Case, operand: Operand, type: 'file' | 'missing'): Case {
  const [tree, added] = type === 'file' ? addFile(subject.tree, '') : [subject.tree, undefined];
  const isTaken = subject.operands?.some((other) => other !== operand && other.tail === 'n');
  const plain = { slot: operand.slot, entry: added?.id ?? ROOT, tail: added ? undefined : isTaken ? 'm' : 'n' };
  return { ...subject, tree, operands: subject.operands?.map((other) => (other === operand ? plain : other)) };
}

type Facts = Omit<CaseFeature, 'name' | 'words' | 'find' | 'remove'>;
type Cure = (one: Seen) => Case;

const replaced: Cure = ({ subject, operand, isDestination: last }) =>
  withPlainOperand(subject, operand, last ? 'missing' : 'file');

const respelled =
  (change: Partial<Operand>): Cure =>
  ({ subject, operand }) => ({
    ...subject,
    operands: subject.operands?.map((other) => (other === operand ? { ...other, ...change } : other)),
  });

const dropped: Cure = ({ subject, operand }) => ({
  ...subject,
  operands: subject.operands?.filter((other) => other !== operand),
});

function operandFeature(
  name: string,
  words: string,
  test: (one: Seen) => boolean,
  cure = replaced,
  facts: Facts = {},
): CaseFeature {
  return {
    name,
    words,
    hasCoarseCure: true,
    ...facts,
    find(subject) {
      const found = subject.operands ? seen(subject).filter(test) : [];
      return found.length > 0 ? found.map(({ operand }) => operand.entry) : undefined;
    },
    remove(start, ids) {
      let subject = start;
      for (let left = start.operands?.length ?? 0; left > 0; left--) {
        const unwanted = seen(subject).findLast((one) => test(one) && ids.includes(one.operand.entry));
        if (unwanted) subject = cure(unwanted);
      }
      return subject;
    },
  };
}

const source = (type: Seen['type']) => (one: Seen) => !one.isDestination && one.type === type;
const destination = (type: Seen['type']) => (one: Seen) => one.isDestination && one.type === type;

const identityOf = (entry: Entry | undefined): string | undefined =>
  entry && (isFile(entry) ? `inode ${entry.inode}` : `path ${entry.path}`);
const isSameFile = (a: Seen, b: Seen): boolean =>
  a.end ? identityOf(a.end) === identityOf(b.end) : placeOf(a) === placeOf(b);

/** Where an operand really is, with the links on the way to it followed. */
function placeOf({ subject, path }: Seen): string {
  const parent = resolvePath(subject.tree, parentOf(path)).end;
  return joinPath(typeof parent === 'string' ? parentOf(path) : parent.path, nameOf(path));
}

const holds = (outer: Seen, inner: Seen): boolean =>
  outer.end?.type === 'directory' &&
  !inner.operand.otherDevice &&
  [placeOf(inner), inner.end?.path ?? ''].some(
    (path) => path !== '' && (outer.end?.path === '' || isBelow(path, outer.end?.path ?? '')),
  );

const SHAPES = ['directory-operand', 'link-operand', 'file-destination', 'directory-destination', 'link-destination'];
const OVERLAP = family('overlap', 'same-file');
const SPELLING = family('spelling');

export const OPERAND_FEATURES: readonly CaseFeature[] = [
  operandFeature('missing-operand', 'an operand that does not exist', source('missing')),
  operandFeature('directory-operand', 'a directory as an operand', source('directory'), replaced, {
    within: ['empty-directory'],
  }),
  operandFeature('link-operand', 'a link as an operand', source('symlink'), replaced, { within: ['symlink'] }),
  operandFeature('file-destination', 'a destination that exists', destination('file')),
  operandFeature('directory-destination', 'a directory as the destination', destination('directory'), replaced, {
    within: ['empty-directory'],
  }),
  operandFeature('link-destination', 'a link as the destination', destination('symlink'), replaced, {
    within: ['symlink'],
  }),
  operandFeature(
    'missing-parent',
    'an operand whose directory does not exist',
    ({ operand }) => operand.tail?.includes('/') === true,
    respelled({ tail: 'n' }),
    {
      within: ['missing-operand'],
    },
  ),
  operandFeature(
    'odd-operand',
    'an odd character in a name that does not exist',
    ({ operand }) => /[^a-z/]/.test(operand.tail ?? ''),
    respelled({ tail: 'n' }),
    {
      within: ['missing-operand'],
      escapes: true,
    },
  ),
  operandFeature(
    'several-operands',
    'several operands',
    ({ operand, earlier }) => earlier.some((other) => other.operand.slot === operand.slot),
    dropped,
    {
      within: ['directory-destination'],
    },
  ),
  operandFeature(
    'same-file',
    'two operands that are one file',
    (one) => one.earlier.some((other) => isSameFile(one, other)),
    replaced,
    {
      within: ['file-destination', 'directory-destination', 'several-operands'],
      families: [OVERLAP],
    },
  ),
  operandFeature(
    'operand-inside-another',
    'an operand inside another',
    (one) => one.earlier.some((other) => holds(other, one) || (!one.isDestination && holds(one, other))),
    replaced,
    {
      within: [...SHAPES, 'several-operands'],
      families: [OVERLAP],
    },
  ),
  operandFeature(
    'same-base-name',
    'two operands with one base name',
    (one) =>
      !one.isDestination &&
      one.earlier.some((other) => other.path !== one.path && nameOf(other.path) === nameOf(one.path)),
    replaced,
    {
      within: ['several-operands', 'same-name'],
    },
  ),
  operandFeature(
    'name-taken',
    "a destination that has the source's name in it",
    ({ isDestination: last, end, earlier, subject }) =>
      last &&
      end?.type === 'directory' &&
      earlier.some((other) => byPath(subject.tree).has(joinPath(end.path, nameOf(other.path)))),
    replaced,
    { within: ['directory-destination', 'same-name'] },
  ),
  operandFeature(
    'operand-through-link',
    'a link in the path of an operand',
    ({ operand }) => operand.via !== undefined,
    respelled({ via: undefined }),
    {
      within: ['symlink', 'directory-link', 'link-cycle'],
    },
  ),
  operandFeature(
    'operand-slash',
    'a slash after an operand',
    ({ operand }) => operand.ending === '/',
    respelled({ ending: undefined }),
    { families: [SPELLING] },
  ),
  operandFeature(
    'dot-operand',
    'an operand that ends in . or ..',
    ({ operand, path }) =>
      operand.ending === '/.' || operand.ending === '/..' || (path === '' && (operand.start ?? './') === './'),
    (one) => (one.path === '' ? replaced : respelled({ ending: undefined }))(one),
    { families: [SPELLING], within: ['directory-operand', 'directory-destination'], escapes: true },
  ),
  operandFeature(
    'dot-slash-operand',
    'an operand that begins with ./',
    ({ operand }) => operand.start === './',
    respelled({ start: undefined }),
    { families: [SPELLING] },
  ),
  operandFeature(
    'upward-operand',
    'an operand that begins with ../',
    ({ operand }) => operand.start === '../',
    respelled({ start: undefined }),
    { families: [SPELLING], escapes: true },
  ),
  operandFeature(
    'absolute-operand',
    'an absolute operand',
    ({ operand }) => operand.start === 'absolute',
    respelled({ start: undefined }),
    { families: [SPELLING] },
  ),
  operandFeature(
    'other-device-operand',
    'a destination on another device',
    ({ operand }) => operand.otherDevice === true,
  ),
];
