import type { Problem } from '../case/problem.js';
import type { Lab } from '../execute/lab.js';
import { placeholdersIn } from '../host/shell.js';
import type { Tree } from '../tree/tree.js';
import { type Expectations, judgeCopy } from './copy/judge.js';
import { copyingKind } from './copy/suite.js';
import { type Check, runEach } from './kind.js';
import { oracleScript } from './shell-oracle.js';

/** Tells a backup that a later save has harmed from one that was never right. */
const ofEarlier = (problem: Problem): Problem => ({
  ...problem,
  detail: `earlier backup${problem.detail ? `, ${problem.detail}` : ''}`,
  mechanism: undefined,
  dataLoss: problem.clause === 'missing' || problem.clause === 'content',
  statement: `An earlier backup is harmed: ${problem.statement.charAt(0).toLowerCase()}${problem.statement.slice(1)}`,
});

/** A command that is not told which backup to restore gets every earlier one wrong, and that is one mistake. */
const UNNUMBERED = {
  clause: 'unnumbered',
  detail: undefined,
  singleCause: true,
  dataLoss: false,
  statement: 'An earlier backup cannot be restored',
  likely: '--restore has no {number}, so it always gives the same backup. Name each backup by {number}.',
};

function isNumbered({ tool: { restore } }: Lab): boolean {
  const used = typeof restore?.run === 'string' ? placeholdersIn(restore.run) : [];
  return used.length === 0 || used.includes('number');
}

const restores = (expectations: Expectations): Check => ({
  name: 'restore',
  words: 'every backup restores as the tree then was',
  history: true,
  async run(lab) {
    const saved: Tree[] = [];
    let isCutShort = false;
    for await (const number of lab.history()) {
      const ran = await lab.run('save', { number });
      // After a fault the tool may refuse to go on, but what it saved before must still be there.
      isCutShort = !ran.ok;
      if (!ran.ok && !ran.stopped) return ran.problems;
      if (!ran.ok) break;
      saved.push(lab.stage.tree ?? []);
    }
    const restore = async (number: number): Promise<Problem[]> => {
      lab.empty('out');
      const ran = await lab.run('restore', { number });
      const source = { tree: saved[number - 1] ?? [], earlier: saved.slice(0, number - 1) };
      return ran.ok
        ? judgeCopy(lab, expectations, { ...source, labels: [`saved as ${number}`, 'restored'] })
        : ran.problems;
    };
    for (let number = saved.length; number > 0; number--) {
      const problems = await restore(number);
      const [first] = problems;
      if (first && number < saved.length && !isNumbered(lab)) return [{ ...first, ...UNNUMBERED }];
      if (first) return number < saved.length || isCutShort ? problems.map(ofEarlier) : problems;
    }
    return [];
  },
  // An earlier backup may have been wrong from the start.
  moreBasic: ({ detail, case: subject }) =>
    detail?.startsWith('earlier') && subject.history?.length
      ? [{ ...subject, history: subject.history.slice(0, -1) }]
      : [],
});

/** `save` runs after each step of a history. At the end, every number must restore into an empty `{out}`. */
export const backup = copyingKind({
  name: 'backup',
  commands: { save: ['tree', 'state'], restore: ['state', 'number', 'out'] },
  outExists: true,
  clauses: [UNNUMBERED.clause],
  oracle: {
    save: oracleScript('backup', ['tree', 'state', 'number'], 'save'),
    restore: oracleScript('backup', ['state', 'number', 'out'], 'restore'),
  },
  copy: (lab, tree) => runEach(lab, ['save', 'restore'], tree),
  checks: (expectations) => [restores(expectations)],
});
