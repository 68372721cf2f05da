import { withBox } from '../host/box.js';
import { compiler } from '../host/compile.js';
import { checkSource, DoesNotCompile, isHeader, isTranslationUnit } from '../host/cpp-source.js';
import { UsageError } from '../host/errors.js';
import { inParallel } from '../host/parallel.js';
import { redactWords } from '../host/secrets.js';
import { blankReport } from '../report/blank.js';
import type { Report } from '../report/schema.js';
import { analyze } from './analyzer.js';
import { ANALYZER, type Built, buildAll, chooseChecks, PLAIN } from './checks.js';
import { groupSightings, withAdvice } from './defects.js';
import { completeReport, type Observer, pathWord } from './gate-report.js';
import { confinementNotes } from './limits.js';
import { type Sighting, sightingOf } from './sighting.js';

export interface MatrixOptions extends Observer {
  /** The sources of one program. */
  readonly files: readonly string[];
  readonly flags: readonly string[];
  readonly args: readonly string[];
  readonly checks?: readonly string[];
  readonly timeoutMs: number;
  readonly seed: number;
}

/** How much longer a sanitized build may take, once the plain one has shown that the program ends. */
const SLOWDOWN = 5;
const OUTPUT_BYTES = 64 * 2 ** 20;

function sourcesAmong(files: readonly string[]): string[] {
  for (const file of files) checkSource(file);
  const stranger = files.find((file) => !isHeader(file) && !isTranslationUnit(file));
  if (stranger) throw new UsageError(`${stranger} is not a C++ source. Name files that end in .cpp, .cc or .cxx.`);
  const sources = files.filter(isTranslationUnit);
  if (sources.length > 0) return sources;
  throw new UsageError(
    "name the .cpp files of a program with a main function. For a pool's header, use difftest pool.",
  );
}

async function runAll(builds: readonly Built[], options: MatrixOptions): Promise<Sighting[]> {
  const run = async ({ check, binary, env }: Built, timeoutMs: number): Promise<Sighting[]> => {
    const outcome = await withBox({}, (box) =>
      box.run({
        argv: [binary, ...options.args],
        env: { ...env, DIFFTEST_SEED: String(options.seed) },
        timeoutMs,
        outputBytes: OUTPUT_BYTES,
      }),
    );
    const sighting = sightingOf(check, outcome, options.files);
    return sighting ? [sighting] : [];
  };
  const plain = builds.find(({ check }) => check === PLAIN);
  const first = plain ? await run(plain, options.timeoutMs) : [];
  const timeoutMs = options.timeoutMs * (first[0]?.kind === 'hang' ? 1 : SLOWDOWN);
  const sanitized = builds.filter((built) => built !== plain);
  return [...first, ...(await inParallel(sanitized, (built) => run(built, timeoutMs))).flat()];
}

/** Builds and runs a self-checking program under every check. */
export async function runMatrix(options: MatrixOptions): Promise<Report> {
  const { files, flags, args, seed, timeoutMs, progress } = options;
  const sources = sourcesAmong(files);
  const checks = chooseChecks(options.checks);
  const report: Report = {
    ...blankReport('matrix', files.join(' '), seed),
    settings: { compiler: compiler(), flags: redactWords(flags), arguments: redactWords(args), checks, timeoutMs },
  };

  progress?.('Building');
  const { builds, notChecked } = await buildAll({
    name: 'program',
    sources,
    flags,
    checks,
    // The optimiser shows what undefined behaviour does in a release, but removes accesses that a sanitizer would catch.
    optimisation: { plain: '-O2', sanitized: '-O0' },
    refuse: (messages) => new DoesNotCompile(sources.join(' '), messages),
  });
  options.save?.(report);

  progress?.(`Running: ${builds.map(({ check }) => check).join(', ')}`);
  const defects = groupSightings(await runAll(builds, options));
  const before = ['matrix', ...files.map(pathWord), ...flags, '--timeout', `${timeoutMs / 1000}s`];
  const call = [seed ? [...before, '--seed', String(seed)] : before, args.length > 0 ? ['--', ...args] : []] as const;
  const ran = { ...report, runs: builds.length, notes: await confinementNotes() };
  if (defects.length > 0) notChecked.push({ what: 'later defects', why: 'each build stops at its first' });
  const results = { checks, builds, defects, notChecked, call };
  if (!checks.includes(ANALYZER)) return completeReport(ran, results);
  const unanalysed = [...notChecked, { what: ANALYZER, why: 'it had not finished' }];
  options.save?.({ ...completeReport(ran, { ...results, notChecked: unanalysed }), status: 'running' });

  progress?.('Analysing');
  const analysis = await analyze(sources, flags, files);
  return completeReport(ran, {
    ...results,
    defects: withAdvice(defects, analysis.advice),
    notChecked: [...notChecked, ...analysis.notChecked],
  });
}
