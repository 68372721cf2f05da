import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readStored } from '../../src/host/json-file.js';
import { renderMarkdown } from '../../src/report/markdown.js';
import { reportSchema } from '../../src/report/schema.js';
import { renderTerminal } from '../../src/report/terminal.js';
import { project } from '../support/scratch.js';

// Version 0.1.0 wrote these reports, which keep a gate's counts in `trees` and `entries`, and rendered them.
const released = (name: string): string => join(project, 'test/released/gates', name);

test.each(['matrix', 'pool', 'examples', 'repair'])('a stored report of %s looks as it did', (gate) => {
  const report = readStored(reportSchema, released(`${gate}.json`), 'a report');
  expect(renderTerminal(report, { color: false, width: 100 })).toBe(readFileSync(released(`${gate}.txt`), 'utf8'));
  expect(renderMarkdown(report)).toBe(readFileSync(released(`${gate}.md`), 'utf8'));
});

test('a count in `times` is shown as one in `trees` was', () => {
  const report = readStored(reportSchema, released('examples.json'), 'a report');
  const findings = report.findings.map(({ trees, entries: _, ...rest }) => ({ ...rest, times: trees }));
  const shown = renderTerminal(reportSchema.parse({ ...report, findings }), { color: false, width: 100 });
  expect(shown).toBe(readFileSync(released('examples.txt'), 'utf8'));
});
