import { replace, toFiles } from '../../src/tree/edit.js';
import {
  BASE_TIME,
  cached,
  type Entry,
  filesOf,
  isFile,
  isSpecial,
  isSymlink,
  isUnreadable,
  plainMode,
  type Special,
  type Tree,
} from '../../src/tree/tree.js';
import { family } from '../families.js';
import type { Feature } from '../feature.js';
import type { Description } from './name-feature.js';

function isUnusual(entry: Entry): boolean {
  if (entry.mtime !== undefined || entry.nanos !== undefined) return true;
  if (isSymlink(entry)) return false;
  if (isFile(entry) && (entry.xattr || entry.acl)) return true;
  return isSpecial(entry) || entry.mode !== plainMode(entry);
}

/** Most entries have plain metadata, and then none of the tests below need be tried. */
const unusualOf = cached((tree: Tree) => tree.filter(isUnusual));

/** Hard links share their metadata, so they bear a feature together and lose it together. */
const metadata = (
  description: Description & Pick<Feature, 'add'>,
  test: (entry: Entry) => boolean,
  cure: (entry: Entry) => Entry,
): Feature => ({
  edits: ['remove'],
  ...description,
  bearers: (tree) => unusualOf(tree).filter(test),
  remove(tree, bearers) {
    const inodes = new Set(bearers.filter(isFile).map(({ inode }) => inode));
    const allNames = filesOf(tree).filter(({ inode }) => inodes.has(inode));
    return replace(tree, ...[...bearers, ...allNames].map(cure));
  },
});

/** Entries of one type on which `bits` are not as in the plain mode. */
const mode = (name: string, words: string, type: 'file' | 'directory', bits: number, modes: number[]): Feature =>
  metadata(
    {
      name,
      words,
      families: [family('mode', `private-${type}`)],
      needsDisk: modes.some((one) => !(one & 0o200)),
      part: { axis: 'mode', type, give: (draft) => ({ mode: draft.pick(modes) }) },
      add: (draft) =>
        void draft
          .variants(modes)
          .map((one) => draft[type === 'file' ? 'file' : 'folder'](undefined, undefined, { mode: one })),
    },
    (entry) => !isSymlink(entry) && entry.type === type && ((entry.mode ^ plainMode(entry)) & bits) !== 0,
    (entry) => (isSymlink(entry) ? entry : { ...entry, mode: (entry.mode & ~bits) | (plainMode(entry) & bits) }),
  );

const time = (
  name: string,
  words: string,
  test: (mtime: number) => boolean,
  times: number[],
  more: Partial<Description> = {},
): Feature =>
  metadata(
    {
      name,
      words,
      families: [family('time')],
      within: ['other-mtime'],
      needsDisk: true,
      part: { axis: 'mode', type: 'file', give: (draft) => ({ mtime: draft.pick(times) }) },
      likely: 'A time does not fit its field, or is compared with the clock.',
      add: (draft) => void draft.variants(times).map((mtime) => draft.file(undefined, undefined, { mtime })),
      ...more,
    },
    ({ mtime }) => mtime !== undefined && test(mtime),
    (entry) => ({ ...entry, mtime: undefined }),
  );

const special = (type: Special['type'], words: string): Feature => ({
  name: type,
  words,
  families: [family('special')],
  needsDisk: true,
  part: { axis: 'type', type, give: () => ({}) },
  likelyIn: ['hang', 'refusal', 'crash'],
  likely: 'Whatever is not a directory or a link is opened as a file. Test for a regular file first.',
  add: (draft) => void draft.put(draft.place(), undefined, (id, path) => ({ type, id, path, mode: 0o644 })),
  bearers: (tree) => unusualOf(tree).filter((entry) => entry.type === type),
  remove: toFiles,
});

const unreadable = (type: 'file' | 'directory', modes: number[]): Feature =>
  metadata(
    {
      name: `unreadable-${type}`,
      words: `an unreadable ${type}`,
      families: [family('unreadable')],
      alone: true,
      needsDisk: true,
      requires: 'permissions',
      within: [`private-${type}`, `read-only-${type}`],
      likely: 'An error from open or readdir is ignored. Report it, and exit with a failure.',
      add: (draft) =>
        void draft[type === 'file' ? 'file' : 'folder'](undefined, undefined, { mode: draft.inTurn(modes) }),
    },
    (entry) => entry.type === type && isUnreadable(entry),
    (entry) => (isSymlink(entry) ? entry : { ...entry, mode: plainMode(entry) }),
  );

const [YEAR_1980, YEAR_2038] = [315_532_800, 2 ** 31];

export const metadataFeatures: readonly Feature[] = [
  mode('executable', 'an executable file', 'file', 0o111, [0o755, 0o744]),
  mode('private-file', 'a file that others may not read', 'file', 0o044, [0o600, 0o640]),
  mode('read-only-file', 'a read-only file', 'file', 0o200, [0o444]),
  mode('writable-file', 'a file that others may write', 'file', 0o022, [0o664, 0o666]),
  mode('setuid-file', 'a setuid or setgid file', 'file', 0o7000, [0o4755, 0o2755]),
  mode('private-directory', 'a directory that others may not enter', 'directory', 0o055, [0o700, 0o750]),
  {
    ...mode('read-only-directory', 'a read-only directory', 'directory', 0o200, [0o555]),
    requires: 'ordinary-user',
    likely: 'A directory gets its mode before it is filled, or never. Set it last.',
    likelyIn: ['refusal', 'missing'],
  },
  mode('writable-directory', 'a directory that others may write', 'directory', 0o022, [0o775, 0o777]),
  mode('sticky-directory', 'a sticky or setgid directory', 'directory', 0o7000, [0o1755, 0o2755]),
  time('other-mtime', 'an older or newer entry', () => true, [BASE_TIME - 10 ** 8, BASE_TIME + 10 ** 8], {
    within: [],
    families: [],
    needsDisk: false,
    likely: undefined,
  }),
  time('old-mtime', 'a time before 1980', (mtime) => mtime < YEAR_1980, [0, 1, -86_400]),
  time('future-mtime', 'a time after 2038', (mtime) => mtime >= YEAR_2038, [YEAR_2038 + 1000, 2 ** 32 + 2 ** 27]),
  metadata(
    {
      name: 'xattr',
      words: 'an extended attribute',
      requires: 'xattrs',
      needsDisk: true,
      part: { axis: 'mode', type: 'file', give: () => ({ xattr: 'value' }) },
      add: (draft) => void draft.file(undefined, undefined, { xattr: 'value' }),
    },
    (entry) => isFile(entry) && Boolean(entry.xattr),
    (entry) => (isFile(entry) ? { ...entry, xattr: undefined } : entry),
  ),
  metadata(
    {
      name: 'acl',
      words: 'an access control list',
      requires: 'acls',
      needsDisk: true,
      add: (draft) => void draft.file(undefined, undefined, { acl: true }),
    },
    (entry) => isFile(entry) && entry.acl === true,
    (entry) => (isFile(entry) ? { ...entry, acl: undefined } : entry),
  ),
  metadata(
    {
      name: 'fractional-mtime',
      words: 'a time with a fraction of a second',
      requires: 'nanoseconds',
      needsDisk: true,
      add: (draft) =>
        void draft.variants([123_456_789, 999_999_999, 1]).map((nanos) => draft.file(undefined, undefined, { nanos })),
    },
    ({ nanos }) => nanos !== undefined,
    (entry) => ({ ...entry, nanos: undefined }),
  ),
  special('fifo', 'a FIFO'),
  special('socket', 'a socket'),
];

export const unreadableFeatures: readonly Feature[] = [
  unreadable('file', [0, 0o200]),
  unreadable('directory', [0, 0o300, 0o600]),
];
