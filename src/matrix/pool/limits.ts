import type { NotChecked } from '../../report/schema.js';
import { grouped } from '../../tree/numbers.js';
import type { Built } from '../checks.js';
import type { Knowledge } from './diagnose.js';
import { CHURN, hasChurn } from './generate.js';
import { CAPACITY } from './operations.js';

/** What a run of the pool's gate cannot show, however it goes. docs/pool.md says the same. */
export function limitsOfPool({ hasLocked }: Knowledge, builds: readonly Built[], operations: number): NotChecked[] {
  const limits = [{ what: 'other capacities and types', why: `the gate uses ${CAPACITY} objects of 32 bytes` }];
  if (!hasChurn(operations))
    limits.push({ what: `one slot used ${grouped(CHURN)} times`, why: '--operations is too small for that' });
  if (hasLocked) {
    const what = builds.some(({ check }) => check === 'TSan') ? 'races that TSan does not see' : 'races';
    limits.push({ what, why: 'they show only on some schedules' });
  }
  return limits;
}
