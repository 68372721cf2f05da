import { type Case, RUN } from '../case/case.js';
import type { Failure, Problem } from '../case/problem.js';
import { interruption } from '../host/interrupt.js';
import { succeeded } from '../host/outcome.js';
import { plainName } from '../tree/paths.js';
import { file, type Tree, toTree } from '../tree/tree.js';
import { underFault } from './error-paths.js';
import { Lab, type LabSetup } from './lab.js';
import { emptyLog, type Log } from './log.js';
import type { Stages } from './stages.js';
import { SMALL_TREE, sizeOfTree, TimeLimit } from './time-limit.js';

/** What judges a case. */
export interface Judge {
  readonly name: string;
  /** What `--ignore` calls it, and what its problems are compared within. By default, its name. */
  readonly clause?: string;
  run(lab: Lab, subject: Case): Promise<Problem[]>;
}

export interface Manner {
  /** Nothing is reused from the case before. */
  readonly afresh?: boolean;
  /** A run that is far slower than usual counts as a hang. */
  readonly hurry?: boolean;
  readonly record?: boolean;
  readonly trace?: boolean;
}

export interface Result {
  readonly failures: Failure[];
  readonly log: Log;
}

/** Another place to run the cases that it suits. */
export interface Alternative {
  readonly stages: Stages;
  suits(subject: Case): boolean;
  /** A failure there does not count until it has been seen in the usual place. */
  readonly isRehearsal?: boolean;
}

/** The campaign's time is up. */
export class OutOfTime extends Error {
  override readonly name = 'OutOfTime';
}

const CALIBRATION: Tree = toTree(
  Array.from({ length: SMALL_TREE }, (_, index) => file(index + 1, plainName(index), String(index))),
);

/** Runs cases, several at once, and says how each fails. */
export class Executor {
  readonly judges = new Map<string, Judge>();
  readonly alternatives: Alternative[] = [];
  readonly timeLimit: TimeLimit;
  /** How many times the tool has been run, and how long that took in all. */
  runs = 0;
  toolMs = 0;

  constructor(
    readonly stages: Stages,
    private readonly setup: Omit<LabSetup, 'onRun'>,
    /** No run goes on past this moment. */
    private readonly deadline = Number.POSITIVE_INFINITY,
  ) {
    this.timeLimit = new TimeLimit(setup.limits.timeoutMs);
  }

  /** Lends a lab that is set up for a case. */
  withLab<T>(
    subject: Case,
    manner: Manner,
    work: (lab: Lab) => Promise<T>,
    stages = this.stages,
  ): Promise<{ value: T; log: Log }> {
    return stages.use(subject.tree, async (stage) => {
      interruption.throwIfAborted();
      const allowed = manner.hurry ? this.timeLimit.hurried(subject.tree) : this.timeLimit.full(subject.tree);
      const timeoutMs = Math.min(allowed, this.deadline - performance.now());
      if (timeoutMs <= 0) throw new OutOfTime();
      const onRun: LabSetup['onRun'] = (outcome, tree) => {
        this.runs++;
        this.toolMs += outcome.ms;
        if ((outcome.end === 'timeout' && timeoutMs < allowed) || performance.now() > this.deadline)
          throw new OutOfTime();
        if (succeeded(outcome) && !outcome.lingered) this.timeLimit.note(tree, outcome.ms);
      };
      const setup = { ...this.setup, limits: { ...this.setup.limits, timeoutMs }, onRun };
      await new Lab(stage, setup, { check: RUN, tree: [] }, emptyLog()).initialise();
      const log = emptyLog(manner);
      if (manner.afresh || manner.record || manner.trace) stage.baseline = undefined;
      stage.events = log.events;
      log.folders = [stage.box.folder, stage.box.outFolder];
      try {
        return { value: await work(new Lab(stage, setup, subject, log)), log };
      } finally {
        stage.events = undefined;
      }
    });
  }

  private async judge(subject: Case, manner: Manner, stages?: Stages): Promise<Result> {
    const judge = this.judges.get(subject.check);
    if (!judge) throw new Error(`there is no check ${subject.check}`);
    const { value, log } = await this.withLab(subject, manner, (lab) => judge.run(lab, subject), stages);
    const isWanted = ({ clause = '' }: Problem): boolean => !this.setup.ignored.includes(clause);
    let problems: Problem[] = value
      .map((problem) => ({ ...problem, clause: problem.clause ?? judge.clause ?? judge.name }))
      .filter(isWanted);
    if (subject.fault)
      problems = log.hit
        ? underFault(await this.withoutStanding(problems, subject), subject.fault, log.hit).filter(isWanted)
        : [];
    const failures = problems.map((problem) => ({
      ...problem,
      clause: problem.clause ?? '',
      severity: problem.severity ?? 'wrong',
      case: subject,
      hurried: manner.hurry,
    }));
    return { failures, log };
  }

  /** What is wrong without a fault as well is not the fault's doing. */
  private async withoutStanding(problems: Problem[], subject: Case): Promise<Problem[]> {
    if (problems.length === 0) return problems;
    const { failures } = await this.judge(
      { ...subject, fault: undefined },
      { hurry: problems.some(({ costly }) => costly) },
    );
    return problems.filter(({ clause }) => !failures.some((standing) => standing.clause === clause || standing.fatal));
  }

  async run(subject: Case, manner: Manner = {}): Promise<Result> {
    const alternative = this.alternatives.find(
      (one) => one.suits(subject) && !(one.isRehearsal && (manner.afresh || manner.record)),
    );
    if (alternative?.isRehearsal) {
      const rehearsed = await this.judge(subject, manner, alternative.stages).catch(() => undefined);
      if (rehearsed?.failures.length === 0) return rehearsed;
    }
    const stages = alternative?.isRehearsal ? undefined : alternative?.stages;
    const limit = this.timeLimit.full(subject.tree);
    const result = await this.judge(subject, manner, stages);
    if (
      manner.hurry ||
      sizeOfTree(subject.tree) <= SMALL_TREE ||
      !result.failures.some(({ severity }) => severity === 'hang')
    )
      return result;
    // The tree may just be large for this tool. A small plain tree shows how long it should take.
    if (!this.timeLimit.isCalibrated) await this.judge({ check: RUN, tree: CALIBRATION }, {});
    return this.timeLimit.full(subject.tree) > 1.5 * limit ? this.judge(subject, manner, stages) : result;
  }

  async close(): Promise<void> {
    await Promise.all([this.stages, ...this.alternatives.map(({ stages }) => stages)].map((stages) => stages.close()));
  }
}
