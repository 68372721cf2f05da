// Finds values that stand after a telling name: NAME=VALUE, --name VALUE, Name: VALUE and "name": "VALUE".
import { quoteAt, type Reader, readRest, readWord } from './extent.js';
import { type Secrecy, secrecyOf } from './names.js';
import type { Span } from './span.js';
import { isSecret } from './values.js';

/** Where a name's value starts, how to read it, and how sure the name makes us in this form. */
interface Lead {
  readonly start: number;
  readonly read: Reader;
  readonly secrecy: Secrecy;
}

/** A value is judged by its beginning. Reading each to its end would take quadratic time on `key=key=key=...`. */
const JUDGED_LENGTH = 200;
const SURROUNDINGS = 40;

const AFTER_OPTION = /^(?:[ \t]+|\\?["'](?:, ?| )(?=\\?["']))(?:\\\n[ \t]*)?(?![-\s]|\\?["']-)/;
const AFTER_KEY = /^(?:\\?["']\]?)?[ \t]*(?::=|=>|:(?!:|\/\/)|=(?!=))[ \t]*/;
const SCHEME = /^(?:Basic|Bearer|Digest|Negotiate|Token)[ \t]+/i;
const LINE_START = /\n[ \t]*(?:[-<>] )?$/;

/** `Name: VALUE` and `name = VALUE` are also prose and code, so a bare value must have its line or its string to itself. */
function leadOfKey(text: string, name: string, at: number, start: number, secrecy: Secrecy): Lead {
  if (quoteAt(text, start)) return { start, read: readWord, secrecy };
  const ahead = text.slice(start, start + JUDGED_LENGTH);
  const scheme = SCHEME.exec(ahead)?.[0] ?? '';
  const before = `${at <= SURROUNDINGS ? '\n' : ''}${text.slice(Math.max(0, at - SURROUNDINGS), at)}`;
  const quote = quoteAt(text, at + name.length) ? undefined : /\\?["']$/.exec(before)?.[0];
  if (quote) return { start: start + scheme.length, read: readRest(quote), secrecy };
  if (scheme) return { start: start + scheme.length, read: readWord, secrecy };
  // "PASS: some_test" is what test runners print.
  const isSetting = LINE_START.test(before) && !/^pass$/i.test(name) && !/^[^\n]*[;,{(]\r?(?:\n|$)/.test(ahead);
  return isSetting ? { start, read: readRest(''), secrecy } : { start, read: readWord, secrecy: 'possible' };
}

/** `"--password=two words"` is one argument, but `"--password=abc --verbose"` is two. */
function readerAfterEquals(text: string, name: string, at: number, start: number): Reader {
  const quote = text.charAt(at - 1);
  if (!name.startsWith('-') || (quote !== '"' && quote !== "'")) return readWord;
  const ahead = text.slice(start, start + JUDGED_LENGTH);
  const closing = ahead.indexOf(quote);
  return closing > 0 && !/ [-{$/]|\n/.test(ahead.slice(0, closing)) ? readRest(quote) : readWord;
}

function leadOf(text: string, name: string, at: number, secrecy: Secrecy): Lead | undefined {
  const end = at + name.length;
  const after = text.slice(end, end + SURROUNDINGS);
  if (/^=[^=>]/.test(after)) {
    // In `sh -c "read PASS="` the quote ends the string, and there is no value.
    if (/^=["'](?:\s|$)/.test(after)) return undefined;
    return { start: end + 1, read: readerAfterEquals(text, name, at, end + 1), secrecy };
  }
  if (text[at - 1] === '<' && after.startsWith('>')) return { start: end + 1, read: readRest('<'), secrecy };
  const gap = (name.startsWith('-') ? AFTER_OPTION : AFTER_KEY).exec(after)?.[0];
  if (gap === undefined) return undefined;
  if (name.startsWith('-')) return { start: end + gap.length, read: readWord, secrecy };
  return leadOfKey(text, name, at, end + gap.length, secrecy);
}

/** The value that a lead points to, if it is a secret. */
export function secretAt(text: string, { start, read, secrecy }: Lead): Span | undefined {
  const beginning = read(text, start, Math.min(text.length, start + JUDGED_LENGTH));
  // With a bracket after it, it is a call or a command substitution.
  const isCode = text[beginning.end] === '(';
  const isFound = !isCode && isSecret(text.slice(beginning.start, beginning.end), secrecy);
  return isFound ? read(text, start, text.length) : undefined;
}

export function* namedSecretsIn(text: string): Generator<Span> {
  const names = /[\w.-]+/g;
  for (let match = names.exec(text); match; match = names.exec(text)) {
    const secrecy = secrecyOf(match[0]);
    // `$TOKEN` and `${TOKEN:-none}` use a variable, and do not set it.
    if (secrecy === 'none' || /\$\{?$/.test(text.slice(Math.max(0, match.index - 2), match.index))) continue;
    const lead = leadOf(text, match[0], match.index, secrecy);
    const span = lead && secretAt(text, lead);
    if (!span) continue;
    yield span;
    names.lastIndex = span.end;
  }
}
