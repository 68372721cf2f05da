import { twinOf } from '../../../generators/dimensions/twin.js';
import type { Case } from '../../case/case.js';
import type { Problem } from '../../case/problem.js';
import type { Lab } from '../../execute/lab.js';
import { childrenOf } from '../../tree/paths.js';
import { showComplaint, showOutput } from '../../tree/show.js';
import { isFile, isUnreadable, type Tree } from '../../tree/tree.js';

/** A run that gave no digest has no problem only when that was right. */
export type Digest = { readonly digest: string } | { readonly problems: Problem[] };

/** An empty file or directory can be known without being read. */
const hidesSomething = (tree: Tree): boolean =>
  tree.some((entry) => isUnreadable(entry) && (isFile(entry) ? entry.data !== '' : childrenOf(tree).has(entry.path)));

/** Runs a hasher on the tree that is there. Its digest is the first word that it prints. Unless `isWarm`, it has no cache. */
export async function digestOf(lab: Lab, isWarm = false): Promise<Digest> {
  if (!isWarm) lab.empty('state');
  const ran = await lab.run('tool');
  if (!ran.ok) return { problems: ran.problems };
  const word = /[^ \t\r\n\0]+/.exec(ran.outcome.stdout)?.[0];
  const failing = (problem: Problem): Digest => ({
    problems: [{ ...problem, fatal: true, output: showComplaint(ran.outcome.stderr), outputOf: 'tool' }],
  });
  if (!word)
    return failing({
      clause: 'no-digest',
      statement: 'The tool exits 0 and prints no digest',
      expected: 'a digest on stdout',
      actual: 'nothing',
      proof: { by: 'digest' },
    });
  const digest = showOutput(word, 4096);
  if (!hidesSomething(lab.stage.tree ?? [])) return { digest };
  const statement = 'The tool prints a digest of what it cannot read';
  return failing({
    clause: 'unreadable',
    statement,
    expected: 'an error',
    actual: `exit status 0, and ${digest}`,
    proof: { by: 'status', fails: true },
  });
}

/** The most benign run: no flags, no conditions and no fault. */
export const plainIn = (lab: Lab): Lab => lab.reference({ flags: undefined, conditions: undefined });

/** The digest of a tree in the most benign run. */
export const baseDigest = (lab: Lab, tree: Tree, exact = false): Promise<Digest> =>
  plainIn(lab).baseline(tree, exact, () => digestOf(plainIn(lab)));

/** The digests of a tree and of its twin, which is made from it in place. */
export async function bothDigests(
  lab: Lab,
  subject: Case,
  exact: boolean,
): Promise<{ digests: [string, string] } | { problems: Problem[] }> {
  const base = await baseDigest(lab, subject.tree, exact);
  if ('problems' in base) return base;
  await plainIn(lab).put(twinOf(subject) ?? subject.tree);
  const other = await digestOf(plainIn(lab));
  return 'problems' in other ? other : { digests: [base.digest, other.digest] };
}

/** How a problem shows that two digests should have been the same, or not. */
export const twoDigests = (same: boolean, twin?: Tree): Pick<Problem, 'proof' | 'beside'> => ({
  proof: { by: 'outputs', same, firstWord: true },
  beside: twin && { tree: twin, labels: ['tree', 'twin'] },
});
