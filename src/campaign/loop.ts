import { ODD_ROOTS } from '../../generators/dimensions/conditions.js';
import { PROBE_TREE } from '../../generators/generate.js';
import { signatureOf } from '../case/problem.js';
import { OutOfTime } from '../execute/executor.js';
import { isInProcess } from '../execute/tool.js';
import { interruption } from '../host/interrupt.js';
import type { Knowledge } from '../triage/attribute.js';
import type { Clock } from './clock.js';
import { corpusCases } from './corpus.js';
import { jobsOf } from './machine.js';
import type { Recorder } from './recorder.js';
import { asTask, type Schedule, type Task } from './schedule.js';
import type { Session } from './session.js';
import { type Suspect, type TaskResult, TaskRunner } from './task-runner.js';
import { JOBS_PER_THREAD, Thread } from './thread.js';
import { Triager } from './triager.js';
import { knowledgeOf } from './world.js';

/** Further threads take a moment to start, which a smaller campaign does not repay. */
const TREES_FOR_THREADS = 500;

/** The campaign's loop. Jobs take tasks from the schedule, and the failures that they cannot explain are triaged meanwhile. */
export class Loop {
  private readonly knowledge: Knowledge;
  private readonly taskRunner: TaskRunner;
  private readonly triager: Triager;
  private readonly jobs: number;
  private readonly threads: Thread[] = [];
  /** Tasks that come before the rest of the schedule. */
  private readonly urgent: Task[] = [];
  private readonly rest: Iterator<Task>;
  /** The suspects that wait for triage or are in it. Those of one signature queue up, since the first often explains the rest. */
  private readonly suspects = new Set<Suspect>();
  private readonly queues = new Map<string, Promise<void>>();
  private readonly sleepers: (() => void)[] = [];
  /** The first round has every feature, so its tasks do not wait for triage. */
  private inFirstRound = 0;
  private started = 0;
  private working = 0;
  private isOver = false;
  private error: unknown;

  constructor(
    private readonly session: Session,
    private readonly schedule: Schedule,
    private readonly recorder: Recorder,
    private readonly clock: Clock,
    private readonly seed: number,
  ) {
    this.knowledge = knowledgeOf(session);
    this.taskRunner = new TaskRunner(session, schedule, this.knowledge);
    this.triager = new Triager(session, this.knowledge, recorder, clock);
    this.jobs = jobsOf(session.options, session.profile);
    this.rest = schedule.rest();
  }

  private startThreads(): void {
    const { options, tool } = this.session;
    const canCross =
      typeof options.kind === 'string' && !options.features && !isInProcess(tool) && !this.schedule.given;
    const count =
      canCross && this.schedule.total >= TREES_FOR_THREADS ? Math.floor(this.jobs / JOBS_PER_THREAD) - 1 : 0;
    const briefing = { options, seed: this.seed, deadline: performance.timeOrigin + this.clock.deadline };
    for (let index = 0; index < count; index++) this.threads.push(new Thread(briefing));
    this.recorder.threads = this.threads;
  }

  private get hasBailed(): boolean {
    return this.session.options.bail === true && this.recorder.hasFailed();
  }

  /** A tool that hangs or floods would do so on the next task too, and many suspects are mostly one bug many times. */
  private get waitsForTriage(): boolean {
    const isCostly = [...this.suspects].some(({ open }) => open.costly);
    return isCostly || (this.suspects.size >= this.jobs && this.started >= this.inFirstRound);
  }

  private async nextTask(): Promise<Task | undefined> {
    for (;;) {
      this.isOver ||=
        this.hasBailed || interruption.aborted || (performance.now() > this.clock.ends && this.started > 0);
      const task = this.isOver || this.waitsForTriage ? undefined : (this.urgent.shift() ?? this.rest.next().value);
      if (task) this.started++;
      if (task) this.working++;
      if (task || this.working === 0) return task;
      await new Promise<void>((wake) => this.sleepers.push(wake));
    }
  }

  /** Sees some work through that has been counted in `working`. Any error but running out of time ends the campaign. */
  private async finish(work: Promise<void>): Promise<void> {
    try {
      await work;
    } catch (error) {
      this.isOver = true;
      if (!(error instanceof OutOfTime)) this.error ??= error;
    }
    this.working--;
    for (const wake of this.sleepers.splice(0)) wake();
  }

  private triage(suspect: Suspect): Promise<void> {
    const signature = signatureOf(suspect.open);
    const learn = async (): Promise<void> => {
      if (!this.hasBailed && this.error === undefined) await this.triager.triage(suspect);
    };
    this.suspects.add(suspect);
    this.working++;
    const done = this.finish(
      (this.queues.get(signature) ?? Promise.resolve()).then(learn).finally(() => this.suspects.delete(suspect)),
    );
    this.queues.set(signature, done);
    return done;
  }

  private takeIn(task: Task, result: TaskResult): void {
    const { suspects, next, afterTriage } = result;
    this.recorder.counted(task, result);
    this.urgent.unshift(...next);
    if (suspects.length === 0) return;
    this.working++;
    void this.finish(
      Promise.all(suspects.map((suspect) => this.triage(suspect))).then(() => void this.urgent.unshift(...afterTriage)),
    );
  }

  private async job(run: (task: Task) => Promise<TaskResult>): Promise<void> {
    for (let task = await this.nextTask(); task; task = await this.nextTask()) {
      const current = task;
      await this.finish(run(current).then((result) => this.takeIn(current, result)));
    }
  }

  private async runJobs(): Promise<void> {
    const here = (task: Task): Promise<TaskResult> => this.taskRunner.run(task);
    const own = Array.from({ length: this.jobs - JOBS_PER_THREAD * this.threads.length }, () => this.job(here));
    const lent = this.threads.flatMap((thread) =>
      Array.from({ length: JOBS_PER_THREAD }, async () => {
        await Promise.race([thread.started, Promise.all(own)]);
        if (thread.isReady) await this.job((task) => thread.run(task, this.knowledge.symptoms));
      }),
    );
    await Promise.all([...own, ...lent]);
    interruption.throwIfAborted();
    if (this.error !== undefined) throw this.error;
  }

  /** A tool that goes wrong on a tree of one file gets the first finding that says why, and no other tree. */
  private async diagnose(): Promise<void> {
    for (const subject of this.session.opening) {
      if (this.recorder.hasFindings()) return;
      for (const suspect of (await this.taskRunner.run(asTask(subject))).suspects) await this.triager.triage(suspect);
    }
  }

  async run(): Promise<void> {
    const { session, schedule, recorder } = this;
    if (session.failsTrial) return this.diagnose();
    this.startThreads();
    const probe = { check: '', tree: PROBE_TREE, conditions: ODD_ROOTS };
    const probes = schedule.given ? [] : [...(session.suite.cases?.(probe, { number: 0, round: 2 }) ?? [])];
    const withOddRoots = probes.filter(({ conditions }) => conditions?.['root-prefix']);
    const cases = [...session.opening, ...(await corpusCases(session, recorder)), ...withOddRoots];
    this.urgent.push(...cases.map(asTask), ...schedule.firstRound());
    this.inFirstRound = this.urgent.length;
    await this.runJobs();
    recorder.recount(this.knowledge.symptoms);
  }

  async close(): Promise<void> {
    this.isOver = true;
    await Promise.all(this.threads.map((thread) => thread.stop()));
  }
}
