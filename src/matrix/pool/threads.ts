import { grouped } from '../../tree/numbers.js';
import type { Sighting } from '../sighting.js';
import { type Cause, describe } from './cause.js';
import type { Knowledge } from './diagnose.js';
import type { Harness, Trial } from './harness.js';
import { ACQUIRE, CAPACITY, type Operation, RELEASE, repeated } from './operations.js';

interface Script extends Pick<Trial, 'operations' | 'scrambles'> {
  readonly threads: number;
  readonly text: string;
}

const THREADS = 4;
const LONGEST = 50_000;
const SCRAMBLES = 40;

/** A schedule cannot be replayed, so nothing is shrunk. The scripts go from short to long instead. */
function scriptsFrom(all: readonly Operation[]): Script[] {
  const operations = all.slice(0, LONGEST);
  const scramble = {
    threads: THREADS,
    operations: [],
    scrambles: SCRAMBLES,
    text: `acquire until the pool is full\nrelease ×${CAPACITY} (the same objects in every thread)`,
  };
  return [
    { threads: 2, operations: [ACQUIRE], text: 'p = acquire()' },
    { threads: 2, operations: [ACQUIRE, RELEASE], text: 'p = acquire()\nrelease(p)' },
    { threads: 2, operations: repeated([ACQUIRE, RELEASE], 100), text: 'acquire, release ×100' },
    { threads: THREADS, operations, text: `the first ${grouped(operations.length)} operations of this seed` },
    // It releases dead objects, which are gone from the list if one thread alone gets that wrong.
    ...(all.includes('d') ? [scramble] : []),
  ];
}

function raceOf(trial: Trial, script: Script, sightings: readonly [Sighting, ...Sighting[]]): Cause {
  const [lead] = sightings;
  const each = script.scrambles ? CAPACITY / script.threads + CAPACITY : script.operations.length;
  return {
    // Which function is caught, and how, depends on the schedule.
    id: 'locked-race',
    title: lead.kind === 'data-race' ? 'LockedPool has a data race' : 'LockedPool fails when threads share it',
    sightings,
    trial,
    evidence: {
      operations: script.threads * each,
      listing: { label: `In each of ${script.threads} threads`, text: script.text },
      expected: 'Each call takes effect as a whole, whatever other threads do.',
      actual: `${describe(lead)}.`,
      likely: 'The lock is not held from the first read of the shared state to the last write.',
    },
  };
}

/** Shares a LockedPool, sound in one thread, among several. */
export async function findRace(harness: Harness, known: Knowledge): Promise<Cause | undefined> {
  for (const script of scriptsFrom(known.trial.operations)) {
    const { threads, operations, scrambles } = script;
    const trial = { ...known.trial, locked: true, threads, operations, scrambles };
    const seen = await harness.survey(known.builds, trial);
    const [lead, ...rest] = seen.toSorted((a, b) => Number(b.kind === 'data-race') - Number(a.kind === 'data-race'));
    if (lead) return raceOf(trial, script, [lead, ...rest]);
  }
  return undefined;
}
