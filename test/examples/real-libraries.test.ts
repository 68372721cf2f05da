import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Report } from '../../src/report/schema.js';
import { difftest } from '../support/difftest.js';
import { lacks } from '../support/needs.js';
import { project } from '../support/scratch.js';

const UTFCPP = '/usr/include/utf8cpp';

test.skipIf(lacks('clang++', 'g++'))(
  'every public function in native/include has an accepted card, and docs/cpp-reference.md is made from them',
  async () => {
    const [include, cards] = [join(project, 'native/include'), join(project, 'native/cards')];
    const { report, cwd } = await difftest([
      'examples',
      include,
      '--cards',
      cards,
      '--std',
      'c++17',
      '--require-all',
      '--reference',
      'api.md',
      '--json',
    ]);
    expect(report.findings).toEqual([]);
    expect(report.reference).toHaveLength(report.funnel.extracted);
    const stale = 'docs/cpp-reference.md is stale: docs/examples.md has the command that makes it';
    expect(readFileSync(join(project, 'docs/cpp-reference.md'), 'utf8'), stale).toBe(
      readFileSync(join(cwd, 'api.md'), 'utf8'),
    );
  },
  600_000,
);

test.skipIf(lacks('clang++', 'g++') || (!process.env.CI && !existsSync(UTFCPP)))(
  "the funnel runs on Debian's libutfcpp-dev",
  async () => {
    const { report } = await difftest([
      'examples',
      UTFCPP,
      '--cards',
      join(project, 'test/examples/utfcpp-cards'),
      '--json',
    ]);
    const { funnel, findings, reference = [] } = report as Report;
    expect(funnel).toMatchObject({ proposed: 7, compiled: 7, ran: 6, accepted: 5 });
    expect(funnel?.extracted).toBeGreaterThan(50);
    expect(findings.map(({ id }) => id)).toEqual(expect.arrayContaining(['never-calls', 'uncaught-exception']));
    expect(reference.map(({ name }) => name)).toContain('utf8::unchecked::next');
  },
);
