import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '../host/errors.js';
import { allEnded } from '../host/parallel.js';
import { whyUnwritable, writeFile } from '../host/write-file.js';
import { renderReport } from './json.js';
import type { Report } from './schema.js';
import { printable } from './text.js';

type Renderer = (report: Report) => string;

const FORMATS: Readonly<Record<string, () => Promise<Renderer>>> = {
  '.json': async () => renderReport,
  '.md': async () => (await import('./markdown.js')).renderMarkdown,
  '.html': async () => (await import('./html.js')).renderHtml,
  '.xml': async () => (await import('./junit.js')).renderJunit,
};

const refusal = (path: string, problem: string): UsageError =>
  new UsageError(printable(`cannot export to ${path}: ${problem}`));

function formatOf(path: string): () => Promise<Renderer> {
  const format = Object.entries(FORMATS).find(([ending]) => path.toLowerCase().endsWith(ending));
  if (!format) throw refusal(path, 'the ending picks the format; use .json, .md, .html or .xml (JUnit)');
  return format[1];
}

/** Where a path leads, whether or not there is a file at its end. */
function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path === dirname(path) ? path : join(realPathOf(dirname(path)), basename(path));
  }
}

/** The input that writing to this path would replace, or replace a part of. */
function inputAt(path: string, inputs: readonly string[]): string | undefined {
  const real = realPathOf(path);
  return inputs.find(
    (input) => real === realPathOf(input) || (real.startsWith(`${realPathOf(input)}/`) && existsSync(real)),
  );
}

/** Throws a `UsageError` for a destination that could not be written or is one of the inputs, so that no run is wasted on it. */
export function checkExports(paths: readonly string[], inputs: readonly string[] = []): void {
  for (const path of paths) {
    const input = inputAt(path, inputs);
    const problem =
      input === undefined
        ? whyUnwritable(path)
        : `that would overwrite ${input}, which is an input; choose another name`;
    if (problem) throw refusal(path, problem);
    formatOf(path);
  }
}

/** Writes each file whole or not at all. One that fails does not cost the others: its error is thrown last. */
export async function writeExports(report: Report, paths: readonly string[]): Promise<void> {
  const isPrivate = report.findings.some(({ symptoms }) => symptoms.some((symptom) => symptom.private));
  await allEnded(
    paths.map(async (path) => writeFile(path, (await formatOf(path)())(report), isPrivate ? 0o600 : undefined)),
  );
}
