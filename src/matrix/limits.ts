// What a run of the matrix cannot show, however it goes. docs/matrix.md says the same.
import { withBox } from '../host/box.js';
import type { NotChecked } from '../report/schema.js';
import { ANALYZER, type Built, CHECK_NAMES, PLAIN } from './checks.js';

/** `checks` is those that were chosen, and `builds` those that ran. */
export function limitsOfChecks(checks: readonly string[], builds: readonly Built[]): NotChecked[] {
  const leftOut = CHECK_NAMES.filter((check) => !checks.includes(check));
  const limits = leftOut.map((what) => ({ what, why: 'left out by --check' }));
  const unseen = ['reads of uninitialised memory'];
  if (builds.some(({ check }) => check !== PLAIN)) unseen.push('code marked no_sanitize', 'prebuilt libraries');
  if (builds.some(({ check }) => check === 'ASan')) unseen.push('leaks in a process that ends by _exit');
  limits.push(...unseen.map((what) => ({ what, why: 'no check here sees them' })));
  if (checks.includes(ANALYZER)) limits.push({ what: "the analyzer's longer paths", why: 'its search is shallow' });
  return limits;
}

/** A note for the report, if the programs under test could write anywhere. */
export async function confinementNotes(): Promise<string[]> {
  const confinement = await withBox({}, async (box) => box.confinement);
  return confinement === 'none' ? ['This machine offers no confinement, so the program ran without it'] : [];
}
