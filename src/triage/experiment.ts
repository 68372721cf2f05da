import type { Case } from '../case/case.js';
import { type Failure, signatureOf, UNSTABLE } from '../case/problem.js';

/** The one question that triage asks of the world. */
export type Ask = (subject: Case, manner?: Manner) => Promise<readonly Failure[]>;

export interface Manner {
  /** Nothing is reused from the case before. */
  readonly afresh?: boolean;
  /** A run that is far slower than usual counts as a hang. */
  readonly hurry?: boolean;
}

/** A failure counts if `hits` runs show it before `misses` runs do not. */
interface Vote {
  readonly hits: number;
  readonly misses: number;
}

/**
 * The whole policy on flakiness. A tool is steady until one case gives two answers. From then on a
 * failure must come again and again, with the very same result, or it is put down to the flakiness.
 * `doubtful` is for a trigger that looks like noise, which is what shrinking a race leaves behind.
 */
const VOTES = {
  steady: { candidate: { hits: 1, misses: 1 }, smallest: { hits: 2, misses: 1 }, doubtful: { hits: 10, misses: 1 } },
  unstable: { candidate: { hits: 2, misses: 2 }, smallest: { hits: 12, misses: 4 }, doubtful: { hits: 24, misses: 5 } },
} as const satisfies Record<string, Record<string, Vote>>;

/** How often a case is run to see whether its result comes and goes. */
const TRIES_FOR_A_FLAKE = 12;

/** Runs variations of one failure, and says whether they fail in the same way. */
export class Experiment {
  private readonly votes: (typeof VOTES)[keyof typeof VOTES];

  constructor(
    private readonly ask: Ask,
    private readonly signature: string,
    private readonly tool: { readonly isUnstable: boolean; readonly hangs: boolean },
  ) {
    this.votes = tool.isUnstable ? VOTES.unstable : VOTES.steady;
  }

  private async once(subject: Case, manner: Manner): Promise<Failure | undefined> {
    const failures = await this.ask(subject, { hurry: this.tool.hangs, ...manner });
    return failures.find((failure) => signatureOf(failure) === this.signature);
  }

  private async vote(subject: Case, { hits, misses }: Vote, afresh: boolean): Promise<Failure | undefined> {
    const results: (Failure | undefined)[] = [];
    for (;;) {
      const latest = await this.once(subject, { afresh });
      results.push(latest);
      const alike = (one: Failure | undefined): number =>
        results.filter((other) => one && other && (!this.tool.isUnstable || other.actual === one.actual)).length;
      if (alike(latest) >= hits) return latest;
      if (results.length - Math.max(...results.map(alike)) >= misses) return undefined;
    }
  }

  /** How a case fails in this way, if it does. */
  failureOf(subject: Case): Promise<Failure | undefined> {
    return this.vote(subject, this.votes.candidate, this.tool.isUnstable);
  }

  async clausesBrokenBy(subject: Case): Promise<string[]> {
    return (await this.ask(subject, { hurry: this.tool.hangs })).map(({ clause }) => clause);
  }

  /** Whether a failure comes again on a fresh disk, as often as the policy asks at that point. */
  async repeats(failure: Failure, point: keyof typeof VOTES.steady): Promise<boolean> {
    return (await this.vote(failure.case, this.votes[point], true)) !== undefined;
  }

  /** The failure of a case that fails on some runs and passes on others, or that its check itself finds unstable. */
  async flakeOf(subject: Case): Promise<Failure | undefined> {
    let failure: Failure | undefined;
    let passed = false;
    for (let tries = 0; tries < TRIES_FOR_A_FLAKE && !(failure && passed); tries++) {
      const found = await this.once(subject, { afresh: true });
      if (found?.clause === UNSTABLE) return found;
      failure ??= found;
      passed ||= !found;
    }
    return passed ? failure : undefined;
  }

  /** A hang is only ever seen in a hurry while it is shrunk. This gives it all the time that the user allows. */
  withPatience(subject: Case): Promise<Failure | undefined> {
    return this.once(subject, { afresh: true, hurry: false });
  }
}
