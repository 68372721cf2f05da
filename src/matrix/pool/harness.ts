import { type Box, withBox } from '../../host/box.js';
import { HarnessError } from '../../host/errors.js';
import type { Outcome } from '../../host/outcome.js';
import { inParallel } from '../../host/parallel.js';
import type { Built } from '../checks.js';
import { type Sighting, sightingOf } from '../sighting.js';
import { FAULTS } from './faults.js';
import type { Operation } from './operations.js';

/** All that decides what the harness does to a pool. */
export interface Trial {
  readonly operations: readonly Operation[];
  readonly locked: boolean;
  readonly mayAllocate: boolean;
  readonly threads?: number;
  readonly scrambles?: number;
}

export interface Manner {
  readonly trace?: boolean;
  /** Sanitizers leave out names and lines, which take most of a short run's time. */
  readonly unsymbolized?: boolean;
  /** A hang is expected, so it is not waited for. */
  readonly impatient?: boolean;
}

/** An operation as carried out. `label` numbers the object that it concerned. */
export interface Step {
  readonly letter: string;
  readonly label: number;
  readonly offset: number;
}

export interface Result {
  readonly sighting?: Sighting;
  /** How many operations had begun when the mirror saw a fault. */
  readonly begun?: number;
  readonly steps: readonly Step[];
  readonly hasLocked: boolean;
}

export interface Harness {
  run(built: Built, trial: Trial, manner?: Manner): Promise<Result>;
  /** Gives `use` a `run` that keeps to one box, since a new box costs more than a short list does. */
  inOneBox<T>(use: (run: Harness['run']) => Promise<T>): Promise<T>;
  /** What each of several checks sees. */
  survey(builds: readonly Built[], trial: Trial, manner?: Manner): Promise<Sighting[]>;
  readonly runs: () => number;
}

/** The whole run was too slow, although each operation returned. */
export const TIMEOUT = 'timeout';

const PATIENCE_MS = { usual: 3000, impatient: 250 };
const OUTPUT_BYTES = 128 * 2 ** 20;
const LINE = /\nmirror: (\w+) (\S+) (\d+) (\d+)\n/g;

function resultOf(check: string, outcome: Outcome, header: string): Result {
  const lines = [...outcome.stdout.matchAll(LINE)].map(([, what, name = '', first, second]) => ({
    what,
    name,
    first: Number(first),
    second: Number(second),
  }));
  const said = (what: string): (typeof lines)[number] | undefined => lines.find((line) => line.what === what);
  const known = {
    hasLocked: said('offers')?.first === 1,
    steps: lines
      .filter(({ what }) => what === 'step')
      .map(({ name, first, second }) => ({ letter: name, label: first, offset: second })),
  };
  const seen = sightingOf(check, { ...outcome, stdout: outcome.stdout.replace(LINE, '') }, [header]);
  const line = said('fault');
  if (line && !seen?.diagnosed) {
    const fault = FAULTS[line.name];
    if (!fault) throw new HarnessError(`the pool's harness reported an unknown fault, ${line.name}`);
    const [severity, actual] = [fault.severity, fault.actual(line.second)];
    const sighting = { check, kind: line.name, severity, actual, diagnosed: false, output: '' };
    return { ...known, sighting, begun: line.first };
  }
  if (seen?.kind === 'hang') return { ...known, sighting: { ...seen, kind: TIMEOUT } };
  if (seen ? seen.kind !== 'failed-check' : said('passed')) return { ...known, sighting: seen };
  const actual = `It ended the process with status ${outcome.code}.`;
  const output = seen?.output ?? '';
  return { ...known, sighting: { check, kind: 'early-exit', severity: 'crash', diagnosed: false, actual, output } };
}

/** Runs the builds of native/gate/main.cpp for one header, each time in an empty box. */
export function harnessFor(header: string, timeoutMs: number): Harness {
  let runs = 0;
  const runIn = async (box: Box, { check, binary, env }: Built, trial: Trial, manner: Manner = {}): Promise<Result> => {
    const words = {
      locked: trial.locked,
      'may-allocate': trial.mayAllocate,
      threads: trial.threads,
      scrambles: trial.scrambles,
      trace: manner.trace,
      patience: Math.ceil(Math.min(manner.impatient ? PATIENCE_MS.impatient : PATIENCE_MS.usual, timeoutMs / 2)),
    };
    const suffix = manner.unsymbolized ? ':symbolize=0' : '';
    runs++;
    box.clear();
    const outcome = await box.run({
      argv: [binary, ...Object.entries(words).map(([name, value]) => `${name}=${Number(value ?? 0)}`)],
      env: Object.fromEntries(Object.entries(env).map(([name, options]) => [name, options + suffix])),
      stdin: trial.operations.join(''),
      timeoutMs,
      outputBytes: OUTPUT_BYTES,
    });
    return resultOf(check, outcome, header);
  };
  const inOneBox: Harness['inOneBox'] = (use) => withBox({}, (box) => use((...call) => runIn(box, ...call)));
  const run: Harness['run'] = (...call) => inOneBox((once) => once(...call));
  return {
    run,
    inOneBox,
    survey: async (builds, trial, manner) =>
      (await inParallel(builds, (built) => run(built, trial, manner))).flatMap(({ sighting }) => sighting ?? []),
    runs: () => runs,
  };
}
