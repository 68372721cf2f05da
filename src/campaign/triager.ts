import { type Failure, signatureOf } from '../case/problem.js';
import { OutOfTime } from '../execute/executor.js';
import { HarnessError } from '../host/errors.js';
import { redact } from '../host/secrets.js';
import { renderFinding } from '../report/terminal.js';
import { encodeTree } from '../tree/encoding.js';
import type { Knowledge } from '../triage/attribute.js';
import type { Symptom } from '../triage/symptom.js';
import { Triage, type TriageOptions } from '../triage/triage.js';
import type { Clock } from './clock.js';
import { describeSymptom } from './describe.js';
import { jobsOf } from './machine.js';
import type { Recorder } from './recorder.js';
import type { Session } from './session.js';
import type { Suspect } from './task-runner.js';

const DEFAULT_SHRINK_MS = 30_000;

/** Ends the run, showing a tree on which the oracle is wrong. */
export function blameOracle({ statement, expected, actual, output, case: { tree } }: Failure): never {
  const complaint = [
    statement.replace(/^The tool/, 'It'),
    `Expected: ${expected}`,
    `Actual: ${actual}`,
    ...(output ? [output] : []),
  ].join('\n');
  const evidence = { title: 'The smallest such tree:', severity: 'wrong', tree: encodeTree(tree) } as const;
  const drawing = renderFinding({ ...evidence, needs: [] }, { color: false, width: 100 });
  throw new HarnessError(`the oracle is at fault, so the tool gets no verdict.\n${redact(complaint)}\n${drawing}`);
}

/** Takes the failures that the task runners set aside through triage, and hands each new symptom to the recorder. */
export class Triager {
  private readonly options: TriageOptions;

  constructor(
    private readonly session: Session,
    private readonly knowledge: Knowledge,
    private readonly recorder: Recorder,
    clock: Clock,
  ) {
    const { options, profile, suite, executor } = session;
    const budget = options.shrinkTimeMs ?? profile.needs?.shrinkTimeMs ?? DEFAULT_SHRINK_MS;
    this.options = {
      deadline: () => Math.min(performance.now() + budget, clock.ends),
      width: jobsOf(options, profile) - 1 || 1,
      related: (failure) => (failure.case.fault ? [] : (suite.related?.(failure) ?? [])),
      isNearLimit: () => executor.timeLimit.isNear,
    };
  }

  /** The oracle must pass on a case before the tool is blamed for it. */
  private async checkOracle({ failure }: Symptom): Promise<void> {
    const { suite, executor } = this.session;
    const check = suite.oracleCheck?.name;
    if (failure.case.check === check) blameOracle(failure);
    if (!check || failure.case.tree.length > 2000) return;
    const [own] = (await executor.run({ ...failure.case, check, fault: undefined })).failures;
    if (own) blameOracle(await new Triage(this.knowledge, this.options).smallest(own));
  }

  private async record(symptom: Symptom, { metOn }: Suspect): Promise<void> {
    this.recorder.learned(await describeSymptom(this.session, symptom, metOn));
  }

  async triage(suspect: Suspect): Promise<void> {
    const { knowledge } = this;
    const triage = new Triage(knowledge, this.options);
    let unrecorded: Symptom | undefined;
    try {
      for await (const symptom of triage.symptomsOf(suspect)) {
        unrecorded = symptom;
        await this.checkOracle(symptom);
        await this.record(symptom, suspect);
        unrecorded = undefined;
      }
    } catch (error) {
      if (!(error instanceof OutOfTime)) throw error;
      // With no time left, a failure of a new sort is still reported, as it stands.
      const failure = triage.current ?? suspect.open;
      const isNew = !knowledge.symptoms.some(({ key }) => signatureOf(key) === signatureOf(failure));
      if (failure.case.check === this.session.suite.oracleCheck?.name) blameOracle(failure);
      if (unrecorded) return this.record(unrecorded, suspect);
      if (!isNew) return;
      const symptom = triage.unexplained(failure, true);
      knowledge.symptoms.push(symptom);
      await this.record(symptom, suspect);
    }
    this.recorder.wasTooSlow ||= triage.wasTooSlow;
  }
}
