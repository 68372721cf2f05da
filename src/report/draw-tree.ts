import { decodeTree } from '../tree/encoding.js';
import { grouped } from '../tree/numbers.js';
import type { Entry, Tree } from '../tree/tree.js';
import { describeEntry } from './describe-entry.js';
import { type Changes, changesOf, markDifference, type Span } from './difference.js';
import { foldTree, type Node } from './fold-tree.js';
import type { Evidence } from './schema.js';
import { counted, printable } from './text.js';

export interface Row {
  /** The branches to the left of it. */
  readonly guide: string;
  readonly spans: readonly Span[];
  /** Whether it differs from the other tree. */
  readonly differs: boolean;
  /** It is our own words, such as a count of folded entries, and not an entry. */
  readonly remark: boolean;
}

/** One tree, drawn. All its text is printable. */
export interface Drawing {
  readonly label: string;
  /** Stands before each row that differs, as in a diff. */
  readonly sign: '-' | '+';
  readonly rows: readonly Row[];
}

type Content = Omit<Row, 'guide'>;

const remark = (text: string, differs = false): Content => ({
  spans: [{ text, marked: false }],
  differs,
  remark: true,
});

function entryContent(entry: Entry, tree: Tree, other: Tree, changes: Changes): Content {
  const change = changes.get(entry);
  if (change?.kind !== 'edited') {
    const differs = change !== undefined;
    return { spans: [{ text: describeEntry(tree, entry).join(''), marked: differs }], differs, remark: false };
  }
  const theirs = describeEntry(other, change.partner, entry);
  const spans = describeEntry(tree, entry, change.partner).flatMap((part, at) =>
    markDifference(part, theirs[at] ?? ''),
  );
  return { spans, differs: true, remark: false };
}

function foldContent(node: Exclude<Node, { kind: 'entry' }>, changes: Changes): Content {
  const { length } = node.hidden;
  const differing = node.hidden.filter((entry) => changes.has(entry)).length;
  const what =
    node.kind === 'siblings'
      ? `${grouped(length)} more entries`
      : `${node.levels} levels of directories${length > node.levels ? `, ${grouped(length)} entries` : ''}`;
  return remark(`… ${what}${differing > 0 ? ` (${counted(differing, 'differs', 'differ')})` : ''}`, differing > 0);
}

function drawTree(tree: Tree, other: Tree | undefined): Row[] {
  if (tree.length === 0) return [{ guide: '', ...remark('(empty directory)') }];
  const changes: Changes = other ? changesOf(tree, other) : new Map();
  const draw = (nodes: readonly Node[], indent: string): Row[] =>
    nodes.flatMap((node, at) => {
      const last = at === nodes.length - 1;
      const content =
        node.kind === 'entry' ? entryContent(node.entry, tree, other ?? [], changes) : foldContent(node, changes);
      const below = node.kind === 'siblings' ? [] : draw(node.below, indent + (last ? '    ' : '│   '));
      return [{ guide: indent + (last ? '└── ' : '├── '), ...content }, ...below];
    });
  return draw(foldTree(tree, changes), '');
}

/** A finding's trees: the input at each run, and the two that were compared. Each has its difference from its neighbour marked. */
export function drawTrees(evidence: Evidence): Drawing[] {
  const inputs = [evidence.tree, ...(evidence.laterTrees ?? [])].flatMap((tree) => (tree ? [decodeTree(tree)] : []));
  const twin = evidence.twin && decodeTree(evidence.twin);
  const [first, second] = evidence.labels ?? ['tree', 'twin'];
  const expected = evidence.expectedTree && decodeTree(evidence.expectedTree);
  const compared = expected ?? inputs.at(-1);
  const ofInput = (tree: Tree, run: number): Drawing => {
    if (inputs.length > 1)
      return {
        label: `at run ${run + 1}`,
        sign: run > 0 ? '+' : '-',
        rows: drawTree(tree, inputs[run - 1] ?? inputs[1]),
      };
    return {
      label: expected ? 'before' : printable(first),
      sign: '-',
      rows: drawTree(tree, expected ? undefined : twin),
    };
  };
  return [
    ...inputs.map(ofInput),
    ...(expected ? [{ label: printable(first), sign: '-', rows: drawTree(expected, twin) } as const] : []),
    ...(twin ? [{ label: printable(second), sign: '+', rows: drawTree(twin, compared) } as const] : []),
  ];
}
