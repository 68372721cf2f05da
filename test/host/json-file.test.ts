import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { UsageError } from '../../src/host/errors.js';
import { readStored, readTypedJson } from '../../src/host/json-file.js';
import { scratch } from '../support/scratch.js';

function fileOf(text: string): string {
  const path = join(scratch(), 'a.json');
  writeFileSync(path, text);
  return path;
}

const stored = (path: string, newestFormat?: number) => readStored(z.unknown(), path, 'a report', newestFormat);

function expectRefusal(read: (path: string) => unknown, text: string, message: string): void {
  const path = fileOf(text);
  expect(() => read(path)).toThrow(UsageError);
  expect(() => read(path)).toThrow(message);
}

describe.each([
  ['typed', readTypedJson],
  ['stored', stored],
])('%s JSON', (_, read) => {
  test.each([
    ['lists that never end', `{"a":\n${'['.repeat(100_000)}`],
    ['whole lists', `\n${'['.repeat(100_000)}${']'.repeat(100_000)}`],
    ['objects', `\n${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`],
  ])('is refused when it has very deep %s', (_what, text) => {
    expectRefusal(read, text, 'a.json, line 2: lists and objects are nested more than 100 deep');
  });

  test('is refused when a key is repeated, however it is spelled', () => {
    const text = '{"targets": {\n"a": {},\n"b": [{}],\n"\\u0061": {}}}';
    expectRefusal(read, text, 'a.json, line 4: the key "a" is repeated from line 2');
  });

  test('may have one key in several objects, and brackets in its strings', () => {
    const value = { a: { a: 1 }, b: [{ a: 1 }, { a: '['.repeat(200) }] };
    expect(read(fileOf(JSON.stringify(value)))).toEqual(value);
  });
});

test.each([
  [' \n', 'a.json is empty'],
  ['{"a": [1,\n2', 'line 2: close bracket expected at the end of the file'],
  ['```json\n{}\n```', 'Remove the lines of backticks'],
  [
    '{\n<<<<<<< HEAD\n"a": 1\n=======\n"a": 2\n>>>>>>> other\n}',
    'line 2: invalid symbol at "<<<<<<<". Resolve the merge',
  ],
  ['{“a”: 1}', 'straight double quotes'],
  ["{'a': 1}", 'straight double quotes'],
  ['{\u00a0"a": 1}', 'no-break'],
])('a slip in typed JSON is named: %j', (text, message) => {
  expectRefusal(readTypedJson, text, message);
});

test('a stored file is refused only if its format is newer than the caller can read', () => {
  expectRefusal(stored, '{"schema": 2}', 'written by a newer difftest (format 2)');
  expect(stored(fileOf('{"schema": 2}'), 2)).toEqual({ schema: 2 });
  expectRefusal((path) => stored(path, 2), '{"schema": 3}', '(format 3)');
});
