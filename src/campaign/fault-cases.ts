import { FAULT_HISTORY, FAULT_TREE, faultsAt, PRIVATE_TREE } from '../../generators/faults.js';
import type { Case } from '../case/case.js';
import type { Fault, FaultGroup } from '../case/fault.js';
import { errorPathOf, FAILED_CLOSE } from '../execute/error-paths.js';
import { groupBy } from '../tree/tree.js';
import type { Knowledge } from '../triage/attribute.js';
import type { Schedule } from './schedule.js';
import type { Session } from './session.js';
import { count, type Tally } from './tally.js';

/** Each sort of call is always tried once. Past this many trees, every few more buy one more fault. */
const MORE = { after: 300, treesEach: 5, most: 2000 };

/** How many of the campaign's own command lines are traced. */
const COMMAND_LINES = 12;

/** Marks whether the tool noticed a failing close, for the table of traits. */
export const CLOSE_MARKS = { noticed: 'noticed a failed close', missed: 'missed a failed close' };

/** Marks that the tool could not finish a case that faults were to be tried on, even without any known trigger. */
export const UNFINISHED_MARK = 'did not finish a case for faults';

/** The small cases whose calls are made to fail: each check of the kind, in each of the ways that its first rounds run it. */
function basesOf({ suite, checks }: Session, schedule: Schedule, tree: Case['tree']): Case[] {
  const [block] = schedule.blocks();
  if (!block) return [];
  const { subject: first } = schedule.sample(block.from, block);
  if (first.operands || first.patterns) {
    const samples = Array.from(
      { length: Math.min(schedule.total, 4 * COMMAND_LINES) },
      (_, index) => schedule.sample(index, { number: 0 }).subject,
    );
    return samples
      .filter((subject) => subject.tree.length < 30)
      .slice(0, COMMAND_LINES)
      .flatMap((subject) => suite.checks.map(({ name }) => ({ ...subject, check: name })));
  }
  const plain: Case = { check: '', tree, history: FAULT_HISTORY };
  const devices = new Set(
    [0, 1].flatMap((round) =>
      [...(suite.cases?.(plain, { number: 0, round }) ?? [plain])].map(
        ({ conditions }) => conditions?.['other-device'] === true,
      ),
    ),
  );
  const names = suite.faultChecks ?? suite.checks.map(({ name }) => name);
  // Across devices a tool has more to do, and does most of what it does on one.
  return names.map((check) => ({
    check,
    tree,
    history: checks.get(check)?.history ? FAULT_HISTORY : undefined,
    conditions: { 'other-device': devices.has(true) },
  }));
}

/** Traces a case without a fault, and gives the faults that its calls allow. Nothing if the tool cannot finish it. */
export async function faultsOf(
  { executor, kind }: Session,
  base: Case,
  groups: readonly FaultGroup[],
): Promise<{ fault: Fault; sort: string }[] | undefined> {
  const { failures, log } = await executor.run({ ...base, fault: undefined }, { trace: true });
  if (failures.some(({ fatal }) => fatal)) return undefined;
  const sites = log.inconclusive ? [] : (log.sites ?? []);
  // A kill can harm only what is meant to last: a state, a destination that is used again, or a tree that is being moved.
  const lasts =
    kind.resumes ??
    (Object.keys(kind.commands).length === 1 || base.history
      ? sites.some(({ area, writes }) => writes && (area === 'state' || area === 'tree'))
      : false);
  return faultsAt(
    sites,
    base.tree,
    groups.filter((group) => group !== 'kills' || lasts),
  );
}

/**
 * The cases with faults: one for each sort of call on each sort of entry, and then as many more as the campaign's
 * size buys. `unfinished` has the cases that got none, since the tool could not finish them even without a fault.
 */
export async function faultCases(
  session: Session,
  schedule: Schedule,
  knowledge: Knowledge,
  tally: Tally,
): Promise<{ cases: Case[]; unfinished: Case[] }> {
  const { space, faults: groups, executor, settings } = session;
  const triggers = knowledge.symptoms.filter(({ key }) => key.trigger.length > 0).map(({ trigger }) => trigger);
  const found: { subject: Case; sort: string }[] = [];
  const unfinished: Case[] = [];
  for (const tree of groups.includes('races') ? [FAULT_TREE, PRIVATE_TREE] : [FAULT_TREE])
    for (const base of basesOf(session, schedule, tree).flatMap((subject) => space.without(subject, triggers) ?? [])) {
      const faults = await faultsOf(session, base, groups);
      if (!faults) unfinished.push(base);
      for (const { fault, sort } of faults ?? [])
        if ((fault.effect === 'peek') === (tree === PRIVATE_TREE) && !settings.ignore.includes(errorPathOf(fault).name))
          found.push({ subject: { ...base, fault }, sort });
    }

  const isClose = ({ subject: { fault } }: (typeof found)[number]): boolean =>
    fault !== undefined && errorPathOf(fault) === FAILED_CLOSE && fault.effect === 'error';
  const close = found.find(isClose);
  const isRequired = settings.require.includes(FAILED_CLOSE.name);
  if (close && !isRequired) {
    const { log } = await executor.run(close.subject);
    if (log.hit) count(tally.marks, [log.hit.stopped ? CLOSE_MARKS.noticed : CLOSE_MARKS.missed]);
  }
  const sorts = [
    ...groupBy(
      found.filter((one) => isRequired || !isClose(one)),
      ({ sort }) => sort,
    ).values(),
  ];
  const inTurn = sorts
    .flatMap((alike) => alike.map(({ subject }, rank) => ({ subject, rank })))
    .sort((a, b) => a.rank - b.rank);
  const more = Math.min(MORE.most, Math.max(0, schedule.total - MORE.after) / MORE.treesEach);
  return { cases: inTurn.slice(0, sorts.length + more).map(({ subject }) => subject), unfinished };
}
