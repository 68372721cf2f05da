import { z } from 'zod';
import { CALLS } from '../host/calls.js';
import { decodeBytes } from '../tree/encoding.js';
import { isValidName } from '../tree/paths.js';
import { bytes, storedTree } from '../tree/schema.js';
import { REWRITES, TIMES } from './changes.js';
import { AREAS, EFFECTS } from './fault.js';
import { ENDINGS, STARTS } from './operands.js';
import { FORMS, PATTERN_ENDINGS } from './patterns.js';

const keysOf = <T extends object>(table: T): (keyof T & string)[] => Object.keys(table) as (keyof T & string)[];

const id = z
  .int()
  .min(0)
  .max(2 ** 31);
const flag = z.boolean().optional();
const shift = z
  .int()
  .min(-(2 ** 31))
  .max(2 ** 31)
  .optional();
const word = z.string().regex(/^[\w./:+-]{1,60}$/);
const names = bytes.refine((text) => decodeBytes(text).split('/').every(isValidName), 'must be names below the root');

const at = z.union([z.object({ of: id }), z.object({ in: id, name: bytes })]);

const change = z.discriminatedUnion('op', [
  z.object({ op: z.literal('edit'), entry: id, how: z.enum(keysOf(REWRITES)), time: z.enum(TIMES).optional() }),
  z.object({ op: z.literal('chmod'), entry: id, mode: z.int().min(0).max(0o777) }),
  z.object({ op: z.enum(['touch', 'xattr', 'remove']), entry: id }),
  z.object({ op: z.literal('move'), entry: id, at }),
  z.object({ op: z.literal('link'), entry: id, made: id, at }),
  z.object({ op: z.literal('file'), entry: id.optional(), made: id, at, time: z.literal('older').optional() }),
  z.object({ op: z.literal('symlink'), entry: id.optional(), made: id, at }),
  z.object({ op: z.enum(['directory', 'fifo']), made: id, at }),
]);

const operand = z.object({
  slot: word,
  entry: id,
  tail: names.optional(),
  via: id.optional(),
  start: z.enum(STARTS).optional(),
  ending: z.enum(ENDINGS).optional(),
  otherDevice: flag,
});

const pattern = operand.pick({ slot: true, entry: true, start: true }).extend({
  forms: z.array(z.enum(keysOf(FORMS))),
  ending: z.enum(PATTERN_ENDINGS).optional(),
  negated: flag,
});

const conditions = z.strictObject({
  order: z.int().min(0).optional(),
  mtime: shift,
  atime: shift,
  root: flag,
  'root-prefix': z.enum(['tree', 'out']).optional(),
  'root-space': flag,
  'root-extension': z.enum(['.zip', '.d']).optional(),
  'linked-parent': flag,
  'root-link': flag,
  'trailing-slash': flag,
  'private-root': flag,
  'other-device': flag,
  cwd: flag,
  locale: z
    .string()
    .regex(/^[\w.-]{1,30}$/)
    .optional(),
  timezone: z
    .string()
    .regex(/^\w[\w/:+-]{0,40}$/)
    .optional(),
  user: flag,
  sparse: flag,
  hardlink: flag,
  inode: flag,
  later: flag,
  ctime: flag,
  'copied-later': flag,
});

export const faultSchema = z.object({
  effect: z.enum(EFFECTS),
  call: z.enum(CALLS),
  area: z.enum(AREAS),
  command: word,
  run: z.int().min(1).describe('Which run of that command.'),
  entry: id.optional().describe('The id of the entry that the call is on; 0 is the root.'),
  occurrence: z.int().min(1),
  type: z.enum(['file', 'directory', 'symlink', 'fifo', 'socket', 'missing']),
  writes: z.boolean(),
  errno: z
    .string()
    .regex(/^E[A-Z]{1,15}$/)
    .optional(),
  lasting: flag,
  victim: id.optional(),
});

/** A case as it is saved. */
export const storedCase = z.object({
  check: z.string(),
  tree: storedTree,
  edit: z
    .object({ name: word, entry: id, offset: z.int().min(0).optional() })
    .optional()
    .describe('The edit that makes the twin.'),
  history: z.array(z.array(change).max(10_000)).max(16).optional().describe('The changes before each later run.'),
  flags: z.array(z.string().max(1000)).max(16).optional(),
  operands: z.array(operand).max(64).optional(),
  patterns: z.array(pattern).max(64).optional(),
  conditions: conditions.optional(),
  fault: faultSchema.optional(),
});

export type StoredCase = z.infer<typeof storedCase>;
