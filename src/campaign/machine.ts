import { availableParallelism, tmpdir } from 'node:os';
import type { Profile } from '../../generators/profiles.js';
import type { Case } from '../case/case.js';
import { Executor } from '../execute/executor.js';
import type { LabSetup } from '../execute/lab.js';
import { type OpenBox, Stages } from '../execute/stages.js';
import { isInProcess, type Tool, uses } from '../execute/tool.js';
import { type BoxOptions, clearStaleWorkspaces } from '../host/box.js';
import { HarnessError } from '../host/errors.js';
import { DEFAULT_LIMITS } from '../host/outcome.js';
import { isOnDiskForLackOfRoom } from '../host/workspace.js';
import type { Kind } from '../kinds/kind.js';
import { byteCount } from '../tree/tree.js';
import type { CampaignOptions } from './options.js';

/** The most that a case may hold in a /dev/shm of 64 MiB, which is what a container has. */
const SMALL_MEMORY_BYTES = 16 * 2 ** 20;

export const jobsOf = (options: CampaignOptions, profile: Profile): number =>
  options.jobs ?? (profile.needs ? 1 : availableParallelism() + 1);

const memfsBox: OpenBox = async () => {
  const { disk, fs } = (await import('../host/memory-disk.js')).memoryDisk();
  const run = (): Promise<never> => Promise.reject(new HarnessError('a command cannot run on memfs'));
  return {
    ...disk,
    fs,
    run,
    confinement: 'none',
    unread: async () => [],
    whyNoTracing: async () => 'it is a volume in memory',
    close: async () => undefined,
  };
};

export interface Hooks {
  /** When the campaign's time is up, on the clock of `performance.now`. */
  readonly deadline?: number;
  /** Tests put a model of a machine here. */
  readonly openBox?: OpenBox;
  /** Told what a costly profile may use, before anything is run. */
  onLimits?(sentence: string): void;
}

/** An executor for this tool, with the places that its cases need. */
export async function executorFor(
  kind: Kind,
  tool: Tool,
  options: CampaignOptions,
  profile: Profile,
  hooks: Hooks,
): Promise<Executor> {
  const jobs = jobsOf(options, profile);
  const boxes: BoxOptions = {
    confinement: isInProcess(tool) ? 'none' : options.confinement,
    // Very large files go on a disk.
    workdir: options.workdir ?? (profile.needs && tmpdir()),
    outWorkdir: options.outWorkdir,
    allowWrite: options.allowWrite,
    secondDevice: !profile.needs && (uses(tool, 'out') || uses(tool, 'path')),
  };
  const hasState = uses(tool, 'state') || isInProcess(tool);
  const setup: Omit<LabSetup, 'onRun'> = {
    tool,
    limits: {
      ...DEFAULT_LIMITS,
      timeoutMs: options.timeoutMs ?? profile.needs?.timeoutMs ?? DEFAULT_LIMITS.timeoutMs,
      diskBytes: options.quotaBytes ?? DEFAULT_LIMITS.diskBytes,
      memoryBytes: options.memoryBytes ?? DEFAULT_LIMITS.memoryBytes,
    },
    ignored: options.ignore ?? [],
    folders: [
      ...(kind.outExists ? ['out' as const] : []),
      ...(uses(tool, 'archive') ? ['pack' as const] : []),
      ...(hasState ? ['state' as const] : []),
    ],
    hasTwin: uses(tool, 'twin'),
    outIsElsewhere: options.outWorkdir !== undefined,
    resumes: kind.resumes ?? uses(tool, 'state'),
  };
  await clearStaleWorkspaces(boxes);
  return new Executor(new Stages(boxes, jobs, hooks.openBox), setup, hooks.deadline);
}

/** Adds the other places where some cases are better run. It says whether listing order can be varied somewhere. */
export async function addAlternatives(
  executor: Executor,
  options: CampaignOptions,
  profile: Profile,
  fitsMemfs: (subject: Case) => boolean,
): Promise<boolean> {
  const { box, abilities } = await executor.stages.first();
  if (options.memfs)
    executor.alternatives.push({
      stages: new Stages({}, jobsOf(options, profile), memfsBox),
      suits: fitsMemfs,
      isRehearsal: true,
    });
  // Making and removing 65,537 files takes a second in memory, and minutes on some disks.
  if (profile.needs && options.workdir === undefined && options.outWorkdir === undefined)
    executor.alternatives.push({
      stages: new Stages({ ...executor.stages.options, workdir: undefined }, jobsOf(options, profile)),
      suits: ({ tree }) => byteCount(tree) < SMALL_MEMORY_BYTES,
    });
  if (abilities.listing !== 'fixed' || options.workdir !== undefined || !isOnDiskForLackOfRoom())
    return abilities.listing !== 'fixed';
  const stages = new Stages({ ...executor.stages.options, confinement: box.confinement, smallMemory: true }, 1);
  const suits = ({ conditions, tree }: Case): boolean =>
    Boolean(conditions?.order) && byteCount(tree) + 4096 * tree.length < SMALL_MEMORY_BYTES;
  executor.alternatives.push({ stages, suits });
  return (await stages.first()).abilities.listing !== 'fixed';
}
