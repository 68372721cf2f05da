import { posix } from 'node:path';
import type { Aspect, Proof } from '../case/problem.js';
import type { Bytes } from './bytes.js';
import { bytesAt, sameContent, sharedLength, sizeOf } from './content.js';
import { grouped } from './numbers.js';
import { parentOf } from './paths.js';
import { quoteBytes, showName } from './show.js';
import { byPath, type Entry, type File, isFile, isSymlink, payloadOf, type Symlink, type Tree } from './tree.js';

export const DIFFERENCES = ['renamed', 'missing', 'extra', 'type', 'content', 'target', 'mode'] as const;

/** One way in which a tree differs from the one expected. The words are about the first of its paths. */
export interface Difference {
  readonly what: (typeof DIFFERENCES)[number] | 'mtime';
  /** How, where that can be told: a content is `cut`, a target `tidied`. */
  readonly how?: string;
  readonly paths: Bytes[];
  /** What should be at the first path. */
  readonly like: Entry | undefined;
  readonly expected: string;
  readonly actual: string;
}

export const TYPE_WORDS: Readonly<Record<Entry['type'], string>> = {
  file: 'a file',
  directory: 'a directory',
  symlink: 'a symlink',
  fifo: 'a FIFO',
  socket: 'a socket',
};

const MOST_PATHS = 20;

export const octal = (mode: number): string => mode.toString(8).padStart(3, '0');

function contentChange(
  { path, data: wanted }: File,
  { data: found }: File,
): Pick<Difference, 'how' | 'expected' | 'actual'> {
  const shared = sharedLength(wanted, found);
  const how = shared === sizeOf(found) ? 'cut' : undefined;
  // Two long contents look alike unless they are shown from where they part.
  const show = (data: File['data']): string =>
    shared < 40
      ? `holds ${quoteBytes(data)}`
      : `has ${grouped(sizeOf(data))} bytes, with ${quoteBytes(bytesAt(data, shared, 12))} at offset ${grouped(shared)}`;
  return { how, expected: `${showName(path)} ${show(wanted)}`, actual: `${showName(path)} ${show(found)}` };
}

/** Whether two targets are one once they are tidied as text, as `a/`, `./a` and `b/../a` are. */
function targetChange({ path, target: wanted }: Symlink, { target: found }: Symlink): string | undefined {
  if (wanted.startsWith(found) && wanted.length > found.length + 1 && found.length > 32) return 'cut';
  const tidy = (target: Bytes): Bytes => posix.resolve('/1/2/3/4', parentOf(path), target);
  if (tidy(wanted) === tidy(found) || tidy(wanted.replace(/^\/+/, '')) === tidy(found)) return 'tidied';
  return found.startsWith('/') && !wanted.startsWith('/') ? 'made absolute' : undefined;
}

function changeOf(wanted: Entry, found: Entry, modeOf: ModeRule): Difference | undefined {
  const common = { paths: [wanted.path], like: wanted };
  const words = (verb: string, expected: string, actual: string): Pick<Difference, 'expected' | 'actual'> => ({
    expected: `${showName(wanted.path)} ${verb} ${expected}`,
    actual: `${showName(wanted.path)} ${verb} ${actual}`,
  });
  if (wanted.type !== found.type)
    return { ...common, what: 'type', ...words('is', TYPE_WORDS[wanted.type], TYPE_WORDS[found.type]) };
  if (isFile(wanted) && isFile(found) && !sameContent(wanted.data, found.data))
    return { ...common, what: 'content', ...contentChange(wanted, found) };
  if (isSymlink(wanted) || isSymlink(found)) {
    if (!isSymlink(wanted) || !isSymlink(found) || wanted.target === found.target) return undefined;
    return {
      ...common,
      what: 'target',
      how: targetChange(wanted, found),
      ...words('points to', quoteBytes(wanted.target), quoteBytes(found.target)),
    };
  }
  const mode = modeOf(wanted.mode, found.mode);
  if (mode === found.mode) return undefined;
  return {
    ...common,
    like: { ...wanted, mode },
    what: 'mode',
    ...words('has mode', octal(wanted.mode), octal(found.mode)),
  };
}

/** Entries that went astray show as missing and extra ones. Those that can be paired are one difference. */
function straysOf(missing: readonly Entry[], extra: readonly Entry[]): Difference[] {
  const pathsOf = (entries: readonly Entry[]): Bytes[] => entries.slice(0, MOST_PATHS).map(({ path }) => path);
  // An empty file or a directory has nothing to be known by, unless there is nothing else that it could be.
  const telling = missing.filter((entry) => payloadOf(entry) !== '');
  for (const lost of (telling.length > 0 ? telling : missing).slice(0, 100)) {
    const found = extra.find((entry) => entry.type === lost.type && sameContent(payloadOf(entry), payloadOf(lost)));
    if (found)
      return [
        {
          what: 'renamed',
          paths: [lost.path],
          like: lost,
          expected: showName(lost.path),
          actual: showName(found.path),
        },
      ];
  }
  const [lost] = missing;
  const [found] = extra;
  const strays: Difference[] = [];
  if (lost) {
    const name = showName(lost.path);
    strays.push({
      what: 'missing',
      paths: pathsOf(missing),
      like: lost,
      expected: `${name} is ${TYPE_WORDS[lost.type]}`,
      actual: `${name} is not there`,
    });
  }
  if (found) {
    const name = showName(found.path);
    strays.push({
      what: 'extra',
      paths: pathsOf(extra),
      like: undefined,
      expected: `no ${name}`,
      actual: `${name} is ${TYPE_WORDS[found.type]}`,
    });
  }
  return strays;
}

/** The mode that an entry should have, given the one that it has. By default, all twelve bits must agree. */
export type ModeRule = (wanted: number, found: number) => number;

/** How a tree on disk differs from the one expected: one difference of each sort. */
export function differences(expected: Tree, actual: Tree, modeOf: ModeRule = (wanted) => wanted): Difference[] {
  const found = new Map<string, Difference>();
  const retyped = new Set<Bytes>();
  const missing: Entry[] = [];
  const there = byPath(actual);
  for (const wanted of expected) {
    const counterpart = there.get(wanted.path);
    if (!counterpart) missing.push(wanted);
    const change = counterpart && changeOf(wanted, counterpart, modeOf);
    if (!change) continue;
    const earlier = found.get(`${change.what} ${change.how}`);
    if (!earlier) found.set(`${change.what} ${change.how}`, change);
    else if (earlier.paths.length < MOST_PATHS) earlier.paths.push(wanted.path);
    if (change.what === 'type') retyped.add(wanted.path);
  }
  // What is below an entry whose type changed is no news.
  const isNews = ({ path }: Entry): boolean => {
    if (retyped.has(parentOf(path))) retyped.add(path);
    return !retyped.has(parentOf(path));
  };
  const hasExtra = actual.length > expected.length - missing.length;
  const extra = hasExtra ? actual.filter(({ path }) => !byPath(expected).has(path)) : [];
  return [...straysOf(missing.filter(isNews), extra.filter(isNews)), ...found.values()];
}

/** What would show that a difference is gone. `root` is the folder that its paths are below. */
export function proofOf({ what, paths: [path = ''], like }: Difference, root = ''): Proof {
  const aspect: Aspect = what === 'renamed' || what === 'missing' || what === 'extra' ? 'presence' : what;
  return { by: 'entry', path: root ? `${root}/${path}` : path, aspect, like };
}
