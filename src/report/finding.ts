import type { Evidence, Finding, Report, Severity } from './schema.js';
import { isCampaign } from './summary.js';
import { counted } from './text.js';

/** A finding, or evidence alone. */
export type Shown = Evidence & Partial<Pick<Finding, 'id' | 'accepted' | 'symptoms'>>;

export type Field = readonly [label: string, value: string];

const SEVERITY_WORDS: Readonly<Record<Severity, string>> = {
  wrong: 'wrong result',
  hang: 'hang',
  crash: 'crash',
  misconduct: 'misconduct',
  refusal: 'refusal',
  minor: 'minor',
  advice: 'advice',
};

/** The damage, in a word or two. */
export const damageOf = ({ dataLoss, severity }: Shown): string => (dataLoss ? 'data loss' : SEVERITY_WORDS[severity]);

/** "Output", or "Output of pack" where there is more than one command. */
export const outputLabelOf = ({ outputOf }: Shown): string =>
  outputOf ? `Output of ${outputOf === 'tool' || outputOf === 'oracle' ? 'the ' : ''}${outputOf}` : 'Output';

/** Why a finding does not fail the run, if it does not. */
export const excuseOf = (finding: Shown): 'accepted' | 'advice' | undefined =>
  finding.accepted ? 'accepted' : finding.severity === 'advice' ? 'advice' : undefined;

/** How often a finding showed. Empty where that says nothing, as for a gate's single occurrence. */
export function frequencyOf({ trees = 0, times, fault }: Evidence, report: Report): string {
  // Faults are tried on a few small trees of their own.
  if (fault) return 'under a fault';
  if (isCampaign(report)) return trees > 0 ? counted(trees, 'tree') : '';
  // Gates of version 0.1 stored this number as `trees`.
  const count = times ?? trees;
  return count > 1 ? counted(count, 'time') : '';
}

const present = (fields: readonly (readonly [string, string | undefined])[]): Field[] =>
  fields.filter((field): field is Field => field[1] !== undefined);

export const explanationOf = (finding: Shown): Field[] =>
  present([
    ['Fault', finding.fault?.words],
    ['Expected', finding.expected],
    ['Actual', finding.actual],
    ['Needs', finding.needs.join('; ') || undefined],
    ['Likely', finding.likely],
  ]);

/** The titles of its other symptoms. The first symptom is the finding itself. */
export const otherSymptomsOf = ({ symptoms = [], title }: Shown): string[] =>
  [...new Set(symptoms.slice(1).map((symptom) => symptom.title))].filter((other) => other !== title);

export const UNFINISHED = 'Shrinking ran out of budget, so a smaller case may exist.';

/** What a reader copies: each value must stay whole. */
export const referencesOf = (finding: Shown): Field[] =>
  present([
    ['Id', finding.id],
    finding.replay === undefined ? ['Case', finding.file] : ['Replay', finding.replay],
    ['Script', finding.repro],
  ]);
