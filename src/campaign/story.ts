import { resolve } from 'node:path';
import { type Failure, isAboutTimes } from '../case/problem.js';
import type { Log } from '../execute/log.js';
import type { Story } from '../report/script/story.js';
import type { Session } from './session.js';

/** Whether shrinking has left anything in a failure that is about times. */
const needsTimes = ({ case: { tree, conditions = {}, history = [] }, proof }: Failure): boolean =>
  tree.some(({ mtime }) => mtime !== undefined) ||
  Boolean(conditions.mtime || conditions.atime || conditions.ctime) ||
  history.flat().some((change) => change.op === 'touch' || ('time' in change && change.time)) ||
  isAboutTimes(proof);

/** A failure and its recording, with what a script needs to know of the campaign. */
export function storyOf(session: Session, title: string, failure: Failure, log: Log): Story {
  const { space, options, tool, trial, executor } = session;
  return {
    title,
    failure,
    log,
    tool,
    trial,
    timeoutMs: executor.timeLimit.full(failure.case.tree),
    workdir: options.workdir && resolve(options.workdir),
    allowWrite: options.allowWrite?.map((path) => resolve(path)),
    isRisky: space.catalogue.some((feature) => feature.escapes && space.has(failure.case, [{ features: [feature] }])),
    timesMatter: needsTimes(failure),
  };
}
