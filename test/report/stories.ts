import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { evidenceOf } from '../../src/campaign/describe.js';
import { faultsOf } from '../../src/campaign/fault-cases.js';
import { withSession } from '../../src/campaign/session.js';
import { storyOf } from '../../src/campaign/story.js';
import { FAULT_GROUPS } from '../../src/case/fault.js';
import { briefSteps } from '../../src/report/script/brief.js';
import { renderRepro } from '../../src/report/script/repro.js';
import { toTree } from '../../src/tree/tree.js';
import { scratch } from '../support/scratch.js';

/** The first of these cases on which the tool fails. With `sort`, they are the case under each fault of that sort. */
async function firstFailure(session, base, sort) {
  const isOfSort = (fault) => Object.entries(sort).every(([key, value]) => fault[key] === value);
  const faults = sort ? (await faultsOf(session, base, FAULT_GROUPS)).map(({ fault }) => fault).filter(isOfSort) : [];
  for (const subject of sort ? faults.map((fault) => ({ ...base, fault })) : [base]) {
    const { failures, log } = await session.executor.run(subject, { record: true });
    if (failures.length > 0) return { failure: failures[0], log };
  }
  throw new Error('the case does not fail');
}

/** Runs one case, with no campaign around it, and gives what a report would say of it. */
export function tell(options, { fault: sort, tree, ...parts }) {
  const cwd = options.cwd ?? scratch();
  return withSession({ jobs: 1, faults: sort ? FAULT_GROUPS : ['none'], ...options, cwd }, async (session) => {
    const base = { check: session.suite.checks[0]?.name ?? 'run', tree: toTree(tree), ...parts };
    const { failure, log } = await firstFailure(session, base, sort);
    const story = storyOf(session, failure.statement, failure, log);
    const [steps, script] = [briefSteps(story), renderRepro(story)];
    const folder = join(scratch(), 'finding');
    mkdirSync(folder);
    writeFileSync(join(folder, 'repro.sh'), script);
    const bash = (args, env, place) =>
      spawnSync('bash', args, { cwd: place, env: { ...process.env, ...env }, encoding: 'utf8' });
    return {
      ...evidenceOf(failure, log),
      steps,
      script,
      /** Runs repro.sh where the tool was typed. */
      repro: (env = {}) => bash([join(folder, 'repro.sh')], env, cwd),
      /** What a reader sees who pastes the steps there. Their temporary folders are made where the test removes them. */
      paste() {
        const mktemp = `mktemp() { case $* in *shm*) command mktemp -dp ${scratch('/dev/shm')} ;; *) command mktemp -dp ${scratch()} ;; esac; }`;
        return bash(['-c', ['exec 2>&1', mktemp, ...steps].join('\n')], { LC_ALL: 'C' }, cwd).stdout;
      },
    };
  });
}

/** A command that starts, and fails as an interpreter does whose script is gone. */
export const BROKEN = "sh -c 'echo cannot open the script >&2; exit 1'";

/** The exit statuses of repro.sh: as it is, with correct commands, and with broken ones. */
export function verdictsOf({ repro }, correct) {
  const broken = Object.fromEntries(Object.keys(correct).map((name) => [name, BROKEN]));
  return [{}, correct, broken].map((env) => repro(env).status);
}

/** A PATH on which this program fails. */
export function without(program) {
  const folder = scratch();
  writeFileSync(join(folder, program), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  return { PATH: `${folder}:${process.env.PATH}` };
}
