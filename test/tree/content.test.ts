import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  bytesAt,
  concat,
  expand,
  filled,
  SMALL,
  sameContent,
  sha256Of,
  sharedLength,
  sizeOf,
  slice,
  splice,
  toRuns,
} from '../../src/tree/content.js';
import { decodeTree, encodeTree } from '../../src/tree/encoding.js';
import { storedTree } from '../../src/tree/schema.js';
import { file } from '../../src/tree/tree.js';

// Few letters and short patterns, so that different runs often spell the same bytes.
const bytes = (minLength) => fc.string({ unit: fc.constantFrom('a', 'a', 'b', '\0', '\xff'), minLength, maxLength: 4 });
const repeats = fc.tuple(bytes(1), fc.oneof(fc.nat(3), fc.nat(2 * SMALL)));
const content = fc.array(fc.oneof(bytes(0), repeats), { maxLength: 5 }).map((runs) => concat(runs));
const offset = fc.oneof(fc.nat(8), fc.nat(6 * SMALL));

/** Each function must do with runs what a string's own methods do with the plain bytes. */
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 400 });

test('joining contents joins their bytes, and a small result is plain bytes', () =>
  holds(content, content, (a, b) => {
    const joined = concat(a, b);
    const plain = expand(a) + expand(b);
    return expand(joined) === plain && sizeOf(joined) === plain.length && (plain.length > SMALL || joined === plain);
  }));

test('a pattern fills any size', () =>
  holds(bytes(1), offset, (pattern, size) => expand(filled(pattern, size)) === ''.padEnd(size, pattern)));

test('a slice has the bytes between its ends, also past the end of the content', () =>
  holds(
    content,
    offset,
    offset,
    (data, start, end) => expand(slice(data, start, end)) === expand(data).slice(start, end),
  ));

test('a splice replaces just the bytes that it is told to', () =>
  holds(content, offset, offset, content, (data, start, count, other) => {
    const plain = expand(data);
    return (
      expand(splice(data, start, count, other)) === plain.slice(0, start) + expand(other) + plain.slice(start + count)
    );
  }));

test('a content is the same however it is written as runs', () =>
  holds(content, offset, (data, cut) =>
    [expand(data), toRuns(expand(data)), concat(slice(data, 0, cut), slice(data, cut))].every(
      (other) => sameContent(data, other) && sameContent(other, data),
    ),
  ));

test('the first difference is found at the very byte', () =>
  holds(content, content, content, (start, first, second) => {
    const [a, b] = [concat(start, first), concat(start, second)];
    const [mine, theirs] = [expand(a), expand(b)];
    let shared = 0;
    while (shared < mine.length && mine[shared] === theirs[shared]) shared++;
    return sharedLength(a, b) === shared && sameContent(a, b) === (mine === theirs);
  }));

test('runs are hashed as their bytes are', () =>
  holds(content, (data) => sha256Of(data) === createHash('sha256').update(expand(data), 'latin1').digest('hex')));

test('a run of several buffers is hashed whole, though its pattern does not divide the buffer', () => {
  const size = 3 * 2 ** 20 + 5;
  expect(sha256Of(filled('abcdefg', size))).toBe(
    createHash('sha256').update(Buffer.alloc(size, 'abcdefg')).digest('hex'),
  );
});

test('any content survives JSON', () =>
  holds(content, (data) => {
    const [entry] = decodeTree(storedTree.parse(JSON.parse(JSON.stringify(encodeTree([file(1, 'a', data)])))));
    return expand(entry.data) === expand(data);
  }));

test('8 GiB are edited, compared and stored at the cost of their description', () => {
  const huge = filled('abcdefg', 2 ** 33);
  const at = 2 ** 32 + 1;
  const edited = splice(huge, at, 1, 'X');
  expect([sizeOf(edited), sharedLength(huge, edited), bytesAt(edited, at - 1, 3)]).toEqual([2 ** 33, at, 'eXg']);
  expect(JSON.stringify(encodeTree([file(1, 'a', edited)])).length).toBeLessThan(200);
});
