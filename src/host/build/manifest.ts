import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { renew } from '../cache.js';
import { type Input, lookAt } from './inputs.js';

/** The record of a build's latest binary. It lies in the cache as `<stem>.json`. */
export interface Manifest {
  readonly binary: string;
  /** What the compiler said. */
  readonly messages: string;
  readonly inputs: readonly Input[];
  /** The names that were looked for in the folders among the inputs. */
  readonly wanted: readonly string[];
}

/** A manifest only saves time, so one that cannot be written is no error. */
export function saveManifest(stem: string, manifest: Manifest): void {
  const unfinished = `${stem}.${process.pid}-${Math.random()}.json`;
  try {
    writeFileSync(unfinished, JSON.stringify(manifest), { flag: 'wx' });
    renameSync(unfinished, `${stem}.json`);
  } catch {
    rmSync(unfinished, { force: true });
  }
}

/** A build's manifest, if its binary is still there and none of the inputs that `matter` has changed. */
export function currentManifest(stem: string, matters: (input: Input) => boolean = () => true): Manifest | undefined {
  try {
    const manifest = JSON.parse(readFileSync(`${stem}.json`, 'utf8')) as Manifest;
    const inputs: Input[] = [];
    let hasNewSignatures = false;
    for (const known of manifest.inputs) {
      const now = matters(known) ? lookAt(known.kind, known.path, manifest.wanted, known) : known;
      if (now.digest !== known.digest) return undefined;
      hasNewSignatures ||= now.signature !== known.signature;
      inputs.push(now);
    }
    renew(manifest.binary);
    // A file that was only touched need not be read again next time.
    if (hasNewSignatures) saveManifest(stem, { ...manifest, inputs });
    else renew(`${stem}.json`);
    return manifest;
  } catch {
    return undefined;
  }
}
