import type { Problem } from '../case/problem.js';
import { fatalSignal, type Limits, type Outcome } from '../host/outcome.js';
import { grouped } from '../tree/numbers.js';
import { showComplaint } from '../tree/show.js';

/** The clauses that hold for every tool, whatever its kind. */
export const CONDUCT = [
  'hang',
  'crash',
  'refusal',
  'flood',
  'quota',
  'memory',
  'stdin',
  'leftover-processes',
  'source-changed',
  'outside-touched',
];

const mib = (bytes: number): string => `${grouped(Math.round(bytes / 2 ** 20))} MiB`;

function atLimit(who: string, { end }: Outcome, limits: Limits): Problem | undefined {
  const common = { severity: 'misconduct', actual: 'stopped at that limit' } as const;
  const problems: Partial<Record<Outcome['end'], Problem>> = {
    timeout: {
      clause: 'hang',
      severity: 'hang',
      costly: true,
      statement: `${who} hangs`,
      expected: 'it finishes',
      actual: `killed after ${Math.round(limits.timeoutMs) / 1000} s (--timeout)`,
      proof: { by: 'status' },
    },
    flood: {
      ...common,
      clause: 'flood',
      statement: `${who} floods its output`,
      expected: `at most ${mib(limits.outputBytes)} of output`,
      proof: { by: 'limit', on: 'output', bytes: limits.outputBytes },
    },
    quota: {
      ...common,
      clause: 'quota',
      costly: true,
      statement: `${who} writes more than its case's quota`,
      expected: `at most ${mib(limits.diskBytes)} written (--quota)`,
      proof: { by: 'limit', on: 'disk', bytes: limits.diskBytes },
    },
    memory: {
      ...common,
      clause: 'memory',
      costly: true,
      statement: `${who} eats memory`,
      expected: `at most ${mib(limits.memoryBytes)} resident (--memory)`,
      proof: { by: 'limit', on: 'memory', bytes: limits.memoryBytes },
    },
  };
  return problems[end];
}

function ending(who: string, outcome: Outcome): Problem | undefined {
  const signal = fatalSignal(outcome);
  const common = { expected: 'exit status 0', proof: { by: 'status' } } as const;
  if (signal)
    return {
      ...common,
      clause: 'crash',
      severity: 'crash',
      statement: `${who} crashes (${signal})`,
      actual: `killed by ${signal}`,
    };
  if (outcome.code === 0) return undefined;
  return {
    ...common,
    clause: 'refusal',
    severity: 'refusal',
    statement: `${who} fails with an error`,
    actual: `exit status ${outcome.code}`,
  };
}

function manners(who: string, outcome: Outcome): Problem[] {
  const leftovers: Problem = {
    clause: 'leftover-processes',
    severity: 'misconduct',
    costly: true,
    statement: `${who} leaves processes running`,
    expected: 'all that it started has ended',
    actual: 'still running a second after it exited',
    likely: 'A background job is started and not waited for.',
    proof: { by: 'manners', of: 'children' },
  };
  const stdin: Problem = {
    clause: 'stdin',
    severity: 'misconduct',
    statement: `${who} reads its standard input`,
    expected: 'it reads only the paths that it is given',
    actual: 'it read standard input, where it would wait on a terminal',
    proof: { by: 'manners', of: 'stdin' },
  };
  return [...(outcome.lingered ? [leftovers] : []), ...(outcome.readStdin ? [stdin] : [])];
}

/** What is wrong with how a run went, whatever it printed or made. Only the worst is told, as the rest follow from it. */
export function misconductOf(
  who: string,
  outcome: Outcome,
  limits: Limits,
  ignored: readonly string[],
): Problem | undefined {
  if (outcome.end === 'exit' && outcome.code === 0 && !outcome.lingered && !outcome.readStdin) return undefined;
  const problem =
    (outcome.end === 'exit' ? undefined : atLimit(who, outcome, limits)) ??
    ending(who, outcome) ??
    manners(who, outcome).find(({ clause = '' }) => !ignored.includes(clause));
  const said =
    outcome.stderr.trim() || (outcome.end === 'exit' && outcome.code === 0 ? '' : outcome.stdout.slice(0, 300));
  return problem && { ...problem, output: showComplaint(said) };
}
