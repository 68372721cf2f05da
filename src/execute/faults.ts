import { type Case, ROOT } from '../case/case.js';
import type { Area, Fault, Site } from '../case/fault.js';
import type { Problem } from '../case/problem.js';
import { timelineOf } from '../case/timeline.js';
import type { Call, Injection, Trace } from '../host/calls.js';
import { type Outcome, succeeded } from '../host/outcome.js';
import { type Bytes, utf8 } from '../tree/bytes.js';
import { octal } from '../tree/differences.js';
import { below, byId } from '../tree/edit.js';
import { isAtOrBelow, joinPath } from '../tree/paths.js';
import { showComplaint, showName } from '../tree/show.js';
import type { Step } from '../tree/steps.js';
import { byPath, directory, type Entry, file, filesOf, isDirectory, isFile, type Tree } from '../tree/tree.js';
import type { Hit } from './log.js';
import { STATE, type Stage } from './stage.js';

/** The decoys that a race plants links to. They are in the case's folder, so nothing real can be reached. */
export const BAIT = 'bait';

const rootsOf = (stage: Stage): Record<Area, Bytes> => ({
  tree: stage.root,
  out: stage.out,
  state: STATE,
  archive: 'pack',
});

/** The tree that is staged, and then the others of the history: a destination still holds what they had. */
const treesOf = (stage: Stage, { tree, history }: Case): Tree[] => [
  stage.tree ?? tree,
  ...(history ? timelineOf(tree, history).map((moment) => moment.tree) : []),
];

function entryOf(id: number | undefined, stage: Stage, subject: Case): Entry | undefined {
  if (id === ROOT) return directory(ROOT, '');
  return treesOf(stage, subject).flatMap((tree) => byId(tree, id) ?? [])[0];
}

const within = (root: Bytes, path: Bytes): Bytes => (path ? joinPath(root, path) : root);
const CHANGING = new Set(['write', 'copy', 'truncate', 'sync', 'create', 'rename', 'remove', 'metadata']);

/** The calls of a traced run, each as the address that a fault would give it. */
export function sitesOf({ calls }: Trace, run: Pick<Site, 'command' | 'run'>, stage: Stage, subject: Case): Site[] {
  const roots = Object.entries(rootsOf(stage)) as [Area, Bytes][];
  const trees = treesOf(stage, subject);
  return calls.flatMap(({ call, path, type, writes }, index): Site[] => {
    const [area, root] = roots.find(([, top]) => isAtOrBelow(path, top)) ?? [];
    if (!area || !root) return [];
    const isMirrored = area === 'tree' || area === 'out';
    const entry =
      path === root
        ? ROOT
        : isMirrored
          ? trees.flatMap((tree) => byPath(tree).get(path.slice(root.length + 1)) ?? [])[0]?.id
          : undefined;
    const matches = (other: Bytes | undefined): boolean =>
      entry === undefined ? isAtOrBelow(other ?? '', root) : other === path;
    const occurrence = calls
      .slice(0, index + 1)
      .filter((other) => other.call === call && (matches(other.path) || matches(other.from))).length;
    return [{ ...run, call, area, entry, occurrence, type, writes: writes || CHANGING.has(call) }];
  });
}

/** Plants a decoy that looks like the victim, so that a tool which goes on by path finds the names that it expects. */
function swapSteps(victim: Entry, path: Bytes, stage: Stage): Step[] {
  const inner = below(stage.tree ?? [], victim).map((entry, index) => {
    const name = `it${entry.path.slice(victim.path.length)}`;
    return isDirectory(entry) ? directory(index + 2, name) : file(index + 2, name, 'secret');
  });
  stage.addFixture(
    BAIT,
    isDirectory(victim)
      ? [directory(1, 'it'), ...inner, file(inner.length + 2, 'it/~secret', 'secret')]
      : [file(1, 'it', 'secret')],
  );
  return [
    { op: 'remove', path },
    { op: 'symlink', path, target: `${utf8(stage.box.folder)}/${BAIT}/it` },
  ];
}

/** A fault in the runner's terms. Nothing if an entry that it needs has been shrunk away. */
export function injectionOf(fault: Fault, stage: Stage, subject: Case): Injection | undefined {
  const { effect, call, occurrence, lasting, errno = 'EIO' } = fault;
  const root = rootsOf(stage)[fault.area];
  const entry = entryOf(fault.entry, stage, subject);
  if (fault.entry !== undefined && !entry) return undefined;
  const site = { call, occurrence, lasting, path: within(root, entry?.path ?? ''), below: !entry };
  if (effect === 'error') return { ...site, effect, errno };
  if (effect === 'peek') return { ...site, effect, at: root };
  if (effect !== 'swap' && effect !== 'vanish') return { ...site, effect };
  const victim = entryOf(fault.victim, stage, subject);
  if (!victim?.path) return undefined;
  const path = within(root, victim.path);
  return {
    ...site,
    effect: 'change',
    steps: effect === 'swap' ? swapSteps(victim, path, stage) : [{ op: 'remove', path }],
  };
}

/** A file that others could read at the moment of a peek, though they cannot read what it is a copy of. */
function exposureIn(peeked: readonly Entry[], source: Tree): Problem | undefined {
  const isPrivate = (entry: Entry | undefined): boolean =>
    entry !== undefined && isFile(entry) && !(entry.mode & 0o044);
  const hasPrivateSource = ({ path }: Entry): boolean =>
    byPath(source).has(path)
      ? isPrivate(byPath(source).get(path))
      : filesOf(source).length > 0 && filesOf(source).every(isPrivate);
  const exposed = peeked.filter(isFile).find((entry) => !isPrivate(entry) && hasPrivateSource(entry));
  return (
    exposed && {
      statement: "A private file's copy can be read by others while it is being made",
      expected: 'mode 600 from the start',
      actual: `${showName(exposed.path)} has mode ${octal(exposed.mode)} for a while`,
      likely: 'The file is created with the default mode, and gets its own later. Create it with mode 600.',
    }
  );
}

/** Whether the tool took anything from the decoy after a link to it was swapped into the source. */
function theftIn(calls: readonly Call[]): Problem | undefined {
  const taken = calls.find(({ call, path, from = '' }) =>
    call === 'copy' ? isAtOrBelow(from, BAIT) : (call === 'read' || call === 'list') && isAtOrBelow(path, BAIT),
  );
  return (
    taken && {
      statement: 'The tool reads what the link points to',
      expected: 'nothing outside the tree is read',
      actual: `it ${taken.call === 'list' ? 'lists' : 'reads'} the decoy (${taken.syscall})`,
    }
  );
}

/** A tool that tries a call less often than this is pausing between its tries. */
const LEAST_PAUSE_MS = 200;

/**
 * Whether time ran out while the tool was trying a failing call again, with pauses. Backup tools do that for
 * minutes before they give up, so it is no hang. `calls` begins with the one that failed first.
 */
function isBackingOff({ lasting }: Fault, { end, ms }: Outcome, calls: readonly Call[]): boolean {
  const tries = calls.filter(({ call, path }) => call === calls[0]?.call && path === calls[0].path).length;
  return lasting === true && end === 'timeout' && tries > 1 && ms / tries > LEAST_PAUSE_MS;
}

/** What came of a fault in one run. Nothing if it did not fire, which proves nothing. */
export function hitOf(fault: Fault, outcome: Outcome, stage: Stage, subject: Case): Hit | undefined {
  const { calls = [], fired = -1, peeked = [] } = outcome.trace ?? {};
  const call = calls[fired];
  if (!call) return undefined;
  const { effect } = fault;
  // With no types in its listings, or with someone looking, a tool has no excuse to fail.
  const mayFail = effect !== 'unknown-type' && effect !== 'peek';
  const judges = {
    peek: () => exposureIn(peeked, stage.tree ?? []),
    swap: () => (fault.area === 'tree' ? theftIn(calls.slice(fired)) : undefined),
  };
  const hasFailed = !succeeded(outcome) && (outcome.end === 'exit' || outcome.end === 'signal');
  const earlier = calls.slice(0, fired).filter(({ syscall }) => syscall === call.syscall);
  return {
    call,
    nth: 1 + earlier.filter(({ path }) => path === call.path).length,
    earlier,
    stopped: mayFail && (hasFailed || isBackingOff(fault, outcome, calls.slice(fired))),
    complaint: showComplaint(outcome.stderr),
    victim: entryOf(fault.victim, stage, subject)?.path,
    problem: effect === 'peek' || effect === 'swap' ? judges[effect]() : undefined,
  };
}
