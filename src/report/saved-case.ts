import { z } from 'zod';
import { storedCase } from '../case/schema.js';

export const findingId = z.string().regex(/^[a-z0-9][a-z0-9.-]*$/);

const names = z.array(z.string().max(100)).max(1000);

/** The settings that are mere data, and so are safe to take from anyone's file. */
export const harmlessSettings = z.object({
  oracle: z.string().optional().describe('The name of the oracle in force, or "command".'),
  profile: z.string(),
  without: names,
  with: names.optional(),
  omits: names.optional(),
  followsLinks: z.boolean().optional(),
  flags: z.array(z.string().max(1000)).max(1000).optional(),
  faults: names.optional(),
  ignore: names,
  require: names,
  rerun: z.boolean(),
  sanitize: z.boolean(),
  timeoutMs: z.int().min(1),
  quotaBytes: z.int().min(1),
  memoryBytes: z.int().min(1),
});

export const savedCaseSchema = z
  .object({
    schema: z.literal(2),
    kind: z.string(),
    id: findingId.optional().describe('That of its finding.'),
    title: z.string(),
    ...storedCase.shape,
    comparesTwo: z.boolean().optional().describe('The tree is run twice: plainly, and under the conditions.'),
    fatal: z.boolean().optional().describe('The run itself went wrong, which shows under any check.'),
    unstable: z.boolean().optional().describe('It fails only some of the time, so a replay repeats it.'),
    settings: harmlessSettings,
    subject: z.string().describe('What was tested, for the reader. It is never run.'),
    receipt: z
      .string()
      .optional()
      .describe('Lets the user who made the run, on the same machine, look its commands up.'),
  })
  .meta({ title: 'difftest saved case' });

export type SavedCase = z.infer<typeof savedCaseSchema>;
export type HarmlessSettings = z.infer<typeof harmlessSettings>;
