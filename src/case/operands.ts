import type { Bytes } from '../tree/bytes.js';
import { byId } from '../tree/edit.js';
import { joinPath, nameOf } from '../tree/paths.js';
import type { Tree } from '../tree/tree.js';
import { ROOT } from './case.js';

export const STARTS = ['./', '../', 'absolute'] as const;
export const ENDINGS = ['/', '/.', '/..'] as const;

/** A path on a command line. */
export interface Operand {
  /** The placeholder that it fills: `path` or `paths`, and `path-2` for a second one of that name. */
  readonly slot: string;
  /** The id of the entry that it names, or that `tail` is below. */
  readonly entry: number;
  /** Names that do not exist. */
  readonly tail?: Bytes;
  /** The id of a link to the entry's directory, through which it is reached. */
  readonly via?: number;
  /** Another way to begin the same path. `../` goes up and back into the root. */
  readonly start?: (typeof STARTS)[number];
  readonly ending?: (typeof ENDINGS)[number];
  /** It is `tail` in a folder on another filesystem, and not in the tree. */
  readonly otherDevice?: boolean;
}

/** The absolute paths that a word may begin with. */
export interface Bases {
  readonly root: Bytes;
  readonly otherDevice: Bytes;
}

/** Its path from the root, however it is spelled. Nothing if an entry that it needs is gone. */
export function pathOf(tree: Tree, { entry, via, tail }: Operand): Bytes | undefined {
  const own = entry === ROOT ? '' : byId(tree, entry)?.path;
  const link = byId(tree, via)?.path;
  if (own === undefined || (via !== undefined && link === undefined)) return undefined;
  const path = link === undefined ? own : joinPath(link, nameOf(own));
  return tail ? joinPath(path, tail) : path;
}

/** Puts a start before a path. A path that begins with a dash gets `./`, or it would be a flag. */
export function begun(path: Bytes, start: Operand['start'], root: Bytes): Bytes {
  if (start === 'absolute') return path ? `${root}/${path}` : root;
  if (start === '../') return path ? `../${nameOf(root)}/${path}` : `../${nameOf(root)}`;
  return start === './' || path.startsWith('-') ? `./${path}` : path || '.';
}

/** The operand as the tool gets it, when it runs inside the tree. */
export function wordOf(tree: Tree, operand: Operand, bases: Bases): Bytes {
  const path = pathOf(tree, operand) ?? '';
  const word = operand.otherDevice ? `${bases.otherDevice}/${path}` : begun(path, operand.start, bases.root);
  return word + (operand.ending ?? '');
}
