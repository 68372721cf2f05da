import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, scratch } from '../support/scratch.js';

const recipe = readFileSync(join(project, 'recipes/kubernetes-job.yml'), 'utf8');
const commands = [...recipe.matchAll(/^# {3}(.*)/gm)].map(([, line]) => line).join('\n');

// The Job's conditions come from the file "states", one line for each time that they are asked for.
const STAND_INS = `
  kubectl() {
    case "$1 $2" in
      'get job/difftest') echo asked >>calls; read -r state <&3 && echo "$state" ;;
      'logs -l') echo logs >>calls ;;
    esac
  }
  difftest() { echo "$1" >>calls; }
  sleep() { :; }
  exec 3<states`;

test.each([
  ['SuccessCriteriaMet', 'Complete', 'asked asked asked merge'],
  ['FailureTarget', 'Failed', 'asked asked asked logs merge'],
])("the recipe's commands wait through %s, and no longer than %s", (early, last, calls) => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'states'), `\n${early}\n${early} ${last}\nnever asked for\n`);
  spawnSync('sh', ['-c', `${STAND_INS}\n${commands}`], { cwd });
  expect(readFileSync(join(cwd, 'calls'), 'utf8').trim().split('\n').join(' ')).toBe(calls);
});
