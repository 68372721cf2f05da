import type { Case } from '../../src/case/case.js';
import type { Change } from '../../src/case/changes.js';
import { isAtOrBelow } from '../../src/tree/paths.js';
import type { CaseFeature } from './dimension.js';
import { type Difference, differencesIn, momentsOf } from './moments.js';

export type Test = (difference: Difference) => boolean;

type Facts = Omit<CaseFeature, 'name' | 'words' | 'find' | 'remove'> & {
  /** Takes the feature out of a change, where that is gentler than dropping the change. */
  soften?(change: Change): Change;
};

/** A feature that a history has wherever a path differs between two runs as `test` says. Removing it drops the changes behind that. */
export function changeFeature(name: string, words: string, test: Test, { soften, ...facts }: Facts = {}): CaseFeature {
  const idsOf = ({ before, after }: Difference): number[] => [before, after].flatMap((entry) => entry?.id ?? []);
  const matching = (subject: Case): Difference[] =>
    subject.history ? differencesIn(momentsOf(subject)).filter(test) : [];
  return {
    name,
    words,
    conjunction: 'when',
    ...facts,
    mimickedBy: ['failed-state', ...(facts.mimickedBy ?? [])],
    find(subject) {
      const found = matching(subject);
      return found.length > 0 ? found.flatMap(idsOf) : undefined;
    },
    remove(start, ids) {
      const chosen = new Set(ids);
      let subject = start;
      for (let round = 0; subject.history; round++) {
        const unwanted = matching(subject).filter((difference) => idsOf(difference).some((id) => chosen.has(id)));
        const moments = momentsOf(subject);
        const isBehind = (change: Change, step: number): boolean =>
          (moments[step]?.made.get(change) ?? []).some((affected) =>
            unwanted.some((one) => one.step === step && isAtOrBelow(one.path, affected)),
          );
        if (!subject.history.some((changes, index) => changes.some((change) => isBehind(change, index + 1)))) break;
        const replacement = (change: Change): Change[] => (soften && round === 0 ? [soften(change)] : []);
        const history = subject.history.map((changes, index) =>
          changes.flatMap((change) => (isBehind(change, index + 1) ? replacement(change) : [change])),
        );
        subject = { ...subject, history };
      }
      return subject;
    },
  };
}
