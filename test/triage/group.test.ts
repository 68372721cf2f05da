import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CONTROL, SHELL, WHITESPACE } from '../../generators/families.js';
import { groupSymptoms } from '../../src/triage/group.js';

const symptom = (
  clause,
  trigger = [],
  { needs = trigger, families = [], severity = 'wrong', weight = 1, ...key } = {},
) => ({
  key: { clause, trigger: trigger.map((name) => ({ name, families })), needs, everydayNeeds: ['file'], ...key },
  severity,
  weight,
});

const idsOf = (symptoms) => groupSymptoms(symptoms).map(({ id }) => id);

const THREE_ALIKE = { ...SHELL, quorum: 3 };
const MTIME = symptom('mtime');
const MISMATCH = symptom('oracle', [], { vague: true });
const HIDDEN = symptom('entry', ['leading-dot']);
const LINK = symptom('type', ['symlink'], { weight: 2 });
const DANGLING = symptom('refusal', ['dangling-link'], {
  needs: ['symlink', 'dangling-link'],
  severity: 'refusal',
});
const named = (name, families) => symptom('renamed', [name], { families });

test("a fault on every tree explains the oracle's mismatch and no other clause", () => {
  expect(idsOf([MISMATCH, MTIME, HIDDEN])).toEqual(['mtime', 'leading-dot']);
});

test('a symptom folds into one whose trigger is part of its own, and the smaller case is shown', () => {
  expect(groupSymptoms([LINK, DANGLING])).toMatchObject([{ id: 'symlink', symptoms: [DANGLING, LINK] }]);
});

test('a symptom that loses data is shown if it takes only one more entry', () => {
  const worse = { ...LINK, dataLoss: true };
  expect(groupSymptoms([DANGLING, worse])).toMatchObject([{ symptoms: [worse, DANGLING] }]);
});

test('of two symptoms that need as much, the one with the broader trigger explains the other', () => {
  const name = symptom('extra', ['long-name'], { needs: ['long-path', 'long-name'] });
  const path = symptom('missing', ['long-path'], { needs: ['long-path', 'deep'] });
  expect(idsOf([name, path])).toEqual(['long-path']);
});

test('silent wrong results come before crashes, and those before refusals', () => {
  expect(idsOf([DANGLING, symptom('crash', ['newline'], { severity: 'crash' }), HIDDEN])).toEqual([
    'leading-dot',
    'newline',
    'dangling-link',
  ]);
});

test('characters of one family are one cause only when enough of them fail alike', () => {
  expect(idsOf([named('tab', [CONTROL]), named('newline', [CONTROL])])).toEqual(['newline']);
  expect(idsOf([named('tab', [THREE_ALIKE]), named('dollar', [THREE_ALIKE])])).toHaveLength(2);
  expect(
    idsOf([named('tab', [THREE_ALIKE]), named('dollar', [THREE_ALIKE]), named('star', [THREE_ALIKE])]),
  ).toHaveLength(1);
});

test('the order in which symptoms were found does not matter', () => {
  const all = [MTIME, MISMATCH, HIDDEN, LINK, DANGLING, named('tab', [CONTROL]), named('newline', [CONTROL])];
  fc.assert(
    fc.property(
      fc.shuffledSubarray(all, { minLength: all.length }),
      (shuffled) => void expect(groupSymptoms(shuffled)).toEqual(groupSymptoms(all)),
    ),
    { seed: 1 },
  );
});

test('a worse symptom that only some runs meet changes neither the id nor the grouping of a class of characters', () => {
  const refused = (name) => symptom('refusal', [name], { families: [WHITESPACE], severity: 'refusal' });
  const refusals = ['newline', 'tab', 'edge-space'].map(refused);
  expect(idsOf([...refusals, named('tab', [WHITESPACE])])).toEqual(idsOf(refusals));
  expect(idsOf([...refusals.slice(0, 2), named('tab', [WHITESPACE])]), 'two are no class').toHaveLength(2);
});
