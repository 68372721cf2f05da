import { accessSync, constants, lstatSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { underConditions } from '../../generators/dimensions/conditions.js';
import { twinOf } from '../../generators/dimensions/twin.js';
import { treeOf } from '../../generators/generate.js';
import { treeSeeds } from '../../generators/seeds.js';
import type { Case } from '../case/case.js';
import { namesIn } from '../case/conditions.js';
import { timelineOf } from '../case/timeline.js';
import { argumentsOf } from '../execute/command-line.js';
import { usesDecoys } from '../execute/stage.js';
import { writeInto } from '../host/box.js';
import { reasonOf, UsageError } from '../host/errors.js';
import { toBuffer, utf8 } from '../tree/bytes.js';
import { DECOYS, rebase } from '../tree/outside.js';
import { type Layout, plainLayout, planBuild } from '../tree/plan.js';
import type { Step } from '../tree/steps.js';
import type { Tree } from '../tree/tree.js';
import { type ProfileOptions, profileOf } from './profile.js';

/** As tmpfs lists. Elsewhere the order is the filesystem's own. */
const LISTING = 'newest-first';

function makeFolder(option: string, folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new UsageError(`${option} ${folder}: ${reasonOf(error)}. Give a folder that you can write to.`);
  }
}

/** Writes the trees of a campaign, one numbered folder each. Links that leave a tree dangle, since no decoys are written. */
export async function generateTrees(out: string, count: number, seed: number, options: ProfileOptions): Promise<void> {
  const profile = profileOf(options);
  makeFolder('--out', out);
  if (readdirSync(out).length > 0) throw new UsageError(`--out ${out} is not empty. Give a new or empty folder.`);
  const seedAt = treeSeeds(seed, profile.features.length);
  function* batches(): Generator<Step[]> {
    for (let index = 0; index < count; index++)
      yield planBuild(
        `${String(index).padStart(String(count - 1).length, '0')}-${seedAt(index)}`,
        plainLayout(treeOf(seedAt(index), profile)),
        LISTING,
      );
  }
  await writeInto(out, batches());
}

/** The trees of a case by the names that they are kept under. A tree that is only laid out differently is a twin too. */
function layoutsOf(subject: Case, comparesTwo: boolean): Record<string, Layout> {
  const { tree, history, conditions = {} } = subject;
  const { order = 0, mtime: mtimeShift = 0, atime: atimeShift = 0 } = conditions;
  const laidOut = (some: Tree): Layout => ({ tree: underConditions(some, conditions), order, mtimeShift, atimeShift });
  const trees = history ? timelineOf(tree, history).map((moment) => moment.tree) : [tree];
  const twin = twinOf(subject);
  if (comparesTwo && namesIn(conditions).length > 0) return { tree: plainLayout(tree), twin: laidOut(tree) };
  return {
    ...Object.fromEntries(trees.map((one, run) => [run === 0 ? 'tree' : `tree-${run + 1}`, laidOut(one)])),
    ...(twin && { twin: plainLayout(twin) }),
  };
}

/**
 * Leaves a case's input below a folder: `tree`, `tree-2` and so on for later runs, `twin`, the decoys
 * if a link leads to them, and in `operands` each operand or pattern with a NUL after it.
 */
export async function keepCase(folder: string, subject: Case, comparesTwo = false): Promise<void> {
  makeFolder('--keep', folder);
  const layouts = layoutsOf(subject, comparesTwo);
  const all = Object.values(layouts).some(({ tree }) => usesDecoys(tree))
    ? { ...layouts, decoy: plainLayout(DECOYS) }
    : layouts;
  const here = utf8(realpathSync(folder));
  const words = argumentsOf(subject, { root: `${here}/tree`, otherDevice: `${here}/other-device` }).map(
    ({ word }) => `${word}\0`,
  );
  const taken = [...Object.keys(all), ...(words.length > 0 ? ['operands'] : [])].find((name) =>
    lstatSync(join(folder, name), { throwIfNoEntry: false }),
  );
  if (taken)
    throw new UsageError(`--keep ${folder} has a ${taken} in it already. Remove that, or give another folder.`);
  await writeInto(
    folder,
    Object.entries(all).map(([name, layout]) =>
      planBuild(name, { ...layout, tree: rebase(layout.tree, here) }, LISTING),
    ),
  );
  if (words.length > 0) writeFileSync(join(folder, 'operands'), toBuffer(words.join('')), { flag: 'wx' });
}
