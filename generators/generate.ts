import { Arbitrary, type Random, Stream, Value } from 'fast-check';
import { depthOf, plainName } from '../src/tree/paths.js';
import { directory, file, symlink, type Tree } from '../src/tree/tree.js';
import { Draft } from './draft.js';
import { type Feature, has, strip } from './feature.js';
import { addMeeting, meetingsOf } from './meetings.js';
import type { Profile } from './profiles.js';
import { type Position, positionOf, randomOf, TURNS } from './seeds.js';
import { smallerTrees } from './smaller.js';

/** Every planned meeting of two features comes up within this many rounds. */
export const MEETING_ROUNDS = 6;

function addPlainTree(draft: Draft, { directories, depth, nameLength }: Profile): void {
  for (let count = draft.int(...directories); count > 0; count--) {
    // Building on the newest directory makes chains, and on any other makes forks.
    const chosen = draft.int(0, depth) > 1 ? (draft.places.at(-1) ?? '') : draft.place();
    const name =
      nameLength && draft.int(0, 1) ? plainName(draft.int(0, 25)).repeat(draft.int(3, nameLength)) : undefined;
    draft.places.push(draft.folder(depthOf(chosen) < depth ? chosen : '', name).path);
  }
  for (let count = draft.int(1, 5); count > 0; count--) draft.file();
}

/** Adds this tree's share of the planned meetings. Trees that run alone have none. */
function addMeetings(draft: Draft, { features, excluded }: Profile, { slot, turn }: Position): void {
  if (features[slot]?.alone) return;
  const { rows } = meetingsOf(features);
  const hosts = features.filter(({ alone }) => !alone);
  const first = (turn % MEETING_ROUNDS) * hosts.length + hosts.indexOf(features[slot] as Feature);
  for (let index = first; index < rows.length; index += MEETING_ROUNDS * hosts.length) {
    const allowed = rows[index]?.filter(({ name }) => !excluded.some((feature) => feature.name === name)) ?? [];
    if (allowed.length > 1) addMeeting(draft, allowed);
  }
}

/** Each tree has a few features only (swarm testing), so that one bug does not hide the others in every tree. */
function draw(random: Random, profile: Profile, position: Position): Tree {
  const { features, excluded, always } = profile;
  const draft = new Draft(random, profile.longestPath, position.slot);
  const lead = features[position.slot];
  draft.round = position.round;
  addPlainTree(draft, profile);
  for (let count = draft.pick([0, 1, 1, 2, 2, 3]); count > 0; count--) {
    const feature = draft.pick(features);
    draft.turn = draft.int(0, TURNS - 1);
    if (!excluded.includes(feature)) feature.add(draft);
  }
  addMeetings(draft, profile, position);
  draft.leads = true;
  draft.turn = position.turn;
  if (lead && !excluded.includes(lead)) lead.add(draft);
  for (const feature of always) if (!has(draft.finish(), feature)) feature.add(draft);
  return strip(draft.finish(), excluded);
}

/** What a feature adds to a tree that it leads, and nothing else. It is of a round that has no bulky variants. */
export function exampleOf(feature: Feature): Tree {
  const draft = new Draft(randomOf(1), 1000, 0);
  draft.leads = true;
  draft.round = MEETING_ROUNDS;
  feature.add(draft);
  return draft.finish();
}

export class TreeArbitrary extends Arbitrary<Tree> {
  constructor(private readonly profile: Profile) {
    super();
  }

  generate(random: Random): Value<Tree> {
    const position = positionOf(random.nextInt(0, 2 ** 31 - 1), this.profile.features.length);
    return new Value(draw(random, this.profile, position), undefined);
  }

  canShrinkWithoutContext(value: unknown): value is Tree {
    return (
      Array.isArray(value) && value.every((entry) => typeof entry?.path === 'string' && typeof entry.id === 'number')
    );
  }

  shrink(tree: Tree): Stream<Value<Tree>> {
    return new Stream(smallerTrees(tree, this.profile.features))
      .filter((smaller) => !this.profile.excluded.some((feature) => has(smaller, feature)))
      .map((smaller) => new Value(smaller, undefined));
  }
}

/** One of each common type. It has the seed 0, and every campaign that waits for the clock does so on it. */
export const PROBE_TREE: Tree = [file(1, 'a', '1'), directory(2, 'b'), file(3, 'b/c', '2'), symlink(4, 'd', 'a')];

export function treeOf(seed: number, profile: Profile): Tree {
  if (seed === 0) return strip(PROBE_TREE, profile.excluded);
  return draw(randomOf(seed), profile, positionOf(seed, profile.features.length));
}
