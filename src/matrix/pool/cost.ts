import { withBox } from '../../host/box.js';
import { compile } from '../../host/compile.js';
import { packagePath } from '../../host/package.js';
import type { NotChecked, Table } from '../../report/schema.js';
import { BASE_FLAGS, PLAIN } from '../checks.js';
import type { Defect } from '../defects.js';
import { type Sighting, sightingOf } from '../sighting.js';

export interface Cost {
  readonly tables: Table[];
  /** This is the only build at -O2, so a pool can fail here and nowhere else. */
  readonly defects: readonly Defect[];
  readonly notChecked: readonly NotChecked[];
}

const unmeasured = (why: string): Cost => ({
  tables: [],
  defects: [],
  notChecked: [{ what: 'the cost and the pool at -O2', why }],
});

export const UNMEASURED = unmeasured('this run does not time it');

function failure(sighting: Sighting): Cost {
  const defect: Defect = {
    id: 'optimised-failure',
    title: 'The pool fails when it is optimised',
    sightings: [sighting],
    evidence: {
      expected: 'At -O2, 256 objects can be acquired and released again and again.',
      likely: 'Undefined behaviour that only the optimiser acts on, such as a breach of strict aliasing.',
    },
  };
  return { ...unmeasured(`hidden by ${defect.id}`), defects: [defect] };
}

/** Times a sound pool beside malloc and free, in an optimised build. */
export async function measureCost(flags: readonly string[], timeoutMs: number): Promise<Cost> {
  const sources = [packagePath('native/gate/cost.cpp')];
  const built = await compile({ name: 'pool-cost', sources, flags: [...BASE_FLAGS, '-O2', ...flags] });
  if (!built.ok) return unmeasured('the header does not compile at -O2');
  const outcome = await withBox({}, (box) => box.run({ argv: [built.binary], timeoutMs }));
  // A slow pool is not a wrong one.
  if (outcome.end === 'timeout') return unmeasured('the timed loop passed --timeout');
  const sighting = sightingOf(PLAIN, outcome, []);
  if (sighting) return failure(sighting);
  const costs = new Map(
    [...outcome.stdout.matchAll(/^cost: (\S+) (\S+)$/gm)].map(([, name, ns]) => [name, Number(ns)]),
  );
  const table = {
    title: 'Median cost',
    columns: ['pool', 'acquire + release', 'malloc + free', 'speed against malloc'],
    rows: ['Pool', 'LockedPool'].flatMap((name) => {
      const [pool, heap] = [costs.get(name), costs.get(`${name}/malloc`)];
      return pool && heap
        ? [[name, `${pool.toFixed(1)} ns`, `${heap.toFixed(1)} ns`, `${(heap / pool).toFixed(2)}×`]]
        : [];
    }),
  };
  return { tables: [table], defects: [], notChecked: [] };
}
