import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { type Report, reportSchema } from '../../src/report/schema.js';
import { renderFinding, renderTerminal } from '../../src/report/terminal.js';
import { utf8 } from '../../src/tree/bytes.js';
import { file } from '../../src/tree/tree.js';
import {
  ACTIVE_TEXT,
  campaign,
  finding,
  gate,
  hostile,
  RAW,
  report,
  retargeted,
  SPELLED_OUT,
  stored,
  withScript,
} from './reports.js';

const plain = (shown: Report, width = 80): string => renderTerminal(shown, { color: false, width });

test('the reports in these tests are valid', () => {
  for (const sample of [campaign, gate, hostile]) expect(reportSchema.safeParse(sample).error).toBeUndefined();
});

test('a passing run takes two lines', () => {
  expect(plain(report())).toBe(
    '1,000 trees, 4,212 runs, 3.1 s, seed 8841   ✓ nothing found\nCoverage: 1 of 1 feature reached, 1 of 1 check run.\n',
  );
});

test('a cause shows its trees side by side, and how to see it again', () => {
  expect(plain(report({ findings: [retargeted] }))).toMatchInlineSnapshot(`
    "1,000 trees, 4,212 runs, 3.1 s, seed 8841   ✗ 1 cause

    1. A retargeted symlink leaves the digest unchanged                    412 trees
         before          after
       - └── a -> b    + └── a -> c
       Expected: two different digests
       Actual:   both are e3b0c44298fc1c14
       Needs:    a symlink
       Likely:   The link is followed or skipped; hash its target text.
       Also:     An added symlink leaves the digest unchanged.
       Id:       retarget-symlink
       Replay:   difftest replay results/hasher-8841/findings/retarget-symlink.json
       Script:   results/hasher-8841/findings/retarget-symlink/repro.sh

    Coverage: 1 of 1 feature reached, 1 of 1 check run.
    Causes are inferred from behaviour, not from the source.
    "
  `);
});

test.each<Partial<Report>>([{ status: 'interrupted' }, { status: 'running' }, { trees: { run: 0, failed: 0 } }])(
  'a run with %o does not read as a pass',
  (overrides) => {
    expect(plain(report(overrides))).toContain('! no verdict');
    expect(plain(report(overrides))).not.toContain('✓');
  },
);

test('a finding leads with its damage and its steps, and draws the tree at each run', () => {
  const lines = plain(withScript(''), 100).split('\n');
  expect(lines.slice(2, 5)).toEqual([
    expect.stringMatching(/^1\. When listing .* +data loss, under a fault$/),
    '   # not as root',
    '   $ mkdir tree; printf 1 >tree/a',
  ]);
  expect(lines[6]).toMatch(/at run 1 +at run 2 +saved as 1 +restored/);
  expect(lines).toEqual(expect.arrayContaining(['   Output of save:', 'Tested: my-sync 1.2.']));
});

test('an interrupted run with findings says both', () => {
  expect(plain(report({ status: 'interrupted', findings: [retargeted] }))).toContain('✗ 1 cause; interrupted');
});

test('advice and accepted findings are shown and do not fail', () => {
  const text = plain(report({ findings: [finding({ accepted: true }), finding({ severity: 'advice' })] }));
  expect(text).toContain('✓ nothing new (1 accepted, 1 piece of advice)');
  expect(text).toMatch(/1\. \[accepted\] It fails.*2\. \[advice\] It fails/s);
});

test('a gate never speaks of trees', () => {
  expect(plain(gate)).not.toMatch(/tree/);
  expect(plain(gate)).toMatch(/✗ 1 finding.*3 times.*│ release 0.*asan +failed.*40 +38 +30 +29 +27/s);
  expect(plain({ ...gate, findings: [] })).toContain('✓ nothing found');
});

test('what was not checked is grouped by reason', () => {
  expect(plain(campaign)).toContain('Not checked: the reference digest, listing order (hidden by cause 2).');
});

test('long output is cut in a report, and whole for a finding alone', () => {
  expect(plain(campaign)).toContain('… 14 more lines');
  expect(renderFinding(campaign.findings[2] ?? finding(), { color: false, width: 80 })).toContain('#19');
});

test('wide characters keep the twin in line', () => {
  const tree = stored(file(1, 'abcd"', ''), file(2, utf8('日本語'), ''));
  const text = renderFinding(finding({ tree, twin: tree }), { color: false, width: 80 });
  expect(text).toContain('├── "abcd\\"" ""      ├──');
  expect(text).toContain('└── "日本語" ""      └──');
});

test('trees are stacked when they do not fit', () => {
  expect(renderFinding(retargeted, { color: false, width: 30 })).toMatch(/before\n.*a -> b\n +after\n.*a -> c\n/);
});

test('a wide table wraps its cells', () => {
  const tables = [{ title: 'Wide', columns: ['a', 'b'], rows: [['word '.repeat(30), 'other '.repeat(30)], ['short']] }];
  for (const line of plain(report({ tables }), 60).split('\n')) expect(line.length).toBeLessThanOrEqual(60);
});

test('colour changes nothing but colour', () => {
  const coloured = renderTerminal(campaign, { color: true, width: 80 });
  expect(coloured).toContain('\x1b[');
  expect(stripVTControlCharacters(coloured)).toBe(plain(campaign));
});

test('hostile text cannot drive the terminal', () => {
  expect(plain(hostile)).not.toMatch(RAW);
  expect(plain(hostile)).toContain(`${ACTIVE_TEXT} ${SPELLED_OUT}`);
});
