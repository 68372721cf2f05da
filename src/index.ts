import fs from 'node:fs';
import { resolve } from 'node:path';
import type { Arbitrary } from 'fast-check';
import { TreeArbitrary } from '../generators/generate.js';
import { excluding } from '../generators/profiles.js';
import { runCampaign as conductCampaign, type Observers } from './campaign/campaign.js';
import { checkOptions } from './campaign/check-options.js';
import { inputsOf } from './campaign/inputs.js';
import type { CampaignOptions } from './campaign/options.js';
import { type ProfileOptions, profileOf } from './campaign/profile.js';
import { Stage } from './execute/stage.js';
import { probeAbilities } from './host/abilities.js';
import { withBox } from './host/box.js';
import { randomSeed } from './host/random-seed.js';
import { REFERENCE } from './kinds/hasher/models.js';
import { type PlainTree, plainFeature, plainKind, plainTree } from './library/plain-contents.js';
import { checkExports, writeExports } from './report/export.js';
import { openRunFolder } from './report/run-folder.js';
import type { Report } from './report/schema.js';
import { verdictOf } from './report/summary.js';
import { renderTerminal } from './report/terminal.js';
import * as bytes from './tree/bytes.js';
import { type Content, expand } from './tree/content.js';
import * as encoding from './tree/encoding.js';
import type { StoredTree } from './tree/schema.js';
import type { Tree } from './tree/tree.js';

export type { Draft } from '../generators/draft.js';
export type { Feature } from '../generators/feature.js';
export { type NameFeature, nameFeature } from '../generators/features/name-feature.js';
export type { Progress } from './campaign/campaign.js';
export type { CampaignOptions } from './campaign/options.js';
export { type ReplayOptions, replayCase } from './campaign/replay.js';
export type { Case } from './case/case.js';
export type { Problem } from './case/problem.js';
export type { Lab } from './execute/lab.js';
export type { ToolFunction, ToolInput } from './execute/tool.js';
export { HarnessError, UsageError } from './host/errors.js';
export type { Check, Kind, Suite } from './kinds/kind.js';
export type { Finding, Report } from './report/schema.js';
export { type Bytes, utf8 } from './tree/bytes.js';
export { type Entry, isDirectory, isFile, isSymlink, type Tree } from './tree/tree.js';

export interface RunOptions extends CampaignOptions, Pick<Observers, 'onProgress'> {
  /** A folder for the run, with its saved cases and scripts. By default nothing is written. */
  readonly results?: string;
  /** Files to write the report to. Their endings pick the formats. */
  readonly export?: readonly string[];
}

/** Tests a tool, and resolves to the report whatever was found. It rejects with a `UsageError` or a `HarnessError`. */
export async function runCampaign({
  results,
  export: exports = [],
  onProgress,
  ...options
}: RunOptions): Promise<Report> {
  checkOptions(options);
  // A function under test may change the working directory.
  const paths = exports.map((path) => resolve(path));
  checkExports(paths, inputsOf(options));
  const seed = options.seed ?? (options.shard ? undefined : randomSeed());
  const name = typeof options.kind === 'string' ? options.kind : options.kind.name;
  const folder =
    results === undefined ? undefined : openRunFolder(resolve(results), `${name}-${seed}`, options.from !== undefined);
  const kind = typeof options.kind === 'string' ? options.kind : plainKind(options.kind);
  const report = await conductCampaign(
    { ...options, kind, features: options.features?.map(plainFeature), seed },
    { folder, onProgress },
  );
  await writeExports(report, paths);
  return report;
}

/** For a test: like `runCampaign`, but a finding or a run with no verdict rejects, with the report as the error's message. */
export async function assertNoFindings(options: RunOptions): Promise<Report> {
  const report = await runCampaign(options);
  if (verdictOf(report).state !== 'passed') throw new Error(renderTerminal(report, { color: false, width: 100 }));
  return report;
}

export interface TreeOptions extends ProfileOptions {
  /** Also the names and links that could lead careless code out of the tree. Nothing confines your own code. */
  readonly risky?: boolean;
}

/** A fast-check arbitrary of trees, which shrinks them as trees. */
export function trees(options: TreeOptions = {}): Arbitrary<PlainTree> {
  const profile = profileOf({ ...options, features: options.features?.map(plainFeature) });
  const risky = options.risky ? [] : profile.features.filter(({ escapes }) => escapes);
  return new TreeArbitrary(excluding(profile, risky)).map(plainTree, (tree) => tree as Tree);
}

/** The tree that a finding or a saved case holds. */
export const decodeTree = (stored: StoredTree): PlainTree => plainTree(encoding.decodeTree(stored));

export const toBuffer = (content: Content): Buffer => bytes.toBuffer(expand(content));
export const toText = (content: Content): string => bytes.toText(expand(content));

/** Writes a tree into a temporary folder, gives `use` the path of its root, and removes it again. */
export function withTree<T>(tree: Tree, use: (root: string) => T | Promise<T>): Promise<T> {
  return withBox({ confinement: 'none' }, async (box) => {
    new Stage(box, await probeAbilities(box), fs).put(tree);
    await box.settle();
    return use(`${box.folder}/tree`);
  });
}

/** The digest that the bundled hasher gives a tree. */
export const referenceDigest = (tree: Tree): string => REFERENCE.digest(tree) as string;
