import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compiledHasher } from '../../src/kinds/hasher/source.js';
import { project, scratch } from '../support/scratch.js';
import { copyInto } from './compile.js';
import { busyEntries, digestOf, unprivileged, write } from './trees.js';

test.each(['ASan', 'UBSan', 'TSan'])('the hasher is clean under %s, in success and in failure', async (sanitizer) => {
  const { run: binary, env } = (await compiledHasher({}, project, true)).tool[sanitizer];
  const hasher = copyInto(scratch(), binary, 'dirhash');
  const entries = busyEntries();
  const root = write(entries);
  const run = (...options: string[]) =>
    spawnSync(hasher, [...options, root], { encoding: 'utf8', env, ...unprivileged });

  for (const options of [['--threads', '2'], ['--threads', '8'], ['--portable']]) {
    expect(run(...options)).toMatchObject({ status: 0, stdout: `${digestOf(entries)}\n`, stderr: '' });
  }
  for (const path of ['d5', 'd3/e3/f3']) {
    chmodSync(`${root}/${path}`, 0);
    const stderr = `dirhash: cannot open '${root}/${path}': Permission denied\n`;
    expect(run('--threads', '8')).toMatchObject({ status: 1, stderr });
  }
});
