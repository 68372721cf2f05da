import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Case, RUN } from '../case/case.js';
import { decodeCase } from '../case/encoding.js';
import { reasonOf, UsageError } from '../host/errors.js';
import type { SavedCase } from '../report/saved-case.js';
import type { Recorder } from './recorder.js';
import type { Session } from './session.js';

/** A flag with a value could name a program to run, so a case from elsewhere may have only those without one. */
const BARE_FLAG = /^(-[a-zA-Z0-9]|--[a-z][a-z-]*)$/;

/** A saved case as this session can run it, or why it cannot. `flags` are those that this user has typed. */
export function fitted(
  { checks, box, kind, failsTrial, space, faults }: Session,
  saved: SavedCase,
  flags: readonly string[],
): Case | string {
  if (saved.kind !== kind.name) return `it is a case for a ${saved.kind}`;
  // A run that went wrong under a check that this tool does not have, such as a sanitizer's, must at least go well.
  const subject = {
    ...decodeCase(saved),
    check: !checks.has(saved.check) && (saved.fatal || failsTrial) ? RUN : saved.check,
  };
  if (!checks.has(subject.check))
    return `the check "${subject.check}" cannot be made with this tool and these settings on this machine`;
  if (!space.fits(subject)) return 'its edit or its operands do not fit its tree';
  if (subject.fault && faults.length === 0 && !failsTrial) return 'it needs a fault, and none can be injected';
  const foreign = subject.flags?.find((flag) => !BARE_FLAG.test(flag) && !flags.includes(flag));
  if (foreign) return `it has the flag ${foreign}, which is taken from a case only if --flags lists it too`;
  const risk =
    box.confinement === 'none' &&
    space.catalogue.find((feature) => feature.escapes && space.has(subject, [{ features: [feature] }]));
  return risk ? `it has ${risk.words}, which could lead a tool that is not confined out of its folder` : subject;
}

/** The saved cases in the corpus folder and below it, in the order of their names. */
export async function corpusCases(session: Session, recorder: Recorder): Promise<Case[]> {
  const folder = session.options.corpus;
  if (folder === undefined) return [];
  const { readCase } = await import('../report/read.js');
  let names: string[];
  try {
    names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  } catch (error) {
    throw new UsageError(`--corpus ${folder}: ${reasonOf(error)}. Give a folder of saved cases.`);
  }
  const cases: Case[] = [];
  for (const path of names
    .filter((name) => name.endsWith('.json'))
    .sort()
    .map((name) => join(folder, name))) {
    const subject = fitted(session, readCase(path), session.settings.flags ?? []);
    if (typeof subject === 'string') recorder.notChecked.push({ what: path, why: subject });
    else cases.push(subject);
  }
  recorder.notes.push(`The corpus ran first: ${cases.length} saved ${cases.length === 1 ? 'case' : 'cases'}`);
  return cases;
}
