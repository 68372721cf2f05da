import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TreeArbitrary } from '../../generators/generate.js';
import { PROFILES } from '../../generators/profiles.js';
import { decodeBytes, decodeTree, encodeBytes, encodeTree } from '../../src/tree/encoding.js';
import { storedTree } from '../../src/tree/schema.js';
import { quoteBytes, showOutput } from '../../src/tree/show.js';

const bytes = fc.uint8Array({ maxLength: 60 }).map((array) => Buffer.from(array).toString('latin1'));

test('any bytes survive encoding', () => {
  fc.assert(
    fc.property(bytes, (value) => /^[ -~]*$/.test(encodeBytes(value)) && decodeBytes(encodeBytes(value)) === value),
    { seed: 1, numRuns: 500 },
  );
});

test('any tree survives JSON', () => {
  fc.assert(
    fc.property(
      new TreeArbitrary(PROFILES[3]),
      (tree) => void expect(decodeTree(storedTree.parse(JSON.parse(JSON.stringify(encodeTree(tree)))))).toEqual(tree),
    ),
    { seed: 1, numRuns: 150, endOnFailure: true },
  );
});

test('shown bytes hold no control character', () => {
  fc.assert(
    fc.property(bytes, (value) => !/\p{C}/u.test(quoteBytes(value) + showOutput(value).replaceAll('\n', ''))),
    { seed: 1, numRuns: 500 },
  );
});

const file = (id, path, more = {}) => ({ type: 'file', id, path, data: [], ...more });

test.each([
  ['a path that climbs', [file(1, '../a')], /not a path below the root/],
  ['a climb in disguise', [file(1, '%2E%2E%2Fa')], /not a path below the root/],
  ['an absolute path', [file(1, '/a')], /not a path below the root/],
  ['a NUL in a name', [file(1, 'a%00b')], /not a path below the root/],
  ['a file below a link', [{ type: 'symlink', id: 1, path: 'a', target: '/x' }, file(2, 'a/b')], /not a directory/],
  ['a link and a file at one path', [{ type: 'symlink', id: 1, path: 'a', target: '/x' }, file(2, 'a')], /same path/],
  ['a terabyte in a few bytes', [file(1, 'a', { data: [['a', 2 ** 40]] })], /limit of 16 GiB/],
])('%s is refused', (_, stored, message) => {
  expect(storedTree.safeParse(stored).error?.issues[0].message).toMatch(message);
});
