import type { Failure } from '../case/problem.js';
import type { Log } from '../execute/log.js';
import { redact } from '../host/secrets.js';
import { showComplaint } from '../tree/show.js';
import type { Evidence } from './schema.js';
import { isRun } from './script/story.js';

type Output = Pick<Evidence, 'output' | 'outputOf'>;

/** A tool that exits 0 with a wrong result has often said why. */
function lastComplaintIn(log: Log | undefined): Output {
  const run = log?.events?.filter(isRun).findLast(({ stderr }) => stderr.trim() !== '');
  return { output: run && showComplaint(run.stderr), outputOf: run?.command };
}

/** What a command printed, and which one did. Paths begin at the case's folder, as they do in a finding's steps. */
export function outputOf(failure: Failure, log: Log | undefined): Output {
  const { output, outputOf: name } = failure.output ? failure : lastComplaintIn(log);
  if (!output) return {};
  const [folder] = log?.folders ?? [];
  return { output: redact(folder ? output.replaceAll(`${folder}/`, '') : output), outputOf: name };
}
