import yargs, { type Argv, type CommandModule } from 'yargs';
import { hideBin } from 'yargs/helpers';
import { version } from '../host/package.js';
import { aidCommands } from './commands/aids.js';
import { campaignCommands } from './commands/campaigns.js';
import { gateCommands } from './commands/gates.js';
import { runCommands } from './commands/runs.js';
import { tuneV8 } from './tune-v8.js';
import { wrongCall } from './wrong-call.js';

/** The value of --flags begins with a dash, which yargs takes only after an equals sign. */
const withFlagsJoined = (words: readonly string[]): string[] =>
  words.flatMap((word, at) => {
    if (words[at - 1] === '--flags') return [];
    return word === '--flags' && at + 1 < words.length ? `--flags=${words[at + 1]}` : word;
  });

const parser: Argv = yargs(withFlagsJoined(hideBin(process.argv)))
  .scriptName('difftest')
  .usage(
    'Differential testing for filesystem tools: one finding per bug, each with its smallest tree.\n\nUsage: $0 <command> [options]',
  )
  .example("$0 hasher --tool './my-hasher {tree}'", 'Test a directory hasher')
  .epilogue(
    'Exit status: 0 nothing found, 1 findings, 2 a wrong call or no verdict, 3 the oracle or difftest failed, 130 interrupted.',
  )
  .version(version)
  .alias('help', 'h')
  .locale('en')
  .wrap(Math.min(110, process.stdout.columns || 100))
  .strict()
  .demandCommand(1, 'name a command, such as hasher. See difftest --help.')
  .parserConfiguration({ 'parse-positional-numbers': false, 'parse-numbers': false, 'dot-notation': false })
  .fail((message, error) => {
    throw message ? wrongCall(message, parser) : error;
  });

const completionCommand: CommandModule = {
  command: 'completion',
  describe: 'Print a completion script for bash or zsh',
  builder: (own) => own.example('source <($0 completion)', 'Complete commands and options in this shell'),
  handler: () => void parser.showCompletionScript(),
};

interface Internals {
  getInternalMethods?(): { getUsageInstance?(): { cacheHelpMessage?(): void } };
}

/** Whenever a command starts, yargs lays out its help to show beside an error. That is slow, and errors here come without it. */
function skipHelpForErrors(): void {
  const usage = (parser as Internals).getInternalMethods?.().getUsageInstance?.();
  if (usage) usage.cacheHelpMessage = () => undefined;
}

export async function parseAndRun(): Promise<void> {
  tuneV8();
  skipHelpForErrors();
  await [campaignCommands, runCommands, gateCommands, aidCommands]
    .reduce((all, add) => add(all), parser)
    .command(completionCommand)
    .parseAsync();
}
