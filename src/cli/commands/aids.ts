import type { Argv, CommandModule } from 'yargs';
import { CATALOGUE } from '../../../generators/profiles.js';
import { OTHER_FEATURES, profileOf } from '../../campaign/profile.js';
import { DEFAULT_TREES } from '../../campaign/schedule.js';
import { generateTrees } from '../../campaign/write-trees.js';
import { hasherBinary } from '../../host/bundled.js';
import { UsageError } from '../../host/errors.js';
import { randomSeed } from '../../host/random-seed.js';
import { counted, printable } from '../../report/text.js';
import { flagsFor, optionsIn } from '../campaign-options.js';
import { printDigest } from '../hash.js';
import { lastOf } from '../values.js';

const generateCommand: CommandModule<object, { out: string }> = {
  command: 'generate',
  describe: "Write a campaign's trees to disk",
  builder: (parser) =>
    parser
      .options(flagsFor(['trees', 'seed', 'profile', 'without', 'with']))
      .option('out', {
        group: 'Trees:',
        type: 'string',
        requiresArg: true,
        demandOption: 'Say where to write them with --out DIR.',
        coerce: lastOf,
        describe: 'A new or empty folder',
      })
      .example('$0 generate --trees 20 --seed 1 --out trees', 'One folder each, named by index and seed'),
  async handler(argv) {
    const { trees = DEFAULT_TREES, seed = randomSeed(), ...options } = optionsIn(argv);
    await generateTrees(argv.out, trees, seed, options);
    process.stdout.write(`${counted(trees, 'tree')} of seed ${seed} in ${printable(argv.out)}\n`);
  },
};

const featuresCommand: CommandModule = {
  command: 'features',
  describe: 'List the features that cases can have',
  builder: (parser) =>
    parser.options(flagsFor(['profile'])).example('$0 features --profile plain', 'The names that --without takes'),
  async handler(argv) {
    const { profile } = optionsIn(argv);
    const ofTrees = profile ? profileOf({ profile }).features : CATALOGUE;
    const features = [...ofTrees, ...(profile ? [] : OTHER_FEATURES)];
    process.stdout.write(features.map(({ name, words }) => `${name.padEnd(28)}${words}\n`).join(''));
  },
};

const hashCommand: CommandModule<object, { dir?: string; which?: boolean }> = {
  command: 'hash [dir]',
  describe: "Print a directory's digest, with the bundled hasher",
  builder: (parser) =>
    parser
      .positional('dir', { type: 'string', describe: 'The directory' })
      .option('which', { type: 'boolean', describe: "Print the path of the hasher's binary instead" })
      .example('$0 hash src', 'SHA-256 over its names, contents and link targets'),
  async handler({ dir, which }) {
    if (Boolean(which) === (dir !== undefined)) throw new UsageError('give a directory to hash, or --which.');
    if (dir !== undefined) return printDigest(dir);
    process.stdout.write(`${await hasherBinary()}\n`);
  },
};

const doctorCommand: CommandModule = {
  command: 'doctor',
  describe: 'Say what this machine can check, and what to install for the rest',
  builder: (parser) =>
    parser.options(flagsFor(['workdir'])).example('$0 doctor --workdir /mnt/btrfs', 'Ask about another filesystem'),
  handler: async (argv) => (await import('../doctor.js')).doctor(optionsIn(argv).workdir),
};

export const aidCommands = (parser: Argv): Argv =>
  parser.command(generateCommand).command(featuresCommand).command(hashCommand).command(doctorCommand);
