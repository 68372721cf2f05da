import type { Fault } from '../../case/fault.js';
import type { Hit } from '../../execute/log.js';
import { nameOf } from '../../tree/paths.js';
import { bashWord } from './words.js';

/**
 * The strace command that injects a fault. Nothing if strace cannot: it can only fail a call or kill
 * its caller, and only on a path that is the same on every run.
 */
export function straceWords(fault: Fault | undefined, hit: Hit | undefined): string | undefined {
  if (!fault || !hit || (fault.effect !== 'error' && fault.effect !== 'kill')) return undefined;
  const { syscall, path } = hit.call;
  if (fault.entry === undefined && fault.area !== 'archive') return undefined;
  const absolute = path.startsWith('/') ? `"$other"${bashWord(path)}` : `"$work"/${bashWord(path)}`;
  const effect = fault.effect === 'kill' ? 'signal=KILL' : `error=${fault.errno ?? 'EIO'}`;
  // A call can name its entry by the whole path, or by the last name and a directory.
  return `strace -fqo "$notes/calls" -P ${absolute} -P ${bashWord(nameOf(path))} -e inject=${syscall}:${effect}:when=${hit.nth}${fault.lasting ? '+' : ''}`;
}
