import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { withBox } from '../host/box.js';
import { cacheKey, renew } from '../host/cache.js';
import { compile } from '../host/compile.js';
import { succeeded } from '../host/outcome.js';
import { version } from '../host/package.js';
import { cacheFolder } from '../host/user-folders.js';
import { writeFile } from '../host/write-file.js';
import { toText } from '../tree/bytes.js';
import type { Api } from './api.js';
import { holds, isVacuous, type Printed, parseAssertions, showAssertion } from './assertion.js';
import type { Card } from './card.js';
import { compileReject, type Reject, runReject } from './causes.js';
import type { Headers } from './headers.js';
import type { Match } from './match.js';
import { checksItself } from './self-check.js';
import { type Call, witnessCall } from './witness.js';

/** How far one card got. */
export interface Trial {
  readonly card: Card;
  readonly api?: Api;
  readonly compiled: boolean;
  /** It exited with 0 in time. */
  readonly ran: boolean;
  readonly stdout?: string;
  /** For an accepted card. */
  readonly call?: Call;
  /** None if the card is accepted. */
  readonly reject?: Reject;
}

const TIME_LIMIT_MS = 2000;

// libstdc++'s checks turn `*` on an empty optional, or an index out of range, from luck into a failure.
const BUILD_FLAGS = ['-O0', '-w', '-pthread', '-fmax-errors=3', '-D_GLIBCXX_ASSERTIONS'];

/** Named by its content, so that the same example finds its cached build. */
function sourceFor(example: string): string {
  const path = join(cacheFolder(), `example-${cacheKey([example])}.cpp`);
  if (existsSync(path)) renew(path);
  else writeFile(path, `${example}\n`);
  return path;
}

function signatureReject({ kind, candidates }: Exclude<Match, { kind: 'found' }>): Reject {
  const choices = candidates.map(({ signature }) => signature).join('  or  ');
  if (kind === 'ambiguous') return { cause: 'ambiguous-signature', detail: `it could be ${choices}` };
  return { cause: 'unknown-signature', detail: `no public function has it.${choices && ` Did you mean ${choices}?`}` };
}

function assertionReject(card: Card, printed: Printed): Reject | undefined {
  const { assertions, problem } = parseAssertions(card.assert === 'true' ? '' : card.assert);
  if (problem) return { cause: 'unreadable-assertion', detail: problem };
  const failed = assertions.find((assertion) => !holds(assertion, printed));
  if (failed && failed.test !== 'self_checks') {
    const output = printed[failed.stream];
    return {
      cause: 'failed-assertion',
      detail: `${showAssertion(failed)} does not hold${output ? '' : ': it printed nothing'}`,
      output,
    };
  }
  const selfChecking = checksItself(card.example);
  if (assertions.some((assertion) => !isVacuous(assertion, selfChecking))) return undefined;
  const shown = assertions.map(showAssertion).join(' && ');
  return {
    cause: 'asserts-nothing',
    detail: shown ? `${shown} would hold whatever the function did` : 'it has no assertion',
  };
}

/** A binary is named after its source and headers, so a call that was seen in it once need not be looked for again. */
async function callIn(source: string, binary: string, api: Api, headers: Headers): Promise<Call | Reject> {
  const seen = `${binary}.call-${cacheKey([version, JSON.stringify(api)])}`;
  if (existsSync(seen)) return readFileSync(seen, 'utf8') === 'ran' ? 'ran' : 'named';
  const call = await witnessCall(source, api, headers);
  if (typeof call === 'string') writeFile(seen, call);
  return call;
}

function includesAnyOf(example: string, headers: Headers): boolean {
  const included = [...example.matchAll(/^\s*#\s*include\s*[<"]([^>"]+)/gm)].map(([, name = '']) => basename(name));
  return headers.names.some((name) => included.includes(basename(name)));
}

/** Compiles, runs and checks a card. One whose signature is wrong is still run, so that the funnel counts it. */
export async function tryCard(card: Card, match: Match, headers: Headers): Promise<Trial> {
  const api = match.kind === 'found' ? match.api : undefined;
  const unmatched = match.kind === 'found' ? undefined : signatureReject(match);
  const source = sourceFor(card.example);
  const built = await compile({ name: 'example', sources: [source], flags: [...BUILD_FLAGS, ...headers.flags] });
  const asShown = (text: string): string => text.replaceAll(source, 'example.cpp');
  if (!built.ok) {
    const reject = unmatched ?? compileReject(asShown(built.messages), !includesAnyOf(card.example, headers));
    return { card, api, compiled: false, ran: false, reject };
  }
  const outcome = await withBox({}, (box) => box.run({ argv: [built.binary], timeoutMs: TIME_LIMIT_MS }));
  if (!succeeded(outcome)) {
    const stderr = asShown(outcome.stderr).replaceAll(`${basename(built.binary)}: `, '');
    return { card, api, compiled: true, ran: false, reject: unmatched ?? runReject({ ...outcome, stderr }) };
  }
  const printed = { stdout: toText(outcome.stdout), stderr: toText(outcome.stderr) };
  const ran = { card, api, compiled: true, ran: true, stdout: printed.stdout };
  if (!api) return { ...ran, reject: unmatched };
  const call = assertionReject(card, printed) ?? (await callIn(source, built.binary, api, headers));
  return typeof call === 'string' ? { ...ran, call } : { ...ran, reject: call };
}
