import { hash } from 'node:crypto';
import type { Case } from '../case/case.js';
import type { Failure } from '../case/problem.js';
import { isFile } from '../tree/tree.js';
import type { Ask } from './experiment.js';

/** Larger cases are rarely asked about twice, and are costly to compare. */
const MOST_ENTRIES = 200;
const MOST_ANSWERS = 20_000;

/** Ids matter only to the parts of a case that refer to entries. */
function keyOf({ check, tree, flags, conditions, ...referring }: Case): string {
  const inodes = tree.map((entry) => (isFile(entry) ? entry.inode : 0));
  const isReferredTo = Object.values(referring).some(Boolean);
  const entries = isReferredTo
    ? tree
    : tree.map((entry, at) => ({ ...entry, id: 0, inode: inodes.indexOf(inodes[at] ?? 0) }));
  const given = Object.entries(conditions ?? {}).filter(([, value]) => value);
  return hash('sha1', JSON.stringify([check, entries, flags ?? [], given, referring]));
}

/** Asks about each small case only once. Shrinking one failure after another comes upon the same cases again and again. */
export function remembering(ask: Ask): Ask {
  const answers = new Map<string, Promise<readonly Failure[]>>();
  return async (subject, manner) => {
    if (manner?.afresh || subject.tree.length > MOST_ENTRIES) return ask(subject, manner);
    if (answers.size > MOST_ANSWERS) answers.clear();
    const key = keyOf(subject);
    const answer = answers.get(key) ?? ask(subject, manner);
    answers.set(key, answer);
    return (await answer).map((failure) => ({ ...failure, case: subject }));
  };
}
