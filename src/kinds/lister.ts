import { PROBE_TREE } from '../../generators/generate.js';
import type { Problem } from '../case/problem.js';
import type { Lab } from '../execute/lab.js';
import type { Bytes } from '../tree/bytes.js';
import { showName } from '../tree/show.js';
import { byPath, type Entry } from '../tree/tree.js';
import { type Design, followed, notCheckedOf, omissionsOf, withoutOmitted } from './by-design.js';
import type { Check, Kind, Trait } from './kind.js';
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

/** A lister may leave out a whole type of entry, as long as it always does. */
const TYPES: Readonly<Record<string, readonly Entry['type'][]>> = {
  directories: ['directory'],
  symlinks: ['symlink'],
  'special-files': ['fifo', 'socket'],
};

/** How often each path was printed. */
function countsIn(lab: Lab, conventions: Conventions, stdout: Bytes): Map<Bytes, number> {
  const counts = new Map<Bytes, number>();
  for (const path of stdout.split(conventions.separator).map(relativeTo(lab, conventions)))
    if (path) counts.set(path, (counts.get(path) ?? 0) + 1);
  return counts;
}

const listCheck = (conventions: Conventions, unlisted: readonly Entry['type'][], design: Design): Check => ({
  name: 'list',
  words: 'every path is printed once, and no other',
  async run(lab, subject) {
    lab.begin(subject.tree);
    const ran = await lab.run('tool');
    if (!ran.ok) return ran.problems;
    const printed = countsIn(lab, conventions, ran.outcome.stdout);
    const tree = design.followsLinks ? followed(subject.tree) : subject.tree;
    const isListed = (entry: Entry | undefined): boolean => entry !== undefined && !unlisted.includes(entry.type);
    const missing = withoutOmitted(tree, design.omits)
      .filter((entry) => isListed(entry) && !printed.has(entry.path))
      .map(({ path }) => path);
    const [extra, times] = [...printed].find(([path, count]) => count > Number(isListed(byPath(tree).get(path)))) ?? [];
    const problem = (
      clause: string,
      statement: string,
      paths: Bytes[],
      expected: string,
      actual: string,
    ): Problem[] => {
      const [path = ''] = paths;
      const proof = {
        by: 'listing',
        paths: [path],
        times: Number(isListed(byPath(tree).get(path))),
        separator: conventions.separator,
      } as const;
      return [{ clause, statement, expected, actual, paths: paths.slice(0, 20), proof, ...printedBy(ran.outcome) }];
    };
    const [lost] = missing;
    if (lost && extra && !byPath(tree).has(extra))
      return problem('renamed', 'An entry is listed under another path', missing, showName(lost), showName(extra));
    if (lost)
      return problem(
        'missing',
        'An entry is not listed',
        missing,
        `${showName(lost)} is listed`,
        `${showName(lost)} is not listed`,
      );
    if (!extra) return [];
    if (isListed(byPath(tree).get(extra)))
      return problem(
        'extra',
        'An entry is listed more than once',
        [extra],
        `${showName(extra)} once`,
        `${times} times`,
      );
    const statement = byPath(tree).has(extra)
      ? 'An entry is listed, though others of its type are not'
      : 'A path is listed that is not in the tree';
    return problem('extra', statement, [extra], `no ${showName(extra)}`, `${showName(extra)} is listed`);
  },
});

/** Prints every path under `{tree}`, relative or with that prefix. */
export const lister: Kind = {
  name: 'lister',
  commands: { tool: ['tree'] },
  traits: Object.keys(TYPES),
  clauses: ['missing', 'extra', 'renamed'],
  async prepare(lab, options) {
    let latest: Bytes | undefined;
    const probe: Check['run'] = async (_, { tree }) => {
      lab.begin(tree);
      const ran = await lab.run('tool');
      latest = ran.ok ? ran.outcome.stdout : undefined;
      return ran.ok ? [] : ran.problems;
    };
    await probe(lab, { check: 'list', tree: PROBE_TREE });
    const hasLinks = latest !== undefined;
    if (!hasLinks) await probe(lab, { check: 'list', tree: PROBE_TREE.slice(0, 3) });
    const ordinary = latest;
    const specials = await refusedSpecials(lab, probe, options);
    const conventions = conventionsOf(lab, (ordinary ?? '') + (latest ?? ''));
    const trait = (name: string, stdout: Bytes | undefined, path: Bytes): Trait[] => {
      const holds = countsIn(lab, conventions, stdout ?? '').has(path);
      return stdout === undefined
        ? []
        : [{ name, holds, words: `${holds ? 'lists' : 'omits'} ${name.replace('-', ' ')}` }];
    };
    const traits = [
      ...trait('directories', ordinary, 'b'),
      ...trait('symlinks', hasLinks ? ordinary : undefined, 'd'),
      ...trait('special-files', latest, 'b'),
    ];
    const unlisted = traits.flatMap(({ name, holds }) =>
      holds || options.require.includes(name) ? [] : (TYPES[name] ?? []),
    );
    const check = listCheck(conventions, unlisted, options);
    const oracleCheck = checkOfOracle(
      { tool: oracleScript('lister', ['tree']) },
      listCheck(ORACLE_CONVENTIONS, [], { omits: [], followsLinks: false }),
    );
    return {
      checks: [check],
      oracleCheck,
      cases: eachCheck([check, oracleCheck]),
      traits: [...traits, ...specials.traits],
      without: [...uncarried(conventions), ...specials.without, ...omissionsOf(options)],
      notChecked: notCheckedOf(options),
    };
  },
};
