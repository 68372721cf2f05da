import { strip } from '../../generators/feature.js';
import { OutOfTime } from '../execute/executor.js';
import { UsageError } from '../host/errors.js';
import { randomSeed } from '../host/random-seed.js';
import type { RunFolder } from '../report/run-folder.js';
import type { Report, Symptom } from '../report/schema.js';
import { type Clock, clockOf } from './clock.js';
import { blanked, readDirectory } from './from.js';
import { Loop } from './loop.js';
import type { Hooks } from './machine.js';
import type { CampaignOptions } from './options.js';
import { Recorder } from './recorder.js';
import { DEFAULT_TREES, type Given, Schedule } from './schedule.js';
import { type Session, withSession } from './session.js';

export interface Progress {
  readonly trees: number;
  readonly failed: number;
  /** How far the campaign is, from 0 to 1. */
  readonly done: number;
  /** An estimate, once there is something to go by. */
  readonly secondsLeft?: number;
}

export interface Observers extends Pick<Hooks, 'openBox' | 'onLimits'> {
  /** Where the report and the saved cases are written as they come. */
  readonly folder?: RunFolder;
  onProgress?(progress: Progress): void;
  /** A new cause has been confirmed. Later symptoms may yet join it to another. */
  onCause?(symptom: Symptom): void;
}

function checkShard({ trees, timeMs, shard, seed, from }: CampaignOptions): void {
  if (shard && from !== undefined)
    throw new UsageError('--from is one tree, which cannot be sharded. Leave out --shard.');
  if (shard && seed === undefined)
    throw new UsageError('--shard needs --seed, so that all shards divide the same trees.');
  if (shard && shard.of > (trees ?? (timeMs ? Number.POSITIVE_INFINITY : DEFAULT_TREES)))
    throw new UsageError('there are more shards than trees. Raise --trees, or use fewer shards.');
}

/** Runs the trees of a session's campaign, or the given ones, and reports. */
export async function conduct(
  session: Session,
  seed: number,
  clock: Clock,
  observers: Observers,
  given?: Given,
): Promise<Report> {
  const schedule = new Schedule(session, seed, given);
  const recorder = await Recorder.start(session, schedule, seed, clock, observers);
  const loop = new Loop(session, schedule, recorder, clock, seed);
  try {
    await loop.run();
    return recorder.finish();
  } catch (error) {
    recorder.abandon();
    throw error;
  } finally {
    await loop.close();
  }
}

/** Tests a tool on many trees, and reports one finding for each cause of failure. */
export async function runCampaign(options: CampaignOptions, observers: Observers = {}): Promise<Report> {
  checkShard(options);
  const clock = clockOf(options);
  const real = options.from === undefined ? undefined : readDirectory(options.from);
  const seed = options.seed ?? randomSeed();
  const work = (session: Session): Promise<Report> => {
    // The copy with blank contents goes first, so that the user's bytes get into a finding only where they are the trigger.
    const trees = real && [blanked(real), real].map((tree) => strip(tree, session.profile.excluded));
    return conduct(session, seed, clock, observers, trees && { trees });
  };
  // A real directory may have whatever the hostile profile has.
  return withSession(real ? { ...options, profile: 'hostile' } : options, work, {
    ...observers,
    deadline: clock.deadline,
  }).catch((error: unknown) => {
    throw error instanceof OutOfTime
      ? new UsageError('--time ran out while the tool was still being tried on its probes. Allow more time.')
      : error;
  });
}
