import { z } from 'zod';
import { sameContent } from './content.js';
import { decodeBytes, decodeTree } from './encoding.js';
import { MOST_DESCRIBED_BYTES, MOST_ENTRIES } from './limits.js';
import { isValidName, parentOf } from './paths.js';
import { showName } from './show.js';
import { byPath, groupBy, isFile, isSymlink, PATH_MAX, type Tree } from './tree.js';

export const bytes = z
  .string()
  .regex(/^[ -~]*$/, 'must be printable ASCII, with other bytes written %XX')
  .describe('Bytes: printable ASCII stands for itself, and %XX for any byte.');
const id = z
  .int()
  .min(0)
  .max(2 ** 31);
const mode = z
  .string()
  .regex(/^[0-7]{3,4}$/)
  .optional()
  .describe('Octal. The default is 644, or 755 for a directory.');
const common = {
  id: id.describe('The same in a tree and its twin for an entry that was edited in place.'),
  path: bytes,
  mtime: z.int().optional().describe('Seconds since 1970.'),
  nanos: z.int().min(0).max(999_999_999).optional().describe("The mtime's fraction of a second."),
};

const storedEntry = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('file'),
    ...common,
    mode,
    data: z
      .array(z.union([bytes, z.tuple([bytes, z.int().min(0)])]))
      .describe('Pieces to join; [bytes, n] is n repeats.'),
    inode: id.optional().describe('Files with the same inode are hard links. The default is the id.'),
    sparse: z.boolean().optional(),
    xattr: bytes.optional(),
    acl: z.boolean().optional(),
  }),
  z.object({ type: z.literal('symlink'), ...common, target: bytes }),
  z.object({ type: z.enum(['directory', 'fifo', 'socket']), ...common, mode }),
]);

export type StoredEntry = z.infer<typeof storedEntry>;
export type StoredTree = StoredEntry[];

function storedBytes(stored: StoredTree): number {
  const runs = stored.flatMap((entry) => (entry.type === 'file' ? entry.data : []));
  return runs.reduce(
    (sum, run) => sum + (typeof run === 'string' ? decodeBytes(run).length : decodeBytes(run[0]).length * run[1]),
    0,
  );
}

/** Why these entries are no tree. Writing one that passes cannot leave its root or go through a link. */
export function treeProblem(tree: Tree): string | undefined {
  if (byPath(tree).size < tree.length) return 'two entries have the same path';
  if (new Set(tree.map((entry) => entry.id)).size < tree.length) return 'two entries have the same id';
  for (const entry of tree) {
    const parent = parentOf(entry.path);
    if (!entry.path.split('/').every(isValidName)) return `${showName(entry.path)} is not a path below the root`;
    if (parent && byPath(tree).get(parent)?.type !== 'directory')
      return `the parent of ${showName(entry.path)} is not a directory`;
    if (isSymlink(entry) && !(/^[^\0]+$/.test(entry.target) && entry.target.length < PATH_MAX))
      return `the target of ${showName(entry.path)} is not one that a symlink can hold`;
  }
  for (const [first, ...others] of groupBy(tree.filter(isFile), (entry) => entry.inode).values())
    if (others.some((other) => first && (!sameContent(other.data, first.data) || other.mode !== first.mode)))
      return 'two hard links differ in content or mode';
  return undefined;
}

export const storedTree = z
  .array(storedEntry)
  .max(MOST_ENTRIES, { abort: true })
  .superRefine(
    (stored, context) => {
      const message =
        storedBytes(stored) > MOST_DESCRIBED_BYTES
          ? `holds more than the limit of ${MOST_DESCRIBED_BYTES / 2 ** 30} GiB`
          : treeProblem(decodeTree(stored));
      if (message) context.addIssue({ code: 'custom', message });
    },
    { when: (payload) => payload.issues.length === 0 },
  );
