import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { renderMarkdown } from '../../src/report/markdown.js';
import { code, prose } from '../../src/report/markdown-text.js';
import type { Report } from '../../src/report/schema.js';
import { ACTIVE_TEXT, campaign, filledWith, gate, hostile, RAW, report, SPELLED_OUT, withScript } from './reports.js';

const parser = new MarkdownIt({ html: true, linkify: true });

const tokensOf = (markdown: string) => parser.parse(markdown, {}).flatMap((token) => token.children ?? [token]);

const textOf = (markdown: string, ...types: string[]): string =>
  tokensOf(markdown)
    .filter((token) => types.includes(token.type))
    .map((token) => token.content)
    .join('');

const structureOf = (shown: Report): string[] =>
  tokensOf(renderMarkdown(shown))
    .map((token) => token.type)
    .filter((type) => type !== 'text' && type !== 'code_inline');

test('starts with the verdict, and draws trees in a code block', () => {
  const markdown = renderMarkdown(campaign);
  expect(markdown).toMatch(/^## difftest hasher: ✗ 3 new causes \(plus 1 accepted\)\n/);
  expect(textOf(markdown, 'fence')).toMatch(/- └── a -> b +\+ └── a -> c/);
});

test('has the steps ready to paste, or the script where there are none', () => {
  const script = '#!/usr/bin/env bash\necho "```"\n';
  const withSteps = withScript(script);
  expect(textOf(renderMarkdown(withSteps), 'fence')).toContain(withSteps.findings[0].steps.join('\n'));
  expect(renderMarkdown(withSteps)).not.toContain('#!');
  expect(textOf(renderMarkdown(withScript(script, { steps: undefined })), 'fence')).toContain(script);
});

test('an interrupted run has no verdict', () => {
  expect(renderMarkdown(report({ status: 'interrupted' }))).toMatch(/^## .*no verdict: interrupted/);
});

test('a gate has its tables and no trees', () => {
  expect(parser.render(renderMarkdown(gate))).toMatch(/<td>asan<\/td>.*<th>extracted<\/th>/s);
  expect(renderMarkdown(gate)).not.toContain('tree');
});

test('hostile text adds no structure, and mentions nobody', () => {
  const markdown = renderMarkdown(hostile);
  expect(structureOf(hostile)).toEqual(structureOf(filledWith('two\nlines')));
  expect(markdown).not.toMatch(RAW);
  expect(textOf(markdown, 'text')).not.toMatch(/[@#$<`]|:smile:|example/);
  expect(textOf(markdown, 'text', 'code_inline')).toContain(`${ACTIVE_TEXT} ${SPELLED_OUT}`);
});

const punctuation = fc.string({ unit: fc.constantFrom(...'`*_~[]()<>&|\\!#-+=.:/"\' a1', 'www', '    ') });

test('any text comes back from the parser as it went in', () => {
  fc.assert(
    fc.property(punctuation, (text) => {
      expect(textOf(`- ${prose(text)}`, 'text', 'code_inline')).toBe(text.trim());
      expect(textOf(`a ${code(text)}`, 'code_inline')).toBe(text);
    }),
    { numRuns: 5000, seed: 1 },
  );
});

test('any text stays in its table cell', () => {
  fc.assert(
    fc.property(punctuation, (text) => {
      const tables = [{ title: 'Table', columns: ['a', 'b'], rows: [[text, 'end']] }];
      expect(textOf(renderMarkdown(report({ tables })), 'text', 'code_inline')).toContain(`Tableab${text.trim()}end`);
    }),
    { numRuns: 1000, seed: 1 },
  );
});
