import type { Report, Symptom } from './schema.js';

// JSON.stringify escapes C0 controls and lone surrogates, but leaves these for a terminal to act on.
const UNSAFE = /[\x7f-\x9f\u2028\u2029\ufffe\uffff\p{Bidi_Control}]/gu;

const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** A report, or any other value, as JSON that is safe to print. It ends in a newline. */
export const renderJson = (value: object): string => `${JSON.stringify(value, null, 2).replace(UNSAFE, escapeUnit)}\n`;

/** difftest reads no file that is much larger. */
const LARGEST_REPORT = 48 * 2 ** 20;

/** A report as JSON. If it would be too large to read again, it goes without the cases that are saved beside it. */
export function renderReport(report: Report): string {
  const text = renderJson(report);
  if (text.length < LARGEST_REPORT) return text;
  const slim = (symptom: Symptom): Symptom => ({
    ...symptom,
    origin: symptom.origin && { ...symptom.origin, case: undefined },
  });
  return renderJson({
    ...report,
    findings: report.findings.map((finding) => ({ ...finding, symptoms: finding.symptoms.map(slim) })),
  });
}
