import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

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
