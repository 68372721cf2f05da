import type { Problem } from '../case/problem.js';
import type { Lab, Ran } from '../execute/lab.js';
import { sameContent } from '../tree/content.js';
import { showName } from '../tree/show.js';
import { byPath, type Entry, isFile, isSymlink, payloadOf, type Tree } from '../tree/tree.js';
import { type Expectations, judgeCopy } from './copy/judge.js';
import { copyingKind } from './copy/suite.js';
import type { Check } from './kind.js';
import { oracleScript } from './shell-oracle.js';

function move(lab: Lab, tree: Tree): Promise<Ran> {
  lab.begin(tree);
  return lab.run('tool', { mayChange: 'tree' });
}

/** However a move ends, every file and link must be whole in one of the two places. */
async function lossesOf(lab: Lab, tree: Tree): Promise<Problem[]> {
  const { root, out, asSeen } = lab.stage;
  const places = [(await lab.read('tree')).tree, (await lab.read('out')).tree];
  const isIn = (place: Tree, entry: Entry): boolean => {
    const found = byPath(place).get(entry.path);
    return found?.type === entry.type && sameContent(payloadOf(found), payloadOf(entry));
  };
  const lost = asSeen(tree).find((entry) => isFile(entry) && !places.some((place) => isIn(place, entry)));
  if (!lost) return [];
  const { path } = lost;
  const aspect = isSymlink(lost) ? 'target' : 'content';
  return [
    {
      clause: 'lost',
      dataLoss: true,
      statement: 'A file is whole in neither place',
      expected: `${showName(path)} is whole in {tree} or in {out}`,
      actual: `${showName(path)} is in neither`,
      paths: [path],
      beside: {
        tree: (places[1] ?? []).map((entry) => ({ ...entry, mtime: undefined, nanos: undefined })),
        labels: ['source', 'result'],
      },
      proof: {
        by: 'any',
        proofs: [root, out].map((place) => ({ by: 'entry', path: `${place}/${path}`, aspect, like: lost })),
      },
    },
  ];
}

/** A copy that is missing or wrong, of an entry that has been deleted. */
const asLoss = (problem: Problem): Problem => ({
  ...problem,
  dataLoss: true,
  statement:
    problem.clause === 'missing'
      ? 'An entry is deleted that was never copied'
      : 'A file is deleted though its copy is wrong',
});

const moves = (expectations: Expectations): Check => ({
  name: 'move',
  words: 'the result is what the tree was, and the tree is gone',
  async run(lab, { tree }) {
    const ran = await move(lab, tree);
    if (!ran.ok) return [...ran.problems, ...(await lossesOf(lab, tree))];
    const left = await lab.read('tree');
    const isGone = ({ clause, paths: [path = ''] = [] }: Problem): boolean =>
      (clause === 'missing' || clause === 'content') && !byPath(left.tree).has(path);
    const problems = (await judgeCopy(lab, expectations, { tree })).map((problem) =>
      isGone(problem) ? asLoss(problem) : problem,
    );
    if (!left.root || problems.length > 0) return problems;
    const [first] = left.tree;
    return [
      {
        clause: 'left-behind',
        severity: 'misconduct',
        statement: 'The source is not removed',
        expected: 'no {tree}',
        actual: `${first ? showName(first.path) : '{tree}'} is still there`,
        paths: left.tree.slice(-1).map(({ path }) => path),
        proof: { by: 'entry', path: lab.stage.root, aspect: 'presence', like: undefined },
      },
    ];
  },
});

/** `{out}` does not exist. Afterwards it is what `{tree}` was, and `{tree}` is gone. */
export const mover = copyingKind({
  name: 'mover',
  commands: { tool: ['tree', 'out'] },
  clauses: ['lost', 'left-behind'],
  oracle: { tool: oracleScript('mover', ['tree', 'out']) },
  async copy(lab, tree) {
    const ran = await move(lab, tree);
    return ran.ok ? undefined : ran.problems;
  },
  // On one device a move is a single rename, so most rounds go to the other.
  crossesDevices: (round) => round % 4 !== 1,
  checks: (expectations) => [moves(expectations)],
  without: [{ features: ['read-only-directory'], why: 'their entries cannot be removed, so failing is right' }],
});
