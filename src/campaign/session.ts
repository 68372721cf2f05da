import { CONDITIONS } from '../../generators/dimensions/conditions.js';
import { has } from '../../generators/feature.js';
import { CATALOGUE, type Profile } from '../../generators/profiles.js';
import type { Space } from '../../generators/space.js';
import { type Case, RUN } from '../case/case.js';
import { namesIn } from '../case/conditions.js';
import { FAULT_GROUPS, type FaultGroup } from '../case/fault.js';
import { UNSTABLE } from '../case/problem.js';
import { CONDUCT } from '../execute/conduct.js';
import { ERROR_PATHS, FAILED_CLOSE } from '../execute/error-paths.js';
import type { Executor } from '../execute/executor.js';
import type { Log } from '../execute/log.js';
import { isInProcess, type Tool, uses } from '../execute/tool.js';
import type { Box } from '../host/box.js';
import { UsageError } from '../host/errors.js';
import { DEFAULT_LIMITS } from '../host/outcome.js';
import { named } from '../host/suggest.js';
import { type Check, type Kind, type Suite, TRIAL_TREE } from '../kinds/kind.js';
import { KINDS } from '../kinds/kinds.js';
import type { HarmlessSettings } from '../report/saved-case.js';
import type { NotChecked } from '../report/schema.js';
import { addAlternatives, executorFor, type Hooks, jobsOf } from './machine.js';
import type { CampaignOptions } from './options.js';
import { featuresNamed, profileOf } from './profile.js';
import { issueReceipt } from './receipts.js';
import { checkRoom } from './room.js';
import { spaceOf } from './space.js';
import { type ResolvedTool, resolveTool } from './tool.js';
import { checkAllFound, runCheck, tryTool } from './trial.js';
import { wordsOf } from './words.js';

/** A tool that has been tried, with the checks that suit it and the means to run them. */
export interface Session {
  readonly options: CampaignOptions;
  readonly kind: Kind;
  readonly tool: Tool;
  readonly subject: string;
  readonly suite: Suite;
  /** The suite's checks by name, and `run`. */
  readonly checks: ReadonlyMap<string, Check>;
  /** The cases to run before any tree. If the tool fails its trial, they are all that is run. */
  readonly opening: readonly Case[];
  readonly failsTrial: boolean;
  /** How the tool first hung, crashed or misbehaved on a probe. That tree is among the opening cases. */
  readonly probeTrouble?: string;
  /** What happened in the trial, and the files that the tool loaded in it. */
  readonly trial?: Log;
  readonly loaded: Log['loaded'];
  /** What happened in the latest run that confirmed a failing case. */
  readonly recordings: WeakMap<Case, Log>;
  readonly profile: Profile;
  readonly space: Space;
  readonly faults: readonly FaultGroup[];
  readonly executor: Executor;
  readonly box: Pick<Box, 'confinement' | 'folder' | 'outFolder'>;
  readonly settings: HarmlessSettings;
  readonly receipt: string | undefined;
  readonly notChecked: readonly NotChecked[];
  readonly notes: readonly string[];
}

const asNames = (names: readonly string[]): { name: string }[] => [...new Set(names)].map((name) => ({ name }));

function faultsOf({ faults = ['errors', 'kills'] }: CampaignOptions): FaultGroup[] {
  for (const name of faults) named('fault', name, asNames([...FAULT_GROUPS, 'none']));
  if (faults.length > 1 && faults.includes('none'))
    throw new UsageError('--faults none goes with no other. Choose one or the other.');
  return FAULT_GROUPS.filter((group) => faults.includes(group));
}

function flagsOf(tool: Tool, given: readonly string[] | undefined, suite: Suite): readonly string[] {
  const flags = given ?? suite.flags ?? [];
  if (given?.length && !uses(tool, 'flags') && !isInProcess(tool))
    throw new UsageError('--flags needs a place in the command. Write {flags} where they go.');
  if (flags.length === 0 && uses(tool, 'flags') && !given && !suite.failsTrial)
    throw new UsageError(
      `the command has {flags}, ${suite.flags ? 'and no flag is in the --help of both commands' : 'which must be filled from a list'}. Give them, as in --flags='-a -r'.`,
    );
  return [...new Set(flags)];
}

function checkIgnored(ignore: readonly string[], kind: Kind, suite: Suite): void {
  const general = [...CONDUCT, UNSTABLE, ...Object.keys(CONDITIONS), ...ERROR_PATHS.map(({ name }) => name)];
  const own = [
    ...(kind.clauses ?? []),
    ...(kind.traits ?? []),
    ...suite.checks.flatMap(({ name, clause = name }) => [clause, name]),
  ];
  for (const name of ignore) named('clause', name, asNames([...general, ...own]), 'docs/kinds.md');
}

/** Traces the trial, which shows what the tool loads and whether faults can be injected into it. */
async function traceTrial(
  executor: Executor,
  tool: Tool,
  box: Box,
): Promise<{ loaded: Log['loaded']; whyNot?: string }> {
  const whyNot = isInProcess(tool) ? "the tool is a function in difftest's own process" : await box.whyNoTracing();
  if (whyNot) return { loaded: [], whyNot };
  const { failures, log } = await executor.run({ check: RUN, tree: TRIAL_TREE }, { trace: true });
  return {
    loaded: log.loaded,
    whyNot: failures.length > 0 ? 'the tool fails when it is traced, or under pipefail' : undefined,
  };
}

const fitsMemfs = ({ tree, conditions, history }: Case): boolean =>
  !history && namesIn(conditions).length === 0 && !CATALOGUE.some((feature) => feature.needsDisk && has(tree, feature));

async function begin(
  options: CampaignOptions,
  kind: Kind,
  chosen: Profile,
  resolved: ResolvedTool,
  executor: Executor,
): Promise<Session> {
  const { ignore = [], require = [], rerun = false, sanitize = false, followsLinks = false, omits = [] } = options;
  const { tool, subject, oracle } = resolved;
  const asked = faultsOf(options);
  const run = runCheck(kind);
  executor.judges.set(RUN, run);
  const { box, abilities } = await executor.stages.first();
  const variesOrder = await addAlternatives(executor, options, chosen, fitsMemfs);
  const trial = await tryTool(executor, tool, kind);
  const hasFailed = trial.failures.length > 0;

  const suiteOptions = {
    oracle,
    require,
    ignore,
    rerun,
    followsLinks,
    omits: featuresNamed(omits, options.features),
    flags: options.flags,
    profile: chosen.name,
    variesOrder,
  };
  const [{ value: suite, log }, traced] = await Promise.all([
    executor.withLab(
      { check: RUN, tree: TRIAL_TREE },
      {},
      async (lab): Promise<Suite> =>
        hasFailed ? { checks: kind.diagnoses?.(lab) ?? [], failsTrial: true } : kind.prepare(lab, suiteOptions),
    ),
    hasFailed ? { loaded: [], whyNot: undefined } : traceTrial(executor, tool, box),
  ]);
  checkAllFound(log);
  if (!suite.failsTrial) checkIgnored(ignore, kind, suite);
  const checks = new Map([run, ...suite.checks].map((check) => [check.name, check]));
  for (const check of [...suite.checks, ...(suite.oracleCheck ? [suite.oracleCheck] : [])])
    executor.judges.set(check.name, check);

  const flags = flagsOf(tool, options.flags, suite);
  const words = wordsOf(tool, traced.loaded, options.words);
  const { space, profile, notChecked } = spaceOf(chosen, options, { tool, suite, box, abilities, flags, words });
  const onTrial = [...suite.checks, run].map(({ name }) => ({ check: name, tree: TRIAL_TREE }));
  // A hang or a crash on a probe is a failure like any other.
  const troubled = [...new Set(log.troubled.map(({ tree }) => tree))].map((tree) => ({ check: RUN, tree }));
  const unasked = FAULT_GROUPS.filter((group) => !asked.includes(group));
  return {
    options,
    kind,
    tool,
    subject,
    suite,
    checks,
    opening: hasFailed ? onTrial : [...(suite.opening ?? []), ...troubled],
    failsTrial: suite.failsTrial === true,
    probeTrouble: log.troubled[0]?.statement,
    trial: hasFailed ? undefined : trial.log,
    loaded: traced.loaded,
    recordings: new WeakMap(),
    profile,
    space,
    faults: traced.whyNot ? [] : asked,
    executor,
    box,
    settings: {
      oracle: suite.oracle ?? oracle,
      profile: profile.name,
      without: [...(options.without ?? [])],
      with: options.with && [...options.with],
      ignore: [...ignore],
      require: [...require],
      omits: omits.length > 0 ? [...omits] : undefined,
      followsLinks: followsLinks || undefined,
      flags: flags.length > 0 ? [...flags] : undefined,
      faults: asked.length > 0 ? asked : ['none'],
      rerun,
      sanitize,
      timeoutMs: executor.timeLimit.timeoutMs,
      quotaBytes: options.quotaBytes ?? DEFAULT_LIMITS.diskBytes,
      memoryBytes: options.memoryBytes ?? DEFAULT_LIMITS.memoryBytes,
    },
    receipt: isInProcess(tool) ? undefined : issueReceipt(kind.name, subject, options),
    notChecked: [
      ...(resolved.notChecked ?? []),
      ...(suite.notChecked ?? []),
      ...notChecked,
      ...(variesOrder
        ? []
        : [{ what: CONDITIONS.order.words, why: "the workspace's filesystem chooses its own listing order" }]),
      ...(traced.whyNot ? asked.map((what) => ({ what, why: traced.whyNot ?? '' })) : []),
      ...unasked.map((what) => ({ what, why: 'see --faults' })),
      ...(options.without?.length
        ? [{ what: `trees with ${options.without.join(', ')}`, why: 'left out by --without' }]
        : []),
      ...ignore.map((what) => ({ what, why: 'ignored by --ignore' })),
      ...(profile.needs
        ? []
        : [{ what: 'files over 17 MiB, and over a few thousand entries', why: 'see --profile huge' }]),
      { what: 'owners, devices and mount points', why: 'they need root' },
    ],
    notes: [
      ...(suite.notes ?? []),
      ...(suite.flags ? [`The flags are those in the --help of both commands: ${flags.join(' ')}`] : []),
      ...(box.confinement === 'none'
        ? ['The tool was not confined, so cases went without the names, links and operands that could lead it out']
        : []),
    ],
  };
}

/** Tries the tool, does some work with it, and always cleans up. */
export async function withSession<T>(
  options: CampaignOptions,
  work: (session: Session) => Promise<T>,
  hooks: Hooks = {},
): Promise<T> {
  const kind = typeof options.kind === 'string' ? named('kind', options.kind, KINDS) : options.kind;
  const profile = profileOf(options);
  for (const name of options.require ?? [])
    named(`trait of a ${kind.name}`, name, asNames([...(kind.traits ?? []), FAILED_CLOSE.name]));
  const limits = checkRoom(options, profile, jobsOf(options, profile));
  const resolved = await resolveTool(kind, options);
  if (limits) hooks.onLimits?.(limits);
  const executor = await executorFor(kind, resolved.tool, options, profile, hooks);
  try {
    return await work(await begin(options, kind, profile, resolved, executor));
  } finally {
    await executor.close();
  }
}
