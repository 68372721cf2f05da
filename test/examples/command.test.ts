import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readCards } from '../../src/examples/card.js';
import type { Report } from '../../src/report/schema.js';
import { difftest } from '../support/difftest.js';
import { lacks } from '../support/needs.js';
import { folderOf, printing, specimenLibrary } from './cards.js';

const TINY =
  '#pragma once\n/// Doubles.\ninline int twice(int n) { return 2 * n; }\ninline int half(int n) { return n / 2; }\n';
const GOOD = {
  signature: 'int twice(int)',
  header: 'tiny.h',
  example: printing('tiny.h', 'twice(21)'),
  assert: 'stdout_equals("42")',
};

/** The names of the cards that each finding lists. */
const rejectsOf = ({ findings }: Report): Record<string, unknown> =>
  Object.fromEntries(findings.map(({ id, listing }) => [id, listing?.text.match(/[\w-]+(?=\.json)/g)]));

describe.skipIf(lacks('clang++', 'g++'))('difftest examples', () => {
  test('counts each stage, and groups the rejects by cause', async () => {
    const card = (signature: string, expression: string, before = '', assert = 'stdout_contains("42")'): object => ({
      signature,
      header: 'units.hpp',
      example: (signature === 'parse' ? '' : '#define UNITS_LIGHT\n') + printing('units.hpp', expression, before),
      assert,
    });
    const good = card('int twice(int)', 'units::twice(21)');
    const cards = folderOf({
      'good.json': good,
      'no-std.json': card('answer', 'answer()', 'std::cout << 1;'),
      'no-header.json': { ...good, example: 'int main() { return units::twice(0); }' },
      'optional.json': card('parse', 'n', 'int n = units::parse("42");'),
      'optional-passed.json': card('parse', 'units::twice(units::parse("21"))'),
      'optional-empty.json': card('parse', '*units::parse("")'),
      'invented.json': card('answer', 'units::thrice(14)'),
      'arguments.json': card('answer', 'answer(1)'),
      'private.json': card('Length(int)', 'units::Length(1).secret()'),
      'unlinked.json': card('undefined', 'units::undefined(1)'),
      'syntax.json': { ...good, example: 'int main() {' },
      'throws.json': card('parse', '*units::parse("x")'),
      'loops.json': { ...good, example: 'int main() { for (volatile int on = 1; on;) {} }' },
      'segfault.json': { ...good, example: 'int main() { return *static_cast<volatile int*>(nullptr); }' },
      'status.json': { ...good, example: 'int main() { return 3; }' },
      'aborts.json': { ...good, example: '#include <cassert>\nint main(int n, char**) { assert(n == 2); }' },
      'wrong.json': { ...good, assert: 'stdout_contains("43")' },
      'overload.json': { ...good, signature: 'double twice(double)' },
      'no-assert.json': { ...good, assert: undefined },
      'vacuous.json': { ...good, assert: 'stdout_contains("")' },
      'garbled.json': { ...good, assert: 'prints 42' },
      'unknown.json': { ...good, signature: 'int twise(int)' },
      'ambiguous.json': { ...good, signature: 'twice' },
    });
    const { status, report } = await difftest(['examples', specimenLibrary, '--cards', cards, '--json']);
    expect(rejectsOf(report)).toEqual({
      'missing-include': ['no-header', 'no-std'],
      'optional-as-value': ['optional-empty', 'optional-passed', 'optional'],
      'unknown-name': ['invented'],
      'wrong-arguments': ['arguments'],
      inaccessible: ['private'],
      'link-error': ['unlinked'],
      'syntax-error': ['syntax'],
      'uncaught-exception': ['throws'],
      timeout: ['loops'],
      crash: ['segfault'],
      'nonzero-exit': ['status'],
      'failed-assertion': ['aborts', 'wrong'],
      'never-calls': ['overload'],
      'asserts-nothing': ['no-assert', 'vacuous'],
      'unreadable-assertion': ['garbled'],
      'unknown-signature': ['unknown'],
      'ambiguous-signature': ['ambiguous'],
    });
    expect(report.funnel).toEqual({ extracted: 34, proposed: 23, compiled: 14, ran: 8, accepted: 1 });
    expect(report.tables[0].rows).toHaveLength(33);
    expect(report.findings.find(({ id }) => id === 'optional-as-value')).toMatchObject({ times: 3 });
    expect(report.notChecked.map(({ what }) => what)).toEqual(
      expect.arrayContaining(['33 functions', 'that an asserted output comes from the call']),
    );
    expect(status).toBe(1);
  });

  test('exports the accepted cards, and a function without one fails only under --require-all', async () => {
    const cwd = folderOf({ 'my include/tiny.h': TINY, 'cards/twice.json': GOOD });
    const args = ['examples', 'my include', '--cards', 'cards'];
    const { status, stdout } = await difftest([...args, '--export', 'report.md', '--reference', 'api.md'], { cwd });
    expect([status, stdout]).toEqual([0, expect.stringContaining('int half(int n)')]);
    for (const name of ['report.md', 'api.md'])
      expect(readFileSync(join(cwd, name), 'utf8')).toMatch(/int twice\(int n\).*Doubles\..*twice\(21\).*\n42\n/s);
    const strict = await difftest([...args, '--require-all', '--json'], { cwd });
    expect([strict.status, Object.keys(rejectsOf(strict.report))]).toEqual([1, ['no-example']]);
  });

  test('an example writes in its own folder only', async () => {
    const decoy = join(folderOf({ decoy: 'kept' }), 'decoy');
    const writes = `std::fopen("${decoy}", "w"); if (!std::fopen("own", "w")) return 1;`;
    const cwd = folderOf({
      'include/tiny.h': TINY,
      'cards/a.json': { ...GOOD, example: printing('tiny.h', 'twice(21)', writes) },
    });
    const { report } = await difftest(['examples', 'include', '--cards', 'cards', '--json'], { cwd });
    expect([report.funnel.accepted, readFileSync(decoy, 'utf8')]).toEqual([1, 'kept']);
  });

  test('asks the proposer about each function that has no accepted card, and keeps its answers as cards', async () => {
    const cwd = folderOf({
      'include/tiny.h': `${TINY}inline int third(int n) { return n / 3; }\nint mute();\nint fails();\n`,
      'cards/twice.json': GOOD,
      half: `Sure!\n\`\`\`cpp\n// assert: stdout_equals("4")\n${printing('tiny.h', 'half(8)')}\`\`\`\n`,
      third: '#include <cassert>\n#include <tiny.h>\nint main() { assert(third(9) == 3); }',
      'ask.sh': `tee -a prompts | { read -r line; cat >/dev/null
        case $line in *half*) cat half;; *third*) cat third;; *fails*) echo "bad key $MY_API_KEY" >&2; exit 1;; esac; }`,
    });
    const args = ['examples', 'include', '--cards', 'cards', '--propose', 'sh ./ask.sh', '--json'];
    const { report, stdout } = await difftest(args, { cwd, env: { MY_API_KEY: 'made-up-secret' } });
    expect(report.funnel).toEqual({ extracted: 5, proposed: 3, compiled: 3, ran: 3, accepted: 3 });
    expect(Object.keys(rejectsOf(report))).toEqual(['proposer-failed', 'no-proposal']);
    expect(stdout).toContain('bad key $MY_API_KEY');
    const prompts = readFileSync(join(cwd, 'prompts'), 'utf8');
    expect(prompts).toMatch(/^int half\(int n\)\ntiny\.h\n.*Doubles/s);
    expect(prompts).not.toMatch(/^int twice/m);
    const kept = readCards(join(cwd, 'results/examples/proposed'));
    expect(kept.map(({ assert }) => assert)).toEqual(['stdout_equals("4")', 'self_checks()']);
  });

  test.each([
    [['nowhere'], 'cannot read the folder nowhere'],
    [['cards'], 'no headers'],
    [['empty'], 'no public function'],
    [['broken'], 'bad.h does not compile'],
    [['include', '--cards', 'nowhere'], 'cannot read the folder nowhere'],
    [['include', '--cards', 'cards'], 'a.json: example: give a whole program'],
    [['include', '--propose', './absent'], '--propose cannot run'],
    [['include', '--propose', 'exit 1'], '--propose failed for every function'],
    [['include', '--reference', 'api.txt'], 'ends in .md'],
    [['include', '--std', 'c++99'], 'c++99'],
  ])('%j is a wrong call', async (args, message) => {
    const cwd = folderOf({
      'include/tiny.h': TINY,
      'empty/a.h': '',
      'broken/bad.h': 'int f(',
      'cards/a.json': { signature: 'f' },
    });
    const { status, stderr } = await difftest(['examples', ...args], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});

test('without clang, it says what to install', async () => {
  const { status, stderr } = await difftest(['examples', specimenLibrary], { env: { CLANGXX: 'absent-clang' } });
  expect([status, stderr]).toEqual([2, expect.stringContaining('apt install clang')]);
});

describe('card files', () => {
  test('may be typed with a byte order mark, CRLF, comments, trailing commas and lists of lines', () => {
    const typed =
      '\uFEFF[{ // why\r\n"signature": " f ", "header": "<a.h>", "example": ["a", "b",], "assert": ["x"], "note": 1,}]';
    expect(readCards(folderOf({ 'sub/A.JSON': typed, 'README.md': 'not a card' }))).toEqual([
      {
        origin: expect.stringContaining('A.JSON, card 1'),
        signature: 'f',
        header: 'a.h',
        example: 'a\nb',
        assert: 'x',
      },
    ]);
  });

  test.each([
    [{ ...GOOD, signature: 7 }, 'a.json: signature: '],
    [{ ...GOOD, assert: undefined, asert: 'x' }, 'a.json: asert: no such key. Did you mean assert?'],
    ['7', 'a.json: a card is a JSON object'],
    ['{\n"signature" "f"}', 'a.json, line 2'],
  ])('a bad one is named with its key: %j', (card, message) => {
    expect(() => readCards(folderOf({ 'a.json': card }))).toThrow(message);
  });
});
