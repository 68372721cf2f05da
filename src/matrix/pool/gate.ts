import { resolve } from 'node:path';
import { compiler } from '../../host/compile.js';
import { checkSource, DoesNotCompile, isTranslationUnit } from '../../host/cpp-source.js';
import { UsageError } from '../../host/errors.js';
import { packagePath } from '../../host/package.js';
import { redactWords } from '../../host/secrets.js';
import { compileSupport } from '../../host/support-object.js';
import { blankReport } from '../../report/blank.js';
import type { Report } from '../../report/schema.js';
import { grouped } from '../../tree/numbers.js';
import { analyze } from '../analyzer.js';
import { ANALYZER, buildAll, chooseChecks } from '../checks.js';
import { withAdvice } from '../defects.js';
import { completeReport, type Observer, pathWord } from '../gate-report.js';
import { confinementNotes } from '../limits.js';
import { type Cause, describe } from './cause.js';
import { type Cost, measureCost, UNMEASURED } from './cost.js';
import { diagnose, hiddenBy, type Knowledge } from './diagnose.js';
import { ALLOCATION } from './faults.js';
import { generateOperations } from './generate.js';
import { type Harness, harnessFor } from './harness.js';
import { limitsOfPool } from './limits.js';
import { CAPACITY } from './operations.js';
import { findRace } from './threads.js';

export interface PoolOptions extends Observer {
  /** By default, the bundled one. */
  readonly header?: string;
  readonly flags: readonly string[];
  readonly checks?: readonly string[];
  readonly operations: number;
  readonly timeoutMs: number;
  readonly seed: number;
  /** Whether to time a pool that passes. */
  readonly timed: boolean;
}

export interface PoolRun {
  readonly report: Report;
  readonly causes: readonly Cause[];
  /** Whether this header gets through the trial that shows a cause of another's, under the checks that saw it. */
  passes(cause: Cause): Promise<boolean>;
}

const CONTRACT =
  'It must define, at global scope, template <class T, size_t N> class Pool with T* acquire() and bool release(T*).';

/** The half of the harness that no header changes. Its frames must not cut a sanitizer's stack short. */
async function mirrorObject(flags: readonly string[]): Promise<string> {
  const built = await compileSupport('native/gate/main.cpp', ['-pthread', ...flags, '-O1', '-fno-omit-frame-pointer']);
  if (!built.ok) throw new DoesNotCompile("The pool's harness", built.messages, 'Check the compiler and its flags.');
  return built.binary;
}

async function examine(
  harness: Harness,
  start: Knowledge,
  options: PoolOptions,
  tell: (known: Knowledge) => void,
): Promise<Knowledge> {
  options.progress?.(`Pool: ${grouped(options.operations)} operations under each check`);
  const plain = await diagnose(harness, start, tell);
  if (!plain.hasLocked) return plain;
  if (plain.broken) return { ...plain, hidden: [...plain.hidden, hiddenBy(plain.broken, 'LockedPool')] };
  options.progress?.('LockedPool: the same, then with threads');
  const locked = await diagnose(harness, { ...plain, trial: { ...plain.trial, locked: true } }, tell);
  if (locked.broken) return { ...locked, hidden: [...locked.hidden, hiddenBy(locked.broken, 'threads')] };
  const race = await findRace(harness, locked);
  return race ? { ...locked, causes: [...locked.causes, race] } : locked;
}

/** Follows a header's pools with a mirror under every check, and times them if they pass. */
export async function runPoolGate(options: PoolOptions): Promise<PoolRun> {
  const { header, seed, operations, timeoutMs, progress } = options;
  if (header !== undefined) checkSource(header);
  if (header && isTranslationUnit(header))
    throw new UsageError(`${header} is not a header. For a program with a main function, use difftest matrix.`);
  const subject = header ?? 'the bundled pool';
  const userFile = header ? resolve(header) : packagePath('native/include/difftest/pool.hpp');
  const included = header ? userFile : packagePath('native/gate/bundled_pool.hpp');
  const flags = [...options.flags, '-include', included];
  const checks = chooseChecks(options.checks);
  const started: Report = {
    ...blankReport('pool', subject, seed),
    settings: {
      compiler: compiler(),
      flags: redactWords(options.flags),
      checks,
      operations,
      capacity: CAPACITY,
      timeoutMs,
    },
  };

  progress?.('Building');
  const { builds, notChecked } = await buildAll({
    name: 'pool',
    sources: [packagePath('native/gate/candidate.cpp')],
    flags: options.flags,
    extras: ['-include', included, await mirrorObject(options.flags)],
    checks,
    // The optimiser may remove an allocation, so one build goes without it.
    optimisation: { plain: '-O0', sanitized: '-O1' },
    refuse: (messages) => new DoesNotCompile(subject, messages, /native\/gate\/.*error/.test(messages) ? CONTRACT : ''),
  });
  options.save?.(started);

  const harness = harnessFor(userFile, timeoutMs);
  const analysis = checks.includes(ANALYZER)
    ? await analyze([packagePath('native/gate/analyzed.cpp')], flags, [userFile])
    : { advice: [], notChecked: [] };
  const call = ['pool', ...(header ? [pathWord(header)] : []), ...options.flags];
  const reportOf = (known: Knowledge, more: Partial<Report> = {}, cost?: Cost): Report =>
    completeReport(
      { ...started, runs: harness.runs(), ...more },
      {
        checks,
        builds,
        defects: withAdvice([...known.causes, ...(cost?.defects ?? [])], analysis.advice),
        notChecked: [
          ...notChecked,
          ...analysis.notChecked,
          ...known.hidden,
          ...(cost?.notChecked ?? []),
          ...limitsOfPool(known, builds, operations),
        ],
        call: [[...call, '--seed', String(seed), '--operations', String(operations)], []],
        describe,
      },
    );
  const trial = { operations: generateOperations(seed, operations), locked: false, mayAllocate: false };
  const known = await examine(harness, { causes: [], hidden: [], trial, builds, hasLocked: false }, options, (soFar) =>
    options.save?.({ ...reportOf(soFar), status: 'running' }),
  );

  const notes = [
    `The mirror's list has ${grouped(operations)} operations, at capacity ${CAPACITY} with a 32-byte type`,
    ...(known.hasLocked ? [] : ['The header has no LockedPool, so no threads were run']),
    ...(await confinementNotes()),
  ];
  const timed = options.timed && known.causes.length === 0;
  if (timed) progress?.('Timing');
  const cost = timed ? await measureCost(flags, timeoutMs) : UNMEASURED;
  return {
    report: reportOf(known, { notes, tables: cost.tables }, cost),
    causes: known.causes,
    async passes({ trial: theirs, sightings }) {
      if (theirs.locked && !known.hasLocked) return true;
      const seers = builds.filter((built) => sightings.some(({ check }) => check === built.check));
      const mayAllocate = sightings[0].kind !== ALLOCATION;
      return (await harness.survey(seers, { ...theirs, mayAllocate }, { unsymbolized: true })).length === 0;
    },
  };
}
