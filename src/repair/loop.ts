import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Adviser } from '../host/ask.js';
import { UsageError } from '../host/errors.js';
import { programIn } from '../host/fenced.js';
import { redact } from '../host/secrets.js';
import { blankReport } from '../report/blank.js';
import { renderJson } from '../report/json.js';
import { REPORT_FILE, type RunFolder } from '../report/run-folder.js';
import type { Report } from '../report/schema.js';
import { compare, type Standing } from './changes.js';
import { askForFix } from './fixer.js';
import type { Gate } from './gate.js';
import { compileFailure, type Round, reportOf, summaryOf } from './history.js';
import { promptFor } from './prompt.js';

export interface RepairOptions {
  readonly file: string;
  readonly fixer: Adviser;
  /** The most times that the fixer is asked. */
  readonly rounds: number;
  readonly seed: number;
  readonly folder: RunFolder;
  readonly progress?: (words: string) => void;
}

/** Each round is a run of its own, inside the repair's. Its files quote the source, so they are private if it is. */
function roundFolder(outer: RunFolder, round: number, isPrivate: boolean): RunFolder {
  let saved: Report | undefined;
  const write: RunFolder['write'] = (name, text, mode) =>
    outer.write(`round-${round}/${name}`, text, isPrivate ? (mode ?? 0o600) & 0o700 : mode);
  return {
    write,
    remove: (name) => outer.remove(`round-${round}/${name}`),
    save(report) {
      saved = report;
      write(REPORT_FILE, renderJson(report));
    },
    saved: () => saved,
  };
}

/** Gives a fixer one failure at a time, until the gate passes or the rounds run out. */
export async function repair<Case>(gate: Gate<Case>, options: RepairOptions): Promise<Report> {
  const { file, fixer, folder, progress } = options;
  const started: Report = {
    ...blankReport('repair', file, options.seed),
    settings: { with: redact(fixer.command), rounds: options.rounds },
  };
  const isPrivate = (statSync(file).mode & 0o004) === 0;
  const rounds: Round[] = [];
  let standing: Standing<Case> = { open: [] };

  const judge = async (source: string): Promise<Round> => {
    const own = roundFolder(folder, rounds.length, isPrivate);
    const path = own.write(basename(file), source);
    // The original need not be UTF-8, and it is its own bytes that must be tested.
    if (rounds.length === 0) writeFileSync(path, readFileSync(file));
    const judgement = await gate.judge(path, own);
    if ('errors' in judgement) {
      own.write('errors.txt', `${judgement.errors}\n`);
      return { path, failures: [compileFailure(judgement.errors)] };
    }
    own.save(judgement.report);
    const compared = await compare(standing, judgement);
    standing = compared.standing;
    const failures = judgement.found.map(({ finding }) => finding);
    return { path, failures, report: judgement.report, changes: compared.changes };
  };

  folder.save(started);
  progress?.(`Testing ${file}`);
  for (let source = readFileSync(file, 'utf8'); ; ) {
    const round = await judge(source);
    const next = rounds.push(round);
    progress?.(summaryOf(round, next - 1));
    folder.save(reportOf(started, rounds));
    const [failure] = round.failures;
    if (!failure || next > options.rounds) return { ...reportOf(started, rounds), status: 'complete' };

    progress?.(`Asking for a fix of ${failure.id}`);
    const prompt = promptFor(gate.subject, round.path, source, failure);
    const own = roundFolder(folder, next, isPrivate);
    own.write('prompt.md', prompt);
    const { reply, trouble } = await askForFix(fixer, prompt, next);
    own.write('reply.md', reply);
    if (trouble && next === 1) throw new UsageError(`the --with command ${trouble}.`);
    if (trouble)
      return { ...reportOf(started, rounds, [`In round ${next} the command ${trouble}`]), status: 'complete' };
    source = programIn(reply);
  }
}
