import type { Problem } from '../../case/problem.js';
import type { Lab } from '../../execute/lab.js';
import { DIFFERENCES } from '../../tree/differences.js';
import type { Tree } from '../../tree/tree.js';
import type { Check, SuiteOptions } from '../kind.js';
import { type Expectations, judgeCopy } from './judge.js';
import type { Copying } from './suite.js';

/** Runs the commands after each step of the case's history, and judges `{out}` each time. It stops at the first problems. */
export async function copyEachRun(
  lab: Lab,
  commands: readonly string[],
  expectations: Expectations,
  allowsExtra = false,
): Promise<{ problems: Problem[]; run: number }> {
  const earlier: Tree[] = [];
  for await (const run of lab.history()) {
    const tree = lab.stage.tree ?? [];
    if (run > 1) lab.empty('pack');
    for (const command of commands) {
      const ran = await lab.run(command);
      if (!ran.ok) return { problems: ran.problems, run };
    }
    const problems = await judgeCopy(lab, expectations, { tree, earlier, allowsExtra: allowsExtra && run > 1 });
    if (problems.length > 0) return { problems, run };
    earlier.push(tree);
  }
  return { problems: [], run: earlier.length };
}

/** What a copier and an archiver share: one copy and, with `--rerun`, a history in which extra entries may stay. */
export function copyingOnce(commands: readonly string[]): Pick<Copying, 'checks' | 'clauses' | 'notChecked'> {
  const copy = (expectations: Expectations): Check => ({
    name: 'copy',
    words: 'the result has the same names, types, contents, targets and permission bits',
    run: async (lab) => (await copyEachRun(lab, commands, expectations)).problems,
  });
  const rerun = (expectations: Expectations): Check => ({
    name: 'rerun',
    words: 'a later run over the same destination brings it up to date',
    history: true,
    async run(lab) {
      const { problems, run } = await copyEachRun(lab, commands, { ...expectations, kept: [] }, true);
      return problems.map((problem) => (run > 1 ? { ...problem, clause: `rerun-${problem.clause}` } : problem));
    },
  });
  return {
    checks: (expectations, options) =>
      options.rerun ? [copy(expectations), rerun(expectations)] : [copy(expectations)],
    clauses: ['rerun', ...[...DIFFERENCES, 'refusal', 'crash', 'hang'].map((clause) => `rerun-${clause}`)],
    notChecked: (options: SuiteOptions) =>
      options.rerun ? [] : [{ what: 'a second run over the same destination', why: '--rerun was not given' }],
  };
}
