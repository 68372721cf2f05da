import { RUN } from '../case/case.js';
import type { Lab } from '../execute/lab.js';
import { type Entry, file, type Special } from '../tree/tree.js';
import type { Check, Omission, SuiteOptions, Trait } from './kind.js';

const special = (type: Special['type']): Entry => ({
  type,
  id: type === 'fifo' ? 2 : 3,
  path: type === 'fifo' ? 'b' : 'c',
  mode: 0o644,
});

/**
 * Refusing a FIFO or a socket is a choice that a tool may make. Trees then go without them. A hang or
 * a crash is no such choice, and becomes a finding. The FIFO is `b`, and is in the last run that goes well.
 */
export async function refusedSpecials(
  lab: Lab,
  trial: Check['run'],
  options: SuiteOptions,
): Promise<{ traits: Trait[]; without: Omission[] }> {
  const refuses = async (...types: Special['type'][]): Promise<boolean> => {
    const [problem] = await trial(lab, { check: RUN, tree: [file(1, 'a', '1'), ...types.map(special)] });
    return problem?.severity === 'refusal';
  };
  const refused: Special['type'][] = [];
  if (await refuses('fifo', 'socket')) {
    if (await refuses('socket')) refused.push('socket');
    if ((await refuses('fifo')) && !options.require.includes('special-files')) refused.unshift('fifo');
  }
  const words = `refuses ${refused.map((type) => (type === 'fifo' ? 'FIFOs' : 'sockets')).join(' and ')}`;
  return {
    traits: refused.length > 0 ? [{ name: 'accepts-special-files', holds: false, words }] : [],
    without: [
      { features: refused.includes('fifo') ? [...refused, 'special-link'] : refused, why: 'the tool refuses them' },
    ],
  };
}
