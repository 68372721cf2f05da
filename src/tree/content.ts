import { createHash, type Hash } from 'node:crypto';
import { type Bytes, toBuffer } from './bytes.js';

/** Literal bytes, or a pattern and how many times it repeats. */
export type Run = Bytes | readonly [pattern: Bytes, count: number];

/**
 * What a file holds. A small file is plain bytes. A large one may be a list of runs, so that it costs
 * what its description costs: 8 GiB of zeros are `[['\0', 2 ** 33]]`. One content can be written as
 * runs in many ways, so compare with `sameContent`.
 */
export type Content = Bytes | readonly Run[];

/** A content of up to this size is always plain bytes. */
export const SMALL = 4096;

const CHUNK = 2 ** 20;

const lengthOf = (run: Run): number => (typeof run === 'string' ? run.length : run[0].length * run[1]);
const runsOf = (content: Content): readonly Run[] => (typeof content === 'string' ? [content] : content);

export const sizeOf = (content: Content): number =>
  typeof content === 'string' ? content.length : content.reduce((sum, run) => sum + lengthOf(run), 0);

/** All of a content as plain bytes. */
export const expand = (content: Content): Bytes =>
  typeof content === 'string'
    ? content
    : content.reduce<Bytes>((bytes, run) => bytes + (typeof run === 'string' ? run : run[0].repeat(run[1])), '');

/** The contents one after another. */
export function concat(...contents: readonly Content[]): Content {
  const runs: Run[] = [];
  for (const run of contents.flatMap(runsOf)) {
    const last = runs.at(-1);
    if (lengthOf(run) === 0) continue;
    if (typeof run === 'string' && typeof last === 'string') runs[runs.length - 1] = last + run;
    else if (typeof run !== 'string' && typeof last === 'object' && last[0] === run[0])
      runs[runs.length - 1] = [run[0], last[1] + run[1]];
    else runs.push(run);
  }
  const isLiteral = runs.every((run) => typeof run === 'string');
  return isLiteral || sizeOf(runs) <= SMALL ? expand(runs) : runs;
}

/** A pattern repeated, and cut to a size. */
export const filled = (pattern: Bytes, size: number): Content =>
  concat([[pattern, Math.floor(size / pattern.length)]], pattern.slice(0, size % pattern.length));

function sliceRun(run: Run, start: number, end: number): Content {
  if (typeof run === 'string') return run.slice(start, end);
  const [pattern] = run;
  const turn = start % pattern.length;
  return filled(pattern.slice(turn) + pattern.slice(0, turn), end - start);
}

/** The bytes from `start` up to `end`. Neither may be negative. */
export function slice(content: Content, start: number, end = sizeOf(content)): Content {
  if (typeof content === 'string') return content.slice(start, end);
  const parts: Content[] = [];
  let offset = 0;
  for (const run of content) {
    const from = Math.max(0, start - offset);
    const to = Math.min(lengthOf(run), end - offset);
    if (from < to) parts.push(sliceRun(run, from, to));
    offset += lengthOf(run);
  }
  return concat(parts.flatMap(runsOf));
}

/** The content with `count` bytes at `start` replaced. */
export const splice = (content: Content, start: number, count: number, replacement: Content = ''): Content =>
  concat(slice(content, 0, start), replacement, slice(content, start + count));

export const bytesAt = (content: Content, start: number, count: number): Bytes =>
  expand(slice(content, start, start + count));

/** The content with each repeated pattern cut to two repeats. It has the same bytes, and the same neighbours. */
export const outline = (content: Content): Bytes =>
  typeof content === 'string'
    ? content
    : content.map((run) => (typeof run === 'string' ? run : run[0].repeat(Math.min(2, run[1])))).join('');

/** Changes the literal bytes and the patterns, each by itself. */
export const mapBytes = (content: Content, change: (bytes: Bytes) => Bytes): Content =>
  typeof content === 'string'
    ? change(content)
    : concat(content.map((run): Run => (typeof run === 'string' ? change(run) : [change(run[0]), run[1]])));

/** A position in a content, which moves forwards. */
class Cursor {
  private index = 0;
  private offset = 0;

  constructor(private readonly runs: readonly Run[]) {}

  /** How many bytes are left in the current run. */
  get left(): number {
    return lengthOf(this.runs[this.index] ?? '') - this.offset;
  }

  /** After how many bytes the current run repeats. */
  get period(): number {
    const run = this.runs[this.index] ?? '';
    return typeof run === 'string' ? Number.POSITIVE_INFINITY : run[0].length;
  }

  peek(count: number): Bytes {
    return expand(sliceRun(this.runs[this.index] ?? '', this.offset, this.offset + count));
  }

  advance(count: number): void {
    this.offset += count;
    while (this.left === 0 && this.index < this.runs.length) {
      this.index++;
      this.offset = 0;
    }
  }
}

/** How many bytes two contents have in common at their start. */
export function sharedLength(a: Content, b: Content): number {
  const first = new Cursor(runsOf(a));
  const second = new Cursor(runsOf(b));
  let shared = 0;
  for (let step = 0; ; shared += step) {
    first.advance(step);
    second.advance(step);
    step = Math.min(first.left, second.left);
    if (step === 0) return shared;
    // Two repeating runs that agree for as long as both their periods agree throughout.
    const compared = Math.min(step, first.period + second.period);
    const mine = first.peek(compared);
    const theirs = second.peek(compared);
    if (mine === theirs) continue;
    let at = 0;
    while (mine.charCodeAt(at) === theirs.charCodeAt(at)) at++;
    return shared + at;
  }
}

export function sameContent(a: Content, b: Content): boolean {
  if (a === b || (typeof a === 'string' && typeof b === 'string')) return a === b;
  return sizeOf(a) === sizeOf(b) && sharedLength(a, b) === sizeOf(a);
}

/** Feeds a content to a hash function, a piece at a time. */
export function feed(hash: Hash, content: Content): Hash {
  for (const run of runsOf(content)) {
    if (typeof run === 'string') {
      hash.update(run, 'latin1');
      continue;
    }
    const [pattern, count] = run;
    const chunk = Buffer.alloc(pattern.length * Math.min(count, Math.ceil(CHUNK / pattern.length)), toBuffer(pattern));
    for (let left = lengthOf(run); left > 0; left -= chunk.length) hash.update(chunk.subarray(0, left));
  }
  return hash;
}

export const sha256Of = (content: Content): string => feed(createHash('sha256'), content).digest('hex');

/** The content as runs in which each long repeat of one byte is counted, so that it can be written down briefly. */
export function toRuns(content: Content, shortest = 32): Run[] {
  return runsOf(content).flatMap((bytes): Run[] => {
    if (typeof bytes !== 'string') return [bytes];
    const runs: Run[] = [];
    let literal = 0;
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      while (end < bytes.length && bytes.charCodeAt(end) === bytes.charCodeAt(start)) end++;
      if (end - start < shortest) continue;
      if (start > literal) runs.push(bytes.slice(literal, start));
      runs.push([bytes.charAt(start), end - start]);
      literal = end;
    }
    if (literal < bytes.length) runs.push(bytes.slice(literal));
    return runs;
  });
}
