import { type Bytes, MULTIBYTE, toText, utf8 } from './bytes.js';
import { type Content, sizeOf, slice, toRuns } from './content.js';
import { grouped } from './numbers.js';

const NAMED: Readonly<Record<string, string>> = {
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\0': '\\0',
  '\\': '\\\\',
  '"': '\\"',
};
const INVISIBLE = /[\p{C}\p{M}\p{Z}\p{Default_Ignorable_Code_Point}]/u;
const NOT_PLAIN = new RegExp(`${MULTIBYTE.source}|[^ !#-[\\]-~]`, 'g');

/** No more than this of a file's literal bytes is looked at in order to show it. */
const LONGEST_READ = 2 ** 23;

function spell(unit: Bytes): string {
  if (unit.length === 1) return NAMED[unit] ?? `\\x${unit.charCodeAt(0).toString(16).padStart(2, '0')}`;
  const character = toText(unit);
  return INVISIBLE.test(character) ? `\\u{${character.codePointAt(0)?.toString(16)}}` : character;
}

/** Bytes in double quotes, with everything invisible spelled out and long runs counted: `"a"×65,536 "b"`. */
export function quoteBytes(bytes: Content, limit = 120): string {
  let shown = '';
  const isLongLiteral = typeof bytes === 'string' && bytes.length > LONGEST_READ;
  for (const run of toRuns(isLongLiteral ? slice(bytes, 0, LONGEST_READ) : bytes)) {
    const text = typeof run === 'string' ? run : run[0];
    const room = Math.max(0, limit - shown.length);
    shown += ` "${text.slice(0, room).replace(NOT_PLAIN, spell)}"`;
    if (text.length > room) return `${shown.slice(1)}… (${grouped(sizeOf(bytes))} bytes)`;
    if (typeof run !== 'string') shown += `×${grouped(run[1])}`;
  }
  return shown.slice(1) || '""';
}

/** A name, path or target: bare where that is unambiguous, else quoted. */
export const showName = (bytes: Bytes): string => (/^[!#-[\]-~]{1,60}$/.test(bytes) ? bytes : quoteBytes(bytes, 300));

const MOST_LINES = 12;

/**
 * What a program complained of. The reason tends to come last, after a path or a traceback, so a long
 * line and a long text each lose their middle.
 */
export function showComplaint(bytes: Bytes): string | undefined {
  const ends = bytes.length > 2 ** 16 ? bytes.slice(0, 2 ** 15) + bytes.slice(-(2 ** 15)) : bytes;
  const lines = ends
    .trimEnd()
    .split('\n')
    .map((line) => (line.length > 350 ? line.slice(0, 150) + utf8('…') + line.slice(-150) : line));
  const kept = lines.length > MOST_LINES ? [...lines.slice(0, 4), utf8('…'), ...lines.slice(5 - MOST_LINES)] : lines;
  return showOutput(kept.join('\n'), 5000) || undefined;
}

/** A program's output as printable lines: line breaks, quotes and backslashes stay, all else invisible is spelled out. */
export const showOutput = (bytes: Bytes, limit = 2000): string =>
  bytes
    .slice(0, limit)
    .replace(NOT_PLAIN, (unit) => ('\n"\\'.includes(unit) ? unit : spell(unit)))
    .trimEnd() + (bytes.length > limit ? '…' : '');
