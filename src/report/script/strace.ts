import type { Fault } from '../../case/fault.js';
import type { Hit } from '../../execute/log.js';
import type { Call, CallName } from '../../host/calls.js';
import { parentOf } from '../../tree/paths.js';

/** System calls of which another build, or another tool, may use one in place of another. */
const ALIKE: readonly (readonly string[])[] = [
  ['openat', 'open', 'openat2'],
  ['getdents64', 'getdents'],
  ['newfstatat', 'statx', 'fstat', 'lstat', 'stat'],
  ['read', 'pread64', 'readv', 'copy_file_range', 'sendfile'],
  ['write', 'pwrite64', 'writev', 'copy_file_range', 'sendfile'],
  ['readlinkat', 'readlink'],
  ['mkdirat', 'mkdir'],
  ['linkat', 'link'],
  ['symlinkat', 'symlink'],
  ['renameat2', 'renameat', 'rename'],
  ['unlinkat', 'unlink', 'rmdir'],
  ['fchmodat', 'fchmod', 'chmod'],
];

/** A system call, and then those that do the same. */
export const alikeCalls = (syscall: string): string[] => [
  ...new Set([syscall, ...ALIKE.filter((group) => group.includes(syscall)).flat()]),
];

const ON_DESCRIPTORS: readonly CallName[] = ['list', 'read', 'write', 'copy', 'sync', 'close'];

export const takesOnlyDescriptors = ({ call }: Call): boolean => ON_DESCRIPTORS.includes(call);

/** Temporary names have capitals or several digits in them, as `.a.Xk3QzB` and `tmp.4711` do. */
const LASTING_NAME = /^[a-z_.-]*\d?[a-z_.-]*$/;

/** strace picks calls by their path, so that has to be the same on every run. */
export const hasLastingPath = ({ entry }: Fault, { call }: Hit): boolean =>
  entry !== undefined || call.path.split('/').every((name) => LASTING_NAME.test(name));

/** strace can fail a call, or kill its caller. It cannot shorten a call, change a listing, or run a race to a verdict. */
export const canInject = (fault: Fault, hit: Hit | undefined): hit is Hit =>
  hit !== undefined && (fault.effect === 'error' || fault.effect === 'kill') && hasLastingPath(fault, hit);

/** The tool named the entry from some directory that it had entered or opened, and not by its whole path. */
export const isNamedInPart = ({ spelled }: Call): boolean => spelled !== undefined && !spelled.startsWith('/');

/**
 * Which call it is as strace counts, from 1. `strace -P a` takes each call that is spelled so. With a
 * whole path, it also takes the calls on a descriptor of it, among them those on a directory's entries.
 */
export function nthForStrace({ call, earlier }: Hit): number {
  const isCounted = (other: Call): boolean => {
    if (isNamedInPart(call)) return other.spelled === call.spelled;
    return isNamedInPart(other) ? parentOf(other.path) === call.path : [other.path, other.from].includes(call.path);
  };
  return 1 + earlier.filter(isCounted).length;
}
