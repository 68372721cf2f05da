import type { Bytes } from '../tree/bytes.js';
import type { Entry, Tree } from '../tree/tree.js';
import type { Case } from './case.js';

/** Worst first. */
export const SEVERITIES = ['wrong', 'hang', 'crash', 'misconduct', 'refusal', 'minor'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Lower is worse. What is none of these, such as advice, comes last. */
export const severityRank = ({ severity }: { readonly severity: string }): number =>
  [...SEVERITIES, severity].indexOf(severity);

/** The clause of a result that changes from one run to the next. */
export const UNSTABLE = 'unstable';

export type Aspect =
  'presence' | 'type' | 'content' | 'target' | 'mode' | 'mtime' | 'nanos' | 'xattr' | 'acl' | 'holes';

/** What would show that a problem is gone. It is data, from which `repro.sh` gets its last line. */
export type Proof =
  /** The last run exits with this status: 0, or any other if `fails`. */
  | { readonly by: 'status'; readonly fails?: boolean; readonly exactly?: number }
  | { readonly by: 'limit'; readonly on: 'output' | 'disk' | 'memory'; readonly bytes: number }
  | { readonly by: 'manners'; readonly of: 'stdin' | 'children' }
  /** The last two runs print the same, or not: all of it, or just the first word. */
  | { readonly by: 'outputs'; readonly same: boolean; readonly firstWord?: boolean }
  /** The first word of the last run's output is this, or at least is there. */
  | { readonly by: 'digest'; readonly is?: string }
  /** Each of these paths is printed so many times. With `not`, that must not hold for all of them. */
  | {
      readonly by: 'listing';
      readonly paths: readonly Bytes[];
      readonly times: number;
      readonly separator: Bytes;
      readonly not?: boolean;
    }
  /** What is at this path of the case's folder agrees with `like` in one aspect. */
  | { readonly by: 'entry'; readonly path: Bytes; readonly aspect: Aspect; readonly like: Entry | undefined }
  /** Two paths of the case's folder are one file, or are not. */
  | { readonly by: 'inodes'; readonly paths: readonly [Bytes, Bytes]; readonly same: boolean }
  /** Any one of these will do. */
  | { readonly by: 'any'; readonly proofs: readonly Proof[] };

export const isAboutTimes = (proof: Proof | undefined): boolean =>
  proof?.by === 'entry' && (proof.aspect === 'mtime' || proof.aspect === 'nanos');

/** What a check found wrong. Only the first three fields are needed. */
export interface Problem {
  /** A sentence without a full stop. The trigger is put before it to make the title. */
  readonly statement: string;
  readonly expected: string;
  readonly actual: string;
  /** The promise that was broken. By default, the check's. `--ignore` takes it. */
  readonly clause?: string;
  /** How it was broken, such as `cut`. Failures that differ in this are shrunk apart. */
  readonly detail?: string;
  /** Evidence so particular that all failures with it are one bug, whatever triggers them, such as `target-tidied`. */
  readonly mechanism?: string;
  /** By default `wrong`. */
  readonly severity?: Severity;
  /** Data that the user had is gone. Such findings come first. */
  readonly dataLoss?: boolean;
  /** The tool did not finish properly, so nothing else about this case was checked. */
  readonly fatal?: boolean;
  /** It takes until a limit is reached. */
  readonly costly?: boolean;
  /** It says only that something is wrong, as a mismatch of digests does. A clearer failure can explain it. */
  readonly vague?: boolean;
  /** Its clause can be broken in one way only, whatever the case holds. */
  readonly singleCause?: boolean;
  /** It is about a trait, which need not survive a fault. */
  readonly trait?: boolean;
  /** The paths below the root that are affected. Shrinking tries those entries first. */
  readonly paths?: readonly Bytes[];
  /** Features that the statement names already, so that the title need not. */
  readonly covers?: readonly string[];
  readonly output?: string;
  /** The name of the command that printed `output`. */
  readonly outputOf?: string;
  readonly likely?: string;
  /** A second tree to draw beside the first, and headings for both. `first` replaces the case's own tree. */
  readonly beside?: { readonly tree: Tree; readonly labels: [string, string]; readonly first?: Tree };
  /** By default, that the last run's output is no longer what it was. */
  readonly proof?: Proof;
}

/** A problem, with the case that showed it. */
export interface Failure extends Problem {
  readonly case: Case;
  readonly clause: string;
  readonly severity: Severity;
  /** The run had less time than the user allows, so a hang may be mere slowness. */
  readonly hurried?: boolean;
}

/** Failures with one signature are compared with each other, and shrinking keeps to one. */
export const signatureOf = ({ clause, detail }: { readonly clause: string; readonly detail?: string }): string =>
  detail ? `${clause} (${detail})` : clause;
