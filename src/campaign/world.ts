import { type Case, RUN } from '../case/case.js';
import type { Failure } from '../case/problem.js';
import { Knowledge } from '../triage/attribute.js';
import type { Session } from './session.js';

/** A run that went wrong may need nothing of its check but the tree, or a later tree of the case. */
function* plainRuns({ space }: Session, { case: subject, fatal }: Failure): Generator<Case> {
  const { tree, flags, conditions } = subject;
  const later = fatal ? space.dimensions.flatMap(({ laterTrees }) => laterTrees?.(subject) ?? []) : [];
  if (later.length > 0) for (const seen of [tree, ...later]) yield { check: RUN, tree: seen, flags, conditions };
}

/** Knowledge of nothing yet, whose questions are put to a session's tool. */
export const knowledgeOf = (session: Session): Knowledge =>
  new Knowledge({
    space: session.space,
    async ask(subject, manner) {
      // A confirming run is recorded, which saves running the case once more for its script.
      const record = manner?.afresh && subject.tree.length < 100;
      const { failures, log } = await session.executor.run(subject, { ...manner, record });
      if (record && failures.length > 0) session.recordings.set(subject, log);
      return failures;
    },
    *moreBasic(failure) {
      if (failure.case.fault) return;
      yield* plainRuns(session, failure);
      const basics = failure.fatal ? [] : (session.checks.get(failure.case.check)?.moreBasic?.(failure) ?? []);
      yield* basics.filter(({ check }) => !session.settings.ignore.includes(check));
    },
  });
