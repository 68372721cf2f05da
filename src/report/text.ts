import { grouped } from '../tree/numbers.js';

const NAMED: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\0': '\\0' };

// \p{C} takes in controls, bidi controls, lone surrogates and noncharacters: all that XML forbids.
const INVISIBLE = /(?! )[\p{C}\p{M}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

function spell(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return NAMED[character] ?? (code < 0x80 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u{${code.toString(16)}}`);
}

/**
 * Untrusted text as one line, with everything invisible spelled out as it is in names. Backslashes
 * stay, so text that is already spelled out passes unchanged.
 */
export const printable = (text: string): string => text.replace(INVISIBLE, spell);

/** Untrusted text as printable lines. Beyond `most`, a last line counts the rest. */
export function printableLines(text: string, most = Number.POSITIVE_INFINITY): string[] {
  const lines = (text.endsWith('\n') ? text.slice(0, -1) : text).split('\n');
  if (lines.length <= most + 1) return lines.map(printable);
  return [...lines.slice(0, most).map(printable), `… ${counted(lines.length - most, 'more line')}`];
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${grouped(count)} ${count === 1 ? one : many}`;

export function duration(seconds: number): string {
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const sentence = (text: string): string => (/[.!?…]$/.test(text) ? text : `${text}.`);

/** A first word with another capital in it, such as ASan, stays as it is. */
export const lowerFirst = (text: string): string =>
  /^[A-Z]\w*[A-Z]/.test(text) ? text : text.charAt(0).toLowerCase() + text.slice(1);

export const upperFirst = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
