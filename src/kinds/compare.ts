import type { Case } from '../case/case.js';
import type { Problem } from '../case/problem.js';
import type { Lab } from '../execute/lab.js';
import { isInProcess, uses } from '../execute/tool.js';
import { expectedFolder, readFolder } from '../execute/trespass.js';
import { UsageError } from '../host/errors.js';
import { succeeded } from '../host/outcome.js';
import { DIFFERENCES, differences } from '../tree/differences.js';
import { grouped } from '../tree/numbers.js';
import type { Tree } from '../tree/tree.js';
import { disagreements, METADATA, type Side } from './compare/disagreements.js';
import { checkFlags, commonFlags } from './compare/flags.js';
import { type Check, type Kind, type Suite, TRIAL_TREE } from './kind.js';
import { ORACLE_CHECK } from './shell-oracle.js';

/** Failing is a result like any other here, unless the command could not be started or a fault stopped it. */
type Result = (Side & { readonly isUntouched: boolean }) | { readonly problems: Problem[] };

const NOT_STARTED = [126, 127];

const timeless = (tree: Tree): Tree =>
  tree.map((entry) =>
    entry.mtime === undefined && entry.nanos === undefined ? entry : { ...entry, mtime: undefined, nanos: undefined },
  );

async function resultOf(lab: Lab, command: string, { tree }: Case, mayReadStdin = false): Promise<Result> {
  lab.begin(tree);
  const ran = await lab.run(command, { mayChange: 'anything' });
  const isResult = ({ severity, clause }: Problem): boolean =>
    (severity === 'refusal' && !NOT_STARTED.includes(ran.outcome.code)) || (clause === 'stdin' && mayReadStdin);
  if (!ran.ok && (ran.stopped || !ran.problems.every(isResult))) return { problems: ran.problems };
  const mayHaveOut = uses(lab.tool, 'out') || isInProcess(lab.tool);
  const isUntouched = !ran.outcome.changed && !(mayHaveOut && (await lab.read('out')).root);
  const left = isUntouched ? expectedFolder(lab.stage) : await readFolder(lab.stage);
  return { outcome: ran.outcome, left: timeless(left), isUntouched };
}

/** Whether the last run left anything else in the folder than was put there. */
function hasChanged({ stage }: Lab, left: Tree): boolean {
  // The folder held the tree and its root, so with no more entries than the tree, something is gone.
  if (left.length <= (stage.tree?.length ?? 0)) return true;
  const before = timeless(expectedFolder(stage));
  return differences(before, left).length > 0 || METADATA.some(({ lost }) => lost(before, left));
}

const oracleIn = (lab: Lab): Lab => lab.using(lab.tool, false);

function agreement(onTrial: Result): Check {
  return {
    name: 'agreement',
    words: "success, the exit status, stdout and what is left on disk are the oracle's",
    async run(lab, subject) {
      const oracle = await resultOf(oracleIn(lab), 'oracle', subject, true);
      // Where the oracle itself hangs or crashes, as on a FIFO that it is told to read, there is nothing to compare with.
      if ('problems' in oracle) {
        lab.mark('unanswered');
        lab.markInconclusive();
        return [];
      }
      const { outcome } = oracle;
      const isAsOnTrial =
        'outcome' in onTrial && onTrial.outcome.code === outcome.code && onTrial.outcome.stdout === outcome.stdout;
      const marks = {
        compared: true,
        succeeded: succeeded(outcome),
        printed: outcome.stdout !== '',
        changed: !oracle.isUntouched && hasChanged(lab, oracle.left),
        varied: !isAsOnTrial,
      };
      for (const [mark, holds] of Object.entries(marks)) if (holds) lab.mark(mark);
      // One entry on which the oracle fails would hide every other on which only the tool does.
      if (!succeeded(outcome)) lab.markInconclusive();
      const tool = await resultOf(lab, 'tool', subject, outcome.readStdin);
      return 'problems' in tool ? tool.problems : disagreements(oracle, tool, subject, lab.stage.root);
    },
  };
}

/** With no model to hold it to, an oracle must at least agree with itself. */
const oracleCheck: Check = {
  name: ORACLE_CHECK,
  words: 'two runs of the oracle agree',
  async run(lab, subject) {
    const first = await resultOf(oracleIn(lab), 'oracle', subject, true);
    const second = await resultOf(oracleIn(lab), 'oracle', subject, true);
    if ('problems' in first || 'problems' in second)
      return [first, second].flatMap((result) => ('problems' in result ? result.problems : [])).slice(0, 1);
    return disagreements(first, second, subject, lab.stage.root).map((problem) => ({
      ...problem,
      statement: 'Two runs of it on the same tree disagree',
    }));
  },
};

const conclude: Suite['conclude'] = (marks, hasFindings) => {
  const { compared = 0, succeeded: successes = 0, printed = 0, changed = 0, varied = 0, unanswered = 0 } = marks;
  const counts = `The oracle succeeded in ${grouped(successes)} of ${grouped(compared)} comparisons, printed something in ${grouped(printed)} and changed something in ${grouped(changed)}`;
  if (!hasFindings && changed === 0 && varied === 0)
    throw new UsageError(
      `nothing was compared: the oracle did the same whatever the tree, and changed nothing. Check both commands. One that takes files needs {paths}.\n${counts}.`,
    );
  return [
    counts,
    ...(unanswered > 0 ? [`In ${grouped(unanswered)} more it hung or crashed, so those were not checked`] : []),
  ];
};

/** Any two commands, each on a fresh tree at the same path. */
export const compare: Kind = {
  name: 'compare',
  commands: { tool: ['tree'], oracle: ['tree'] },
  optional: ['out', 'twin', 'path', 'paths', 'glob', 'globs'],
  clauses: ['stdout', 'success', 'status', ...DIFFERENCES, ...METADATA.map(({ name }) => name)],
  async trial(lab, subject) {
    const result = await resultOf(lab, 'tool', subject, true);
    return 'problems' in result ? result.problems : [];
  },
  async prepare(lab, options) {
    const wantsFlags = !options.flags && String(lab.tool.tool?.run).includes('{flags}');
    if (wantsFlags && !String(lab.tool.oracle?.run).includes('{flags}'))
      throw new UsageError(
        '--tool has {flags} and --oracle has not. Write it in both, or list the flags with --flags.',
      );
    await checkFlags(lab, options.flags ?? []);
    const onTrial = await resultOf(oracleIn(lab), 'oracle', { check: ORACLE_CHECK, tree: TRIAL_TREE }, true);
    return {
      checks: [agreement(onTrial)],
      oracleCheck,
      opening: [{ check: ORACLE_CHECK, tree: TRIAL_TREE }],
      conclude,
      flags: wantsFlags ? await commonFlags(lab) : undefined,
      notChecked: [{ what: 'times, and what is printed on stderr', why: 'two right commands may differ in those' }],
    };
  },
};
