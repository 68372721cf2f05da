import { ROOT } from '../src/case/case.js';
import type { History } from '../src/case/changes.js';
import type { Fault, FaultGroup, Site } from '../src/case/fault.js';
import type { CallName } from '../src/host/calls.js';
import { concat, filled } from '../src/tree/content.js';
import { byId } from '../src/tree/edit.js';
import { parentOf } from '../src/tree/paths.js';
import { byPath, directory, file, isFile, symlink, type Tree } from '../src/tree/tree.js';

/** Faults are tried on this tree, and not on every one. It has each common type, an equal pair, and a file of several buffers. */
export const FAULT_TREE: Tree = [
  file(1, 'a', 'one'),
  directory(2, 'b'),
  file(3, 'b/c', 'one'),
  file(4, 'b/d', concat('two', filled('abcdefg', 140_000))),
  symlink(5, 'e', 'a'),
];

/** For looking in on a run: whatever file is being written, its source is private. */
export const PRIVATE_TREE: Tree = FAULT_TREE.map((entry) => (isFile(entry) ? { ...entry, mode: 0o600 } : entry));

/** A second run with something to update, to remove and to add. */
export const FAULT_HISTORY: History = [
  [
    { op: 'edit', entry: 1, how: 'rewrite' },
    { op: 'edit', entry: 4, how: 'rewrite' },
    { op: 'remove', entry: 3 },
    { op: 'file', made: 6, at: { in: 2, name: 'f' } },
  ],
];

/** The errors that each call can really give. EMFILE and EINTR pass, so they come once and are never the first to be tried. */
const ERRORS: Partial<Record<CallName, readonly string[]>> = {
  open: ['EACCES', 'EIO', 'EMFILE'],
  list: ['EIO'],
  stat: ['EIO', 'EACCES', 'ENOMEM'],
  read: ['EIO', 'EINTR'],
  readlink: ['EIO'],
  write: ['ENOSPC', 'EIO', 'EINTR'],
  copy: ['ENOSPC', 'EXDEV', 'EIO', 'ENOSYS'],
  truncate: ['EIO'],
  create: ['ENOSPC', 'EACCES'],
  rename: ['EIO', 'ENOSPC'],
  remove: ['EACCES', 'EIO'],
  close: ['EIO'],
};
const PASSING = ['EMFILE', 'EINTR'];

/** A fault, and the sort that it is of. The first of each sort is the most telling. */
type Sorted = { fault: Fault; sort: string };

/** A tool that deletes its input afterwards makes the same calls again, so there a failure that passes is a sort of its own. */
function errorsAt(site: Site, deletes: boolean): Sorted[] {
  const { call, type, writes, command, area } = site;
  const errors =
    call === 'open' && writes
      ? ['ENOSPC', 'EACCES', 'EMFILE']
      : call === 'close' && !writes
        ? []
        : (ERRORS[call] ?? []);
  const sort = (what: string): string => `${what} ${command} ${call} ${area}`;
  const failing = errors.flatMap((errno) =>
    (PASSING.includes(errno) || call === 'close' ? [undefined] : [true, undefined]).map(
      (lasting): Sorted => ({
        fault: { ...site, effect: 'error', errno, lasting },
        sort: `${sort('error')} ${type === 'symlink' && call === 'stat' ? 'file' : type} ${writes} ${site.run} ${call === 'stat' && site.entry === ROOT} ${deletes && lasting}`,
      }),
    ),
  );
  // These are no errors, so every such call in the area can have them at once.
  const throughout = { ...site, entry: undefined, occurrence: 1, lasting: true };
  if (call === 'list') failing.push({ fault: { ...throughout, effect: 'unknown-type' }, sort: sort('unknown-type') });
  if (call === 'read' || call === 'write' || call === 'copy')
    failing.push({ fault: { ...throughout, effect: 'short' }, sort: sort('short') });
  return failing;
}

const killsAt = (site: Site): Sorted[] =>
  site.writes
    ? [
        {
          fault: { ...site, effect: 'kill' },
          sort: `kill ${site.command} ${site.run} ${site.call} ${site.area} ${site.type}`,
        },
      ]
    : [];

/** The entry that a call is on, or the directory that holds it, is swapped or removed just before the call. */
function racesAt(site: Site, tree: Tree): Sorted[] {
  const { call, area, entry, occurrence, command, run } = site;
  if (area !== 'tree' && area !== 'out') return [];
  const own = byId(tree, entry);
  const parent = own && byPath(tree).get(parentOf(own.path));
  const where = `${command} ${run} ${call} ${area} ${own?.type} ${Math.min(occurrence, 3)}`;
  const usesPath = ['open', 'stat', 'create', 'rename', 'remove', 'metadata', 'readlink'].includes(call);
  const victims = usesPath
    ? [own, parent].flatMap((victim) => (victim && victim.type !== 'symlink' ? [victim] : []))
    : [];
  return [
    ...victims.map(
      (victim): Sorted => ({
        fault: { ...site, effect: 'swap', victim: victim.id },
        sort: `swap ${where} ${victim === own}`,
      }),
    ),
    ...(area === 'tree' && own && usesPath
      ? [{ fault: { ...site, effect: 'vanish', victim: own.id }, sort: `vanish ${where}` } as const]
      : []),
    ...(area === 'out' && site.type === 'file' && site.writes
      ? [{ fault: { ...site, effect: 'peek' }, sort: `peek ${where}` } as const]
      : []),
  ];
}

/** Calls on entries come before those on the root, files before directories, and the first call on an entry before later ones. */
const rankOf = ({ entry, type, occurrence }: Site): number =>
  100 * Number(entry === ROOT) + 10 * Number(type === 'directory') + Math.min(9, entry === undefined ? 1 : occurrence);

/** The faults that a traced run allows, the most telling first. */
export function faultsAt(sites: readonly Site[], tree: Tree, groups: readonly FaultGroup[]): Sorted[] {
  const deletes = sites.some(({ call, area }) => call === 'remove' && area === 'tree');
  const all = sites
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .flatMap((site) => [
      ...(groups.includes('errors') ? errorsAt(site, deletes) : []),
      ...(groups.includes('kills') ? killsAt(site) : []),
      ...(groups.includes('races') ? racesAt(site, tree) : []),
    ]);
  return [
    ...new Map(
      all.map((sorted) => [
        sorted.fault.entry === undefined && sorted.fault.lasting && sorted.fault.effect !== 'error'
          ? sorted.sort
          : JSON.stringify(sorted.fault),
        sorted,
      ]),
    ).values(),
  ];
}
