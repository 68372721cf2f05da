import { type Bytes, isUtf8, replaceInvalid, toText, utf8 } from '../src/tree/bytes.js';
import { bytesAt, type Content, mapBytes, splice } from '../src/tree/content.js';

/**
 * One small change to a name, a content or a target. Each leads from odd to plain, never the other
 * way, so that whatever sets a fault off is in the tree itself and not only in its twin.
 */
export interface ByteEdit {
  readonly name: string;
  /** Completes "Changing ... a name". */
  readonly words: string;
  /** The same bytes if it does not apply. */
  apply(bytes: Bytes): Bytes;
  /** For an edit at one position: that position in so many bytes. */
  at?(size: number): number;
}

const isContinuation = (byte: Bytes): boolean => byte >= '\x80' && byte <= '\xbf';

/** Replaces the whole character at a position, so that valid UTF-8 stays valid. */
function replaceAt(bytes: Bytes, position: number, replacement?: Bytes): Bytes {
  let [start, end] = [position, position + 1];
  while (start > 0 && position - start < 3 && isContinuation(bytes.charAt(start))) start--;
  while (end - start < 4 && isContinuation(bytes.charAt(end))) end++;
  return bytes && bytes.slice(0, start) + (replacement ?? (bytes[start] === 'b' ? 'c' : 'b')) + bytes.slice(end);
}

const asText = (bytes: Bytes, change: (text: string) => string): Bytes =>
  isUtf8(bytes) ? utf8(change(toText(bytes))) : bytes;

/** One character that is not a letter or a digit, nor the slash in a target. */
const ODD = /[^a-zA-Z0-9/\x80-\xff]|[\x80-\xff][\x80-\xbf]{0,3}/;

function changeFirstInvalid(bytes: Bytes): Bytes {
  let seen = 0;
  return replaceInvalid(bytes, (byte) => (seen++ > 0 ? byte : byte === '\xfe' ? '\xff' : '\xfe'));
}

export const BYTE_EDITS: readonly ByteEdit[] = [
  { name: 'first', words: 'Changing the first byte of', apply: (bytes) => replaceAt(bytes, 0), at: () => 0 },
  {
    name: 'middle',
    words: 'Changing a byte in the middle of',
    apply: (bytes) => (bytes.length > 2 ? replaceAt(bytes, bytes.length >> 1) : bytes),
    at: (size) => Math.floor(size / 2),
  },
  {
    name: 'last',
    words: 'Changing the last byte of',
    apply: (bytes) => replaceAt(bytes, bytes.length - 1),
    at: (size) => size,
  },
  {
    name: 'length',
    words: 'Dropping the last byte of',
    apply: (bytes) => replaceAt(bytes, bytes.length - 1, ''),
    at: (size) => size,
  },
  { name: 'case', words: 'Changing the case of', apply: (bytes) => asText(bytes, (text) => text.toLowerCase()) },
  { name: 'line-ends', words: 'Changing the line ends of', apply: (bytes) => bytes.replace(/\r\n?/g, '\n') },
  { name: 'invalid', words: 'Swapping one invalid UTF-8 byte for another in', apply: changeFirstInvalid },
  {
    name: 'form',
    words: 'Changing the Unicode normal form of',
    apply: (bytes) => asText(bytes, (text) => text.normalize('NFKC')),
  },
  { name: 'odd-dropped', words: 'Dropping an odd character from', apply: (bytes) => bytes.replace(ODD, '') },
  { name: 'odd-replaced', words: 'Replacing an odd character in', apply: (bytes) => bytes.replace(ODD, '_') },
];

const WINDOW = 8;

/** Applies a byte edit to a content of any size. In a large one, an edit at a position sees only the bytes around it. */
export function editContent(content: Content, apply: ByteEdit['apply'], position: number | undefined): Content {
  if (typeof content === 'string' || position === undefined) return mapBytes(content, apply);
  const start = Math.max(0, position - WINDOW);
  const window = bytesAt(content, start, 2 * WINDOW);
  return splice(content, start, window.length, apply(window));
}
