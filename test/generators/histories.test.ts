import { expect, test } from 'vitest';
import { historyDimension } from '../../generators/dimensions/history.js';
import { treeOf } from '../../generators/generate.js';
import { PROFILES } from '../../generators/profiles.js';
import { treeSeeds } from '../../generators/seeds.js';
import { Space } from '../../generators/space.js';
import { timelineOf } from '../../src/case/timeline.js';
import { Stage } from '../../src/execute/stage.js';
import { probeAbilities } from '../../src/host/abilities.js';
import { withBox } from '../../src/host/box.js';
import { sameContent } from '../../src/tree/content.js';
import { differences } from '../../src/tree/differences.js';
import { byId } from '../../src/tree/edit.js';
import { treeProblem } from '../../src/tree/schema.js';
import { BASE_TIME, filesOf, toTree } from '../../src/tree/tree.js';

const [standard] = PROFILES;
const space = new Space([historyDimension], []);
const seedAt = treeSeeds(1, standard.features.length);
const cases = Array.from({ length: 500 }, (_, index) => space.make(treeOf(seedAt(index), standard), seedAt(index), 0));

test('500 histories reach every sort of change', () => {
  const reached = new Set(cases.flatMap((subject) => space.featuresIn(subject)));
  expect(space.catalogue.filter((feature) => !reached.has(feature)).map(({ name }) => name)).toEqual([]);
});

test('every later tree is valid, and an edit moves the mtime unless it is told not to', () => {
  for (const { tree, history } of cases) {
    const trees = timelineOf(tree, history).map((moment) => moment.tree);
    expect(trees.map(treeProblem).filter(Boolean)).toEqual([]);
    if (history.flat().some(({ time }) => time === 'same')) continue;
    const quiet = filesOf(trees.at(-1)).filter(({ id, data, mtime, nanos }) => {
      const old = byId(trees[0], id);
      return old && !sameContent(old.data, data) && old.mtime === mtime && old.nanos === nanos;
    });
    expect(quiet).toEqual([]);
  }
});

test("a history's operations leave on disk just the trees that it predicts, times and all", () =>
  withBox({}, async (box) => {
    const stage = new Stage(box, await probeAbilities(box));
    const times = (tree) => tree.map(({ path, mtime = BASE_TIME }) => [path, mtime]);
    for (const { tree, history } of cases.filter((subject) => subject.tree.length < 60).slice(0, 200)) {
      const [first, ...later] = timelineOf(tree, history);
      stage.clear();
      stage.put(first.tree);
      for (const moment of later) {
        stage.change(moment.tree, moment.steps);
        const found = toTree((await box.scan(stage.root)).slice(1));
        expect(differences(stage.layout.tree, found)).toEqual([]);
        expect(times(found)).toEqual(times(moment.tree));
      }
    }
  }));
