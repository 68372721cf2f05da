import { expect, test } from 'vitest';
import { Space } from '../../generators/space.js';
import { UNSTABLE } from '../../src/case/problem.js';
import { file } from '../../src/tree/tree.js';
import { Knowledge } from '../../src/triage/attribute.js';
import { identify } from '../../src/triage/symptom.js';

const space = new Space([], []);
const [ORIGINAL, BASIC] = ['original', 'basic'].map((check) => ({ check, tree: [file(1, 'a', '1')] }));
const failureOn = (subject, clause = 'stay') => ({ case: subject, clause, severity: 'wrong', actual: '2' });

/** The case that is left to explain, for a tool with a race whose more basic case fails on this many runs. */
async function openCase(failingRuns) {
  let runs = 0;
  const knowledge = new Knowledge({
    space,
    ask: async (subject) => (subject === ORIGINAL || runs++ < failingRuns ? [failureOn(subject)] : []),
    moreBasic: (failure) => (failure.case === ORIGINAL ? [BASIC] : []),
  });
  const race = failureOn(BASIC, UNSTABLE);
  knowledge.symptoms.push({ ...identify(race, [], space), failure: race });
  return (await knowledge.attribute(ORIGINAL, [failureOn(ORIGINAL)]))?.open.case;
}

test('a more basic case that always fails stands in for a failure', async () => {
  expect(await openCase(Number.POSITIVE_INFINITY)).toBe(BASIC);
});

test('one that failed by chance does not, or the race would hide a steady bug', async () => {
  expect(await openCase(1)).toBe(ORIGINAL);
});
