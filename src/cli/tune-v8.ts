import { setFlagsFromString } from 'node:v8';

/**
 * A campaign has every core busy with the tool, so V8's eager optimising and its helper threads cost
 * more than they gain. And it keeps next to nothing, so a heap that grows fourfold between collections
 * would hold only garbage. The flags' names hold for the V8 of Node 20 only.
 */
export function tuneV8(): void {
  if (process.versions.v8.startsWith('11.3.'))
    setFlagsFromString(
      '--no-turbo-inlining --no-parallel-scavenge --interrupt-budget=500000 --heap-growing-percent=50 --semi-space-growth-factor=16',
    );
}
