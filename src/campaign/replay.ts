import { treeOf } from '../../generators/generate.js';
import { type Case, RUN } from '../case/case.js';
import { decodeCase } from '../case/encoding.js';
import { FAULT_GROUPS } from '../case/fault.js';
import { errorPathOf } from '../execute/error-paths.js';
import type { Result } from '../execute/executor.js';
import { UsageError } from '../host/errors.js';
import { validate } from '../host/json-file.js';
import { DEFAULT_LIMITS } from '../host/outcome.js';
import { TRIAL_TREE } from '../kinds/kind.js';
import { KINDS } from '../kinds/kinds.js';
import { blankReport, secondsSince } from '../report/blank.js';
import { readCase } from '../report/read.js';
import { type HarmlessSettings, harmlessSettings } from '../report/saved-case.js';
import type { Report } from '../report/schema.js';
import { briefSteps } from '../report/script/brief.js';
import { isFile } from '../tree/tree.js';
import { slug } from '../triage/group.js';
import { conduct } from './campaign.js';
import { clockOf } from './clock.js';
import { fitted } from './corpus.js';
import { evidenceOf } from './describe.js';
import { faultsOf } from './fault-cases.js';
import { type CampaignOptions, COMMAND_KEYS } from './options.js';
import { profileOf } from './profile.js';
import { redeemReceipt } from './receipts.js';
import { latestRun } from './runs.js';
import { type Session, withSession } from './session.js';
import { storyOf } from './story.js';
import { blameOracle } from './triager.js';
import { keepCase } from './write-trees.js';

export interface ReplayOptions extends Partial<CampaignOptions> {
  /** A folder in which to leave the input. */
  readonly keep?: string;
  /** Where to get the tool for someone else's case, if none is given. */
  fallback?(kind: string): ReplayOptions | undefined;
}

interface Provenance {
  readonly kind: string;
  readonly subject: string;
  readonly receipt?: string;
  readonly settings: HarmlessSettings;
}

const FLAKY = { tries: 100, ms: 4000 };
/** A replayed tree is run as this many pools would run it, each under its own conditions. */
const TURNS_OF_A_SEED = 6;

const hasTool = (options: ReplayOptions): boolean => COMMAND_KEYS.some((key) => options[key] !== undefined);

/** The settings of a case's run, with its commands only if this user typed them. */
function optionsFor(
  what: string,
  { kind, subject, receipt, settings }: Provenance,
  asked: ReplayOptions,
): CampaignOptions {
  const own = redeemReceipt(receipt, kind, subject);
  const given = own || hasTool(asked) ? asked : { ...asked.fallback?.(kind), ...asked };
  const typed = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const { commands = { tool: [] }, oracles = [] } = KINDS.find(({ name }) => name === kind) ?? {};
  if (!own && !hasTool(given)) {
    const needed = Object.keys(commands)
      .map((name) => `--${name} CMD`)
      .join(' ');
    throw new UsageError(
      `${what} is not from a run of yours on this machine, so no command in it is run. Name the tool with ${needed}, or with --target.`,
    );
  }
  if (!own && settings.oracle === 'command' && given.oracle === undefined)
    throw new UsageError(
      `${what} was found with an oracle command, which is not taken from it. Give that with --oracle CMD.`,
    );
  // A stranger may tighten the limits but not lift them, and may not choose the words of a command line.
  const ofAStranger = {
    timeoutMs: Math.min(settings.timeoutMs, 60_000),
    quotaBytes: Math.min(settings.quotaBytes, DEFAULT_LIMITS.diskBytes),
    memoryBytes: Math.min(settings.memoryBytes, DEFAULT_LIMITS.memoryBytes),
    flags: [],
  };
  const replaced = hasTool(given) ? { tool: undefined, source: undefined, cwd: undefined } : {};
  const oracle = oracles.find((name) => name === settings.oracle) ?? own?.oracle;
  return {
    kind,
    ...settings,
    ...(own ?? ofAStranger),
    ...replaced,
    oracle,
    sanitize: settings.sanitize && given.tool === undefined,
    ...typed,
  };
}

/** A file that root writes must not come out setuid on a stranger's word. */
const harmless = (subject: Case): Case => ({
  ...subject,
  tree: subject.tree.map((entry) => (isFile(entry) ? { ...entry, mode: entry.mode & ~0o6000 } : entry)),
});

/** A tool that has changed may no longer make the very call that a fault names. Then the same error path is tried on the calls that it does make. */
async function underLikeFaults(session: Session, subject: Case, missed: Result): Promise<Result> {
  const { fault } = subject;
  let result = missed;
  const faults = fault && (await faultsOf(session, subject, FAULT_GROUPS));
  for (const { fault: like } of faults ?? []) {
    if (
      !fault ||
      like.effect !== fault.effect ||
      like.command !== fault.command ||
      errorPathOf(like).name !== errorPathOf(fault).name
    )
      continue;
    result = await session.executor.run({ ...subject, fault: like }, { afresh: true, record: true });
    if (result.failures.length > 0) break;
  }
  return result;
}

async function resultOf(session: Session, subject: Case, isUnstable = false): Promise<Result> {
  const { executor, suite } = session;
  const started = performance.now();
  let result = await executor.run(subject, { afresh: true, record: true });
  for (
    let tries = 1;
    isUnstable && result.failures.length === 0 && tries < FLAKY.tries && performance.now() - started < FLAKY.ms;
    tries++
  )
    result = await executor.run(subject, { afresh: true, record: true });
  if (subject.fault && !result.log.hit) result = await underLikeFaults(session, subject, result);
  const check = result.failures.length > 0 ? suite.oracleCheck?.name : undefined;
  for (const failure of check ? (await executor.run({ ...subject, check, fault: undefined })).failures : [])
    blameOracle(failure);
  return result;
}

/** Runs one saved case. The report has a finding if it still fails. */
export async function replayCase(path: string, given: ReplayOptions = {}): Promise<Report> {
  const saved = readCase(path);
  const isOwn = redeemReceipt(saved.receipt, saved.kind, saved.subject) !== undefined;
  if (given.keep !== undefined)
    await keepCase(given.keep, isOwn ? decodeCase(saved) : harmless(decodeCase(saved)), saved.comparesTwo);
  const options = optionsFor(path, saved, given);
  const flags = options.flags ?? [];
  return withSession(
    {
      ...options,
      flags: saved.flags?.filter((flag) => flags.includes(flag)) ?? [],
      faults: FAULT_GROUPS,
      without: [],
      with: [],
    },
    async (session) => {
      const blank = blankReport(session.kind.name, session.subject, 0);
      const subject = fitted(session, saved, flags);
      if (typeof subject === 'string')
        throw new UsageError(`${path} cannot be replayed here: ${subject}. See difftest doctor.`);
      const own = await resultOf(session, subject, saved.unstable);
      const { failures, log } =
        own.failures.length === 0 && session.failsTrial
          ? await resultOf(session, { check: RUN, tree: TRIAL_TREE })
          : own;
      const isMissed = subject.fault !== undefined && !log.hit && failures.length === 0;
      return {
        ...blank,
        status: 'complete',
        seconds: secondsSince(blank),
        trees: { run: 1, failed: Number(failures.length > 0) },
        runs: session.executor.runs,
        settings: { case: path },
        findings: failures.map((failure, index) => ({
          id: (index === 0 && saved.id) || slug(failure.clause),
          ...evidenceOf(failure, log),
          steps: briefSteps(storyOf(session, saved.title, failure, log)),
          file: path,
          symptoms: [],
        })),
        notChecked: isMissed ? [{ what: "the case's fault", why: 'the tool makes no call of that sort' }] : [],
        notes: [`The saved case ${failures.length > 0 ? 'still fails' : 'passes'}: ${saved.title}`],
      };
    },
  );
}

/** Runs all the checks on one tree of the latest campaign, and shrinks what fails. */
export async function replaySeed(seed: number, results: string, given: ReplayOptions = {}): Promise<Report> {
  const run = latestRun(results, 'campaign');
  const what = `the latest run in ${results}`;
  const settings = validate(harmlessSettings, run.settings, what);
  if (given.keep !== undefined)
    await keepCase(given.keep, {
      check: RUN,
      tree: treeOf(seed, profileOf({ ...settings, features: given.features })),
    });
  const options = optionsFor(
    what,
    { kind: run.command, subject: run.subject, receipt: String(run.settings.receipt), settings },
    given,
  );
  const clock = clockOf(options);
  const report = await withSession(options, (session) =>
    conduct(session, seed, clock, {}, { seed, trees: Array(TURNS_OF_A_SEED).fill(treeOf(seed, session.profile)) }),
  );
  if (run.findings.some((finding) => finding.seed === seed)) return report;
  const note = `No finding of ${what} has the tree ${seed}. To replay a finding, give its id. To repeat the campaign, run it with --seed ${run.seed}`;
  return { ...report, notes: [...report.notes, note] };
}
