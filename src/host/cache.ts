import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './user-folders.js';

const DAY_MS = 86_400_000;
const KEPT_MS = 7 * DAY_MS;

/** difftest's own programs stay: a user may have noted the path that `hash --which` gave. */
const PERMANENT = /^(dirhash-|runner-|locales$)/;

/** A name in the cache for whatever is made from these. */
export function cacheKey(parts: readonly (string | Buffer)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex').slice(0, 20);
}

/**
 * Keeps a file for another week, also where reading it leaves no trace. It throws if there is none.
 * It touches the file once a day at most, since a build that uses the file must then read it again.
 */
export function renew(path: string): void {
  const now = new Date();
  if (now.getTime() - statSync(path).mtimeMs > DAY_MS) utimesSync(path, now, now);
}

/** Removes what has not been used for a week, or every edit of a `--source` would leave a binary for good. */
export function pruneCache(): void {
  const folder = cacheFolder();
  for (const name of readdirSync(folder).filter((one) => !PERMANENT.test(one))) {
    const info = lstatSync(join(folder, name), { throwIfNoEntry: false });
    if (info && Date.now() - Math.max(info.atimeMs, info.mtimeMs) > KEPT_MS)
      rmSync(join(folder, name), { recursive: true, force: true });
  }
}
