import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Argv, CommandModule } from 'yargs';
import { inputsOf } from '../../campaign/inputs.js';
import { type CampaignOptions, trustedIn } from '../../campaign/options.js';
import type { ReplayOptions } from '../../campaign/replay.js';
import { UsageError } from '../../host/errors.js';
import { named } from '../../host/suggest.js';
import { checkExports, writeExports } from '../../report/export.js';
import { REPORT_FILE, runsIn } from '../../report/run-folder.js';
import { flagsFor, optionsIn } from '../campaign-options.js';
import { exitStatusOf, type OutputArguments, outputOptions, present, publish } from '../publish.js';
import { baselineKeeper } from '../run-campaign.js';
import { textOption, wholeNumber } from '../values.js';
import { configOption, updateBaselineOption } from './campaigns.js';

type ReplayArguments = OutputArguments & { case: string; keep?: string; target?: string; config?: string };

/** The tool of a named target or, for a case that is not this user's, of the only target of its kind. */
async function configured({ target, config }: ReplayArguments): Promise<ReplayOptions> {
  const { CONFIG_FILE, readConfig } = await import('../config.js');
  if (target !== undefined) return toolOf(named('target', target, readConfig(config)).options);
  return {
    fallback(kind) {
      const matching =
        config !== undefined || existsSync(CONFIG_FILE)
          ? readConfig(config).filter(({ options }) => options.kind === kind)
          : [];
      return matching.length === 1 && matching[0] ? toolOf(matching[0].options) : undefined;
    },
  };
}

/** A case brings its own checks, so a target gives only what runs and where. */
function toolOf(options: CampaignOptions): ReplayOptions {
  const isBundled = options.kind === 'hasher' && options.tool === undefined && options.source === undefined;
  return { ...trustedIn(options), flags: options.flags, commands: isBundled ? {} : undefined };
}

/** A run is named by its report or by its folder, where an export may well go. */
const filesOfRuns = (runs: readonly string[]): string[] =>
  runs.flatMap((run) => (existsSync(`${run}/.`) ? [join(run, REPORT_FILE), join(run, 'findings')] : [run]));

/** The file of a saved case, from its path, the folder of its script, or its id in the latest run that has it. */
function caseFileOf(given: string, results: string): string {
  if (given.endsWith('.txt'))
    throw new UsageError(`${given} is not a saved case. For a gate's finding, run the Replay line in that file.`);
  const name = `${given.replace(/\/+$/, '')}.json`;
  const candidates = [given, name, ...runsIn(results).map((run) => join(run, 'findings', name))];
  const isCase = (path: string): boolean =>
    basename(path) !== REPORT_FILE && existsSync(path) && statSync(path).isFile();
  const found = candidates.find(isCase);
  if (found) return found;
  throw new UsageError(
    `there is no saved case at ${given}. Give a finding's id, or a file in a run's findings folder, such as results/hasher-1/findings/mtime.json.`,
  );
}

const replayCommand: CommandModule<object, ReplayArguments> = {
  command: 'replay <case>',
  describe: 'Run a saved case again, or one tree of the latest run by its seed',
  builder: (parser) =>
    parser
      .positional('case', {
        type: 'string',
        demandOption: true,
        describe: "A finding's id, a saved case's file, or a tree's seed",
      })
      .options(
        flagsFor([
          'tool',
          'pack',
          'unpack',
          'save',
          'restore',
          'init',
          'flags',
          'source',
          'include',
          'oracle',
          'timeout',
          'workdir',
          'out-workdir',
          'allow-write',
          'confinement',
        ]),
      )
      .options({
        target: {
          group: 'The tool:',
          ...textOption,
          describe: 'Take the tool from this target of the config file',
        },
        keep: {
          group: 'Output:',
          ...textOption,
          describe: 'Leave the input in DIR: tree, and any tree-2, twin and operands',
        },
      })
      .options(configOption)
      .options(outputOptions)
      .example('$0 replay results/hasher-1/findings/mtime.json', 'Exit 1 if it still fails')
      .example('$0 replay 1234567 --tool ./fixed --keep case', 'With another tool, keeping the tree'),
  async handler(argv) {
    const { replayCase, replaySeed } = await import('../../campaign/replay.js');
    const options = { ...(await configured(argv)), ...optionsIn(argv), keep: argv.keep };
    const isSeed = /^\d+$/.test(argv.case) && !existsSync(argv.case);
    const file = isSeed ? argv.case : caseFileOf(argv.case, argv.results);
    checkExports(argv.export ?? [], [file, argv.config ?? 'difftest.config.json', ...inputsOf(options)]);
    const report = await (isSeed
      ? replaySeed(wholeNumber('A seed', 0, 2 ** 32 - 1)(argv.case), argv.results, options)
      : replayCase(file, options));
    await present(report, argv);
    process.exitCode = exitStatusOf(report);
  },
};

const reportCommand: CommandModule<object, OutputArguments & { run?: string }> = {
  command: 'report [run]',
  describe: 'Print or export a run; by default the latest',
  builder: (parser) =>
    parser
      .positional('run', { type: 'string', describe: "A run's folder or JSON report" })
      .options(outputOptions)
      .example('$0 report --export report.html', 'The ending picks the format'),
  async handler(argv) {
    checkExports(
      argv.export ?? [],
      filesOfRuns(argv.run === undefined ? runsIn(argv.results) : [argv.run, join(argv.results, argv.run)]),
    );
    const { latestRun, readRun } = await import('../../campaign/runs.js');
    const report = argv.run === undefined ? latestRun(argv.results) : readRun(argv.run, argv.results);
    await (argv.export && !argv.json ? writeExports(report, argv.export) : present(report, argv));
  },
};

const mergeCommand: CommandModule<object, OutputArguments & { runs?: string[]; updateBaseline?: boolean }> = {
  command: 'merge [runs..]',
  describe: "Join a campaign's shards into one run",
  builder: (parser) =>
    parser
      .positional('runs', { type: 'string', array: true, describe: "Each shard's folder or JSON report" })
      .options(flagsFor(['baseline']))
      .options(updateBaselineOption)
      .options(outputOptions)
      .example(
        '$0 merge shard-*.json --export report.html',
        'It names any shard that is missing, repeated or mismatched',
      ),
  async handler(argv) {
    if (!argv.runs?.length) throw new UsageError('there is nothing to merge. Name the run of each shard.');
    const { readRun } = await import('../../campaign/runs.js');
    const { mergeShards } = await import('../../campaign/merge.js');
    checkExports(argv.export ?? [], [...filesOfRuns(argv.runs), ...inputsOf(optionsIn(argv))]);
    const keepBaseline = await baselineKeeper({ ...optionsIn(argv), updateBaseline: argv.updateBaseline });
    const shards = argv.runs.map((name) => ({ name, report: readRun(name, argv.results) }));
    await publish(`merged-${shards[0]?.report.seed}`, argv, async (folder) =>
      keepBaseline(mergeShards(shards, folder)),
    );
  },
};

export const runCommands = (parser: Argv): Argv =>
  parser.command(replayCommand).command(reportCommand).command(mergeCommand);
