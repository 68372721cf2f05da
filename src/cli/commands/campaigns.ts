import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Argv, CommandModule, Options } from 'yargs';
import { inputsOf } from '../../campaign/inputs.js';
import { UsageError } from '../../host/errors.js';
import { named } from '../../host/suggest.js';
import { checkExports } from '../../report/export.js';
import { COMMON_SETTINGS, flagsFor, type KindName, optionsIn, settingsOfKind } from '../campaign-options.js';
import { KIND_HELP } from '../kind-help.js';
import { type OutputArguments, outputOptions } from '../publish.js';
import { launch } from '../run-campaign.js';
import { textOption } from '../values.js';

export const updateBaselineOption = {
  'update-baseline': { group: 'Checks:', type: 'boolean', describe: 'Write the findings to --baseline as accepted' },
} satisfies Record<string, Options>;

export const configOption = {
  config: {
    ...textOption,
    describe: 'The config file [default: difftest.config.json]',
  },
} satisfies Record<string, Options>;

type Arguments = OutputArguments & { updateBaseline?: boolean };

const kindCommand = (kind: KindName): CommandModule<object, Arguments> => {
  const { describe, examples } = KIND_HELP[kind];
  const flags = flagsFor(settingsOfKind(kind), true);
  if (kind === 'compare') flags.oracle = { ...flags.oracle, describe: 'The shell command that it must agree with' };
  return {
    command: kind,
    describe,
    builder: (parser) =>
      parser
        .options(flags)
        .options(updateBaselineOption)
        .options(outputOptions)
        .showHidden('all', 'With --help: also the rarer options')
        .example(examples.map(([call, remark]) => [`$0 ${call}`, remark])),
    handler: (argv) => launch(kind, { ...optionsIn(argv), kind }, argv),
  };
};

const isSamePath = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && b !== undefined && resolve(a) === resolve(b);

const runCommand: CommandModule<object, Arguments & { config?: string; targets?: string[] }> = {
  command: 'run [targets..]',
  describe: 'Run targets of the config file; by default all',
  builder: (parser) =>
    parser
      .positional('targets', { type: 'string', array: true, describe: 'Their names, or a config file' })
      .options(configOption)
      .options(flagsFor(COMMON_SETTINGS))
      .options(updateBaselineOption)
      .options(outputOptions)
      .example('$0 run cache-key --time 10m', 'One target; flags override its settings'),
  async handler(argv) {
    const { CONFIG_FILE, readConfig } = await import('../config.js');
    const { targets = [] } = argv;
    const config = argv.config ?? targets.find((word) => word.endsWith('.json') && existsSync(word));
    const names = targets.filter((word) => word !== config);
    const all = readConfig(config);
    const chosen = names.length > 0 ? names.map((name) => named('target', name, all)) : all;
    if (chosen.length > 1 && (argv.json || optionsIn(argv).baseline))
      throw new UsageError('--json and --baseline are for one run. Name one target.');
    if (chosen.length > 1 && argv.export?.some((path) => !path.includes('{target}')))
      throw new UsageError(
        "each target needs an export of its own. Put {target} in the name, as in --export 'junit-{target}.xml'.",
      );
    const exportsOf = (name: string): string[] | undefined =>
      argv.export?.map((path) => path.replaceAll('{target}', () => name));
    const inputs = [config ?? CONFIG_FILE, ...all.flatMap(({ options }) => inputsOf(options))];
    for (const { name } of chosen) checkExports(exportsOf(name) ?? [], inputs);
    let worst = 0;
    for (const { name, options } of chosen) {
      const sharesBaseline = all.some(
        (other) => other.name !== name && isSamePath(other.options.baseline, options.baseline),
      );
      await launch(name, { ...options, ...optionsIn(argv) }, { ...argv, export: exportsOf(name), sharesBaseline });
      worst = Math.max(worst, Number(process.exitCode));
      if (worst > 1) break;
    }
    process.exitCode = worst;
  },
};

export const campaignCommands = (parser: Argv): Argv =>
  (Object.keys(KIND_HELP) as KindName[])
    .reduce((all, kind) => all.command(kindCommand(kind)), parser)
    .command(runCommand);
