import { execFile } from 'node:child_process';
import { hasherBinary } from '../host/bundled.js';
import { HarnessError, UsageError } from '../host/errors.js';
import { interruption } from '../host/interrupt.js';

/** Runs the bundled hasher on a directory. */
export async function printDigest(directory: string): Promise<void> {
  const binary = await hasherBinary();
  const operand = directory.startsWith('-') ? `./${directory}` : directory;
  const digest = await new Promise<string>((resolve, reject) => {
    execFile(binary, [operand], { signal: interruption }, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (interruption.aborted) reject(interruption.reason);
      else if (typeof error.code !== 'number')
        reject(new HarnessError(`the hasher did not finish (${error.signal ?? error.code}).`));
      else reject(new UsageError(`${stderr.trim().replace(/^\w+: /, '')}. Give a directory that you can read all of.`));
    });
  });
  process.stdout.write(digest);
}
