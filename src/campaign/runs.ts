import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../host/errors.js';
import { readReport } from '../report/read.js';
import { REPORT_FILE, runsIn } from '../report/run-folder.js';
import type { Report } from '../report/schema.js';
import { isCampaign } from '../report/summary.js';

/** A run, named by its folder, its report file, its name in the results folder, or a results folder that holds only it. */
export function readRun(run: string, results: string): Report {
  const path = [run, join(results, run)].find(existsSync);
  if (!path) throw new UsageError(`there is no run ${run}. Give a run's folder or its JSON report.`);
  if (!statSync(path).isDirectory()) return readReport(path);
  const inside = existsSync(join(path, REPORT_FILE)) ? [path] : runsIn(path);
  if (inside.length !== 1)
    throw new UsageError(
      `${path} holds ${inside.length || 'no'} runs. Give the folder of one run, which has a ${REPORT_FILE}.`,
    );
  return readReport(join(inside[0] ?? path, REPORT_FILE));
}

export function latestRun(results: string, only?: 'campaign'): Report {
  for (const folder of runsIn(results)) {
    const report = readRun(folder, results);
    if (!only || isCampaign(report)) return report;
  }
  throw new UsageError(`there is no ${only ?? 'run'} in ${results}. Run one first, or name its folder with --results.`);
}
