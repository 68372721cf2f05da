import type { Problem } from '../case/problem.js';
import type { Lab } from '../execute/lab.js';
import type { Bytes } from '../tree/bytes.js';
import { sameContent } from '../tree/content.js';
import { pointee } from '../tree/resolve.js';
import { showName } from '../tree/show.js';
import {
  byPath,
  type File,
  file,
  filesOf,
  groupBy,
  groupByContent,
  isFile,
  isSymlink,
  symlink,
  type Tree,
} from '../tree/tree.js';
import { type Check, type Kind, runEach } from './kind.js';
import {
  type Conventions,
  conventionsOf,
  ORACLE_CONVENTIONS,
  printedBy,
  relativeTo,
  uncarried,
} from './printed-paths.js';
import { checkOfOracle, eachCheck, oracleScript } from './shell-oracle.js';
import { refusedSpecials } from './specials.js';

const A = file(1, 'a', '1');

/** What a duplicate finder may count as duplicates or not. In each probe, that is `a` and `b`. */
const TRAITS: readonly { name: string; words: string; probe: Tree }[] = [
  { name: 'empty-files', words: 'empty files', probe: [file(1, 'a', ''), file(2, 'b', '')] },
  { name: 'hard-links', words: 'hard links to one file', probe: [A, { ...A, id: 2, path: 'b' }] },
  { name: 'symlinks', words: 'a symlink and its file', probe: [A, symlink(2, 'b', 'a')] },
];

/** A group of one is a message such as "No duplicates found". */
function groupsIn(lab: Lab, conventions: Conventions, stdout: Bytes): Bytes[][] {
  const { separator } = conventions;
  const blocks = stdout.split(separator + separator).map((block) => block.split(separator).filter(Boolean));
  return blocks.filter((lines) => lines.length > 1).map((lines) => lines.map(relativeTo(lab, conventions)));
}

function faultIn(
  tree: Tree,
  groups: readonly Bytes[][],
  counted: readonly string[],
): [clause: string, statement: string, paths: Bytes[], together: boolean] | undefined {
  const fileAt = (path: Bytes): File | undefined => {
    const entry = byPath(tree).get(path);
    const end = entry && isSymlink(entry) && counted.includes('symlinks') ? pointee(tree, entry) : entry;
    return end && isFile(end) ? end : undefined;
  };
  for (const [first = '', ...others] of groups) {
    const stranger = [first, ...others].find((path) => !fileAt(path));
    if (stranger !== undefined)
      return ['extra', 'A path that is no file of the tree is listed as a duplicate', [stranger], false];
    const unequal = others.find((path) => !sameContent(fileAt(path)?.data ?? '', fileAt(first)?.data ?? ''));
    if (unequal) return ['unequal', 'Different files are listed as duplicates', [first, unequal], false];
    if (fileAt(first)?.data === '' && !counted.includes('empty-files'))
      return ['extra', 'Empty files are listed as duplicates here, and not elsewhere', [first], false];
    const files = [first, ...others].filter((path) => byPath(tree).get(path)?.type === 'file');
    const linked = counted.includes('hard-links')
      ? undefined
      : [...groupBy(files, (path) => fileAt(path)?.inode).values()].find((names) => names.length > 1);
    if (linked)
      return [
        'hard-links',
        'Hard links to one file are listed as duplicates here, and not elsewhere',
        linked.slice(0, 2),
        false,
      ];
  }
  // Where hard links count as one file, any of its names stands for it.
  const identity = (entry: File | undefined, path: Bytes): Bytes | number | undefined =>
    counted.includes('hard-links') ? path : entry?.inode;
  const groupOf = new Map(
    groups.flatMap((group, index) => group.map((path) => [identity(fileAt(path), path), index] as const)),
  );
  for (const equals of groupByContent(filesOf(tree))) {
    const [first, ...others] = equals;
    if (!first || (first.data === '' && !counted.includes('empty-files'))) continue;
    const own = identity(first, first.path);
    const apart = others.find(
      (other) =>
        identity(other, other.path) !== own &&
        (!groupOf.has(own) || groupOf.get(identity(other, other.path)) !== groupOf.get(own)),
    );
    if (apart) return ['missing', 'Equal files are not listed as duplicates', [first.path, apart.path], true];
  }
  return undefined;
}

const groupsCheck = (conventions: Conventions, counted: readonly string[]): Check => ({
  name: 'groups',
  words: 'the groups are exactly the sets of equal files',
  async run(lab, { tree }): Promise<Problem[]> {
    lab.begin(tree);
    const ran = await lab.run('tool');
    if (!ran.ok) return ran.problems;
    const fault = faultIn(tree, groupsIn(lab, conventions, ran.outcome.stdout), counted);
    if (!fault) return [];
    const [clause, statement, paths, together] = fault;
    const listed = `${paths.map(showName).join(' and ')} in a group`;
    const unlisted = 'no such group';
    return [
      {
        clause,
        statement,
        expected: together ? listed : unlisted,
        actual: together ? unlisted : listed,
        paths,
        covers: ['same-content'],
        proof: { by: 'listing', paths, times: 1, separator: conventions.separator, not: !together },
        ...printedBy(ran.outcome),
      },
    ];
  },
});

/** Prints groups of equal files, with an empty line between groups. */
export const dupes: Kind = {
  name: 'dupes',
  commands: { tool: ['tree'] },
  traits: ['empty-files', 'hard-links'],
  clauses: ['missing', 'extra', 'unequal', 'hard-links'],
  async prepare(lab, options) {
    const outputOn = async (tree: Tree): Promise<Bytes> => {
      lab.begin(tree);
      return (await lab.run('tool')).outcome.stdout;
    };
    const conventions = conventionsOf(lab, await outputOn([A, file(2, 'b', '1')]));
    const traits = [];
    for (const { name, words, probe } of TRAITS) {
      const holds = groupsIn(lab, conventions, await outputOn(probe)).length > 0;
      traits.push({ name, holds, words: `${holds ? 'lists' : 'does not list'} ${words} as duplicates` });
    }
    const specials = await refusedSpecials(
      lab,
      async (_, { tree }) => (await runEach(lab, ['tool'], tree)) ?? [],
      options,
    );
    const check = groupsCheck(conventions, [
      ...options.require,
      ...traits.filter(({ holds }) => holds).map(({ name }) => name),
    ]);
    const oracleCheck = checkOfOracle(
      { tool: oracleScript('dupes', ['tree']) },
      groupsCheck(ORACLE_CONVENTIONS, ['empty-files', 'hard-links']),
    );
    return {
      checks: [check],
      oracleCheck,
      cases: eachCheck([check, oracleCheck]),
      traits: [...traits, ...specials.traits],
      without: [...uncarried(conventions), ...specials.without],
    };
  },
};
