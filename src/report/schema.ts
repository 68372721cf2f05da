import { z } from 'zod';
import { SEVERITIES } from '../case/problem.js';
import { faultSchema } from '../case/schema.js';
import { storedTree } from '../tree/schema.js';
import { findingId, savedCaseSchema } from './saved-case.js';

const count = z.int().min(0);
const texts = z.array(z.string());
const flag = z.boolean().optional();

/** Worst first: a silent wrong result, then a hang, a crash, other misconduct, a refusal, a minor difference, and mere advice. */
const severity = z.enum([...SEVERITIES, 'advice']);

/** What shows one failure. */
const evidence = z.object({
  title: z.string(),
  severity,
  dataLoss: z.boolean().optional().describe('Data that the user had is gone. Such findings come first.'),
  trees: count.optional().describe('How many trees showed it.'),
  times: count.optional().describe('For a gate: how many checks, cards or functions showed it.'),
  seed: count.optional().describe("The first such tree's own seed."),
  entries: count.optional().describe('The size of the smallest tree.'),
  operations: count.optional().describe('For a pool: the length of the shortest list of operations.'),
  needs: texts.describe('What a tree must hold to show it, in words.'),
  flags: texts.optional().describe("The smallest case's flags, spelled as in --flags."),
  fault: faultSchema
    .pick({ effect: true, call: true, area: true })
    .extend({ words: z.string() })
    .optional()
    .describe('What was made to go wrong.'),
  steps: texts.optional().describe('A few lines of shell that show it.'),
  expected: z.string().optional(),
  actual: z.string().optional(),
  likely: z.string().optional().describe('A likely fault and its fix.'),
  output: z
    .string()
    .optional()
    .describe('What the tool, the compiler or the sanitizer said. It may have several lines.'),
  outputOf: z.string().optional().describe('The name of the command that printed the output.'),
  tree: storedTree.optional(),
  laterTrees: z.array(storedTree).optional().describe('The tree at the second run, at the third, and so on.'),
  expectedTree: storedTree.optional().describe('What the twin was compared with, where that is not the tree.'),
  twin: storedTree.optional().describe('The tree that it was compared with, or what the tool made of it.'),
  labels: z.tuple([z.string(), z.string()]).optional().describe('Headings for the tree and the twin.'),
  listing: z.object({ label: z.string(), text: z.string() }).optional().describe('Evidence that is no tree.'),
  unfinished: z.boolean().optional().describe('Shrinking ran out of budget, so a smaller tree may exist.'),
  private: z.boolean().optional().describe("It holds contents of the user's own files."),
  file: z.string().optional().describe('The path of the saved case.'),
  repro: z.string().optional().describe('The path of a script that shows the failure without difftest.'),
  replay: z.string().optional().describe('A shell command that shows the failure again.'),
});

/** What `merge` needs in order to join a campaign's symptom with those of other shards. */
const origin = z.object({
  key: z.object({
    clause: z.string(),
    detail: z.string().optional(),
    mechanism: z.string().optional(),
    vague: flag,
    fatal: flag,
    singleCause: flag,
    trigger: z.array(
      z.object({
        name: z.string(),
        id: z.string().optional(),
        circumstance: flag,
        mimickedBy: texts.optional(),
        families: z.array(
          z.object({
            name: z.string(),
            quorum: z.number(),
            typical: z.string().optional(),
            needsSameEvidence: flag,
            keepsApart: flag,
          }),
        ),
      }),
    ),
    onOneEntry: flag,
    needs: texts,
    everydayNeeds: texts,
  }),
  statement: z.string().optional().describe('Its title without the trigger.'),
  index: z.int().describe("The first such tree's position in the campaign; -1 before the first tree."),
  weight: z.number(),
  hides: z.string().optional().describe('What it kept from being checked.'),
  case: savedCaseSchema.optional(),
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
    serial: z.number().min(0).optional().describe('The share of all the work that only the main thread could do.'),
    cutShort: z.string().optional().describe('Why the campaign could not go on to its trees.'),
    programs: z
      .array(z.object({ name: z.string(), version: z.string().optional(), sha256: z.string().optional() }))
      .optional()
      .describe('The programs and libraries that the tool was seen to run.'),
    pairs: z
      .object({ possible: count, met: count, bits: z.base64() })
      .optional()
      .describe('How many pairs of features met on one entry, and for merge, which.'),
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
