// The first baselines had only ids, and those named only the tree. This is what such an id means today.
import { historyDimension } from '../../generators/dimensions/history.js';
import { CATALOGUE } from '../../generators/profiles.js';
import { ERROR_PATHS } from '../execute/error-paths.js';
import { idOfKey } from '../triage/group.js';
import type { Key } from '../triage/symptom.js';

const isChange = (name: string): boolean => historyDimension.catalogue.some((feature) => feature.name === name);

/** The ids that a symptom may have had when ids named only the tree: `link-to-file` was `symlink`, or its clause. */
export function formerIdsOf(key: Key): string[] {
  const ofTheTree = key.trigger.filter(({ name }) => !isChange(name));
  const needs = ofTheTree.length < key.trigger.length ? key.needs.filter((name) => !isChange(name)) : [];
  // The first tree need not have a link for this one, but it is the same swap as `link-to-file`.
  const swapped = key.needs.includes('file-to-link') ? ['symlink'] : [];
  return [idOfKey({ ...key, trigger: ofTheTree }), ...(needs.length > 0 ? [needs.join('.')] : []), ...swapped];
}

/** The clauses of a second run all began alike, and the check had this name. */
const RERUN = 'rerun';

export const isAboutRerun = (clause: string): boolean => clause.startsWith(`${RERUN}-`);

/** The names that an id is made of. */
export const partsOf = (id: string): string[] => id.split('.').map((part) => (isAboutRerun(part) ? RERUN : part));

/** The features and checks that a run must reach in order to meet the finding with this id. */
export function formerNeedsOf(id: string): string[] {
  const known = new Set([...[...CATALOGUE, ...ERROR_PATHS].map(({ name }) => name), RERUN]);
  return partsOf(id).filter((part) => known.has(part));
}
