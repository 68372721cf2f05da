import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { lacks } from '../support/needs.js';
import { project } from '../support/scratch.js';
import { paths } from '../support/tools.js';

/** What the commands of some pages must find. Each `check` gets the reports of the page's runs, and their folder. */
export const OUTCOMES = {
  'docs/architecture.md': {
    claim: 'the second draft has one cause, on three entries',
    check([report]) {
      expect(report.findings).toMatchObject([{ id: 'slash-order', entries: 3 }]);
    },
  },
  'docs/causes.md': {
    claim: 'the first draft has three causes, which their titles name',
    check([{ findings }]) {
      expect(findings.map(({ title }) => title)).toEqual([
        expect.stringMatching(/mtime/),
        expect.stringMatching(/order/),
        expect.stringMatching(/symlink/),
      ]);
      expect(findings.map(({ tree }) => paths(tree))).toEqual([['a'], ['a', 'b'], ['a']]);
    },
  },
  'docs/pool.md': {
    claim: 'the bundled pools are clean under the whole matrix, and are timed',
    check([bundled]) {
      expect(bundled).toMatchObject({ findings: [], settings: { operations: 1_000_000 } });
      expect(bundled.tables[0].rows).toEqual([['none', 'clean', 'clean', 'clean', 'clean', 'clean']]);
      expect(bundled.tables.at(-1).rows.map(([name]) => name)).toEqual(['Pool', 'LockedPool']);
      expect(bundled.notChecked.map(({ what }) => what)).toEqual([
        'other capacities and types',
        'races that TSan does not see',
        'reads of uninitialised memory',
        'code marked no_sanitize',
        'prebuilt libraries',
        'leaks in a process that ends by _exit',
        "the analyzer's longer paths",
      ]);
    },
  },
  'docs/examples.md': {
    claim: "every public function of ours has an accepted card, and the funnel works on Debian's libutfcpp-dev",
    isSkipped: lacks('clang++') || !(process.env.CI || existsSync('/usr/include/utf8cpp')),
    check([ours, utfcpp], cwd) {
      expect(ours.findings).toEqual([]);
      expect(ours.reference).toHaveLength(ours.funnel.extracted);
      const [kept, made] = [project, cwd].map((folder) => readFileSync(join(folder, 'docs/cpp-reference.md'), 'utf8'));
      expect(kept, 'docs/cpp-reference.md is stale: docs/examples.md has the command that makes it').toBe(made);

      expect(utfcpp.funnel).toMatchObject({ proposed: 7, compiled: 7, ran: 6, accepted: 5 });
      expect(utfcpp.funnel.extracted).toBeGreaterThan(50);
      expect(utfcpp.findings.map(({ id }) => id)).toEqual(
        expect.arrayContaining(['never-calls', 'uncaught-exception']),
      );
      expect(utfcpp.reference.map(({ name }) => name)).toContain('utf8::unchecked::next');
    },
  },
};
