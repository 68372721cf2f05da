import { resolve } from 'node:path';
import type { Case } from '../case/case.js';
import type { Conditions } from '../case/conditions.js';
import type { Injection } from '../host/calls.js';
import { builtLocales } from '../host/locales.js';
import { type Limits, type Outcome, succeeded } from '../host/outcome.js';
import { argvOf } from '../host/shell.js';
import { toText, utf8 } from '../tree/bytes.js';
import { filled, fillingOf, flagWords, runsInTree } from './command-line.js';
import { ARCHIVE, STATE, type Stage, TWIN } from './stage.js';
import { type Command, callFunction } from './tool.js';

export interface Invocation {
  readonly name: string;
  readonly command: Command;
  readonly limits: Limits;
  /** Added to the environment. */
  readonly env?: Readonly<Record<string, string>>;
  /** For `{number}`. */
  readonly number?: number;
  /** A pipeline fails if any of its commands does. */
  readonly pipefail: boolean;
  readonly trace: boolean;
  readonly inject?: Injection;
}

const BENIGN = { LC_ALL: 'C.UTF-8', TZ: 'UTC' };
/** Under namespaces the whole machine is here once more, so that a working directory has a second path. */
const MIRROR = '/difftest-mirror';

function environmentOf({ locale, timezone, user }: Conditions): Record<string, string> {
  const locales = locale && builtLocales();
  return {
    ...(locale && { LC_ALL: locale, LANG: locale }),
    ...(locales && { LOCPATH: locales }),
    ...(timezone && { TZ: timezone }),
    ...(user && { USER: 'other', LOGNAME: 'other', HOSTNAME: 'other' }),
  };
}

/** Starts a command or calls a function, with the case's flags, operands and conditions, and waits for its end. */
export async function start(stage: Stage, subject: Case, invocation: Invocation): Promise<Outcome> {
  const { name, command, limits, number = 1, trace, inject } = invocation;
  const { box } = stage;
  const { conditions = {} } = subject;
  const paths = {
    ...stage.given(),
    archive: `${box.folder}/${ARCHIVE}`,
    state: `${box.folder}/${STATE}`,
    twin: `${box.folder}/${TWIN}`,
    number,
  };
  const root = `${box.folder}/${stage.root}`;
  const filling = fillingOf(paths, subject, { root: utf8(root), otherDevice: utf8(box.outFolder) });
  const env = { ...command.env, ...environmentOf(conditions), ...invocation.env };
  const { run } = command;
  const place = typeof run === 'string' && runsInTree(run) ? 'tree' : conditions.cwd ? 'elsewhere' : 'typed';
  const pipefail = invocation.pipefail && typeof run === 'string' && /[^|]\|[^|]/.test(run);
  let outcome: Outcome;
  if (typeof run === 'string') {
    const line = filled(utf8(run), command.takes, filling);
    const cwd = {
      tree: root,
      typed: command.cwd,
      elsewhere: box.confinement === 'namespaces' ? MIRROR + command.cwd : box.folder,
    }[place];
    const rawArgv = pipefail ? ['bash', '-o', 'pipefail', '-c', line] : argvOf(line);
    outcome = await box.run({ rawArgv, cwd, env: { ...BENIGN, ...env }, trace, inject, ...limits });
    // A trace begins once the first program has been started.
    const first = { path: resolve(cwd, toText(rawArgv[0] ?? '')), executed: true };
    if (outcome.trace && !pipefail)
      outcome = { ...outcome, trace: { ...outcome.trace, loaded: [first, ...outcome.trace.loaded] } };
  } else {
    await box.settle();
    outcome = await callFunction(run, { ...paths, flags: flagWords(subject), fs: stage.fs }, limits.timeoutMs);
  }
  stage.noteRun();
  const faulted = outcome.trace?.fired !== undefined;
  stage.events?.push({
    event: 'run',
    command: name,
    filling,
    env,
    place,
    root: stage.root,
    pipefail,
    succeeded: succeeded(outcome),
    status: outcome.code,
    stdout: outcome.stdout,
    stderr: outcome.stderr,
    faulted,
  });
  return outcome;
}
