import { accessSync, constants, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HarnessError, reasonOf, UsageError } from '../host/errors.js';
import { statOf } from '../host/stat.js';
import { writeFile } from '../host/write-file.js';
import { renderReport } from './json.js';
import type { Report } from './schema.js';

export const REPORT_FILE = 'report.json';

/** Where one run keeps its files. The folder is made on first use, so a wrong call leaves none. */
export interface RunFolder {
  /** Writes a file below the run's folder, and returns its path. */
  write(name: string, text: string, mode?: number): string;
  remove(name: string): void;
  /** Call it whenever there is news: what was saved last is what an interrupted or killed run leaves. */
  save(report: Report): void;
  readonly saved: () => Report | undefined;
}

/** Makes one folder at a time, since Node's recursive mkdir gives ENOENT whatever the reason is. It says whether it made this one. */
function makeFolder(path: string, recursive: boolean, mode?: number): boolean {
  if (recursive && existsSync(`${path}/.`)) return false;
  if (recursive) makeFolder(dirname(path), true, mode);
  try {
    mkdirSync(path, mode);
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST' && (!recursive || existsSync(`${path}/.`))) return false;
    if (code === 'ENOSPC') throw new HarnessError(`cannot make ${path}: ${reasonOf(error)}`);
    throw new UsageError(`cannot make ${path}: ${reasonOf(error)}. Choose another folder with --results.`);
  }
}

/** Making a folder either succeeds or finds it taken, so two runs never share one. */
function claim(results: string, name: string, mode?: number): string {
  for (let attempt = 1; ; attempt++) {
    const path = join(results, attempt === 1 ? name : `${name}-${attempt}`);
    if (makeFolder(path, false, mode)) return path;
  }
}

/** A run that `isPrivate` may hold the user's own names and contents, so only the user can read it. */
export function openRunFolder(results: string, name: string, isPrivate = false): RunFolder {
  makeFolder(results, true);
  try {
    accessSync(results, constants.W_OK);
  } catch (error) {
    throw new UsageError(`cannot write to ${results}: ${reasonOf(error)}. Choose another folder with --results.`);
  }
  let folder: string | undefined;
  let saved: Report | undefined;
  const write = (file: string, text: string, mode?: number): string => {
    folder ??= claim(results, name.replace(/[^\w-]+/g, '-'), isPrivate ? 0o700 : undefined);
    const path = join(folder, file);
    makeFolder(join(path, '..'), true);
    writeFile(path, text, isPrivate ? (mode ?? 0o600) & 0o700 : mode);
    return path;
  };
  return {
    write,
    remove: (file) => void (folder && rmSync(join(folder, file), { recursive: true, force: true })),
    save(report) {
      saved = report;
      write(REPORT_FILE, renderReport(report));
    },
    saved: () => saved,
  };
}

/** The runs in a results folder, the latest first. */
export function runsIn(results: string): string[] {
  const savedAt = (folder: string): number => {
    try {
      return statSync(join(folder, REPORT_FILE)).mtimeMs;
    } catch {
      return 0;
    }
  };
  const names = statOf(results)?.isDirectory() ? readdirSync(results) : [];
  return names
    .map((name) => ({ folder: join(results, name), time: savedAt(join(results, name)) }))
    .filter(({ time }) => time > 0)
    .sort((a, b) => b.time - a.time)
    .map(({ folder }) => folder);
}
