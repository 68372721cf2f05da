import { z } from 'zod';
import { CONFINEMENTS } from '../host/confinement.js';
import { validate } from '../host/json-file.js';
import type { CampaignOptions } from './options.js';

const [text, texts, flag] = [z.string(), z.array(z.string()), z.boolean()];
const count = z.int('must be a whole number').min(1, 'must be 1 or more');
const command = z.union([text, z.function()], 'must be a shell command or a function');

const SHAPE: Record<keyof CampaignOptions, z.ZodType> = {
  kind: z.union([text, z.looseObject({ name: text })], 'must be the name of a kind, or a kind of your own'),
  tool: command,
  pack: command,
  unpack: command,
  save: command,
  restore: command,
  init: command,
  oracle: command,
  commands: z.record(text, command),
  source: text,
  includes: texts,
  cwd: text,
  confinement: z.enum(CONFINEMENTS),
  workdir: text,
  outWorkdir: text,
  allowWrite: texts,
  trees: count,
  timeMs: count,
  seed: z.uint32(),
  profile: text,
  features: z.array(z.looseObject({ name: text })),
  from: text,
  without: texts,
  with: texts,
  words: text,
  flags: texts,
  faults: texts,
  omits: texts,
  followsLinks: flag,
  name: text,
  ignore: texts,
  require: texts,
  rerun: flag,
  sanitize: flag,
  memfs: flag,
  jobs: count,
  timeoutMs: count,
  quotaBytes: count,
  memoryBytes: count,
  shrinkTimeMs: count,
  bail: flag,
  shard: z.strictObject({ index: count, of: count }).refine(({ index, of }) => index <= of, 'index must not exceed of'),
  corpus: text,
  baseline: text,
};

/** Plain JavaScript gets no type errors, and a misspelt option must not pass for one that was obeyed. */
export function checkOptions(options: object): void {
  validate(z.strictObject(SHAPE).partial().required({ kind: true }), options, 'options', Object.keys(SHAPE));
}
