import { twinOf } from '../../generators/dimensions/twin.js';
import type { Case } from '../case/case.js';
import { rootNames } from '../case/conditions.js';
import type { Problem } from '../case/problem.js';
import { timelineOf } from '../case/timeline.js';
import type { Injection } from '../host/calls.js';
import { UsageError } from '../host/errors.js';
import { DEFAULT_LIMITS, type Limits, type Outcome, succeeded } from '../host/outcome.js';
import { utf8 } from '../tree/bytes.js';
import { showComplaint } from '../tree/show.js';
import { byteCount, cached, type Entry, isUnreadable, type Tree, toTree } from '../tree/tree.js';
import { mentionedIn, missingProgramIn } from './complaint.js';
import { misconductOf } from './conduct.js';
import { hitOf, injectionOf, sitesOf } from './faults.js';
import type { Log } from './log.js';
import { STATE, type Stage, TWIN } from './stage.js';
import { type Invocation, start } from './start.js';
import type { Tool } from './tool.js';
import { trespassOf } from './trespass.js';

export interface RunOptions extends Pick<Invocation, 'env' | 'number'> {
  /** What the run may change besides its destination: its `tree`, or `anything`, which is then for the check to judge. */
  readonly mayChange?: 'tree' | 'anything';
}

/** A run that did not go well has no problem when failing was right: the tree cannot be read, or a fault `stopped` it. */
export type Ran = { readonly outcome: Outcome } & (
  | { readonly ok: true }
  | { readonly ok: false; readonly problems: Problem[]; readonly stopped?: boolean }
);

/** What is the same for every case of a campaign. */
export interface LabSetup {
  readonly tool: Tool;
  readonly limits: Limits;
  readonly ignored: readonly string[];
  /** The folders that exist before the first run. */
  readonly folders: readonly ('out' | 'pack' | 'state')[];
  /** A command has `{twin}`. */
  readonly hasTwin: boolean;
  /** `{out}` is on the second device in every case. */
  readonly outIsElsewhere: boolean;
  /** After a kill or an error, the command is run again, and must then be right or refuse. */
  readonly resumes: boolean;
  /** Told of each run of the tool. */
  onRun(outcome: Outcome, tree: Tree): void;
}

const ORACLE_TIMEOUT_MS = 300_000;

/** A command with a `|` and no `||`. */
const PIPELINE = /^[^|]*(\|[^|]+)+$/;

const footprint = cached(
  (tree: Tree): number => byteCount(tree) + tree.reduce((sum, { path }) => sum + 4096 + path.length, 0),
);

/** Where a check puts trees on disk and runs the tool. The lab applies the case's flags, operands, conditions and fault itself. */
export class Lab {
  constructor(
    readonly stage: Stage,
    private readonly setup: LabSetup,
    private readonly subject: Case,
    private readonly log: Log,
  ) {}

  get tool(): Tool {
    return this.setup.tool;
  }

  /** How many runs in this lab have hung, crashed or misbehaved. */
  get troubles(): number {
    return this.log.troubled.length;
  }

  /** The same folder, for runs that differ from the case in these parts. */
  with(parts: Partial<Case>): Lab {
    return new Lab(this.stage, this.setup, { ...this.subject, ...parts }, this.log);
  }

  /** The same folder, for runs that the tool's are compared with. They meet no fault, and are not traced. */
  reference(parts: Partial<Case> = {}): Lab {
    return new Lab(
      this.stage,
      this.setup,
      { ...this.subject, fault: undefined, ...parts },
      { ...this.log, sites: undefined, runs: new Map() },
    );
  }

  /** The same folder with an oracle as the tool. Its runs are not counted, and a bundled one has all the time it needs. */
  using(tool: Tool, isBundled = true): Lab {
    const limits = isBundled
      ? { ...DEFAULT_LIMITS, timeoutMs: Math.max(ORACLE_TIMEOUT_MS, this.setup.limits.timeoutMs) }
      : this.setup.limits;
    const setup = { ...this.setup, tool, limits, ignored: ['stdin'], onRun: () => undefined };
    return new Lab(
      this.stage,
      setup,
      { ...this.subject, fault: undefined },
      { ...this.log, sites: undefined, troubled: [], runs: new Map() },
    );
  }

  /** Counts something over the whole campaign. */
  mark(what: string): void {
    this.log.marks.push(what);
  }

  /** Says that this result tells little about most of the tree. */
  markInconclusive(): void {
    this.log.inconclusive = true;
  }

  /** Empties the folder and writes a tree into it. */
  begin(tree: Tree): void {
    const { stage, setup } = this;
    const { conditions = {} } = this.subject;
    const isElsewhere =
      (setup.outIsElsewhere || conditions['other-device']) && stage.box.outFolder !== stage.box.folder;
    stage.clear((isElsewhere ? '/' : '') + rootNames(conditions).out);
    stage.usesSecondDevice ||= this.subject.operands?.some(({ otherDevice }) => otherDevice) === true;
    stage.put(tree, conditions);
    for (const folder of setup.folders) this.empty(folder, false);
    if (setup.hasTwin) stage.addFixture(TWIN, twinOf(this.subject) ?? tree);
  }

  /** Like `begin`, for a run that only reads. It leaves the tree as it is if the last case ran on it. */
  reuse(tree: Tree): void {
    if (this.stage.baseline?.tree === tree) this.stage.put(tree);
    else this.begin(tree);
  }

  /** Offers the tree that is in the folder to the next `reuse`, which then need not write it again. */
  keepForReuse(): void {
    const { stage } = this;
    if (stage.tree) stage.baseline = { tree: stage.tree, exact: false };
  }

  /** Makes the next `baseline` start from a freshly written tree. */
  forgetBaseline(): void {
    this.stage.baseline = undefined;
  }

  /** Makes one of the tool's own folders as it is before the first run. */
  empty(folder: LabSetup['folders'][number], hasBeenUsed = true): void {
    const { stage } = this;
    if (!this.setup.folders.includes(folder)) return;
    const path = folder === 'out' ? stage.out : folder;
    if (hasBeenUsed) stage.apply([{ op: 'remove', path }]);
    if (folder === STATE && stage.initialState) stage.build(path, stage.initialState);
    else stage.apply([{ op: 'mkdir', path }]);
  }

  /** Turns the tree that is there into another, in place. An entry that is in both keeps its inode and its times. */
  async put(tree: Tree): Promise<void> {
    const { conditions = {} } = this.subject;
    if (conditions.later || conditions.ctime || conditions['copied-later']) await this.stage.waitFor('next-second');
    this.stage.put(tree, conditions);
  }

  /** Writes the case's tree, and then makes the changes of its history. It gives the number of each run, from 1, once the tree is ready for it. */
  async *history(): AsyncGenerator<number> {
    const { tree, history } = this.subject;
    this.log.now = Math.ceil(Date.now() / 1000);
    for (const [index, moment] of (history
      ? timelineOf(tree, history, this.log.now)
      : [{ tree, steps: [] }]
    ).entries()) {
      if (index === 0) this.begin(moment.tree);
      else {
        await this.stage.waitFor('tick');
        this.stage.change(moment.tree, moment.steps);
      }
      yield index + 1;
    }
  }

  /**
   * The result of `compute` on a freshly written tree, which twins are then compared with. It is
   * reused while the tree is in the folder; with `exact`, only while no entry has a new inode.
   */
  async baseline<T>(tree: Tree, exact: boolean, compute: () => Promise<T>): Promise<T> {
    const { stage } = this;
    const known = stage.baseline?.tree === tree ? stage.baseline : undefined;
    if (known?.value !== undefined && (known.exact || !exact)) return known.value as T;
    this.reuse(tree);
    const value = await compute();
    if (stage.tree) stage.baseline = { tree, value, exact: true };
    return value;
  }

  /** The tree that is in one of the case's folders, and what that folder itself is. */
  async read(folder: 'tree' | 'out' | 'state' | '/out'): Promise<{ root?: Entry; tree: Tree }> {
    const { box, root: tree, out } = this.stage;
    const [root, ...entries] = await box.scan({ tree, out, '/out': out, state: STATE }[folder]);
    return { root, tree: toTree(entries) };
  }

  /** The paths that the placeholders stand for. */
  paths(): { tree: string; out: string; archive: string; state: string } {
    const { folder } = this.stage.box;
    return { ...this.stage.given(), archive: `${folder}/pack/archive`, state: `${folder}/${STATE}` };
  }

  /** Runs `--init` in this folder, once. Each case then starts from a copy of what it left in `{state}`. */
  async initialise(): Promise<void> {
    const { stage, tool } = this;
    if (!tool.init || stage.initialState) return;
    const lab = this.using(tool);
    lab.begin([]);
    const { outcome } = await lab.run('init', { mayChange: 'anything' });
    if (!succeeded(outcome))
      throw new UsageError(
        `--init failed (${outcome.end} ${outcome.code}). Check the command.\n${showComplaint(outcome.stderr) ?? ''}`.trim(),
      );
    stage.initialState = (await this.read('state')).tree;
  }

  private async start(name: string, options: RunOptions, limits: Limits, inject?: Injection): Promise<Outcome> {
    const { stage, subject, log, tool } = this;
    const command = tool[name];
    if (!command) throw new Error(`the tool has no command ${name}`);
    const pipefail = subject.fault !== undefined || log.sites !== undefined;
    const outcome = await start(stage, subject, {
      ...options,
      name,
      command,
      limits,
      inject,
      pipefail,
      trace: log.sites !== undefined,
    });
    const missing = missingProgramIn(outcome.stderr);
    if (missing && PIPELINE.test(String(command.run))) log.notFound.push(missing);
    this.setup.onRun(outcome, stage.tree ?? []);
    return outcome;
  }

  /** Runs one of the tool's commands on the tree that is there, and judges its conduct. */
  async run(name: string, options: RunOptions = {}): Promise<Ran> {
    const { stage, setup, subject, log } = this;
    const { tree } = stage;
    if (!tree) throw new Error('there is no tree to run the tool on: call lab.begin first');
    const room = 4 * footprint(tree) * (1 + (subject.history?.length ?? 0));
    const limits = {
      ...setup.limits,
      diskBytes: setup.limits.diskBytes + room,
      outputBytes: setup.limits.outputBytes + Math.min(room, 2 ** 28),
    };
    const run = (log.runs.get(name) ?? 0) + 1;
    log.runs.set(name, run);
    const fault = subject.fault?.command === name && subject.fault.run === run ? subject.fault : undefined;
    const inject = fault && injectionOf(fault, stage, subject);
    const outcome = await this.start(name, options, limits, inject);
    if (outcome.trace) log.loaded.push(...outcome.trace.loaded);
    if (outcome.trace) log.sites?.push(...sitesOf(outcome.trace, { command: name, run }, stage, subject));
    const hit = fault && hitOf(fault, outcome, stage, subject);
    const isRaced = hit?.victim !== undefined;
    if (hit) log.hit = hit;

    const who = name === 'tool' || this.tool[name]?.build ? 'The tool' : `The ${name} command`;
    // After a run that was stopped at its quota, the folder can hold more than is wise to read.
    const mayHaveStrayed =
      (outcome.changed || isRaced) && outcome.end !== 'quota' && (options.mayChange !== 'anything' || isRaced);
    const trespass = mayHaveStrayed
      ? await trespassOf(stage, who, options.mayChange !== undefined || isRaced)
      : undefined;
    if (trespass || isRaced || outcome.end === 'quota' || (outcome.changed && options.mayChange)) stage.spoil();
    if (hit && isRaced && trespass) log.hit = { ...hit, problem: trespass };
    const misconduct = hit?.stopped ? undefined : misconductOf(who, outcome, limits, setup.ignored);
    const problem = trespass && !setup.ignored.includes(trespass.clause ?? '') ? trespass : misconduct;
    if (problem?.severity === 'refusal' && tree.some(isUnreadable)) return { ok: false, outcome, problems: [] };
    if (problem) {
      if (problem.severity !== 'refusal') log.troubled.push({ tree, statement: problem.statement });
      return {
        ok: false,
        outcome,
        problems: [
          {
            paths: mentionedIn(outcome.stderr.replaceAll(utf8(stage.box.folder), ''), tree),
            ...problem,
            fatal: true,
            outputOf: name,
          },
        ],
      };
    }
    if (!hit?.stopped) return { ok: true, outcome };
    const again = setup.resumes && !isRaced ? await this.reference().run(name, options) : undefined;
    const hasRefused = !again || (!again.ok && again.problems.every(({ severity }) => severity === 'refusal'));
    return hasRefused ? { ok: false, outcome, problems: [], stopped: true } : again;
  }
}
