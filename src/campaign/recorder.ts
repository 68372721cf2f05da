import { CONDITIONS } from '../../generators/dimensions/conditions.js';
import { meetingsOf } from '../../generators/meetings.js';
import { reachable } from '../../generators/profiles.js';
import { UNSTABLE } from '../case/problem.js';
import { ERROR_PATHS, FAILED_CLOSE } from '../execute/error-paths.js';
import { blankReport } from '../report/blank.js';
import { packPairs } from '../report/pairs.js';
import type { Finding, NotChecked, Report, Symptom } from '../report/schema.js';
import { programWords } from '../report/summary.js';
import { lowerFirst } from '../report/text.js';
import { failingFindings } from '../report/verdict.js';
import type { Known } from '../triage/attribute.js';
import { nameOfKey } from '../triage/symptom.js';
import { accept } from './accept.js';
import type { Baseline } from './baseline.js';
import type { Observers } from './campaign.js';
import type { Clock } from './clock.js';
import { CLOSE_MARKS, UNFINISHED_MARK } from './fault-cases.js';
import { findingFiles, findingsOf } from './findings.js';
import { oracleProgramOf, programsOf } from './programs.js';
import type { Block, Schedule, Task } from './schedule.js';
import type { Session } from './session.js';
import { addTally, countTrees, emptyTally, listedFeatures, noFailures, type Tally } from './tally.js';
import type { TaskResult } from './task-runner.js';
import type { Thread } from './thread.js';

const SAVE_EVERY_MS = 5000;

/** Keeps a campaign's counts and its report up to date, on disk too, so that a killed run leaves what it had found. */
export class Recorder {
  readonly notChecked: NotChecked[];
  readonly notes: string[];
  threads: readonly Thread[] = [];
  /** A timeout did not repeat, and was put down to the tool's slowness. */
  wasTooSlow = false;
  private readonly tally = emptyTally();
  private readonly symptoms: Symptom[] = [];
  /** The blocks whose trees were counted with every symptom known, and those counted before one was. */
  private fresh: Block[] = [];
  private stale: Block[] = [];
  private readonly blank: Report;
  private readonly withFiles: (findings: readonly Finding[]) => Finding[];
  private readonly idle = performance.eventLoopUtilization();
  private latest: Report;
  private savedAt = performance.now();
  /** How many cases with faults there are, once the tool has been traced, and how many have been run. */
  private faults: { planned: number; run: number } | undefined;

  static async start(
    session: Session,
    schedule: Schedule,
    seed: number,
    clock: Clock,
    observers: Observers,
  ): Promise<Recorder> {
    const path = session.options.baseline;
    const baseline = path === undefined ? undefined : (await import('./baseline.js')).readBaseline(path);
    return new Recorder(session, schedule, seed, clock, observers, baseline);
  }

  private constructor(
    private readonly session: Session,
    private readonly schedule: Schedule,
    seed: number,
    private readonly clock: Clock,
    private readonly observers: Observers,
    private readonly baseline: Baseline | undefined,
  ) {
    const { kind, subject, settings, receipt, box, options } = session;
    const { trees, timeMs, shard, from, bail, name: target } = options;
    const given = Object.entries({
      ...settings,
      trees,
      timeMs,
      from,
      bail,
      target,
      receipt,
      confinement: box.confinement,
    });
    const blank = blankReport(kind.name, subject, seed);
    const oracle = programWords({ programs: oracleProgramOf(session) });
    this.blank = {
      ...blank,
      versions: { ...(oracle && { oracle }), ...blank.versions },
      startedAt: new Date(performance.timeOrigin + clock.started).toISOString(),
      settings: Object.fromEntries(given.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))),
      programs: programsOf(session),
      shard,
    };
    this.notChecked = [...session.notChecked];
    this.notes = [...session.notes];
    this.withFiles = observers.folder ? findingFiles(observers.folder) : (findings) => [...findings];
    this.latest = this.blank;
    this.save('running');
  }

  private counts(): Pick<Report, 'trees' | 'checks' | 'coverage' | 'traits' | 'pairs'> & {
    overlaps: NonNullable<Report['overlaps']>;
  } {
    const { tally, session, schedule } = this;
    const { checks, profile, suite } = session;
    const row =
      (run: Tally['checks'], failed: Tally['checks']) =>
      ({ name, words }: { name: string; words: string }) => ({
        name,
        words,
        run: run[name] ?? 0,
        failed: failed[name] ?? 0,
      });
    const varied = [
      ...Object.entries(CONDITIONS).map(([name, { words }]) => ({
        name,
        words: `the result does not depend on ${words}`,
      })),
      ...ERROR_PATHS.map(({ name, words }) => ({ name, words: `nothing goes wrong unnoticed when ${words}` })),
    ];
    const overlaps = Object.entries(tally.overlaps).map(([names, trees]) => ({ symptoms: names.split('\n'), trees }));
    const holds = Boolean(tally.marks[CLOSE_MARKS.noticed]);
    const closes =
      holds || tally.marks[CLOSE_MARKS.missed]
        ? [{ name: FAILED_CLOSE.name, holds, words: `${holds ? 'notices' : 'does not notice'} a failed close` }]
        : [];
    // The two copies of a real directory are one tree to the user.
    const most = schedule.given || session.failsTrial ? 1 : Number.POSITIVE_INFINITY;
    const failed = session.failsTrial ? 1 : overlaps.reduce((sum, { trees }) => sum + trees, 0);
    return {
      trees: { run: session.failsTrial ? 1 : Math.min(most, tally.trees), failed: Math.min(most, failed) },
      checks: [...checks.values(), ...varied.filter(({ name }) => tally.checks[name] && !checks.has(name))].map(
        row(tally.checks, tally.failedChecks),
      ),
      coverage: [...reachable(profile), ...listedFeatures(session)].map(row(tally.features, tally.failedFeatures)),
      pairs: schedule.given ? undefined : packPairs(meetingsOf(profile.features), tally.pairs, profile.excluded),
      overlaps: overlaps.map(({ symptoms, trees }) => ({ symptoms, trees: Math.min(most, trees) })),
      traits: [...(suite.traits ?? []), ...closes],
    };
  }

  /** How many runs there were, and the share of all the work that only the main thread could do. */
  private work(): Pick<Report, 'runs' | 'serial'> {
    const { executor } = this.session;
    const serialMs = performance.eventLoopUtilization(this.idle).active;
    const otherMs = this.threads.reduce((sum, { work }) => sum + work.toolMs + work.ownMs, executor.toolMs);
    const runs = this.threads.reduce((sum, { work }) => sum + work.runs, executor.runs);
    return { runs, serial: Math.round((100 * serialMs) / (serialMs + otherMs || 1)) / 100 };
  }

  /** A symptom with the first tree that has its trigger, which does not depend on the order in which jobs finish. */
  private placed(symptom: Symptom): Symptom {
    const { origin } = symptom;
    const first = origin && !this.schedule.given && this.tally.firstTrees[nameOfKey(origin.key)];
    return first ? { ...symptom, seed: first.seed, origin: { ...origin, index: first.index } } : symptom;
  }

  private save(status: Report['status'], isWhole = false): Report {
    if (this.latest.status !== 'running') return this.latest;
    const counts = this.counts();
    const { findings, hidden } = findingsOf(
      this.symptoms.map((symptom) => this.placed(symptom)),
      counts.overlaps,
    );
    const cutShort = this.session.failsTrial ? 'the tool goes wrong on a tree of one file' : undefined;
    const report: Report = {
      ...this.blank,
      ...counts,
      ...this.work(),
      status,
      cutShort,
      seconds: Math.round(performance.now() - this.clock.started) / 1000,
      findings: this.withFiles(findings),
      notChecked: [...hidden, ...this.notChecked, ...(cutShort ? [{ what: 'every other tree', why: cutShort }] : [])],
      notes: this.notes,
    };
    this.latest = this.baseline ? accept(report, this.baseline, isWhole) : report;
    this.observers.folder?.save(this.latest);
    this.savedAt = performance.now();
    return this.latest;
  }

  hasFailed(): boolean {
    return failingFindings(this.latest).length > 0;
  }

  hasFindings(): boolean {
    return this.symptoms.length > 0;
  }

  learned(symptom: Symptom): void {
    this.symptoms.push(symptom);
    const before = this.latest.findings.length;
    if (this.save('running').findings.length > before) this.observers.onCause?.(symptom);
  }

  /** A new symptom outdates the counts of failing trees. */
  private catchUpWith(known: number): void {
    if (known <= this.tally.known) return;
    Object.assign(this.tally, noFailures(), { known });
    this.stale = this.stale.concat(this.fresh);
    this.fresh = [];
  }

  /** How far the campaign is, from 0 to 1. A case with a fault costs about as much as a pool. */
  private progress(): number {
    const { clock, schedule, session, tally } = this;
    const { planned = 0, run = 0 } = this.faults ?? {};
    const trees = schedule.total / (session.options.shard?.of ?? 1);
    const ofWork = (tally.trees + run * schedule.poolSize) / (trees + planned * schedule.poolSize);
    return Math.max(ofWork, (performance.now() - clock.started) / (clock.ends - clock.started));
  }

  counted(task: Task, { tally, plannedFaults }: TaskResult): void {
    if (plannedFaults !== undefined) this.faults = { planned: plannedFaults, run: 0 };
    if (task.type === 'case' && task.subject.fault && this.faults?.planned) this.faults.run++;
    this.catchUpWith(tally.known);
    const isFresh = tally.known === this.tally.known;
    addTally(this.tally, isFresh ? tally : { ...tally, ...noFailures() });
    if (task.type === 'pool' && tally.trees > 0) (isFresh ? this.fresh : this.stale).push(task.block);
    if (performance.now() - this.savedAt > SAVE_EVERY_MS) this.save('running');
    const elapsed = performance.now() - this.clock.started;
    const done = this.progress();
    const failed = Object.values(this.tally.overlaps).reduce((sum, trees) => sum + trees, 0);
    this.observers.onProgress?.({
      trees: this.tally.trees,
      failed,
      done,
      secondsLeft: done > 0.02 ? Math.max(0, elapsed / done - elapsed) / 1000 : undefined,
    });
  }

  /** Trees that ran before a symptom was known are made again, to see which have its trigger. */
  recount(known: readonly Known[]): void {
    this.catchUpWith(known.length);
    for (const block of this.stale.splice(0)) {
      if (performance.now() > this.clock.deadline) break;
      const again = emptyTally();
      countTrees(again, this.schedule.samples(block), this.session, known);
      addTally(this.tally, { ...again, trees: 0, features: {} });
    }
  }

  finish(): Report {
    const { options, suite, probeTrouble } = this.session;
    const { total } = this.schedule;
    const isStopped = options.bail === true && this.hasFailed();
    // One replayed tree is too few to say that a tool does the same on all.
    const isSample = this.tally.trees > 0 && this.schedule.given?.seed === undefined;
    if (isSample) this.notes.push(...(suite.conclude?.(this.tally.marks, this.hasFindings()) ?? []));
    const isOutOfTime = performance.now() > this.clock.ends && Number.isFinite(total) && this.tally.trees < total;
    if (isStopped) this.notChecked.push({ what: 'whatever comes after the first finding', why: '--bail' });
    else if (isOutOfTime) this.notChecked.push({ what: 'the other trees', why: '--time ran out' });
    const { planned = 1, run = 0 } = this.faults ?? {};
    if (!isStopped && this.tally.trees > 0 && this.schedule.hasFaults && run < planned)
      this.notChecked.push({
        what: run > 0 ? `${planned - run} of ${planned} faults` : 'faults',
        why: '--time ran out',
      });
    if (this.wasTooSlow)
      this.notChecked.push({ what: 'the slowest trees', why: 'the tool takes about as long as --timeout on them' });
    if (this.tally.marks[UNFINISHED_MARK])
      this.notChecked.push({ what: 'some faults', why: 'the tool fails on their case even without them' });
    if (probeTrouble && !this.symptoms.some(({ origin }) => origin?.key.fatal || origin?.key.clause === UNSTABLE))
      this.notChecked.push({
        what: 'a failure that did not repeat',
        why: `${lowerFirst(probeTrouble)} on a probe, but not when that tree was run again`,
      });
    return this.save('complete', !options.shard && !this.schedule.given && !isStopped);
  }

  /** Saves what there is. The error that ended the run matters more than one in saving. */
  abandon(): void {
    try {
      this.save('interrupted');
    } catch {
      this.latest = { ...this.latest, status: 'interrupted' };
    }
  }
}
