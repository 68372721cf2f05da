import type { Feature } from '../../generators/feature.js';
import type { Position } from '../../generators/seeds.js';
import type { Case } from '../case/case.js';
import type { Failure, Problem } from '../case/problem.js';
import type { Judge } from '../execute/executor.js';
import type { Lab } from '../execute/lab.js';
import type { PathName, Tool, ToolFunction } from '../execute/tool.js';
import { file, type Tree } from '../tree/tree.js';

/** What every tool is tried on first. */
export const TRIAL_TREE: Tree = [file(1, 'a', '1')];

/** A check writes a tree, runs the tool, and returns what is wrong. */
export interface Check extends Judge {
  /** What must hold, for the table of checks. */
  readonly words: string;
  /** Its cases get a history, which it goes through with `lab.history()`. */
  readonly history?: boolean;
  /** Cases of other checks that would explain one of its failures better, the most basic first. */
  moreBasic?(failure: Failure): Case[];
}

/** Something that a tool may do either way. */
export interface Trait {
  readonly name: string;
  readonly holds: boolean;
  readonly words: string;
}

/** Features that a tool cannot be tested with. */
export interface Omission {
  readonly features: readonly string[];
  readonly why: string;
}

/** Where a pool stands in the campaign. */
export interface Turn {
  /** Counts the pools, so that variations can take turns. */
  readonly number: number;
  readonly round: number;
}

/** One of the campaign's trees. */
export interface Sample {
  readonly subject: Case;
  readonly index: number;
  readonly seed: number;
  /** A tree that the user gave has none, and deserves every case that applies. */
  readonly position?: Position;
  /** The feature that the tree was made for. */
  readonly lead?: Feature;
}

/** The checks for one tool, fitted to the conventions that it showed on a few probes. Only `checks` is needed. */
export interface Suite {
  readonly checks: readonly Check[];
  /** The cases to run on a pool of trees. By default, one for each check. */
  cases?(pool: Case, turn: Turn): Iterable<Case>;
  /** Further cases that need a run each. `size` says how many trees of a round are looked at together, or 0 for none. */
  readonly closeLook?: {
    size(round: number): number;
    cases(samples: readonly Sample[], round: number): Iterable<Case>;
  };
  /** The other checks that a case does the work of. */
  standsFor?(subject: Case): readonly string[];
  /** Cases that are run once, before the trees. */
  readonly opening?: readonly Case[];
  /** The checks that are run under faults. By default, all. */
  readonly faultChecks?: readonly string[];
  /** Cases that could explain a new failure on a small tree better than it explains itself. */
  related?(failure: Failure): Iterable<Case>;
  /** A check of the oracle, not of the tool. It must pass on a case before the tool is blamed for it. */
  readonly oracleCheck?: Check;
  /** Says what the checks' marks add up to. It throws a `UsageError` if they show that nothing was tested. */
  conclude?(marks: Readonly<Record<string, number>>, hasFindings: boolean): string[];
  /** One of its checks fails on the trial tree in a way that leaves nothing else to check. */
  readonly failsTrial?: boolean;
  readonly traits?: readonly Trait[];
  readonly without?: readonly Omission[];
  readonly notChecked?: readonly { readonly what: string; readonly why: string }[];
  readonly notes?: readonly string[];
  /** The flags for `{flags}`, where the user gave none. */
  readonly flags?: readonly string[];
  /** The oracle in force, where there is a choice. */
  readonly oracle?: string;
}

export interface SuiteOptions {
  readonly oracle?: string;
  readonly require: readonly string[];
  readonly ignore: readonly string[];
  /** What the tool leaves out by design, and whether it follows links by design. */
  readonly omits: readonly Feature[];
  readonly followsLinks: boolean;
  readonly rerun: boolean;
  /** The flags that the user gave for `{flags}`. */
  readonly flags?: readonly string[];
  readonly profile: string;
  /** Whether the order of listings can be varied here. */
  readonly variesOrder: boolean;
}

/** What the user said to run. */
export interface Target {
  readonly tool?: string | ToolFunction;
  readonly pack?: string | ToolFunction;
  readonly unpack?: string | ToolFunction;
  readonly save?: string | ToolFunction;
  readonly restore?: string | ToolFunction;
  /** Prepares `{state}` once. Each case starts from a copy. */
  readonly init?: string | ToolFunction;
  /** For a hasher: `auto`, `none`, `reference`, `git`, `go`, `nar` or a command. For `compare`: a command. */
  readonly oracle?: string | ToolFunction;
  /** The commands of a kind of your own, by name. */
  readonly commands?: Readonly<Record<string, string | ToolFunction>>;
  /** A one-file C++ hasher to compile and test. */
  readonly source?: string;
  /** More folders for `source`'s includes. */
  readonly includes?: readonly string[];
  readonly sanitize?: boolean;
  /** Where commands run. By default, the current directory. */
  readonly cwd?: string;
}

/** What a kind makes of a target, beyond the commands as they were typed. */
export interface Resolved {
  /** Commands that it builds itself. */
  readonly tool?: Tool;
  /** Further commands that the user typed. */
  readonly commands?: Kind['commands'];
  readonly subject?: string;
  /** The name of the oracle that was asked for. */
  readonly oracle?: string;
  readonly notChecked?: readonly { readonly what: string; readonly why: string }[];
}

/** A kind of tool. The engine does the rest: trees, flags, faults, shrinking, causes, replay and reports. */
export interface Kind {
  readonly name: string;
  /** Each command that the user gives, with the placeholders that it must have. Any may also have `{flags}` and `{state}`. */
  readonly commands: Readonly<Record<string, readonly PathName[]>>;
  /** Further placeholders that its commands may have, in place of those. */
  readonly optional?: readonly string[];
  /** `{out}` exists, empty, before the first run. */
  readonly outExists?: boolean;
  /** After a kill or an error, a command is run again and must be right or refuse. By default, if it has `{state}`. */
  readonly resumes?: boolean;
  /** What `--require` accepts, and the clauses that `--ignore` accepts besides those of the checks. */
  readonly traits?: readonly string[];
  readonly clauses?: readonly string[];
  /** The names that its `--oracle` takes in place of a command. */
  readonly oracles?: readonly string[];
  resolve?(target: Target, cwd: string): Promise<Resolved>;
  /** Runs the tool on a tree and says only whether it ran properly. By default, each command in turn. */
  trial?(lab: Lab, subject: Case): Promise<Problem[]>;
  /** Checks that can say why a tool goes wrong even on the trial tree, when nothing else can be checked. */
  diagnoses?(lab: Lab): readonly Check[];
  prepare(lab: Lab, options: SuiteOptions): Promise<Suite> | Suite;
}

/** Writes the tree and runs these commands in turn, up to the first that does not go well. */
export async function runEach(lab: Lab, commands: readonly string[], tree: Tree): Promise<Problem[] | undefined> {
  lab.begin(tree);
  for (const command of commands) {
    const ran = await lab.run(command);
    if (!ran.ok) return ran.problems;
  }
  return undefined;
}
