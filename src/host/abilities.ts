import { filled } from '../tree/content.js';
import type { Listing } from '../tree/plan.js';
import type { Step } from '../tree/steps.js';
import { BASE_TIME, isFile } from '../tree/tree.js';
import type { Box } from './box.js';

export type Disk = Pick<Box, 'folder' | 'outFolder' | 'apply' | 'clear' | 'settle' | 'scan'>;

/** What a filesystem lets us vary. A variation that is not really in force must not pass as checked. */
export interface Abilities {
  readonly listing: Listing;
  readonly xattrs: boolean;
  readonly holes: boolean;
  readonly acls: boolean;
  /** An mtime keeps every digit of its fraction of a second. */
  readonly nanoseconds: boolean;
}

const NAMES = [...'qdxakmzfhb'];
const NANOS = 123_456_789;

/** Finds out by trying, in the folder of the trees or (with `/`) in that of `out`. */
export async function probeAbilities(disk: Disk, area: '' | '/' = ''): Promise<Abilities> {
  const root = `${area}probe`;
  const [first = '', ...others] = NAMES;
  disk.apply([
    { op: 'mkdir', path: root },
    ...NAMES.map(
      (name): Step => ({
        op: 'write',
        path: `${root}/${name}`,
        data: name === first ? filled('\0', 1 << 16) : '',
        sparse: true,
      }),
    ),
    { op: 'xattr', path: `${root}/${first}`, value: 'value' },
    { op: 'acl', path: `${root}/${first}`, present: true },
    { op: 'touch', path: `${root}/${first}`, mtime: BASE_TIME, nanos: NANOS, atime: BASE_TIME },
    // Renaming an entry must make it the newest, as reordering in place depends on that.
    { op: 'rename', from: `${root}/${first}`, path: `${area}aside` },
    { op: 'rename', from: `${area}aside`, path: `${root}/${first}` },
  ]);
  const entries = (await disk.scan(root)).slice(1).filter(isFile);
  disk.clear();
  const listed = entries.map(({ path }) => path).join('');
  const oldestFirst = [...others, first];
  return {
    listing:
      listed === oldestFirst.join('')
        ? 'oldest-first'
        : listed === oldestFirst.toReversed().join('')
          ? 'newest-first'
          : 'fixed',
    xattrs: entries.some(({ xattr }) => xattr),
    holes: entries.some(({ sparse }) => sparse),
    acls: entries.some(({ acl }) => acl),
    nanoseconds: entries.some(({ nanos }) => nanos === NANOS),
  };
}
