// Finds where a value ends. Each function looks no further than `limit`.
import type { Span } from './span.js';

export type Reader = (text: string, start: number, limit: number) => Span;

const WORD_ENDS = new Set(' \t\r\n\0;&|<>()');

/** The quote that stands at a place, with its backslash if it is escaped, as in JSON inside a shell's quotes. */
export const quoteAt = (text: string, at: number): string => /^\\?["']/.exec(text.slice(at, at + 2))?.[0] ?? '';

/** The place of the quote that closes a string, or else of the end of its line. */
function closingOf(quote: string, text: string, start: number, limit: number): number {
  let at = start;
  while (at < limit && text[at] !== '\n' && !text.startsWith(quote, at))
    at += quote === '"' && text[at] === '\\' ? 2 : 1;
  return Math.min(at, limit);
}

/** In `sh -c 'tool --pass=abc'` the quote after the value closes a string. In `--pass=ab'c d'` it opens one. */
const opensString = (text: string, at: number): boolean => /^[^\s,;:&|)}\]"']/.test(text.charAt(at + 1));

/** A word of a command, or a string in quotes, of which only the inside counts. */
export const readWord: Reader = (text, start, limit) => {
  const opening = quoteAt(text, start);
  let at = start;
  if (opening) {
    const inside = { start: start + opening.length, end: closingOf(opening, text, start + opening.length, limit) };
    at = inside.end + opening.length;
    // A shell's word may go on after a string, as in 'it'\''s'.
    if (text[inside.end] === '\n' || !/^(?:\w|\\'|"')/.test(text.slice(at, at + 2))) return inside;
  }
  while (at < limit && !WORD_ENDS.has(text.charAt(at))) {
    const character = text.charAt(at);
    // The next of several settings, as in `-o password=abc,user=me`, or the end of a string inside another.
    if (character === ',' && /^,\w+=/.test(text.slice(at, at + 24))) break;
    if (character === '\\' && text[at + 1] === '"') break;
    if (character === '"' || character === "'") {
      const closing = opensString(text, at) || opening ? closingOf(character, text, at + 1, limit) : at;
      if (closing === at || text[closing] !== character) break;
      at = closing;
    } else if (character === '`' && at > start) break;
    at += character === '\\' ? 2 : 1;
  }
  return { start, end: Math.min(at, limit) };
};

/** All up to `quote`, or with no quote to the end of the line, as for the value of a header. */
export const readRest =
  (quote: string): Reader =>
  (text, start, limit) => {
    const rest = text.slice(start, closingOf(quote || '\n', text, start, limit));
    return { start, end: start + rest.trimEnd().length };
  };
