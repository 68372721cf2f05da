import type { InferredOptionTypes, Options } from 'yargs';
import { Interrupted } from '../host/errors.js';
import { secondsSince } from '../report/blank.js';
import { checkExports, writeExports } from '../report/export.js';
import { renderJson } from '../report/json.js';
import { openRunFolder, type RunFolder } from '../report/run-folder.js';
import type { Report } from '../report/schema.js';
import { verdictOf } from '../report/summary.js';
import { renderTerminal } from '../report/terminal.js';
import { allOf, textOption } from './values.js';

const group = 'Output:';

/** The options of every command that reads or writes runs. */
export const outputOptions = {
  results: {
    group,
    ...textOption,
    default: 'results',
    describe: 'The folder that holds the runs',
  },
  export: {
    group,
    type: 'string',
    requiresArg: true,
    coerce: allOf,
    describe: 'Also write the report to a .json, .md, .html or .xml file (repeatable)',
  },
  json: { group, type: 'boolean', describe: 'Print the report as JSON' },
} satisfies Record<string, Options>;

export type OutputArguments = InferredOptionTypes<typeof outputOptions>;

const terminalStyle = (): { color: boolean; width: number } => ({
  color: process.stdout.isTTY === true && process.stdout.hasColors(),
  width: process.stdout.columns || 100,
});

/** Prints and exports a report. */
export async function present(report: Report, output: OutputArguments): Promise<void> {
  process.stdout.write(output.json ? renderJson(report) : renderTerminal(report, terminalStyle()));
  await writeExports(report, output.export ?? []);
}

export const exitStatusOf = (report: Report): number =>
  report.status === 'interrupted' ? 130 : { passed: 0, failed: 1, incomplete: 2 }[verdictOf(report).state];

/**
 * Does a run's work in a new folder called `name`, then saves, prints and exports its report and sets
 * the exit status. If the work is interrupted, the report that it saved last stands in.
 */
export async function publish(
  name: string,
  output: OutputArguments & { isPrivate?: boolean },
  work: (folder: RunFolder) => Promise<Report>,
): Promise<void> {
  checkExports(output.export ?? []);
  const folder = openRunFolder(output.results, name, output.isPrivate);
  const report = await work(folder).catch((error: unknown): Report => {
    const partial = folder.saved();
    if (!(error instanceof Interrupted) || !partial) throw error;
    return { ...partial, status: 'interrupted', seconds: secondsSince(partial) };
  });
  folder.save(report);
  await present(report, output);
  process.exitCode = exitStatusOf(report);
}
