import { existsSync } from 'node:fs';
import { accept } from '../campaign/accept.js';
import { runCampaign } from '../campaign/campaign.js';
import { inputsOf } from '../campaign/inputs.js';
import type { CampaignOptions } from '../campaign/options.js';
import { UsageError } from '../host/errors.js';
import { randomSeed } from '../host/random-seed.js';
import { whyUnwritable } from '../host/write-file.js';
import { checkExports } from '../report/export.js';
import type { Report } from '../report/schema.js';
import { watchCampaign } from './progress.js';
import { type OutputArguments, publish } from './publish.js';

export interface BaselineArguments {
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
  /** Another target of the config file has the same baseline. */
  readonly sharesBaseline?: boolean;
}

/** Checks a baseline before the work, and returns what applies or rewrites it afterwards. */
export async function baselineKeeper({
  baseline: path,
  updateBaseline,
  sharesBaseline,
}: BaselineArguments): Promise<(report: Report) => Report> {
  if (path === undefined && updateBaseline)
    throw new UsageError('--update-baseline needs --baseline FILE, the file to write.');
  if (path === undefined) return (report) => report;
  if (!updateBaseline && !existsSync(path))
    throw new UsageError(`there is no baseline ${path}. Add --update-baseline to write one.`);
  const problem = updateBaseline && whyUnwritable(path);
  if (problem) throw new UsageError(`cannot write the baseline ${path}: ${problem}.`);
  const { readBaseline, writeBaseline } = await import('../campaign/baseline.js');
  const before = existsSync(path) ? readBaseline(path) : undefined;
  return (report) =>
    accept(report, before && !updateBaseline ? before : writeBaseline(path, report, before, sharesBaseline), true);
}

/** Runs a campaign from the command line. */
export async function launch(
  name: string,
  options: CampaignOptions,
  output: OutputArguments & BaselineArguments,
): Promise<void> {
  const { updateBaseline } = output;
  if (updateBaseline && (options.shard || options.bail || options.from !== undefined))
    throw new UsageError(
      '--update-baseline needs a whole campaign, or it would drop what was not reached. Leave out --shard, --bail and --from, or give it to merge.',
    );
  checkExports(output.export ?? [], inputsOf(options));
  const keepBaseline = await baselineKeeper({ ...output, baseline: options.baseline });
  const seed = options.seed ?? (options.shard ? undefined : randomSeed());
  const shard = options.shard ? `-shard-${options.shard.index}` : '';
  const { close, ...watchers } = watchCampaign();
  await publish(`${name}-${seed}${shard}`, { ...output, isPrivate: options.from !== undefined }, async (folder) => {
    const report = await runCampaign(
      { ...options, seed, baseline: updateBaseline ? undefined : options.baseline },
      { ...watchers, folder },
    ).finally(close);
    return updateBaseline ? keepBaseline(report) : report;
  });
}
