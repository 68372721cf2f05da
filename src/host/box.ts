import { realpathSync, rmSync } from 'node:fs';
import { type Bytes, toText } from '../tree/bytes.js';
import type { Step } from '../tree/steps.js';
import type { Entry } from '../tree/tree.js';
import { CONFINEMENTS, type Confinement } from './confinement.js';
import { HarnessError, reasonOf, UsageError } from './errors.js';
import { type Outcome, succeeded } from './outcome.js';
import { type Run, runIn } from './run-request.js';
import { type Runner, startRunner } from './runner.js';
import { parseScan } from './scan.js';
import { stepRequest } from './step-request.js';
import { whyNoTracing } from './try-tracing.js';
import { counted } from './wire.js';
import { createWorkspace, defaultParent, parentOnAnotherDevice, staleWorkspaces, usualParents } from './workspace.js';

export type { Run } from './run-request.js';

export interface BoxOptions {
  /** By default, the strongest that this machine offers. */
  readonly confinement?: Confinement;
  /** Where the case's folder is made. By default it is in memory. */
  readonly workdir?: string;
  /** Where the folder for `out` is made, if on another filesystem. */
  readonly outWorkdir?: string;
  /** Puts the folder for `out` on another filesystem, if there is one. `outWorkdir` comes first. */
  readonly secondDevice?: boolean;
  /** Without namespaces, uses /dev/shm even if it has as little as 16 MiB free. */
  readonly smallMemory?: boolean;
  /** The size of each private tmpfs under namespaces. Holes take none of it. By default, 4 GiB. */
  readonly capacityBytes?: number;
  readonly allowWrite?: readonly string[];
}

/**
 * A folder, and the means to run programs that can write nowhere else. Calls are carried out in
 * order. Their paths are relative to `folder`, or to `outFolder` when they begin with a slash.
 */
export interface Box {
  readonly confinement: Confinement;
  /** As a program in the box sees them; under namespaces they exist only there. */
  readonly folder: string;
  readonly outFolder: string;
  /** A failure is reported by the next call that returns a promise. */
  apply(steps: readonly Step[]): void;
  /**
   * Empties the folders. `open` names the entries at the top of either that tools may write to until the
   * next `clear`: by default `out` and `pack`. They may always write to `tmp`.
   */
  clear(open?: readonly Bytes[]): void;
  settle(): Promise<void>;
  /** The entry at `path`, with an empty path, then all below it in listing order. Nothing if it does not exist. */
  scan(path: Bytes): Promise<Entry[]>;
  /**
   * The files and symlinks below `path`, relative to it, whose atime is in the same second as their mtime.
   * If the two were set equal before a run, these are the ones that it never read.
   */
  unread(path: Bytes): Promise<Bytes[]>;
  run(run: Run): Promise<Outcome>;
  /** Why `Run.trace` and `Run.inject` cannot work here, as a sentence. It finds out by tracing a program. */
  whyNoTracing(): Promise<string | undefined>;
  /** Kills what is running and removes the folders. */
  close(): Promise<void>;
}

const DEFAULT_CAPACITY = 4 * 2 ** 30;
const DEFAULT_OPEN = ['out', 'pack'];

/** In place of a workspace, this asks the runner for a private tmpfs. */
const PRIVATE_MEMORY = 'memory';

function boxOver(runner: Runner, confinement: Confinement, workspaces: readonly string[]): Box {
  const [folder = '', outFolder = ''] = runner.greeting.map(toText);
  return {
    confinement,
    folder,
    outFolder,
    apply(steps) {
      for (const step of steps) runner.tell(stepRequest(step));
    },
    clear: (open = DEFAULT_OPEN) => runner.tell(['clear', ...counted(open)]),
    settle: async () => void (await runner.ask(['settle'])),
    scan: async (path) => parseScan(await runner.ask(['scan', path])),
    unread: async (path) => [...(await runner.ask(['unread', path])).fields],
    run: (run) => runIn(runner, folder, run),
    whyNoTracing: () => whyNoTracing((run) => runIn(runner, folder, run)),
    close: () => runner.stop().then(() => removeEmptied(workspaces)),
  };
}

function removeEmptied(workspaces: readonly string[]): void {
  for (const workspace of workspaces) rmSync(workspace, { recursive: true, force: true });
}

/** "mounts" is namespaces without one for processes, for containers that refuse a new /proc. */
type Mode = Confinement | 'mounts';

/** The guard on modes and times traces the tool, which a machine may forbid. */
async function tryGuard(box: Box): Promise<void> {
  try {
    const outcome = await box.run({ argv: ['chmod', '700', 'tmp'] });
    if (!succeeded(outcome)) throw new HarnessError(`seccomp: ${toText(outcome.stderr).trim()}`);
  } catch (error) {
    await box.close();
    throw error;
  }
}

async function openAs(mode: Mode, options: BoxOptions, writable: readonly string[]): Promise<Box> {
  const confinement = mode === 'mounts' ? 'namespaces' : mode;
  const workspaces: string[] = [];

  async function workspaceIn(parent: string): Promise<string> {
    const workspace = await createWorkspace(parent);
    workspaces.push(workspace);
    return workspace;
  }

  async function makeFolder(): Promise<string> {
    if (options.workdir !== undefined) return workspaceIn(options.workdir);
    return confinement === 'namespaces' ? PRIVATE_MEMORY : workspaceIn(defaultParent(options.smallMemory));
  }

  /** Empty if `out` has no folder of its own. */
  async function makeOutFolder(folder: string): Promise<string> {
    if (options.outWorkdir !== undefined) return workspaceIn(options.outWorkdir);
    if (!options.secondDevice) return '';
    if (confinement === 'namespaces') return PRIVATE_MEMORY;
    const parent = parentOnAnotherDevice(folder);
    return parent === undefined ? '' : workspaceIn(parent);
  }

  try {
    const folder = await makeFolder();
    const outFolder = await makeOutFolder(folder);
    const capacity = String(options.capacityBytes ?? DEFAULT_CAPACITY);
    const runner = await startRunner([mode, folder, outFolder, 'remove', capacity, ...writable]);
    const box = boxOver(runner, confinement, workspaces);
    box.clear();
    if (mode === 'landlock') await tryGuard(box);
    return box;
  } catch (error) {
    removeEmptied(workspaces);
    throw error;
  }
}

function writablePath(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    throw new UsageError(`--allow-write ${path}: ${reasonOf(error)}. Create it first.`);
  }
}

export async function openBox(options: BoxOptions = {}): Promise<Box> {
  const writable = (options.allowWrite ?? []).map(writablePath);
  const modes = (options.confinement ? [options.confinement] : CONFINEMENTS).flatMap((mode): Mode[] =>
    mode === 'namespaces' ? [mode, 'mounts'] : [mode],
  );
  let refusal: unknown;
  for (const mode of modes) {
    try {
      return await openAs(mode, options, writable);
    } catch (error) {
      if (!(error instanceof HarnessError) || mode === 'none') throw error;
      refusal = error;
    }
  }
  throw new UsageError(
    `this machine does not offer confinement by ${options.confinement} (${reasonOf(refusal)}). See difftest doctor.`,
  );
}

export async function withBox<T>(options: BoxOptions, use: (box: Box) => Promise<T>): Promise<T> {
  const box = await openBox(options);
  try {
    return await use(box);
  } finally {
    await box.close();
  }
}

/** A runner in a folder that exists already, for work that runs no tool. */
const startUnconfined = (folder: string, afterwards: 'keep' | 'remove'): Promise<Runner> =>
  startRunner(['none', folder, '', afterwards, '0']);

/** Carries out steps in a folder of the user's, which stays. */
export async function writeInto(folder: string, batches: Iterable<readonly Step[]>): Promise<void> {
  const box = boxOver(await startUnconfined(realpathSync(folder), 'keep'), 'none', []);
  try {
    for (const steps of batches) {
      box.apply(steps);
      await box.settle();
    }
  } finally {
    await box.close();
  }
}

/** Removes what killed runs left. A runner does it, since it copes with any mode and depth. */
export async function clearStaleWorkspaces({ workdir, outWorkdir }: BoxOptions): Promise<void> {
  const stale = [...usualParents(), workdir, outWorkdir].flatMap((parent) => (parent ? staleWorkspaces(parent) : []));
  // Another run may be clearing the same folder.
  await Promise.allSettled(stale.map(async (folder) => (await startUnconfined(folder, 'remove')).stop()));
}
