import { redact } from '../host/secrets.js';
import type { Finding, NotChecked, ReferenceEntry, Report, Table } from '../report/schema.js';
import { counted } from '../report/text.js';
import { groupBy } from '../tree/tree.js';
import { type Api, qualifiedName } from './api.js';
import { CAUSES, type Cause, type Reject } from './causes.js';
import { documentationAt } from './documentation.js';
import type { Library } from './library.js';
import type { Trial } from './trial.js';

/** A reject, and the card, function or header that it is about. */
export interface Case extends Reject {
  readonly subject: string;
}

const LONGEST_OUTPUT = 4000;

const shown = (text: string): string => {
  const clean = redact(text).trimEnd();
  return clean.length > LONGEST_OUTPUT ? `${clean.slice(0, LONGEST_OUTPUT)}…` : clean;
};

function findingOf(cause: Cause, cases: readonly Case[]): Finding {
  const [severity, title, likely] = CAUSES[cause];
  const output = cases[0]?.output;
  return {
    id: cause,
    title,
    severity,
    times: cases.length,
    needs: [],
    listing: { label: 'Where', text: cases.map(({ subject, detail }) => shown(`${subject}\n  ${detail}`)).join('\n') },
    likely,
    output: output ? shown(output) : undefined,
    symptoms: [],
  };
}

function findingsOf(cases: readonly Case[]): Finding[] {
  const byCause = groupBy(cases, ({ cause }) => cause);
  return (Object.keys(CAUSES) as Cause[]).flatMap((cause) => {
    const found = byCause.get(cause);
    return found ? findingOf(cause, found) : [];
  });
}

function referenceOf(
  { functions, headers }: Library,
  accepted: ReadonlyMap<Api | undefined, Trial[]>,
): ReferenceEntry[] {
  return functions
    .filter((api) => accepted.has(api))
    .map((api) => ({
      name: qualifiedName(api),
      signature: api.signature,
      header: headers.nameOf(api.start.file),
      documentation: documentationAt(api.start),
      examples: (accepted.get(api) ?? []).map(({ card, stdout = '' }) => ({
        program: redact(card.example).trim(),
        assert: redact(card.assert),
        output: shown(stdout),
      })),
    }));
}

/** What the accepted cards do not show. docs/examples.md says the same. */
function limitsOf(passed: readonly Trial[], bare: readonly Api[]): NotChecked[] {
  const limits = [{ what: 'functions that are private, internal or left out by an #if', why: 'they are not counted' }];
  if (bare.length > 0) limits.push({ what: counted(bare.length, 'function'), why: 'no card for them was accepted' });
  if (passed.length > 0)
    limits.push({ what: 'that an asserted output comes from the call', why: 'nothing here shows it' });
  for (const { api, call } of passed) {
    const why = 'its card uses it, but it has no body in the headers or clang cannot build the card';
    if (api && call === 'named') limits.push({ what: `that ${qualifiedName(api)} runs`, why });
  }
  return limits;
}

/** The part of a report that says what became of the functions and the cards. `others` are rejects of no card. */
export function resultsOf(
  library: Library,
  trials: readonly Trial[],
  others: readonly Case[],
  requireAll: boolean,
): Pick<Report, 'funnel' | 'findings' | 'tables' | 'reference' | 'runs' | 'notChecked'> {
  const { functions, headers, broken } = library;
  const passed = trials.filter(({ reject }) => !reject);
  const accepted = groupBy(passed, ({ api }) => api);
  const bare = functions.filter((api) => !accepted.has(api));
  const whereIs = ({ start }: Api): string => `${headers.nameOf(start.file)}:${start.line}`;
  const cases: Case[] = [
    ...trials.flatMap(({ card, reject }) =>
      reject ? { ...reject, subject: `${card.origin}: ${card.signature}` } : [],
    ),
    ...others,
    ...broken.map(({ name, messages }): Case => {
      return {
        cause: 'broken-header',
        subject: name,
        detail: /error: (.*)/.exec(messages)?.[1] ?? '',
        output: messages,
      };
    }),
    ...(requireAll ? bare : []).map(
      (api): Case => ({ cause: 'no-example', subject: api.signature, detail: whereIs(api) }),
    ),
  ];
  const table: Table = {
    title: 'Functions with no accepted card',
    columns: ['function', 'declared at'],
    rows: bare.map((api) => [api.signature, whereIs(api)]),
  };
  const compiled = trials.filter((trial) => trial.compiled).length;
  return {
    runs: compiled,
    funnel: {
      extracted: functions.length,
      proposed: trials.length,
      compiled,
      ran: trials.filter((trial) => trial.ran).length,
      accepted: passed.length,
    },
    findings: findingsOf(cases),
    notChecked: limitsOf(passed, bare),
    tables: bare.length > 0 ? [table] : [],
    reference: referenceOf(library, accepted),
  };
}
