import { type Bytes, toText } from '../tree/bytes.js';
import type { Tree } from '../tree/tree.js';

/**
 * In a pipeline, this message is all that shows of a program that is missing. Dash says "Permission denied"
 * instead if the PATH has a folder that it may not search.
 */
const NOT_FOUND = /^\S*sh: (?:line )?\d+: (\S+): (?:command )?not found$|^\S*sh: \d+: (\S+): Permission denied$/m;

/** The program that a shell complains it could not start. */
export const missingProgramIn = (complaint: Bytes): string | undefined =>
  NOT_FOUND.exec(complaint.slice(0, 2000))?.slice(1).find(Boolean);

/** The text with a slash for each run of bytes that a tool might spell in its own way. Most names have none. */
const blurred = (text: Bytes): string =>
  /[^ -[\]-~]/.test(text) ? toText(text).replace(/[\\\ufffd\p{Cc}]+/gu, '/') : text;

/** The path in a tree that a complaint mentions, perhaps with its odd bytes replaced. The longest is the likeliest culprit. */
export function mentionedIn(complaint: Bytes, tree: Tree): Bytes[] | undefined {
  const text = blurred(complaint.slice(0, 20_000));
  const paths = tree.map(({ path }) => path).filter((path) => path.length > 1 && text.includes(`/${blurred(path)}`));
  const lengthOf = (path: Bytes): number => blurred(path).length + Number(/[^a-z/]/.test(path)) / 2;
  return paths.length > 0 ? paths.sort((a, b) => lengthOf(b) - lengthOf(a)).slice(0, 2) : undefined;
}
