import { isAbsolute, relative } from 'node:path';
import { severityRank } from '../case/problem.js';
import { redact } from '../host/secrets.js';
import { shellWord } from '../host/shell.js';
import { secondsSince } from '../report/blank.js';
import type { RunFolder } from '../report/run-folder.js';
import type { Evidence, Finding, NotChecked, Report, Table } from '../report/schema.js';
import { renderFinding } from '../report/terminal.js';
import { ANALYZER, type Built, CHECK_NAMES, PLAIN } from './checks.js';
import { type Defect, titleOf } from './defects.js';
import { limitsOfChecks } from './limits.js';
import type { Sighting } from './sighting.js';

/** How a gate tells of its work while it runs. */
export interface Observer {
  readonly progress?: (words: string) => void;
  /** Takes the report so far, which stands if the run is interrupted. */
  readonly save?: (report: Report) => void;
}

export interface Results {
  readonly checks: readonly string[];
  readonly builds: readonly Built[];
  readonly defects: readonly Defect[];
  readonly notChecked: readonly NotChecked[];
  /** The call that gave these results, without `--check`: the words before and after where that goes. */
  readonly call: readonly [before: readonly string[], after: readonly string[]];
  readonly describe?: (sighting: Sighting) => string;
}

/** A path as a word that no parser takes for an option. */
export const pathWord = (path: string): string =>
  path.startsWith('-') && !isAbsolute(path) ? `./${relative('.', path)}` : path;

function findingOf({ id, title, sightings, evidence }: Defect, results: Results, seed: number): Finding {
  const checks = CHECK_NAMES.filter((name) => sightings.some(({ check }) => check === name));
  const [lead] = sightings;
  const [before, after] = results.call;
  const again = (lead.check === ANALYZER ? [PLAIN, ANALYZER] : checks.filter((name) => name !== ANALYZER)).join(',');
  const shown = (sighting: Sighting): Evidence => ({
    title: (results.describe ?? titleOf)(sighting),
    severity: sighting.severity,
    times: 1,
    needs: [],
    actual: sighting.actual,
    output: redact(sighting.output) || undefined,
  });
  const distinct = sightings.filter(({ kind }, at) => sightings.findIndex((other) => other.kind === kind) === at);
  return {
    id,
    ...shown(lead),
    title,
    times: checks.length,
    seed,
    replay: redact(['difftest', ...before, '--check', again, ...after].map(shellWord).join(' ')),
    ...evidence,
    symptoms: distinct.map((sighting, index) => ({
      ...shown(sighting),
      ...(index === 0 ? { title } : {}),
    })),
  };
}

const saw = ({ sightings }: Defect, name: string): boolean => sightings.some(({ check }) => check === name);

const hasRun = (check: string, { notChecked }: Results): boolean => !notChecked.some(({ what }) => what === check);

function cellOf(check: string, results: Results, defect?: Defect): string {
  if (defect && saw(defect, check)) return 'found';
  if (!hasRun(check, results)) return 'not checked';
  if (results.builds.some((built) => built.check === check && built.blindSpots.length > 0)) return 'partly checked';
  return defect ? '-' : 'clean';
}

function tableOf(defects: readonly Defect[], results: Results): Table {
  const { checks } = results;
  const cells = (defect?: Defect): string[] => checks.map((check) => cellOf(check, results, defect));
  return {
    title: 'Check against defect',
    columns: ['defect', ...checks],
    rows: defects.length > 0 ? defects.map((defect) => [defect.id, ...cells(defect)]) : [['none', ...cells()]],
  };
}

/** The report of a gate that has finished. */
export function completeReport(report: Report, results: Results): Report {
  const rank = ({ sightings }: Defect): number => severityRank(sightings[0]);
  const defects = results.defects.toSorted((a, b) => rank(a) - rank(b));
  const blindSpots = results.builds.flatMap((built) => built.blindSpots);
  const notChecked = [...results.notChecked, ...blindSpots, ...limitsOfChecks(results.checks, results.builds)];
  return {
    ...report,
    status: 'complete',
    seconds: secondsSince(report),
    findings: defects.map((defect) => findingOf(defect, results, report.seed)),
    checks: results.checks.map((name) => ({
      name,
      words:
        name === ANALYZER ? "GCC's -fanalyzer, as advice" : name === PLAIN ? 'a plain build' : `a build with ${name}`,
      run: Number(hasRun(name, results)),
      failed: Number(name !== ANALYZER && defects.some((defect) => saw(defect, name))),
    })),
    notChecked: notChecked.map(({ what, why }) => ({ what: redact(what), why: redact(why) })),
    tables: [tableOf(defects, results), ...report.tables],
  };
}

/** Writes each finding into the run's folder, with more of its output than a report has room for. */
export const saveFindings = (report: Report, folder: RunFolder): Report => ({
  ...report,
  findings: report.findings.map((finding) => ({
    ...finding,
    file: folder.write(`findings/${finding.id}.txt`, renderFinding(finding, { color: false, width: 120 })),
  })),
});
