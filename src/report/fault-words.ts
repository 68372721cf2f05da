import type { Fault } from '../case/fault.js';
import type { Hit } from '../execute/log.js';
import { showName } from '../tree/show.js';

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];

/** A fault in words, such as "the first getdents64 on tree/d fails with EIO". */
export function faultWords(fault: Fault, hit: Hit | undefined): string {
  const nth = hit?.nth ?? fault.occurrence;
  const place = hit ? showName(hit.call.path.replace(/^\//, '')) : `an entry of {${fault.area}}`;
  const name = `${hit?.call.syscall ?? fault.call} on ${place}`;
  const call = ORDINALS[nth - 1] ? `the ${ORDINALS[nth - 1]} ${name}` : `call ${nth} of ${name}`;
  const victim = hit?.victim ? `${fault.area}/${showName(hit.victim)}` : 'an entry';
  const effects: Record<Fault['effect'], string> = {
    error: `${call} fails with ${fault.errno ?? 'EIO'}${fault.lasting ? ', as do the later ones' : ''}`,
    short: `${call} moves only a part of the bytes${fault.lasting ? ', as do the later ones' : ''}`,
    'unknown-type': `${call} gives DT_UNKNOWN for every type`,
    kill: `the tool gets SIGKILL just before ${call}`,
    swap: `${victim} becomes a symlink to a decoy just before ${call}`,
    vanish: `${victim} is removed just before ${call}`,
    peek: `another user looks just before ${call}`,
  };
  const run = fault.run > 1 ? ` run ${fault.run} of` : '';
  return fault.command === 'tool' && !run
    ? effects[fault.effect]
    : `in${run} the ${fault.command}${fault.command === 'tool' ? '' : ' command'}, ${effects[fault.effect]}`;
}
