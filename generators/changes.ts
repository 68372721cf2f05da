import { type Arbitrary, array, constant, constantFrom, nat, oneof, record, tuple } from 'fast-check';
import { ROOT } from '../src/case/case.js';
import { type Change, type History, type Place, REWRITES, TIMES } from '../src/case/changes.js';
import type { Bytes } from '../src/tree/bytes.js';
import { below, newestFirst } from '../src/tree/edit.js';
import { nameOf, parentOf, plainName } from '../src/tree/paths.js';
import { byPath, type Entry, isDirectory, isFile, isSymlink, type Tree } from '../src/tree/tree.js';
import type { Draft } from './draft.js';
import { filler } from './features/sizes.js';

/** The entries that a history is about. They are few, so that several changes fall on one of them. */
class Cast {
  constructor(
    private readonly draft: Draft,
    private readonly tree: Tree,
    private readonly entries: readonly Entry[],
  ) {}

  pick(choice: number, test: (entry: Entry) => boolean = () => true): Entry {
    const fitting = this.entries.filter(test);
    const among = fitting.length > 0 ? fitting : this.entries;
    return among[choice % among.length] as Entry;
  }

  parentOf({ path }: Entry): number {
    return byPath(this.tree).get(parentOf(path))?.id ?? ROOT;
  }

  inside(entry: Entry): Entry | undefined {
    const inner = below(this.tree, entry);
    return inner.find(isDirectory) ?? inner[0];
  }

  /** A new name beside an entry, or in it if it is a directory and `enter` says so. */
  near(entry: Entry, enter = false, name?: Bytes): Place {
    const parent = enter && isDirectory(entry) ? entry.id : this.parentOf(entry);
    return { in: parent, name: name ?? `${this.draft.plainName(parent === ROOT ? '' : entry.path)}n` };
  }

  newId(): number {
    return this.draft.newId();
  }
}

/** Changes that belong together, for one step or for several in a row. */
type Scene = (cast: Cast) => Change[][];

const choice = nat(999);
const TYPES = ['file', 'directory', 'symlink', 'file', 'directory', 'symlink', 'fifo'] as const;
const isOfType = (type: string) => (entry: Entry) => entry.type === type;

const making = (cast: Cast, op: (typeof TYPES)[number], at: Place, other: number): Change =>
  op === 'symlink'
    ? { op, at, made: cast.newId(), entry: other % 4 ? cast.pick(other).id : undefined }
    : { op, at, made: cast.newId() };

/** One step's changes, from two choices of an entry and whatever else is drawn. */
const scene = <T>(
  drawn: Arbitrary<T>,
  changes: (cast: Cast, first: number, second: number, value: T) => Change[],
): Arbitrary<Scene> =>
  tuple(choice, choice, drawn).map(([first, second, value]) => (cast) => [changes(cast, first, second, value)]);

const nothing = constant(undefined);
const anyType = constantFrom(...TYPES);
const anyRewrite = constantFrom(...(Object.keys(REWRITES) as (keyof typeof REWRITES)[]));

const edits = scene(
  record({
    how: anyRewrite,
    time: constantFrom(undefined, undefined, undefined, undefined, ...TIMES),
  }),
  (cast, first, _, drawn) => [{ op: 'edit', entry: cast.pick(first, isFile).id, ...drawn }],
);

/** A link's new target is much like its old one. */
const retargets = scene(anyRewrite, (cast, first, _, how) => [
  { op: 'edit', entry: cast.pick(first, isSymlink).id, how },
]);

const metadata = oneof(
  scene(constantFrom(0o600, 0o755, 0o644, 0o640, 0o444), (cast, first, _, mode) => [
    { op: 'chmod', entry: cast.pick(first, (entry) => !isSymlink(entry)).id, mode },
  ]),
  scene(constantFrom('touch', 'xattr'), (cast, first, _, op) => [{ op, entry: cast.pick(first).id }]),
);

const additions = scene(anyType, (cast, first, second, op) => {
  const added = making(cast, op, cast.near(cast.pick(first), second % 2 === 0), second);
  const filled = op === 'directory' && second % 3 > 0 && 'made' in added;
  return filled ? [added, making(cast, 'file', { in: added.made, name: 'a' }, 0)] : [added];
});

const removals = scene(nothing, (cast, first) => [{ op: 'remove', entry: cast.pick(first).id }]);

/** Each type into each type, its own too: a retargeted link, or a file replaced by a new or an older one. */
const replacements = oneof(
  {
    weight: 5,
    arbitrary: tuple(choice, choice, anyType, anyType).map(
      ([first, second, from, to]): Scene =>
        (cast) => {
          const entry = cast.pick(first, isOfType(from));
          // Few trees have a FIFO, so an earlier step makes one.
          const types = entry.type === from ? [to] : [from, to];
          return types.map((type) => [making(cast, type, { of: entry.id }, second)]);
        },
    ),
  },
  {
    weight: 1,
    arbitrary: scene(constantFrom(undefined, 'older'), (cast, first, second, time) => {
      const entry = second % 2 ? cast.pick(second, isFile).id : undefined;
      return [{ op: 'file', entry, made: cast.newId(), at: { of: cast.pick(first, isFile).id }, time }];
    }),
  },
);

const hardLinks = scene(nothing, (cast, first, second) => {
  const other = cast.pick(second, isFile);
  const at = second % 2 ? { of: other.id } : cast.near(other);
  return [{ op: 'link', entry: cast.pick(first, isFile).id, made: cast.newId(), at }];
});

const renames = scene(constantFrom('beside', 'into', 'onto', 'onto', 'case'), (cast, first, second, where) => {
  const entry = cast.pick(first, first % 2 ? isDirectory : undefined);
  const other = cast.pick(second, (one) => one !== entry && (where !== 'into' || isDirectory(one)));
  const capitalised = nameOf(entry.path).replace(/[a-z]/, (letter) => letter.toUpperCase());
  const at = {
    beside: cast.near(entry),
    into: cast.near(other, true, nameOf(entry.path)),
    onto: { of: other.id },
    case: cast.near(entry, false, capitalised),
  }[where];
  return [{ op: 'move', entry: entry.id, at }];
});

/** Renames that depend on each other: a swap, a place that is taken over, a directory that is emptied and replaced. */
const shuffles = scene(constantFrom('swap', 'succeed', 'evacuate'), (cast, first, second, sort) => {
  const entry = cast.pick(first, first % 3 ? isDirectory : undefined);
  const other = cast.pick(
    second,
    (one) => one !== entry && one.type === entry.type && !one.path.startsWith(`${entry.path}/`),
  );
  const leaving = sort === 'evacuate' ? (cast.inside(entry) ?? entry) : entry;
  const changes: Change[] = [
    { op: 'move', entry: leaving.id, at: cast.near(entry) },
    { op: 'move', entry: other.id, at: { of: entry.id } },
  ];
  return sort === 'swap' ? [...changes, { op: 'move', entry: entry.id, at: { of: other.id } }] : changes;
});

/** An entry goes, and one run later it is back, or something else is in its place. */
const returns = tuple(choice, anyType, constantFrom('remove', 'copy', 'rename')).map(
  ([first, op, sort]): Scene =>
    (cast) => {
      const entry = cast.pick(first, sort === 'copy' ? isFile : undefined);
      const at = { of: entry.id };
      if (sort === 'remove') return [[{ op: 'remove', entry: entry.id }], [making(cast, op, at, first)]];
      const away: Change = { op: 'move', entry: entry.id, at: cast.near(entry) };
      const home = cast.near(entry, false, nameOf(entry.path));
      return [
        [away],
        [
          sort === 'copy'
            ? { op: 'file', entry: entry.id, made: cast.newId(), at: home }
            : { op: 'move', entry: entry.id, at: home },
        ],
      ];
    },
);

const weighted = (weight: number, arbitrary: Arbitrary<Scene>): { weight: number; arbitrary: Arbitrary<Scene> } => ({
  weight,
  arbitrary,
});

const anyScene = oneof(
  { depthSize: 0 },
  weighted(7, edits),
  weighted(2, retargets),
  weighted(3, metadata),
  weighted(2, additions),
  weighted(2, removals),
  weighted(5, replacements),
  weighted(1, hardLinks),
  weighted(4, renames),
  weighted(2, shuffles),
  weighted(1, returns),
);

const MOST_STEPS = 3;

const scenes = array(tuple(constantFrom(0, 0, 0, 1, 1, 2), anyScene), { minLength: 1, maxLength: 4, size: 'max' });

/** Adds a few plain entries of each type, so that every change finds something to work on. */
function addProps(draft: Draft): Entry[] {
  const outer = draft.directory();
  const inner = draft.folder(outer.path);
  const target = draft.file(draft.pick([outer.path, parentOf(outer.path)]));
  const link = draft.linkTo(draft.pick([target, target, inner]).path);
  return [
    outer,
    inner,
    target,
    link,
    // Some tools update a file block by block.
    draft.file(outer.path, undefined, { data: filler(draft.content(), 9000) }),
    draft.file(outer.path),
    draft[draft.pick(['directory', 'folder'] as const)](parentOf(outer.path)),
  ];
}

const DISTINCT_TYPES = [...new Set(TYPES)];
const TYPE_PAIRS = DISTINCT_TYPES.flatMap((from) =>
  DISTINCT_TYPES.filter((to) => to !== from).map((to) => ({ from, to })),
);

/**
 * Chance can take hundreds of trees to turn a FIFO into a link. So the first trees of a round each have
 * one change of type, and the next has a file that goes and comes back.
 */
function plannedChanges(slot: number, cast: Cast): Change[][] {
  if (slot > TYPE_PAIRS.length) return [];
  const made = cast.newId();
  const at = { in: ROOT, name: `t${plainName(slot)}n` };
  const pair = TYPE_PAIRS[slot];
  if (pair) return [[{ op: pair.from, at, made }], [{ op: pair.to, at: { of: made }, made: cast.newId() }]];
  return [[{ op: 'file', at, made }], [{ op: 'remove', entry: made }], [{ op: 'file', at, made: cast.newId() }]];
}

/** One to three later runs, with a few changes before each. */
export function drawHistory(draft: Draft): History {
  // The newest entries are those of the leading feature.
  const featured = newestFirst(draft.finish()).slice(0, 4);
  if (featured.length === 0) return [[{ op: 'file', made: draft.newId(), at: { in: ROOT, name: 'a' } }]];
  const props = addProps(draft);
  const cast = new Cast(draft, draft.finish(), [...featured, ...props]);
  const history = plannedChanges(draft.slot, cast);
  for (const [start, drawn] of draft.draw(scenes))
    drawn(cast).forEach((changes, index) => {
      const step = Math.min(start + index, MOST_STEPS - 1);
      while (history.length <= step) history.push([]);
      history[step]?.push(...changes);
    });
  return history;
}
