import { dirname, resolve } from 'node:path';
import { RUN } from '../case/case.js';
import type { Failure } from '../case/problem.js';
import type { Executor, Result } from '../execute/executor.js';
import type { Log } from '../execute/log.js';
import type { Tool } from '../execute/tool.js';
import { UsageError } from '../host/errors.js';
import { redact } from '../host/secrets.js';
import { statOf } from '../host/stat.js';
import { type Check, type Kind, runEach, TRIAL_TREE } from '../kinds/kind.js';
import { lowerFirst } from '../report/text.js';

export const runCheck = (kind: Kind): Check => ({
  name: RUN,
  words: 'the tool exits 0 within its limits, and leaves its input alone',
  run: kind.trial ?? (async (lab, { tree }) => (await runEach(lab, Object.keys(kind.commands), tree)) ?? []),
});

/** A folder on the way to the tool that root can enter only by its powers, which a tool does not get. */
function closedFolderOf(tool: Tool): string | undefined {
  const paths = Object.values(tool).flatMap(({ run, cwd }) => [
    cwd,
    ...String(run)
      .split(/[\s'"]+/)
      .map((word) => resolve(cwd, word.slice(0, 255))),
  ]);
  for (let path of process.getuid?.() === 0 ? paths : [])
    for (; path !== '/'; path = dirname(path)) {
      const info = statOf(path);
      if (info?.isDirectory() && info.uid !== 0 && !(info.mode & (info.gid === 0 ? 0o010 : 0o001))) return path;
    }
  return undefined;
}

function adviceOn({ actual, output = '' }: Failure, tool: Tool, { name, outExists }: Kind): string {
  const closed = closedFolderOf(tool);
  if (closed)
    return `The tool runs without root's powers, so it cannot enter ${closed}, which is another user's. Run difftest as that user, without sudo.`;
  if (actual === 'exit status 127') return 'The program was not found. Install it, or give its path, as in ./my-tool.';
  if (actual === 'exit status 126')
    return 'The program cannot be executed. Run chmod +x on it, or name its interpreter.';
  if (/Read-only file system|read-only file system|EROFS|Permission denied|EACCES/.test(output))
    return 'A tool can write only to its own paths, {state} and $TMPDIR. Point its cache or home there, as in HOME=$TMPDIR, or add --allow-write PATH.';
  if (outExists && /exists/i.test(output))
    return `For the kind ${name}, {out} exists before the run. A tool that makes it is a copier.`;
  const paths = [...new Set(Object.values(tool).flatMap(({ takes }) => takes))].map((path) => `{${path}}`);
  return `Check the command, and that ${paths.join(' and ')} ${paths.length > 1 ? 'are' : 'is'} where it expects.`;
}

export function checkAllFound({ notFound: [missing] }: Log): void {
  if (missing)
    throw new UsageError(
      `${missing}, in a pipeline, was not found or cannot be run. Install it, or give its path, as in ./my-tool.`,
    );
}

/** Tries the tool on a tree of one file. A tool that cannot even do that without an error is a wrong call. */
export async function tryTool(executor: Executor, tool: Tool, kind: Kind): Promise<Result> {
  const attempt = (): Promise<Result> => executor.run({ check: RUN, tree: TRIAL_TREE }, { record: true });
  let result = await attempt();
  checkAllFound(result.log);
  // A tool that fails now and then can be tested, and is a finding. What reaches a limit is too costly to try again.
  for (let tries = 0; tries < 3 && result.failures.length > 0 && !result.failures[0]?.costly; tries++)
    result = await attempt();
  const [failure] = result.failures;
  if (failure?.severity !== 'refusal') return result;
  throw new UsageError(
    redact(
      `${lowerFirst(failure.statement)} on a tree of one file (${failure.actual}). ${adviceOn(failure, tool, kind)}\n${failure.output ?? ''}`.trim(),
    ),
  );
}
