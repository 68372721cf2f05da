import type { Case } from '../case/case.js';
import type { Command, PathName, Tool } from '../execute/tool.js';
import { packagePath } from '../host/package.js';
import { shellWord } from '../host/shell.js';
import { cached, isUnreadable, PATH_MAX, type Tree } from '../tree/tree.js';
import type { Check, Suite } from './kind.js';

export const ORACLE_CHECK = 'oracle-check';

/** One of the scripts in oracles/, as a command. */
export const oracleScript = (name: string, takes: readonly PathName[], words = ''): Command => ({
  run: `bash ${shellWord(packagePath(`oracles/${name}.sh`))} ${words}`.trim(),
  takes,
  cwd: '/',
});

/** Whether any tool can be expected to read all of it. The margin is for the path of its root. */
export const isWithinReach = cached(
  (tree: Tree): boolean => !tree.some((entry) => isUnreadable(entry) || entry.path.length > PATH_MAX - 200),
);

/** Shows that a check asks nothing impossible, by putting a shell oracle through it. */
export const checkOfOracle = (oracle: Tool, check: Check): Check => ({
  name: ORACLE_CHECK,
  words: 'the shell oracle passes the same check',
  history: check.history,
  async run(lab, given) {
    const subject = check.history ? given : { ...given, history: undefined };
    return isWithinReach(subject.tree) ? check.run(lab.with(subject).using(oracle), subject) : [];
  },
});

/** Each check once. The first round has every feature, so the oracle's own check runs in that round alone. */
export const eachCheck = (
  checks: readonly Check[],
  conditions?: (round: number) => Case['conditions'],
): Suite['cases'] =>
  function* (pool, { round }) {
    const subject = { ...pool, conditions: { ...pool.conditions, ...conditions?.(round) } };
    for (const { name, history } of checks)
      if (name !== ORACLE_CHECK || round === 0)
        yield { ...subject, check: name, history: history ? pool.history : undefined };
  };
