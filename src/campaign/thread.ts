import { Worker } from 'node:worker_threads';
import { OutOfTime } from '../execute/executor.js';
import { HarnessError, Interrupted, UsageError } from '../host/errors.js';
import { interruption } from '../host/interrupt.js';
import type { Known } from '../triage/attribute.js';
import type { CampaignOptions } from './options.js';
import type { Task } from './schedule.js';
import type { TaskResult } from './task-runner.js';

/** One JavaScript thread keeps about this many jobs busy. */
export const JOBS_PER_THREAD = 3;

export interface Briefing {
  readonly options: CampaignOptions;
  readonly seed: number;
  /** The campaign's deadline, in milliseconds since 1970. */
  readonly deadline: number;
}

export type Request =
  { readonly id: number; readonly task: Task; readonly symptoms: readonly Omit<Known, 'trigger'>[] } | 'stop';

export interface Work {
  readonly runs: number;
  /** The time spent in runs of the tool, and in the thread's own code. */
  readonly toolMs: number;
  readonly ownMs: number;
}

export type Reply =
  | 'ready'
  | {
      readonly id: number;
      readonly work: Work;
      readonly result?: TaskResult;
      readonly error?: { name: string; message: string };
    };

const ERRORS: Readonly<Record<string, new (message: string) => Error>> = { UsageError, Interrupted, OutOfTime };

/** Another thread with a session of its own, which does tasks as the main thread's task runner does. */
export class Thread {
  isReady = false;
  work: Work = { runs: 0, toolMs: 0, ownMs: 0 };
  /** Resolves once it can take tasks, or has gone. A thread that cannot start is done without. */
  readonly started: Promise<void>;
  private readonly worker: Worker;
  private readonly gone: Promise<unknown>;
  private readonly waiting = new Map<number, { resolve(result: TaskResult): void; reject(error: Error): void }>();
  private lastId = 0;
  private told = 0;
  /** Why it can do no more tasks. */
  private ending: HarnessError | undefined;

  constructor(briefing: Briefing) {
    this.worker = new Worker(new URL('thread-main.js', import.meta.url), { workerData: briefing, execArgv: [] });
    let failure = 'it ended';
    this.worker.on('error', (error) => (failure = error.message));
    // Signals reach the main thread alone.
    const passOn = (): void => void this.stop();
    interruption.addEventListener('abort', passOn);
    this.gone = new Promise((resolve) => this.worker.once('exit', resolve)).then(() => {
      this.isReady = false;
      this.ending = new HarnessError(`a thread of difftest's stopped: ${failure}`);
      interruption.removeEventListener('abort', passOn);
      for (const { reject } of this.waiting.values()) reject(this.ending);
    });
    this.started = new Promise((resolve) => {
      void this.gone.then(() => resolve());
      this.worker.on('message', (reply: Reply) => {
        this.isReady = true;
        if (reply === 'ready') return resolve();
        const { id, work, result, error } = reply;
        this.work = work;
        if (result) this.waiting.get(id)?.resolve(result);
        else this.waiting.get(id)?.reject(new (ERRORS[error?.name ?? ''] ?? HarnessError)(error?.message ?? ''));
        this.waiting.delete(id);
      });
    });
  }

  /** The thread is first told of the symptoms that are new to it. */
  run(task: Task, known: readonly Known[]): Promise<TaskResult> {
    if (this.ending) return Promise.reject(this.ending);
    const symptoms = known.slice(this.told).map(({ key, failure }) => ({ key, failure }));
    this.told = known.length;
    const id = ++this.lastId;
    this.worker.postMessage({ id, task, symptoms } satisfies Request);
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  async stop(): Promise<void> {
    this.worker.postMessage('stop' satisfies Request);
    await this.gone;
  }
}
