import type { Problem } from '../case/problem.js';
import type { Bytes } from '../tree/bytes.js';
import { type Difference, differences, proofOf } from '../tree/differences.js';
import { isAtOrBelow, joinPath } from '../tree/paths.js';
import { showName } from '../tree/show.js';
import { BASE_TIME, byPath, directory, type Entry, isFile, type Tree, toTree } from '../tree/tree.js';
import { STATE, type Stage } from './stage.js';

const under = (root: Bytes, tree: Tree, mode = 0o755): Entry[] => [
  { ...directory(0, root), mode },
  ...tree.map((entry) => ({ ...entry, path: joinPath(root, entry.path) })),
];

/** Everything in the case's folders, but for the temporary one. A tool knows of the second device only if it was given a path there. */
export async function readFolder({ box, usesSecondDevice }: Stage): Promise<Tree> {
  const elsewhere = usesSecondDevice ? await box.scan('/.') : [];
  const scanned = [
    ...(await box.scan('.')),
    ...elsewhere.map((entry) => ({ ...apart(entry, 1), path: `/${entry.path}` })),
  ];
  return toTree(scanned.filter(({ path }) => path !== '' && path !== '/' && !isAtOrBelow(path, 'tmp')));
}

/** Each tree numbers its inodes from 1, so those of the nth further one are moved out of the way. */
const apart = (entry: Entry, nth: number): Entry =>
  isFile(entry) ? { ...entry, inode: entry.inode + nth * 2 ** 28 } : entry;

const besideRoot = (stage: Stage): Entry[] => [
  ...stage.surroundings,
  ...[...stage.fixtures].flatMap(([path, tree], index) => under(path, tree).map((entry) => apart(entry, index + 1))),
];

/** All that was put in the case's folder, as `readFolder` would give it. */
export const expectedFolder = (stage: Stage): Tree =>
  toTree([...under(stage.root, stage.layout?.tree ?? []), ...besideRoot(stage)]);

function retimed(source: Tree, found: Tree, shift: number): Difference | undefined {
  const entry = source.find(
    (one) => isFile(one) && (byPath(found).get(one.path)?.mtime ?? BASE_TIME) !== (one.mtime ?? BASE_TIME) + shift,
  );
  if (!entry) return undefined;
  const { path } = entry;
  const like = { ...entry, mtime: (entry.mtime ?? BASE_TIME) + shift };
  return {
    what: 'mtime',
    paths: [path],
    like,
    expected: `${showName(path)} keeps its mtime`,
    actual: `${showName(path)} was written to or touched`,
  };
}

function changeOfSource(stage: Stage, found: Tree, who: string): Problem | undefined {
  const { layout, root, conditions } = stage;
  const source = under(root, layout?.tree ?? [], conditions['private-root'] ? 0o700 : 0o755);
  const change = differences(source, found)[0] ?? retimed(source, found, layout?.mtimeShift ?? 0);
  if (!change) return undefined;
  const relative = (path: Bytes): Bytes => path.slice(root.length + 1);
  const after = found
    .filter(({ path }) => path !== root)
    .map((entry) => ({ ...entry, path: relative(entry.path), mtime: undefined }));
  return {
    clause: 'source-changed',
    statement: `${who} changes its input`,
    expected: change.expected,
    actual: change.actual,
    dataLoss: change.what === 'missing' || change.what === 'content',
    paths: change.paths.map(relative),
    ...(byPath(found).get(root)?.type === 'directory' && {
      beside: { tree: after, labels: ['before the run', 'after it'] },
    }),
    proof: proofOf(change),
  };
}

/** What a run did to its input, or to the rest of its case's folder. With `spared`, the input is not looked at. */
export async function trespassOf(stage: Stage, who: string, spared: boolean): Promise<Problem | undefined> {
  const found = (await readFolder(stage)).filter(
    ({ path }) => ![stage.out, 'pack', STATE].some((open) => isAtOrBelow(path, open)),
  );
  const isSource = ({ path }: Entry): boolean => isAtOrBelow(path, stage.root);
  const changed = spared ? undefined : changeOfSource(stage, found.filter(isSource), who);
  if (changed) return changed;
  const beside = toTree(besideRoot(stage));
  const [touched] = differences(
    beside,
    found.filter((entry) => !isSource(entry)),
  );
  return (
    touched && {
      clause: 'outside-touched',
      statement: `${who} touches something outside the paths that it was given`,
      expected: touched.expected,
      actual: touched.actual,
      dataLoss: touched.what === 'missing' || touched.what === 'content',
      proof: proofOf(touched),
    }
  );
}
