import type { Bytes } from '../src/tree/bytes.js';
import { childrenOf, depthOf, parentOf } from '../src/tree/paths.js';
import { cached, type Entry, type File, type Tree } from '../src/tree/tree.js';
import type { Draft } from './draft.js';
import type { Feature } from './feature.js';
import { filler } from './features/sizes.js';

// Some bugs need two features on one entry, such as a file that is both empty and hidden. Chance
// almost never makes that, so the entries are planned: every two features that can meet do so once.

export type Axis = 'name' | 'content' | 'size' | 'mode' | 'type' | 'links' | 'place';

/** What an entry is to be. */
interface Plan extends Partial<Pick<File, 'data' | 'mode' | 'mtime' | 'xattr'>> {
  readonly name?: Bytes;
  readonly size?: number;
  readonly target?: Bytes;
  readonly linked?: boolean;
  readonly empty?: boolean;
}

/** A feature's share in an entry. An entry takes one part from each axis at most. */
export interface Part {
  readonly axis: Axis;
  /** The only type of entry that can have it. */
  readonly type?: Entry['type'];
  /** Another axis that it leaves no room for. */
  readonly excludes?: Axis;
  give(draft: Draft, parent: Bytes): Plan;
  /** For a place: the directory that the entry goes in. */
  parent?(draft: Draft): Bytes;
  /** The entries that have it, where those are more than the feature's bearers. */
  bearers?(tree: Tree): readonly Entry[];
}

interface Place {
  holds(entry: Entry, tree: Tree): boolean;
}

/** A feature or a place, with its part. */
type Choice = { readonly name: string; readonly part: Part } & (Pick<Feature, 'bearers'> | Place);

const DEEP = 7;

const place = (name: string, parent: Part['parent'], holds: Place['holds']): Choice => ({
  name,
  part: { axis: 'place', parent, give: () => ({}) },
  holds,
});

function deepDirectory(draft: Draft): Bytes {
  let { path } = draft.directory('');
  while (depthOf(path) < DEEP - 1) ({ path } = draft.directory(path));
  return path;
}

const isAtEnd = (entry: Entry, tree: Tree): boolean => {
  const siblings = childrenOf(tree).get(parentOf(entry.path));
  return siblings?.[0] === entry || siblings?.at(-1) === entry;
};

const TOP = place(
  'at-the-top',
  () => '',
  ({ path }) => !path.includes('/'),
);

const PLACES = [
  TOP,
  place('far-down', deepDirectory, ({ path }) => path.length > 2 * DEEP && depthOf(path) >= DEEP),
  // Alone in its directory, an entry is both its first and its last.
  place('first-or-last', (draft) => draft.directory().path, isAtEnd),
];

function canMeet({ part: a }: Choice, { part: b }: Choice): boolean {
  const typesAgree = a.type === undefined || b.type === undefined || a.type === b.type;
  return a.axis !== b.axis && typesAgree && a.excludes !== b.axis && b.excludes !== a.axis;
}

/** The planned entries of a profile. */
export interface Meetings {
  readonly choices: readonly Choice[];
  /** Each pair that can meet, as `first * choices.length + second`. */
  readonly pairs: readonly number[];
  /** One entry for each row. Together they have every pair. */
  readonly rows: readonly (readonly Choice[])[];
}

/** A greedy covering design: each row starts from a pair that is still open, and takes in what closes others. */
function rowsCovering(choices: readonly Choice[], pairs: readonly number[]): Choice[][] {
  const count = choices.length;
  const key = (a: number, b: number): number => (a < b ? a * count + b : b * count + a);
  const fits = new Uint8Array(count * count);
  for (const pair of pairs) fits[pair] = 1;
  const open = fits.slice();
  const firstOther = choices.findIndex(({ part }) => part.axis !== 'name');
  // The tree that a name leads has it at the top, and a second one would clash with that in a pool.
  for (let name = 0; name < firstOther; name++) open[key(name, choices.indexOf(TOP))] = 0;
  const rows: Choice[][] = [];
  for (const pair of pairs) {
    if (!open[pair]) continue;
    const first = Math.floor(pair / count);
    const row = [first, pair % count];
    for (let step = 0; step < count - firstOther; step++) {
      const other = firstOther + ((step + rows.length) % (count - firstOther));
      if (open[key(first, other)] && row.every((chosen) => fits[key(chosen, other)])) row.push(other);
    }
    for (const a of row) for (const b of row) open[key(a, b)] = 0;
    rows.push(row.map((index) => choices[index] as Choice));
  }
  return rows;
}

export const meetingsOf = cached((features: readonly Feature[]): Meetings => {
  const parts = features.flatMap(({ name, part, bearers }) =>
    part ? [{ name, part, bearers: part.bearers ?? bearers }] : [],
  );
  const choices = [
    ...parts.filter(({ part }) => part.axis === 'name'),
    ...parts.filter(({ part }) => part.axis !== 'name'),
    ...PLACES,
  ];
  const pairs: number[] = [];
  choices.forEach((first, a) => {
    for (let b = a + 1; b < choices.length; b++)
      if (canMeet(first, choices[b] as Choice)) pairs.push(a * choices.length + b);
  });
  return { choices, pairs, rows: rowsCovering(choices, pairs) };
});

/** Adds one entry that has all these parts. */
export function addMeeting(draft: Draft, row: readonly Choice[]): void {
  const parts = row.map(({ part }) => part);
  const parent = parts.find((part) => part.parent)?.parent?.(draft) ?? draft.room(draft.place(), []);
  const type = parts.find((part) => part.type)?.type ?? 'file';
  const plan: Plan = Object.assign({}, ...parts.map((part) => part.give(draft, parent)));
  const { name, size, target = 'missing', linked, empty, ...details } = plan;
  if (name !== undefined && draft.room(parent, [name]) !== parent) return void addMeeting(draft, row);
  if (type === 'symlink') return void draft.link(target, parent, name);
  if (type === 'directory') return void draft[empty ? 'directory' : 'folder'](parent, name, details);
  if (type !== 'file') return void draft.put(parent, name, (id, path) => ({ type, id, path, mode: 0o644 }));
  const start = details.data ?? draft.content();
  const {
    id: _,
    path: __,
    ...made
  } = draft.file(parent, name, { ...details, data: size ? filler(start, size) : start });
  if (linked) draft.file('', undefined, made);
}

/** The pairs that meet on some entry of a tree. `present` names the features that the tree has. */
export function pairsIn(tree: Tree, { choices }: Meetings, present: ReadonlySet<string>): number[] {
  const borne = new Map<Entry, number[]>();
  const pairs: number[] = [];
  // Every entry has a place, and places come last. So they are looked for only where there is something to meet.
  const bearersOf = (choice: Choice): readonly Entry[] => {
    if ('holds' in choice) return [...borne.keys()].filter((entry) => choice.holds(entry, tree));
    return present.has(choice.name) ? choice.bearers(tree) : [];
  };
  choices.forEach((choice, index) => {
    for (const entry of bearersOf(choice)) {
      const earlier = borne.get(entry);
      if (!earlier) borne.set(entry, [index]);
      for (const other of earlier ?? []) pairs.push(other * choices.length + index);
      earlier?.push(index);
    }
  });
  return pairs;
}
