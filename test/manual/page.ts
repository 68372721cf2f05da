import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import MarkdownIt from 'markdown-it';
import { expect } from 'vitest';
import { bin } from '../support/difftest.js';
import { buildScratch, project } from '../support/scratch.js';

export const tokensOf = (page) => new MarkdownIt({ html: true }).parse(readFileSync(join(project, page), 'utf8'), {});

export const blocksOf = (page, language) =>
  tokensOf(page)
    .filter(({ type, info }) => type === 'fence' && info === language)
    .map(({ content }) => content);

/** A folder like a checkout, with difftest on the path and importable. */
export function checkout() {
  const cwd = buildScratch('checkout');
  for (const folder of ['bin', 'docs', 'node_modules']) mkdirSync(join(cwd, folder));
  for (const name of ['native', 'oracles', 'test', 'node_modules/fast-check', 'node_modules/@types'])
    symlinkSync(join(project, name), join(cwd, name));
  symlinkSync(project, join(cwd, 'node_modules/difftest'));
  symlinkSync(bin, join(cwd, 'bin/difftest'));
  writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
  return { cwd, env: { PATH: `${join(cwd, 'bin')}:${process.env.PATH}` }, all: true, reject: false };
}

/** Every command must succeed, but for one that is marked as exiting 1. */
const strictly = (block) =>
  `set -e\n${block.replace(/^(.*)# exits 1$/gm, 'status=0; $1 || status=$?; [ $status = 1 ]')}`;

/** Runs the commands of a page in a new checkout. A comment before a block names the file that the block is. */
export async function runCommandsOf(page) {
  const options = checkout();
  const tokens = tokensOf(page);
  tokens.forEach(({ type, content }, index) => {
    const name = type === 'html_block' && /^<!-- (\S+) -->/.exec(content)?.[1];
    if (name) writeFileSync(join(options.cwd, name), tokens[index + 1].content);
  });
  for (const block of blocksOf(page, 'sh')) {
    const { exitCode, all } = await execa('bash', ['-c', strictly(block)], options);
    expect(exitCode, `${block}\n${all}`).toBe(0);
  }
  return options.cwd;
}
