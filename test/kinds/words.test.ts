import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { ids, paths, script } from '../support/tools.js';
import { campaign } from './campaign.js';

const skipping = (pattern) => script(`find "$1" -mindepth 1 -name ${pattern} -prune -o -print0`);

function wordList(content) {
  const path = join(scratch(), 'words');
  writeFileSync(path, content);
  return path;
}

test.each([
  ['a name', "'.nosync'", '.nosync'],
  ['an ending', "'?*.partial'", 'a.partial'],
])('%s that only this tool treats specially is learned from its script', async (_, pattern, name) => {
  const { findings } = await campaign('lister', { tool: skipping(pattern) });
  expect(findings).toMatchObject([{ title: expect.stringContaining(name.replace(/^a/, '')) }]);
  expect(paths(findings[0].tree)).toEqual([name]);
});

test('a word that the tool does not spell out is found only with --words', async () => {
  const tool = skipping(`"$(printf '\\161\\165\\157\\153\\153\\141')"`);
  expect(ids(await campaign('lister', { tool }))).toEqual([]);
  const { findings } = await campaign('lister', { tool, words: wordList('wombat\r\n\r\nquokka\r\n') });
  expect(findings).toMatchObject([{ title: expect.stringContaining('quokka') }]);
});

test.each([
  ['a path', 'a\n../b\n', /line 2 cannot be a file's name/],
  ['bytes that are not UTF-8', Buffer.from([0xff, 0xfe, 0x61]), /not UTF-8/],
])('a list of words with %s in it is a wrong call', async (_, content, message) => {
  await expect(campaign('lister', { tool: 'find {tree}', words: wordList(content) })).rejects.toThrow(message);
});
