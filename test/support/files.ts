import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from './scratch.js';

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** The reports of the runs in a results folder, oldest first. */
export const reportsIn = (results) =>
  readdirSync(results)
    .map((run) => readJson(results, run, 'report.json'))
    .sort((a, b) => a.startedAt.localeCompare(b.startedAt));

/** The regular files in a folder and below it. */
export const everyFile = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

/** A scratch folder with these files, by path. What is neither text nor bytes is written as JSON. */
export function folderWith(files) {
  const folder = scratch();
  for (const [path, content] of Object.entries(files)) {
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), isRaw ? content : JSON.stringify(content));
  }
  return folder;
}
