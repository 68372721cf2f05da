import { has } from '../../generators/feature.js';
import { pool } from '../../generators/pool.js';
import { type Case, RUN } from '../case/case.js';
import { namesIn } from '../case/conditions.js';
import { errorPathOf } from '../execute/error-paths.js';
import type { Sample } from '../kinds/kind.js';
import type { Knowledge, Unexplained } from '../triage/attribute.js';
import { faultCases, UNFINISHED_MARK } from './fault-cases.js';
import { asTask, type Block, type PoolTask, type Schedule, type Task } from './schedule.js';
import type { Session } from './session.js';
import { count, countTrees, emptyTally, type Tally } from './tally.js';

/** A failure that nothing known explains, and the first of the campaign's trees that it was met on. */
export interface Suspect extends Unexplained {
  readonly metOn?: Pick<Sample, 'index' | 'seed'>;
}

/** What came of a task. It is plain data, like the task. */
export interface TaskResult {
  readonly tally: Tally;
  readonly suspects: Suspect[];
  /** Further tasks: for now, and for when the suspects have been through triage. */
  readonly next: Task[];
  readonly afterTriage: Task[];
  /** How many cases with faults there are, if this task has made the final plan of them. */
  plannedFaults?: number;
}

/** What the result of one case means for the cases after it. */
interface Outlook {
  /** It says little about most of the tree. */
  readonly inconclusive?: boolean;
  /** The tool could not finish, for a reason that is not known yet. */
  readonly blocked?: boolean;
}

const poolOf = (block: Block, members: readonly Sample[], done = 0): PoolTask => ({
  type: 'pool',
  block,
  indices: members.map(({ index }) => index),
  done,
});

/** Quarters lead to one bad member in as few runs as halves do, and each tree is written half as often on the way. */
function split(members: readonly Sample[]): (readonly Sample[])[] {
  const count = members.length > 1 ? Math.min(4, members.length) : 0;
  const startOf = (part: number): number => Math.floor((part * members.length) / count);
  return Array.from({ length: count }, (_, part) => members.slice(startOf(part), startOf(part + 1)));
}

/** Does tasks: runs their cases, and sets aside the failures that the known symptoms do not explain. It shrinks nothing. */
export class TaskRunner {
  constructor(
    private readonly session: Session,
    private readonly schedule: Schedule,
    private readonly knowledge: Knowledge,
  ) {}

  /** Runs a case without the triggers that would stop the tool. */
  private async examine(planned: Case, [first]: readonly Sample[], { tally, suspects }: TaskResult): Promise<Outlook> {
    const { space, executor, suite, settings } = this.session;
    if (settings.ignore.includes(planned.check)) return {};
    const subject = space.without(planned, this.knowledge.fatalTriggers());
    if (!subject) return {};
    const { failures, log } = await executor.run(subject, { hurry: subject.fault !== undefined });
    const varied = [...namesIn(subject.conditions), ...(suite.standsFor?.(planned) ?? [])];
    const ofFault = subject.fault && log.hit ? [errorPathOf(subject.fault).name] : [];
    const checks = subject.fault ? ofFault : [subject.check];
    count(tally.checks, new Set([...checks, ...varied, RUN]));
    count(tally.marks, subject.fault ? [] : log.marks);
    if (failures.length === 0) return { inconclusive: log.inconclusive };
    count(tally.failedChecks, new Set(failures.some(({ fatal }) => fatal) ? [...checks, RUN] : checks));
    const unexplained = await this.knowledge.attribute(subject, failures);
    if (unexplained) suspects.push({ ...unexplained, metOn: first && { index: first.index, seed: first.seed } });
    return { inconclusive: log.inconclusive && !unexplained, blocked: unexplained?.open.fatal };
  }

  /**
   * The members as one case, without the triggers that it would only show again. Nothing if it should be split:
   * taking a count such as "over 250 entries" out of a pool would take most of its trees.
   */
  private pooled([first, ...others]: readonly Sample[], block: Block): Case | undefined {
    const { space } = this.session;
    const { knowledge } = this;
    if (!first || others.length === 0) return first?.subject;
    const whole = pool([first.subject, ...others.map(({ subject }) => subject)], space.dimensions);
    const unwanted = [...knowledge.symptoms.map(({ trigger }) => trigger), ...space.exclusions];
    if (
      space.has(
        whole,
        unwanted.filter(({ features }) => features.some(({ madeByPooling }) => madeByPooling)),
      )
    )
      return undefined;
    // In the first round a trigger stays in, since it may also make the tool fail in a worse way.
    return space.without(whole, block.round > 0 ? knowledge.rareTriggers() : knowledge.fatalTriggers());
  }

  private async examinePool(
    members: readonly Sample[],
    { block, done = 0 }: PoolTask,
    result: TaskResult,
  ): Promise<void> {
    const { suite } = this.session;
    const parts = split(members).map((part) => poolOf(block, part));
    const subject = this.pooled(members, block);
    if (!subject) return void result.next.push(...parts);
    const oneEach = suite.checks.map(({ name, history }) => ({
      ...subject,
      check: name,
      history: history ? subject.history : undefined,
    }));
    let position = 0;
    for (const planned of suite.cases?.(subject, block) ?? oneEach) {
      if (position++ < done) continue;
      const { inconclusive, blocked } = await this.examine(planned, members, result);
      if (blocked) break;
      if (inconclusive && block.round === 0 && parts.length > 0) return void result.next.push(...parts);
    }
    result.afterTriage.push(poolOf(block, members, position));
  }

  private async runPool(task: PoolTask, result: TaskResult): Promise<void> {
    const { session, schedule } = this;
    const { block, indices } = task;
    if (indices)
      return this.examinePool(
        indices.map((index) => schedule.sample(index, block)),
        task,
        result,
      );
    const samples = schedule.samples(block);
    const loners = samples.length > 1 ? session.profile.features.filter(({ alone }) => alone) : [];
    const alone = samples.filter(({ subject }) => loners.some((feature) => has(subject.tree, feature)));
    result.next.push(...alone.map((sample) => poolOf(block, [sample])));
    await this.examinePool(
      samples.filter((sample) => !alone.includes(sample)),
      task,
      result,
    );
    countTrees(result.tally, samples, session, this.knowledge.symptoms);
  }

  private async runLook(task: Task & { type: 'look' }, result: TaskResult): Promise<void> {
    const { session, schedule, knowledge } = this;
    const samples = schedule.samples(task.block).flatMap((sample) => {
      const subject = session.space.without(sample.subject, knowledge.fatalTriggers());
      return subject ? [{ ...sample, subject }] : [];
    });
    const done = new Set(task.done);
    for (const planned of session.suite.closeLook?.cases(samples, task.block.round) ?? []) {
      const name = JSON.stringify([planned.check, planned.edit]);
      const { clause = planned.check } = session.checks.get(planned.check) ?? {};
      if (task.done?.includes(name) || knowledge.predicts(clause, planned)) continue;
      done.add(name);
      const { blocked } = await this.examine(planned, samples, result);
      if (blocked) return void result.afterTriage.push({ ...task, done: [...done] });
    }
  }

  /** If the tool cannot finish a case even without a fault, that goes through triage, and then the plan is made again without its trigger. */
  private async planFaults(isRetry: boolean | undefined, result: TaskResult): Promise<void> {
    const { cases, unfinished } = await faultCases(this.session, this.schedule, this.knowledge, result.tally);
    if (isRetry || unfinished.length === 0) {
      if (unfinished.length > 0) count(result.tally.marks, [UNFINISHED_MARK]);
      result.next.push(...cases.map(asTask));
      result.plannedFaults = cases.length;
      return;
    }
    for (const subject of unfinished) await this.examine(subject, [], result);
    const queue = result.suspects.length > 0 ? result.afterTriage : result.next;
    queue.push({ type: 'faults', isRetry: true });
  }

  async run(task: Task): Promise<TaskResult> {
    const result: TaskResult = { tally: emptyTally(), suspects: [], next: [], afterTriage: [] };
    if (task.type === 'case') await this.examine(task.subject, [], result);
    else if (task.type === 'pool') await this.runPool(task, result);
    else if (task.type === 'look') await this.runLook(task, result);
    else await this.planFaults(task.isRetry, result);
    return result;
  }
}
