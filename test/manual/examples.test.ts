import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { project } from '../support/scratch.js';
import { OUTCOMES } from './outcomes.js';
import { blocksOf, checkout, runCommandsOf, tokensOf } from './page.js';

// Blocks marked `sh` and `ts` are run. One marked `bash` needs what a test cannot have, such as other machines.

const pages = ['README.md', ...readdirSync(join(project, 'docs')).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
);
describe.each(pages)('%s', (page) => {
  const blocks = (language) => blocksOf(page, language);

  if (blocks('sh').length > 0 && !OUTCOMES[page])
    test('its commands run as written', async () => {
      await runCommandsOf(page);
    });

  if (blocks('ts').length > 0)
    test('its programs type-check and run', async () => {
      const options = checkout();
      const names = blocks('ts').map((block, index) => {
        writeFileSync(join(options.cwd, `${index}.ts`), block);
        return `${index}.ts`;
      });
      const compiled = await execa(
        join(project, 'node_modules/.bin/tsc'),
        ['--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node', '--skipLibCheck', ...names],
        options,
      );
      expect(compiled.exitCode, compiled.all).toBe(0);
      for (const name of names) {
        const { exitCode, all } = await execa(process.execPath, [name.replace(/ts$/, 'js')], options);
        expect(exitCode, all).toBe(0);
      }
    });

  test('its links lead somewhere', () => {
    const links = tokensOf(page)
      .flatMap(({ children }) => children ?? [])
      .map((token) => token.attrGet('href') ?? token.attrGet('src'));
    const local = links
      .filter((link) => link && !/^(https?:|#)/.test(link))
      .map((link) => join(project, page, '..', link.split('#')[0]));
    expect(local.filter((path) => !existsSync(path))).toEqual([]);
  });
});
