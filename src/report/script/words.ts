import type { Log } from '../../execute/log.js';
import { bashBytes, shellWord } from '../../host/shell.js';
import { type Bytes, utf8 } from '../../tree/bytes.js';

/** Bytes as one word for bash. All that is not printable ASCII is escaped, so that it is safe to read in a terminal. */
export const bashWord = (bytes: Bytes): string => (/^[ -~]*$/.test(bytes) ? shellWord(bytes) : bashBytes(bytes));

export const textWord = (text: string): string => bashWord(utf8(text));

/** How a script spells the paths of a case. */
export interface Spelling {
  /** A step's path. One that begins with a slash is on the second device. */
  path(path: Bytes): string;
  /** A word that may have the absolute path of one of the case's folders in it. */
  word(word: Bytes): string;
}

/** Bytes as one word, with shell text in place of the paths of the recording's two folders. */
export function relocated(bytes: Bytes, { folders }: Log, own: string, other: string): string {
  const [folder = '\0', otherFolder = '\0'] = folders?.map(utf8) ?? [];
  const quoted = (piece: Bytes): string => (piece ? bashWord(piece) : '');
  const pieces = bytes.split(otherFolder === folder ? '\0' : otherFolder);
  return pieces.map((piece) => piece.split(folder).map(quoted).join(own)).join(other) || "''";
}

/** A path that is safe as an operand of any command. */
export const operandOf = (path: Bytes): string =>
  path.startsWith('/') ? `"$other"${bashWord(path)}` : bashWord(path.startsWith('-') ? `./${path}` : path);
