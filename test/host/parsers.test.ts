import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { duration, shardOf, size, wholeNumber } from '../../src/cli/values.js';
import { filled } from '../../src/execute/command-line.js';
import { UsageError } from '../../src/host/errors.js';
import { bashBytes } from '../../src/host/shell.js';
import { encodeMessage, messageReader } from '../../src/host/wire.js';
import { printing } from '../../src/report/script/step.js';

const bytesOf = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 12 });
const awkward = bytesOf(...' \'"\\$`*;()!%-\n{}a/');

test('messages come out as they went in, however the stream is cut', () => {
  fc.assert(
    fc.property(
      fc.array(fc.array(fc.string({ unit: fc.constantFrom(...'1:0a\xff') }), { minLength: 1 })),
      fc.integer({ min: 1, max: 9 }),
      (messages, step) => {
        const received = [];
        const read = messageReader((fields) => received.push(fields));
        const stream = messages.map(encodeMessage).join('');
        for (let at = 0; at < stream.length; at += step) read(stream.slice(at, at + step));
        expect(received).toEqual(messages);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test.each(['{tree}', '"{tree}"', "'{tree}'", '{tree}/', '"{tree}/"', ''])(
  'the path stays one word when written %s',
  (placeholder) => {
    fc.assert(
      fc.property(awkward, (name) => {
        const command = filled(`printf '<%s>' ${placeholder}`, ['tree'], { tree: [`/${name}`] });
        expect(execFileSync('sh', ['-c', command], { encoding: 'utf8' })).toBe(
          `</${name}${placeholder.includes('/') ? '/' : ''}>`,
        );
      }),
      { seed: 1, numRuns: 25 },
    );
  },
);

test('a placeholder inside a command substitution stays one word', () => {
  const command = filled(`echo "$(printf '<%s>' {tree} "{tree}")"`, ['tree'], { tree: ["/a b'c"] });
  expect(execFileSync('sh', ['-c', command], { encoding: 'utf8' })).toBe("</a b'c></a b'c>\n");
});

test('bytes written for a script come out the same', () => {
  fc.assert(
    fc.property(bytesOf(..." '\\$`!%-\n1a\xff\x1b", 'a'.repeat(40), '\\'.repeat(40), '-'.repeat(40)), (bytes) => {
      const output = execFileSync('bash', ['-c', `printf %s ${bashBytes(bytes)}; ${printing(`${bytes}\0`)}`], {
        encoding: 'latin1',
      });
      expect(output).toBe(`${bytes}${bytes}\0`);
    }),
    { seed: 1, numRuns: 80 },
  );
});

test("an option's text gives a positive whole number or a usage error, never anything else", () => {
  const parsers = [duration('--time'), size('--quota'), wholeNumber('--trees', 1), (text) => shardOf(text).index];
  fc.assert(
    fc.property(
      bytesOf(...'0129.,/-e ', 's', 'ms', 'm', 'K', 'GiB', 'constructor'),
      fc.constantFrom(...parsers),
      (text, parse) => {
        try {
          return Number.isInteger(parse(text)) && parse(text) > 0;
        } catch (error) {
          return error instanceof UsageError;
        }
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
  expect([
    duration('')('1.5m'),
    duration('')('2'),
    size('')('3MiB'),
    wholeNumber('', 1)('10,000'),
    shardOf('2/4'),
  ]).toEqual([90_000, 2000, 3 << 20, 10_000, { index: 2, of: 4 }]);
});
