import type { Change } from '../../src/case/changes.js';
import { outline, sameContent, sharedLength, sizeOf } from '../../src/tree/content.js';
import { BASE_TIME, type Entry, type File, isFile, isSymlink } from '../../src/tree/tree.js';
import { family } from '../families.js';
import { changeFeature, type Test } from './change-feature.js';
import type { CaseFeature } from './dimension.js';

/** For a file whose content differs from that of the file that was there. */
const edited =
  (test: (before: File, after: File) => boolean = () => true): Test =>
  ({ before, after }) =>
    before !== undefined &&
    after !== undefined &&
    isFile(before) &&
    isFile(after) &&
    !sameContent(before.data, after.data) &&
    test(before, after);

/** For an entry of the same type as the one that was there. */
const kept =
  (test: (before: Entry, after: Entry) => boolean): Test =>
  ({ before, after }) =>
    before !== undefined && before.type === after?.type && test(before, after);

const timeOf = ({ mtime }: Entry): number => mtime ?? BASE_TIME;
const looksUnchanged = (a: File, b: File): boolean => sizeOf(a.data) === sizeOf(b.data) && timeOf(a) === timeOf(b);
const modeOf = (entry: Entry): number => (isSymlink(entry) ? 0 : entry.mode);

const plainRewrite = (change: Change): Change =>
  change.op === 'edit' ? { ...change, how: 'rewrite' as const } : change;
const plainTime = (change: Change): Change => ('time' in change ? { ...change, time: undefined } : change);

const TYPE_NAMES = { file: 'file', directory: 'directory', symlink: 'link', fifo: 'FIFO' } as const;
const TYPES = Object.keys(TYPE_NAMES) as (keyof typeof TYPE_NAMES)[];

const typeChanges = TYPES.flatMap((from) =>
  TYPES.filter((to) => to !== from).map((to) =>
    changeFeature(
      `${TYPE_NAMES[from]}-to-${TYPE_NAMES[to]}`.toLowerCase(),
      `a ${TYPE_NAMES[from]} becomes a ${TYPE_NAMES[to]}`,
      ({ before, after }) => before?.type === from && after?.type === to,
      {
        within: ['symlink', 'dangling-link', 'fifo', 'empty-directory', 'new-entry', 'removal'],
        // What is in the way decides how a tool must clear it. Only a directory needs more of the entry that comes.
        families: [
          family(`from-${from}`, `${TYPE_NAMES[from]}-to-file`),
          ...(to === 'directory' ? [family('to-directory', 'file-to-directory')] : []),
        ].map((one) => ({ ...one, keepsApart: true })),
        likely: 'What is in the way is not removed first.',
        mimickedBy: from === 'symlink' ? ['swapped-destination'] : [],
      },
    ),
  ),
);

const added =
  (type: Entry['type']): Test =>
  ({ before, after }) =>
    !before && after?.type === type;
const isMoved =
  (type: Entry['type']): Test =>
  ({ after, movedFrom }) =>
    movedFrom !== undefined && after?.type === type;
/** A temporary file that a killed run leaves is one more entry to remove. */
const LEFT_BY_A_KILL = 'interrupted-run (extra)';
const OF_A_RENAME = ['removal', 'removed-directory', 'new-entry', 'new-directory', 'new-link', 'replacement'];

const SAME_SECOND = 'same-second';
const SAME_MTIME = 'same-mtime';
/** The edits that a comparison of sizes and mtimes can miss. */
export const UNSEEN_EDITS = [SAME_SECOND, SAME_MTIME];

export const CHANGE_FEATURES: readonly CaseFeature[] = [
  {
    name: 'second-run',
    words: 'the tool runs a second time',
    conjunction: 'when',
    everyday: true,
    find: ({ history }) => (history?.length ? [] : undefined),
    remove: (subject) => ({ ...subject, history: undefined }),
  },
  {
    name: 'third-run',
    words: 'the tool runs a third time',
    conjunction: 'when',
    within: ['second-run'],
    circumstance: true,
    find: ({ history = [] }) => (history.length > 1 ? [] : undefined),
    remove: (subject) => ({ ...subject, history: [subject.history?.flat() ?? []] }),
  },
  changeFeature('edit', 'a file is edited', edited(), { everyday: true, within: ['second-run'] }),
  changeFeature('new-entry', 'an entry is added', ({ before }) => !before, { everyday: true, within: ['second-run'] }),
  changeFeature(
    'same-size-edit',
    'a file is edited and keeps its size',
    edited((a, b) => sizeOf(a.data) === sizeOf(b.data)),
    {
      within: ['edit'],
      soften: plainRewrite,
      likely: 'Files of one size are taken to be equal.',
      likelyIn: ['content', 'rerun-content', 'stale'],
    },
  ),
  changeFeature(
    SAME_SECOND,
    'a file is edited and keeps its size and the second of its mtime',
    edited(looksUnchanged),
    {
      within: ['same-size-edit', 'quiet-edit'],
      soften: plainTime,
      likely: 'Size and mtime are trusted, and the mtime is cut to whole seconds.',
    },
  ),
  changeFeature(
    SAME_MTIME,
    'a file is edited and keeps its size and its mtime',
    edited((a, b) => looksUnchanged(a, b) && a.nanos === b.nanos),
    {
      within: [SAME_SECOND],
      soften: (change): Change =>
        change.op === 'edit' ? { ...change, time: 'same-second' as const } : plainTime(change),
      likely: 'Size and mtime are trusted. The ctime and the inode number would show the edit.',
    },
  ),
  changeFeature(
    'quiet-edit',
    'a file is edited and keeps its mtime',
    edited((a, b) => timeOf(a) === timeOf(b)),
    { within: ['edit'], soften: plainTime },
  ),
  changeFeature(
    'shorter-file',
    'a file gets shorter',
    edited((a, b) => sizeOf(b.data) < sizeOf(a.data)),
    {
      within: ['edit'],
      soften: plainRewrite,
      likely: 'A file is written over without being truncated.',
      likelyIn: ['content', 'rerun-content'],
    },
  ),
  changeFeature(
    'emptied-file',
    'a file is emptied',
    edited((_, b) => sizeOf(b.data) === 0),
    {
      within: ['shorter-file'],
      soften: (change): Change => (change.op === 'edit' ? { ...change, how: 'shorten' as const } : change),
    },
  ),
  changeFeature(
    'appended-file',
    'a file is appended to',
    edited((a, b) => sizeOf(a.data) > 0 && sharedLength(a.data, b.data) === sizeOf(a.data)),
    { within: ['same-start'], soften: plainRewrite },
  ),
  changeFeature(
    'same-start',
    'a file is edited and keeps its first bytes',
    edited((a, b) => sharedLength(a.data, b.data) > 0),
    { within: ['edit'], soften: plainRewrite, likely: 'Only the start of a file is compared.' },
  ),
  changeFeature(
    'zeroed-file',
    'a file is overwritten with zeros',
    edited((_, b) => /^\0+$/.test(outline(b.data))),
    {
      within: ['same-size-edit', 'nul-content'],
      soften: (change): Change => (change.op === 'edit' ? { ...change, how: 'first-byte' as const } : change),
      likely: 'Zeros are taken for a hole and skipped, over what was there before.',
    },
  ),
  changeFeature(
    'older-file',
    'a file is replaced by an older one',
    kept((a, b) => isFile(a) && timeOf(b) < timeOf(a)),
    {
      within: ['edit'],
      soften: plainTime,
      likely: 'Only a newer file is taken to have changed. Any other mtime is a change.',
    },
  ),
  changeFeature(
    'touched-file',
    "only a file's mtime changes",
    kept((a, b) => isFile(a) && isFile(b) && sameContent(a.data, b.data) && timeOf(a) !== timeOf(b)),
  ),
  changeFeature(
    'mode-change',
    "an entry's mode changes",
    kept((a, b) => modeOf(a) !== modeOf(b)),
    {
      within: [
        'private-file',
        'executable',
        'read-only-file',
        'writable-file',
        'setuid-file',
        'private-directory',
        'writable-directory',
        'sticky-directory',
      ],
    },
  ),
  changeFeature(
    'xattr-change',
    'an extended attribute changes',
    kept((a, b) => isFile(a) && isFile(b) && a.xattr !== b.xattr),
    { within: ['xattr'], requires: 'xattrs' },
  ),
  changeFeature(
    'retargeted-link',
    'a link gets another target',
    kept((a, b) => isSymlink(a) && isSymlink(b) && a.target !== b.target),
    {
      within: ['symlink', 'dangling-link', 'replacement'],
    },
  ),
  changeFeature(
    'replacement',
    'an entry is replaced by a new one',
    kept((a, b) => a.id !== b.id),
    { blunt: true },
  ),
  changeFeature('removal', 'an entry is removed', ({ after }) => !after, {
    within: ['second-run'],
    mimickedBy: [LEFT_BY_A_KILL],
  }),
  changeFeature(
    'removed-directory',
    'a directory is removed',
    ({ before, after }) => !after && before?.type === 'directory',
    { within: ['removal', 'empty-directory'], mimickedBy: [LEFT_BY_A_KILL] },
  ),
  changeFeature('new-directory', 'a directory is added', added('directory'), { within: ['new-entry'] }),
  changeFeature('new-link', 'a link is added', added('symlink'), { within: ['new-entry'] }),
  changeFeature(
    'made-again',
    'an entry that had gone comes back',
    ({ before, wasThereOnce }) => !before && wasThereOnce,
    { within: ['third-run', ...OF_A_RENAME] },
  ),
  changeFeature('hard-link-change', 'a hard link is made or broken', ({ relinked }) => relinked, {
    within: ['hard-link', 'same-content', 'replacement'],
  }),
  changeFeature('renamed-file', 'a file is renamed', isMoved('file'), { within: OF_A_RENAME }),
  changeFeature('renamed-directory', 'a directory is renamed', isMoved('directory'), {
    within: [...OF_A_RENAME, 'renamed-file', 'empty-directory'],
  }),
  changeFeature(
    'renamed-onto',
    'an entry is renamed to where another was',
    ({ before, after, movedFrom }) => movedFrom !== undefined && before?.type === after?.type,
    {
      within: OF_A_RENAME,
    },
  ),
  changeFeature(
    'renamed-by-case',
    'a name changes only in case',
    ({ path, movedFrom }) => movedFrom?.toLowerCase() === path.toLowerCase(),
    {
      within: ['renamed-file', 'renamed-directory'],
    },
  ),
  ...typeChanges,
];
