import type { Problem } from '../../case/problem.js';
import type { Lab } from '../../execute/lab.js';
import { sameContent } from '../../tree/content.js';
import { type Difference, differences, type ModeRule, octal, proofOf, TYPE_WORDS } from '../../tree/differences.js';
import { without } from '../../tree/edit.js';
import { nameOf } from '../../tree/paths.js';
import { showName } from '../../tree/show.js';
import { byPath, directory, type Entry, isFile, isSpecial, isSymlink, payloadOf, type Tree } from '../../tree/tree.js';
import { type Design, followed, withoutOmitted } from '../by-design.js';
import type { CopyTrait } from './traits.js';

export const ROOT_MODE = 'root-mode';

/** What a copy is held to, beyond names, types, contents, targets and permission bits. */
export interface Expectations extends Design {
  readonly kept: readonly CopyTrait[];
  readonly required: readonly string[];
  /** The clauses of `--ignore`. */
  readonly ignore: readonly string[];
}

export const BASICS: Expectations = { kept: [], required: [], ignore: [], omits: [], followsLinks: false };

/** What the copy is of. */
export interface Source {
  readonly tree: Tree;
  /** The trees of the runs before. */
  readonly earlier?: readonly Tree[];
  /** What the destination held before may stay. */
  readonly allowsExtra?: boolean;
  readonly labels?: [string, string];
}

/** For each sort of difference: what to say of it, and what to say if the copy is just as an earlier tree was. */
const STATEMENTS: Readonly<Record<Difference['what'], [changed: string, stale?: string]>> = {
  renamed: ['An entry comes out under another path', 'An entry stays under its old path'],
  missing: ['An entry is missing from the result'],
  extra: ['The result has an extra entry', 'An entry that is gone stays in the result'],
  type: ["An entry's type is changed", 'An entry keeps its old type'],
  content: ["A file's content is changed", 'A file is not updated'],
  target: ["A symlink's target is changed", 'A symlink keeps its old target'],
  mode: ["An entry's mode is changed", 'An entry keeps its old mode'],
  mtime: ["An entry's mtime is changed"],
};

const HOW: Readonly<Record<string, string>> = {
  'content cut': 'A file is cut short',
  'target cut': "A symlink's target is cut short",
  'target tidied': "A symlink's target is respelled",
  'target made absolute': "A symlink's target is made absolute",
};

const NESTED = {
  clause: 'extra',
  detail: 'nested',
  fatal: true,
  statement: 'The copy lands in a folder below the destination',
  expected: 'the copy is in {out} itself',
  likely:
    'A destination that exists is taken for the folder to copy into. Give the tool what is in the root, as in {tree}/.',
};

/** A copy may lose the setuid, setgid and sticky bits, which is a trait. It may never gain one. */
const COPIED_MODE: ModeRule = (wanted, found) => (wanted & 0o777) | (wanted & found & 0o7000);

const modeOf = (entry: Entry): number => (isSymlink(entry) ? 0 : entry.mode & 0o777);

function isStale({ what, paths: [path = ''] }: Difference, copy: Tree, earlier: readonly Tree[]): boolean {
  const found = byPath(copy).get(path);
  const isAsBefore = (old: Entry | undefined): boolean =>
    old !== undefined &&
    old.type === found?.type &&
    (what === 'mode' ? modeOf(old) === modeOf(found) : sameContent(payloadOf(old), payloadOf(found)));
  return earlier.some((tree) => isAsBefore(byPath(tree).get(path)));
}

function problemOf(difference: Difference, copy: Tree, earlier: readonly Tree[], out: string): Problem {
  const { what, how, expected, actual, paths } = difference;
  const [changed, stale] = STATEMENTS[what];
  const common = { clause: what, expected, actual, paths, proof: proofOf(difference, out) };
  if (stale && isStale(difference, copy, earlier)) return { ...common, detail: 'stale', statement: stale };
  const mechanism = what === 'target' && how ? `${what} ${how}` : undefined;
  return { ...common, detail: mechanism && how, mechanism, statement: HOW[`${what} ${how}`] ?? changed };
}

/** The root of a copy may be closed where the source's is open. It may not be open to more. */
function problemsOfRoot(root: Entry | undefined, lab: Lab, { required }: Expectations): Problem[] {
  const { out, conditions } = lab.stage;
  const wanted = conditions['private-root'] ? 0o700 : 0o755;
  const proof = { by: 'entry', path: out, like: { ...directory(0, ''), mode: wanted } } as const;
  if (root && root.type !== 'directory')
    return [
      {
        clause: 'type',
        statement: 'The result is not a directory',
        expected: '{out} is a directory',
        actual: `{out} is ${TYPE_WORDS[root.type]}`,
        proof: { ...proof, aspect: 'type' },
      },
    ];
  const isWrong = root && (required.includes(ROOT_MODE) ? root.mode !== wanted : root.mode & ~0o755);
  if (!isWrong) return [];
  const statement =
    root.mode & ~wanted ? "The result's root is open to more than the source's" : "The result's root has another mode";
  return [
    {
      clause: ROOT_MODE,
      statement,
      expected: `{out} has mode ${octal(wanted)}`,
      actual: `{out} has mode ${octal(root.mode)}`,
      proof: { ...proof, aspect: 'mode' },
    },
  ];
}

/** How `{out}` differs from its source. No `{out}` at all is an empty copy, which is right for a tree with nothing to copy. */
export async function judgeCopy(lab: Lab, expectations: Expectations, source: Source): Promise<Problem[]> {
  const { kept, required, ignore, omits, followsLinks } = expectations;
  const { earlier = [], allowsExtra, labels = ['source', 'result'] } = source;
  const { stage } = lab;
  const { root, tree: whole } = await lab.read('out');
  // A history ends at its first problem, so an ignored one would hide every later run.
  const counts = ({ clause = '' }: Problem): boolean => !ignore.includes(clause);
  const ofRoot = problemsOfRoot(root, lab, expectations).filter(counts);
  if (root && root.type !== 'directory') return ofRoot;

  const nested = nameOf(stage.root);
  if (
    earlier.length > 0 &&
    byPath(whole).has(nested) &&
    ![source.tree, ...earlier].some((tree) => byPath(tree).has(nested))
  )
    return [
      {
        ...NESTED,
        actual: `there is {out}/${showName(nested)}`,
        proof: { by: 'entry', path: `${stage.out}/${nested}`, aspect: 'presence', like: undefined },
      },
    ];

  const seen = stage.asSeen(followsLinks ? followed(source.tree) : source.tree);
  const wanted = withoutOmitted(seen, omits);
  const isUnjudged = ({ path }: Entry): boolean =>
    !byPath(wanted).has(path) && (allowsExtra === true || byPath(seen).has(path));
  const copy = withoutOmitted(allowsExtra || wanted !== seen ? without(whole, whole.filter(isUnjudged)) : whole, omits);
  // Whatever becomes of a special file is a trait.
  const special = new Set(wanted.filter(isSpecial).map(({ path }) => path));
  const ordinary = (tree: Tree): Tree =>
    special.size > 0
      ? without(
          tree,
          tree.filter(({ path }) => special.has(path)),
        )
      : tree;

  const beside = (withTimes: boolean): Problem['beside'] => {
    const plain = (entry: Entry): Entry => {
      const { mtime, nanos } = byPath(seen).get(entry.path) ?? {};
      return {
        ...entry,
        ...(!withTimes && { mtime, nanos }),
        ...(isFile(entry) && !withTimes && { sparse: undefined }),
      };
    };
    return { tree: whole.map(plain), labels, first: source.tree };
  };
  const found = differences(ordinary(wanted), ordinary(copy), COPIED_MODE)
    .map((difference) => problemOf(difference, copy, earlier, stage.out))
    .filter(counts);
  if (found.length > 0) return [...ofRoot, ...found.map((problem) => ({ ...problem, beside: beside(false) }))];
  const losses = kept.flatMap(({ name, words, lost }): Problem[] => {
    const loss = lost(wanted, copy);
    if (!loss) return [];
    const statement = `The result does not keep ${words}${required.includes(name) ? ', which --require asks for' : ' here, though it does elsewhere'}`;
    const { path } = loss.entry;
    const proof = loss.proof(stage.out, stage.root);
    return [
      {
        clause: name,
        trait: true,
        statement,
        expected: `${words} as in the source`,
        actual: `they differ at ${showName(path)}`,
        paths: [path],
        beside: beside(name.endsWith('mtimes')),
        proof,
      },
    ];
  });
  return [...ofRoot, ...losses.filter(counts)];
}
