import { type Stats, statSync } from 'node:fs';

/** What a path leads to. Nothing if that cannot be looked at, for whatever reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
