import type { Case } from '../../case/case.js';
import type { Problem } from '../../case/problem.js';
import { type Outcome, succeeded } from '../../host/outcome.js';
import type { Bytes } from '../../tree/bytes.js';
import { sameContent, sizeOf } from '../../tree/content.js';
import { type Difference, differences, proofOf } from '../../tree/differences.js';
import { isAtOrBelow, isBelow, nameOf } from '../../tree/paths.js';
import { quoteBytes, showComplaint, showName } from '../../tree/show.js';
import { type File, filesOf, type Tree } from '../../tree/tree.js';
import { COPY_TRAITS } from '../copy/traits.js';

/** What one of the two commands did. `left` is all that is in the case's folder afterwards. */
export interface Side {
  readonly outcome: Outcome;
  readonly left: Tree;
}

const ON_DISK: Readonly<Record<Difference['what'], string>> = {
  renamed: 'An entry ends up under another path than with the oracle',
  missing: 'An entry is missing that the oracle leaves',
  extra: 'An entry is left that the oracle does not leave',
  type: 'An entry ends up with another type than with the oracle',
  content: 'A file ends up with another content than with the oracle',
  target: 'A symlink ends up with another target than with the oracle',
  mode: 'An entry ends up with another mode than with the oracle',
  mtime: 'An entry ends up with another mtime than with the oracle',
};

export const METADATA = COPY_TRAITS.filter(({ name }) => ['hard-links', 'xattrs', 'acls'].includes(name));

function firstDifferingLines(expected: Bytes, actual: Bytes): [Bytes | undefined, Bytes | undefined, number] {
  const [wanted = [], found = []] = [expected, actual].map((text) => text.split(/(?<=[\n\0])/));
  const line = Math.max(
    0,
    [...wanted, ''].findIndex((one, index) => one !== found[index]),
  );
  return [wanted[line], found[line], line];
}

function ofStdout(oracle: Side, tool: Side, { tree }: Case): Problem {
  const [wanted, found, line] = firstDifferingLines(oracle.outcome.stdout, tool.outcome.stdout);
  const show = (text: Bytes | undefined): string =>
    (text ? quoteBytes(text, 200) : 'nothing') + (line > 0 ? ` as line ${line + 1}` : '');
  const mentioned = tree.filter(({ path }) => path.length > 2 && [wanted, found].some((text) => text?.includes(path)));
  const paths = mentioned.map(({ path }) => path).sort((a, b) => b.length - a.length);
  // Two lines that are written in other ways, as "12K" and "12.0K" are, point at one line of the program.
  const [form, otherForm] = [wanted, found].map((text) =>
    /^[^\s\0]*\d[^\s\0]*(?=\t| )/.exec(text ?? '')?.[0].replace(/\d+/g, '0'),
  );
  return {
    mechanism: form && otherForm && form !== otherForm ? `${otherForm} for ${form}` : undefined,
    clause: 'stdout',
    statement: 'The tool prints something else than the oracle',
    expected: show(wanted),
    actual: show(found),
    paths: paths.length > 0 ? paths.slice(0, 2) : undefined,
    proof: { by: 'outputs', same: true },
  };
}

/** A content that was there at the start, that the oracle still has somewhere, and that the tool has nowhere. */
function dataLossOf(tree: Tree, oracle: Side, tool: Side): Problem | undefined {
  const holderOf = ({ left }: Side, { data }: File): File | undefined =>
    filesOf(left).find((other) => sameContent(other.data, data));
  for (const original of filesOf(tree)) {
    const kept = sizeOf(original.data) > 0 && !holderOf(tool, original) && holderOf(oracle, original);
    if (!kept) continue;
    // Much else may differ too. The finding shows the place where the oracle has the data.
    const instead = tool.left.filter(({ path }) => path === kept.path);
    const [difference] = differences([kept], instead);
    if (!difference) continue;
    return {
      clause: difference.what,
      detail: 'data loss',
      dataLoss: true,
      statement: 'Data is destroyed that the oracle keeps',
      expected: `${showName(kept.path)} holds ${quoteBytes(kept.data)}`,
      actual: difference.actual,
      paths: [original.path],
      proof: proofOf(difference),
    };
  }
  return undefined;
}

/** A complaint without the names in it. Two failures with one complaint tend to come from one line of the program. */
function gistOf({ stderr }: Outcome, { tree }: Case): string | undefined {
  const names = new Set(tree.map(({ path }) => nameOf(path)));
  const line = stderr.split('\n').find((one) => /[a-z]{3}/.test(one)) ?? '';
  const unquoted = line.replace(/^\S+: /, '').replace(/\$?'[^']*'|"[^"]*"|\xe2\x80\x98.*?\xe2\x80\x99/g, ' ');
  const words = unquoted.split(/[\s:,()]+/).filter((word) => /^[A-Za-z][a-z-]+$/.test(word) && !names.has(word));
  return words.slice(0, 12).join(' ').toLowerCase() || undefined;
}

function ofSuccess(oracle: Side, tool: Side, subject: Case): Problem {
  const common = { expected: `exit status ${oracle.outcome.code}`, actual: `exit status ${tool.outcome.code}` };
  const complaining = succeeded(tool.outcome) ? oracle : tool;
  const detail = subject.operands ? gistOf(complaining.outcome, subject) : undefined;
  if (complaining === oracle)
    return {
      ...common,
      detail,
      clause: 'success',
      statement: 'The tool succeeds where the oracle fails',
      proof: { by: 'status', fails: true },
    };
  return {
    ...common,
    detail,
    clause: 'refusal',
    severity: 'refusal',
    statement: 'The tool fails where the oracle succeeds',
    proof: { by: 'status' },
  };
}

function onDisk(oracle: Side, tool: Side, root: Bytes): Problem[] {
  if (oracle.left === tool.left) return [];
  const relative = (paths: readonly Bytes[]): Bytes[] =>
    paths.map((path) => (isBelow(path, root) ? path.slice(root.length + 1) : path.replace(/^\/?[^/]*\/?/, '')));
  const found = differences(oracle.left, tool.left).map((difference): Problem => {
    const { what, expected, actual, paths } = difference;
    return {
      clause: what,
      statement: ON_DISK[what],
      expected,
      actual,
      paths: relative(paths),
      proof: proofOf(difference),
    };
  });
  if (found.length > 0) return found;
  return METADATA.flatMap(({ name, words, lost }): Problem[] => {
    const loss = lost(oracle.left, tool.left);
    if (!loss) return [];
    const { path } = loss.entry;
    const statement = `The tool leaves other ${words} than the oracle`;
    return [
      {
        clause: name,
        trait: true,
        statement,
        expected: `${words} as the oracle leaves them`,
        actual: `they differ at ${showName(path)}`,
        paths: relative([path]),
        proof: loss.proof('', root),
      },
    ];
  });
}

/** How the tool's result differs from the oracle's: whether it succeeds, what it leaves, what it prints, and its very status. */
export function disagreements(oracle: Side, tool: Side, subject: Case, root: Bytes): Problem[] {
  const left = onDisk(oracle, tool, root);
  const lost = left.length > 0 ? dataLossOf(subject.tree, oracle, tool) : undefined;
  const [first] = left;
  const problems: Problem[] = [];
  if (lost) problems.push(lost);
  else if (succeeded(oracle.outcome) !== succeeded(tool.outcome)) problems.push(ofSuccess(oracle, tool, subject));
  else {
    problems.push(...(subject.operands ? left.slice(0, 1) : left));
    if (oracle.outcome.stdout !== tool.outcome.stdout) problems.push(ofStdout(oracle, tool, subject));
    if (problems.length === 0 && oracle.outcome.code !== tool.outcome.code) {
      const { code } = oracle.outcome;
      const statement = 'The tool fails with another exit status than the oracle';
      problems.push({
        clause: 'status',
        severity: 'minor',
        mechanism: `status ${tool.outcome.code}`,
        statement,
        expected: `exit status ${code}`,
        actual: `exit status ${tool.outcome.code}`,
        proof: { by: 'status', exactly: code },
      });
    }
  }
  if (problems.length === 0) return [];
  const complainer = tool.outcome.stderr || !oracle.outcome.stderr ? 'tool' : 'oracle';
  const output = showComplaint({ tool, oracle }[complainer].outcome.stderr);
  const drawn = ({ left: tree }: Side): Tree => {
    const own = tree.filter(({ path }) => !/^(decoy|via|twin|\/.*)(\/|$)/.test(path));
    const isTreeAlone = own.every(({ path }) => isAtOrBelow(path, root));
    return isTreeAlone
      ? own.filter(({ path }) => path !== root).map((entry) => ({ ...entry, path: entry.path.slice(root.length + 1) }))
      : own;
  };
  const beside: Problem['beside'] = first && {
    first: drawn(oracle),
    tree: drawn(tool),
    labels: ['after the oracle', 'after the tool'],
  };
  return problems.map((problem) => ({ ...problem, output, outputOf: complainer, beside }));
}
