import type { Case } from '../../case/case.js';
import type { Problem } from '../../case/problem.js';
import type { Lab } from '../../execute/lab.js';
import { directory, file, type Tree } from '../../tree/tree.js';
import { type Check, TRIAL_TREE } from '../kind.js';
import { ORACLE_CHECK, oracleScript } from '../shell-oracle.js';
import { baseDigest, digestOf, plainIn } from './digest.js';
import { MODELS, type Model } from './models.js';
import { everyTwin } from './twins.js';

/** The model's digest of a tree as it lies in the lab. Only Go follows links, and it has none that are absolute. */
const expectedOf = (lab: Lab, model: Model, tree: Tree): string | undefined => model.digest(lab.stage.asSeen(tree));

export const mismatch = (oracle: string, expected: string, actual: string): Problem => ({
  statement: `The digest differs from ${oracle}`,
  expected,
  actual,
  vague: true,
  proof: { by: 'digest', is: expected },
});

/** Where the model has no digest for a tree, any will do. */
function mismatchesOf(lab: Lab, model: Model, tree: Tree, actual: string): Problem[] {
  const expected = expectedOf(lab, model, tree) ?? actual;
  return expected === actual ? [] : [mismatch(`the ${model.name} oracle's`, expected, actual)];
}

const asOracle = (lab: Lab): Lab => plainIn(lab).using(lab.tool.oracle ? { tool: lab.tool.oracle } : {}, false);

export const agreesWithOracle = (model: Model | undefined): Check => ({
  name: 'oracle',
  words: `the digest is that of the ${model?.name ?? 'given'} oracle`,
  async run(lab, { tree }) {
    const base = await baseDigest(lab, tree);
    if ('problems' in base) return base.problems;
    if (model) return mismatchesOf(lab, model, tree, base.digest);
    await plainIn(lab).put(tree);
    // What the oracle prints is no part of the story that repro.sh tells.
    const { events } = lab.stage;
    lab.stage.events = undefined;
    const theirs = await digestOf(asOracle(lab));
    lab.stage.events = events;
    // A failing oracle is shrunk like any mismatch. Its own check then stops the run.
    if ('problems' in theirs)
      return theirs.problems.map((problem) => mismatch("the oracle's", problem.actual, base.digest));
    return theirs.digest === base.digest ? [] : [mismatch("the oracle's", theirs.digest, base.digest)];
  },
});

/** Runs an oracle on the tree that is there. */
async function differsFromModel(oracle: Lab, model: Model, tree: Tree): Promise<Problem[]> {
  const result = await digestOf(oracle);
  const expected = expectedOf(oracle, model, tree);
  if ('problems' in result) return expected === undefined ? [] : result.problems;
  return result.digest === expected
    ? []
    : [
        {
          statement: `It does not keep to the ${model.name} format`,
          expected: expected ?? 'no digest',
          actual: result.digest,
        },
      ];
}

const scriptIn = (lab: Lab, model: Model): Lab => plainIn(lab).using({ tool: oracleScript(model.name, ['tree']) });

/** A named oracle exists twice, as a model and as a shell script. The two must agree. */
export const checkOfScript = (model: Model): Check => ({
  name: ORACLE_CHECK,
  words: `the shell oracle gives the ${model.name} digest`,
  run(lab, { tree }) {
    plainIn(lab).reuse(tree);
    return differsFromModel(scriptIn(lab, model), model, tree);
  },
});

/**
 * A digest that is the model's under any conditions cannot depend on them. So one writing of the tree does for three
 * checks: `oracle`, `together` and that of the script. Only a failure is then put to each of those.
 */
export const agreesUnderConditions = (model: Model): Check => ({
  name: 'varied-oracle',
  clause: 'oracle',
  words: `the digest is that of the ${model.name} oracle while the conditions vary`,
  async run(lab, { tree }) {
    lab.begin(tree);
    const result = await digestOf(lab);
    if ('problems' in result) return result.problems;
    const mismatches = mismatchesOf(lab, model, tree, result.digest);
    return mismatches.length > 0 ? mismatches : differsFromModel(scriptIn(lab, model), model, tree);
  },
  moreBasic: ({ case: { tree, conditions } }) => [
    { check: 'together', tree, conditions },
    { check: 'oracle', tree },
    { check: ORACLE_CHECK, tree },
  ],
});

/** The format that a hasher has, going by these trees. */
export async function recognise(lab: Lab, probes: readonly Tree[]): Promise<Model | undefined> {
  let candidates = MODELS;
  for (const tree of probes) {
    const result = await baseDigest(lab, tree);
    candidates = candidates.filter((model) => 'digest' in result && model.digest(tree) === result.digest);
    if (candidates.length === 0) break;
  }
  return candidates[0];
}

/** The traits too, so that a deliberate variant of a format is not held to the original. */
const FORMAT_PROBES: readonly Tree[] = [TRIAL_TREE, [{ ...file(1, 'a', '1'), mode: 0o700 }, directory(2, 'b')]];

/** The user's own oracle has no model. Before a tool is blamed, the oracle must keep the contract on that tree, and its format if it has a known one. */
export const checkOfCommand = (contract: readonly Check[], varied: (tree: Tree) => Case): Check => ({
  name: ORACLE_CHECK,
  words: 'the oracle keeps the contract',
  async run(lab, { tree }) {
    // A baseline of the tool's must not pass for the oracle's, nor the other way round.
    lab.stage.spoil();
    try {
      const oracle = asOracle(lab);
      const model = await recognise(oracle, FORMAT_PROBES);
      if (model) {
        oracle.reuse(tree);
        return differsFromModel(oracle, model, tree);
      }
      for (const subject of [varied(tree), ...everyTwin(tree.length > 0 ? tree.slice(0, 12) : TRIAL_TREE)]) {
        const problems =
          (await contract.find(({ name }) => name === subject.check)?.run(oracle.with(subject), subject)) ?? [];
        if (problems.length > 0)
          return problems.map((problem) => ({
            ...problem,
            clause: 'contract',
            ...(subject.conditions &&
              !problem.fatal && { statement: 'Its digest depends on something other than the tree' }),
          }));
      }
      return [];
    } finally {
      lab.stage.spoil();
    }
  },
});
