import { z } from 'zod';
import { ROLES, SEVERITIES } from '../causes/failure.js';
import { storedTree } from '../tree/schema.js';
import { findingId, savedCaseSchema } from './saved-case.js';

const count = z.int().min(0);
const texts = z.array(z.string());

/** Worst first: a silent wrong result, then a hang, a crash, other misconduct, a refusal, and mere advice. */
const severity = z.enum([...SEVERITIES, 'advice']);

/** What shows one failure. */
const evidence = z.object({
  title: z.string(),
  severity,
  trees: count.optional().describe('How many trees showed it.'),
  times: count.optional().describe('For a gate: how many checks, cards or functions showed it.'),
  seed: count.optional().describe("The first such tree's own seed."),
  entries: count.optional().describe('The size of the smallest tree.'),
  operations: count.optional().describe('For a pool: the length of the shortest list of operations.'),
  needs: texts.describe('What a tree must hold to show it, in words.'),
  expected: z.string().optional(),
  actual: z.string().optional(),
  likely: z.string().optional().describe('A likely fault and its fix.'),
  output: z
    .string()
    .optional()
    .describe('What the tool, the compiler or the sanitizer said. It may have several lines.'),
  tree: storedTree.optional(),
  twin: storedTree.optional().describe('The tree that it was compared with, or what the tool made of it.'),
  labels: z.tuple([z.string(), z.string()]).optional().describe('Headings for the tree and the twin.'),
  listing: z.object({ label: z.string(), text: z.string() }).optional().describe('Evidence that is no tree.'),
  unfinished: z.boolean().optional().describe('Shrinking ran out of budget, so a smaller tree may exist.'),
  file: z.string().optional().describe('The path of the saved case.'),
  repro: z.string().optional().describe('The path of a script that shows the failure without difftest.'),
  replay: z.string().optional().describe('A shell command that shows the failure again.'),
});

/** What `merge` needs in order to join a campaign's symptom with those of other shards. */
const origin = z.object({
  key: z.object({
    clause: z.string(),
    role: z.enum(ROLES),
    trigger: texts,
    kin: z.array(texts),
    needs: texts,
    universal: z.boolean(),
  }),
  index: z.int().describe("The first such tree's position in the campaign; -1 before the first tree."),
  weight: z.number(),
  case: savedCaseSchema,
  script: z.string().optional(),
});

/** One way in which a cause shows. */
const symptom = evidence.extend({ origin: origin.optional() });

const finding = evidence.extend({
  id: findingId.describe('The same for the same cause on any seed.'),
  accepted: z.boolean().optional().describe('The baseline lists it, so it does not fail the run.'),
  symptoms: z.array(symptom).describe('All its symptoms. The first is the one that the finding itself shows.'),
});

const table = z.object({ title: z.string(), columns: texts, rows: z.array(texts) });

/** A function with its accepted cards. */
const referenceEntry = z.object({
  name: z.string(),
  signature: z.string(),
  header: z.string(),
  documentation: z.string().describe('The comment above it in its header.'),
  examples: z.array(z.object({ program: z.string(), assert: z.string(), output: z.string() })),
});

export const reportSchema = z
  .object({
    schema: z.literal(1),
    command: z.string().describe('The kind of tool (hasher, copier and so on), or matrix, pool, examples or repair.'),
    subject: z.string().describe('What was tested: a command or a file.'),
    status: z.enum(['complete', 'running', 'interrupted']).describe('A run that was killed stays "running".'),
    startedAt: z.iso.datetime(),
    seconds: z.number().min(0),
    seed: count,
    trees: z.object({ run: count, failed: count }).describe('Both are 0 for a gate that uses no trees.'),
    runs: count.describe('How many times the tool was run.'),
    settings: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), texts])),
    versions: z.record(z.string(), z.string()),
    shard: z.object({ index: count, of: count }).optional(),
    findings: z.array(finding).describe('Worst first. Advice and accepted findings do not fail a run.'),
    overlaps: z
      .array(z.object({ symptoms: texts, trees: count }))
      .optional()
      .describe('How many trees showed just these symptoms.'),
    gone: texts.describe('Ids that the baseline accepts and this run did not find.'),
    checks: z.array(z.object({ name: z.string(), words: z.string(), run: count, failed: count })),
    coverage: z
      .array(z.object({ name: z.string(), words: z.string(), run: count, failed: count }))
      .describe('Trees by feature.'),
    traits: z.array(z.object({ name: z.string(), holds: z.boolean(), words: z.string() })),
    notChecked: z.array(z.object({ what: z.string(), why: z.string() })),
    notes: texts.describe('Sentences on how the run was made, such as which oracle was chosen.'),
    tables: z.array(table).describe("A gate's own results, such as check against defect."),
    funnel: z.object({ extracted: count, proposed: count, compiled: count, ran: count, accepted: count }).optional(),
    reference: z.array(referenceEntry).optional(),
  })
  .meta({ title: 'difftest report' });

export type Report = z.infer<typeof reportSchema>;
export type Finding = z.infer<typeof finding>;
export type Symptom = z.infer<typeof symptom>;
export type Evidence = z.infer<typeof evidence>;
export type Severity = z.infer<typeof severity>;
export type Table = z.infer<typeof table>;
export type ReferenceEntry = z.infer<typeof referenceEntry>;
export type NotChecked = Report['notChecked'][number];
