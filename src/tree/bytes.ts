import { isUtf8 as isWellFormed } from 'node:buffer';

/**
 * Raw bytes, one per character (latin1). Unlike a Buffer such a string is immutable, works as a map
 * key and with regular expressions, and `<` compares it in unsigned byte order.
 */
export type Bytes = string;

export const toBuffer = (bytes: Bytes): Buffer => Buffer.from(bytes, 'latin1');

/** The UTF-8 encoding of ordinary text. */
export const utf8 = (text: string): Bytes => Buffer.from(text).toString('latin1');

/** Reads bytes as UTF-8; what is not UTF-8 becomes U+FFFD. */
export const toText = (bytes: Bytes): string => toBuffer(bytes).toString();

export const byteOrder = (a: Bytes, b: Bytes): number => (a < b ? -1 : a > b ? 1 : 0);

/** Matches one well-formed UTF-8 sequence of two to four bytes. */
export const MULTIBYTE =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}/g;

const HIGH = new RegExp(`${MULTIBYTE.source}|[\\x80-\\xff]`, 'g');

/** Replaces each byte that belongs to no UTF-8 sequence. */
export const replaceInvalid = (bytes: Bytes, replace: (byte: Bytes) => Bytes): Bytes =>
  bytes.replace(HIGH, (match) => (match.length === 1 ? replace(match) : match));

export const isUtf8 = (bytes: Bytes): boolean => !/[\x80-\xff]/.test(bytes) || isWellFormed(toBuffer(bytes));
