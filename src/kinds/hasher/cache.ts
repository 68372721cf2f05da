import type { Check } from '../kind.js';
import { digestOf, twoDigests } from './digest.js';
import type { Model } from './models.js';

/** For a hasher that keeps a cache in `{state}`: after any history, its digest must be the one that it gives with no cache. */
export const cacheCheck = (model: Model | undefined): Check => ({
  name: 'cache',
  clause: 'stale',
  words: 'with its cache, the digest is what it is without',
  history: true,
  async run(lab) {
    let warm = '';
    for await (const run of lab.history()) {
      const result = await digestOf(lab, true);
      if ('problems' in result) return result.problems;
      warm = result.digest;
      // A model shows a stale digest at once. Without one, only the last run can be compared.
      if (run > 1 && model && model.digest(lab.stage.asSeen(lab.stage.tree ?? [])) !== warm) break;
    }
    const cold = await digestOf(lab.reference());
    if ('problems' in cold) return cold.problems;
    if (cold.digest === warm) return [];
    return [
      {
        statement: 'The digest is stale: it changes once the cache is emptied',
        expected: cold.digest,
        actual: warm,
        ...twoDigests(true),
      },
    ];
  },
});
