import { type Case, ROOT } from '../../src/case/case.js';
import { byId } from '../../src/tree/edit.js';
import type { Dimension } from './dimension.js';

const pinned = ({ fault, tree }: Case): number[] =>
  [fault?.entry, fault?.victim].filter(
    (id): id is number => id !== undefined && id !== ROOT && byId(tree, id) !== undefined,
  );

function* simpler(subject: Case): Generator<Case> {
  const { fault, tree } = subject;
  if (!fault) return;
  if (fault.lasting) yield { ...subject, fault: { ...fault, lasting: undefined } };
  for (let occurrence = 1; occurrence < Math.min(fault.occurrence, 8); occurrence++) {
    yield { ...subject, fault: { ...fault, occurrence } };
    // A call on a temporary file is counted over the whole area, so it comes sooner in a smaller tree.
    if (fault.entry === undefined)
      for (const entry of tree.filter(({ path }) => !path.includes('/')).slice(0, 2))
        if (entry.type === 'file') yield { ...subject, tree: [entry], fault: { ...fault, occurrence } };
  }
}

/**
 * What goes wrong during a run. Faults are not drawn at random: they come from a trace of the tool.
 * It has no features, since a failure under a fault is named after the error path that is wrong.
 */
export const faultDimension: Dimension = {
  catalogue: [],
  measures: [({ fault }) => fault?.occurrence ?? 0, ({ fault }) => Number(fault?.lasting === true)],
  passes: [(shrinker) => shrinker.each(simpler)],
  pinned,
};
