import { readFileSync, statSync } from 'node:fs';
import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import type { ZodType } from 'zod';
import { reasonOf, UsageError } from './errors.js';
import { suggestion } from './suggest.js';

const MIB = 2 ** 20;

function readText(path: string, mostBytes: number): string {
  try {
    const info = statSync(path);
    if (!info.isFile()) throw new Error('it is not a file');
    if (info.size > mostBytes) throw new Error(`it is larger than the limit of ${mostBytes / MIB} MiB`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(
      `cannot read ${path}: ${error instanceof TypeError ? 'it is not UTF-8. Save it as UTF-8' : reasonOf(error)}.`,
    );
  }
}

/** Far more than any file of difftest's has, and far less than would overflow the stack. */
const DEEPEST_NESTING = 100;

/**
 * Throws if the nesting is too deep. It gives back the error for the first repeated key, of which a parser
 * would silently keep the last, so that a mistake in the syntax can be reported before it.
 */
function checkStructure(text: string, path: string): UsageError | undefined {
  // For each object or list that is open, the lines of its keys so far.
  const open: Map<string, number>[] = [];
  let repeated: UsageError | undefined;
  const begin = (_offset: number, _length: number, line: number): void => {
    if (open.push(new Map()) > DEEPEST_NESTING)
      throw new UsageError(
        `${path}, line ${line + 1}: lists and objects are nested more than ${DEEPEST_NESTING} deep. Check that this is the right file.`,
      );
  };
  const end = (): void => void open.pop();
  const onObjectProperty = (key: string, _offset: number, _length: number, line: number): void => {
    const first = open.at(-1)?.get(key);
    if (first === undefined) open.at(-1)?.set(key, line + 1);
    else
      repeated ??= new UsageError(
        `${path}, line ${line + 1}: the key "${key.slice(0, 100)}" is repeated from line ${first}. Rename or remove one of them.`,
      );
  };
  const visitor = { onObjectBegin: begin, onArrayBegin: begin, onObjectEnd: end, onArrayEnd: end, onObjectProperty };
  visit(text, visitor, { allowTrailingComma: true });
  return repeated;
}

/** What to do about the usual slips, by the text at which the parser stopped. */
const ADVICE: readonly (readonly [start: RegExp, advice: string])[] = [
  [/^```/, 'Remove the lines of backticks around the JSON.'],
  [/^(?:<{7}|={7}|>{7})/, 'Resolve the merge conflict there.'],
  [/^['‘’“”]/, 'JSON takes straight double quotes.'],
  [/^[\u00a0\u200b\u202f]/, 'There is a no-break or zero-width space there. Type it again.'],
];

function syntaxError(text: string, { error, offset, length }: ParseError, path: string): UsageError {
  if (text.trim() === '') return new UsageError(`${path} is empty. It must hold JSON.`);
  const line = text.slice(0, offset).split(/\r\n?|\n/).length;
  const problem = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const found = text.slice(offset, offset + Math.min(length, 30));
  const place = found ? `at "${found}"` : 'at the end of the file';
  const advice = ADVICE.find(([start]) => start.test(found))?.[1] ?? 'Fix the JSON there.';
  return new UsageError(`${path}, line ${line}: ${problem} ${place}. ${advice}`);
}

/** Reads JSON as people type it: comments, trailing commas and a byte order mark are fine. */
export function readTypedJson(path: string): unknown {
  const text = readText(path, 4 * MIB);
  const repeatedKey = checkStructure(text, path);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!error && repeatedKey) throw repeatedKey;
  if (!error) return value;
  throw syntaxError(text, error, path);
}

/** Checks a file's value against its schema. The error names the key. */
export function validate<T>(schema: ZodType<T>, value: unknown, path: string, knownKeys: readonly string[] = []): T {
  const { data, error } = schema.safeParse(value);
  const issue = error?.issues[0];
  if (!issue) return data as T;
  const unknown = issue.code === 'unrecognized_keys' ? issue.keys[0] : undefined;
  const key = [...issue.path, ...(unknown === undefined ? [] : [unknown])].map(String).join('.');
  const problem =
    unknown === undefined ? issue.message.replace(/\.?$/, '.') : `no such key.${suggestion(unknown, knownKeys)}`;
  throw new UsageError(`${path}: ${key && `${key}: `}${problem}`);
}

const MOST_STORED_BYTES = 64 * MIB;

/** Reads a file that difftest wrote: a report or a saved case. `newestFormat` is the highest that the schema takes. */
export function readStored<T>(schema: ZodType<T>, path: string, what: string, newestFormat = 1): T {
  const text = readText(path, MOST_STORED_BYTES);
  const repeatedKey = checkStructure(text, path);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new UsageError(`${path} is not ${what}: it is cut short, or is not JSON. Get a whole copy.`);
  }
  const version = (value as { schema?: unknown } | null)?.schema;
  if (typeof version === 'number' && version > newestFormat)
    throw new UsageError(`${path} was written by a newer difftest (format ${version}). Upgrade difftest to open it.`);
  if (repeatedKey) throw repeatedKey;
  return validate(schema, value, `${path} is not ${what}`);
}
