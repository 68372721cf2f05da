import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { cacheKey } from '../../src/host/cache.js';
import { cacheFolder } from '../../src/host/user-folders.js';

export const project = fileURLToPath(new URL('../..', import.meta.url));

function remove(folder) {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Node cannot remove a locked directory, or a path that is longer than PATH_MAX.
    spawnSync('sh', ['-c', 'chmod -R u+rwx "$0"; rm -rf "$0"', folder]);
  }
}

/** A new folder that is removed when the calling test ends, whatever modes and depths it then holds. */
export function scratch(parent = tmpdir()) {
  const folder = mkdtempSync(join(parent, 'scratch-'));
  chmodSync(folder, 0o755);
  onTestFinished(() => remove(folder));
  return folder;
}

/**
 * Like `scratch`, but its path is the same in every run, so that what is compiled in it again comes from the cache.
 * The tests of one file can share a path by giving one name.
 */
export function buildScratch(name = expect.getState().currentTestName) {
  const folder = join(cacheFolder(), `scratch-${cacheKey([expect.getState().testPath, name])}`);
  remove(folder);
  mkdirSync(folder, { mode: 0o755 });
  onTestFinished(() => remove(folder));
  return folder;
}
