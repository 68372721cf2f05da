import { existsSync, mkdirSync, readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { difftest } from '../support/difftest.js';
import { scratch } from '../support/scratch.js';

function folderOfMistakes() {
  const cwd = scratch();
  const files = {
    'broken.cpp': 'int main() { oops }',
    'cut.json': '{"schema": 1, "kind": "has',
    'newer.json': '{"schema": 99}',
    'deep.json': `{"targets": ${'['.repeat(100_000)}`,
    'deep-whole.json': `{"schema": 1, "tree": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`,
    'twice.json': '{"targets": {"one": {"kind": "hasher"},\n"one": {"kind": "hasher"}}}',
    'other.json': '{"schema": 1}',
    'huge.json': '',
    'big/file': '',
    'not-executable': '#!/bin/sh',
    'typo.json': '{"targets": {"one": {"kind": "hasher", "tres": 5}}}',
    'zero.json': '{"targets": {"one": {"kind": "hasher", "trees": 0}}}',
    'alien.json': '{"targets": {"one": {"kind": "lister", "pack": "tar"}}}',
    'syntax.json': '{\n"targets": {\n"one" {}}}',
  };
  mkdirSync(join(cwd, 'big'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  for (const name of ['huge.json', 'big/file']) truncateSync(join(cwd, name), 2 ** 33);
  return cwd;
}

test.each([
  [[], /name a command/],
  [['hashr'], /Did you mean hasher\?/],
  [['hasher', '--tress', 5], /unknown option --tress\. Did you mean --trees\?/],
  [['hasher', '--tool', 'sha256sum', 'x'], /needs quotes/],
  [['hasher', '--profile', 'deap'], /Did you mean deep\?/],
  [['hasher', '--without', 'symlinks'], /Did you mean symlink\?/],
  [['hasher', '--ignore', 'mtimes'], /Did you mean mtime\?/],
  [['hasher', '--require', 'exec'], /Did you mean exec-bit\?/],
  [['hasher', '--oracle', 'referense'], /Did you mean reference\?/],
  [['hasher', '--trees', 0], /--trees takes a whole number of 1 or more/],
  [['hasher', '--trees', -5], /--trees takes a whole number of 1 or more/],
  [['hasher', '--trees', '1e3'], /--trees takes a whole number/],
  [['hasher', '--trees'], /trees/],
  [['hasher', '--jobs', 0], /--jobs takes/],
  [['hasher', '--time', '0s'], /--time takes a time/],
  [['hasher', '--shard', '0/2', '--seed', 1], /I from 1 to N/],
  [['hasher', '--shard', '1/2'], /needs --seed/],
  [['hasher', '--shard', '3/3', '--seed', 1, '--trees', 2], /more shards than trees/],
  [['hasher', '--tool', 'no-such-program'], /not found\. Install it/],
  [['hasher', '--tool', './not-executable'], /chmod \+x/],
  [['hasher', '--tool', 'sha256sum {dir}'], /\{dir\}.*takes \{tree\}/],
  [['hasher', '--tool', 'sha256sum'], /exit status 1.*Is a directory/s],
  [['hasher', '--tool', 'x', '--source', 'broken.cpp'], /not both/],
  [['hasher', '--source', 'broken.cpp'], /does not compile.*oops/s],
  [['hasher', '--source', 'missing.cpp'], /no such file/],
  [['hasher', '--source', 'broken.cpp/a.cpp'], /no such file/],
  [['matrix', 'broken.cpp', '-Ibroken.cpp/a'], /no such folder/],
  [['report', '--results', 'broken.cpp/a'], /no run in/],
  [['hasher', '--export', 'no/such/report.html'], /create it first/],
  [['hasher', '--export', 'report.pdf'], /\.json, \.md, \.html or \.xml/],
  [['hasher', '--results', 'broken.cpp/results'], /Choose another folder with --results/],
  [['hasher', '--workdir', 'missing'], /Name a folder that you can write to/],
  [['hasher', '--from', 'missing'], /no such file/],
  [['hasher', '--from', 'big'], /limit of 256 MiB/],
  [['hasher', '--baseline', 'missing.json'], /--update-baseline/],
  [['copier'], /needs --tool CMD/],
  [['copier', '--tool', 'cp -a {tree}'], /lacks \{out\}/],
  [['archiver', '--pack', 'true'], /needs --unpack CMD/],
  [['replay', 'cut.json'], /cut short/],
  [['replay', 'newer.json'], /Upgrade difftest/],
  [['replay', 'other.json'], /not a saved case: kind/],
  [['replay', 'huge.json'], /limit of 64 MiB/],
  [['replay', 'findings/hang.txt'], /run the Replay line/],
  [['replay', 'big'], /Give a finding's id, or a file in a run's findings folder/],
  [['hasher', '--tool', 'cp {tree} {out}'], /\{out\} is for copier, /],
  [['compare', '--tool', 'rm {flags} {paths}', '--oracle', 'rm {paths}'], /--oracle has not/],
  [['replay', 12345], /no campaign in results/],
  [['report'], /no run in results/],
  [['generate', '--out', 'big'], /not empty/],
  [['hash', 'missing'], /No such file/],
  [['run'], /no difftest\.config\.json/],
  [['run', '--config', 'typo.json'], /targets\.one\.tres: no such key\. Did you mean trees\?/],
  [['run', '--config', 'zero.json'], /targets\.one\.trees: takes a whole number/],
  [['run', '--config', 'alien.json'], /targets\.one\.pack: a lister has no such setting/],
  [['run', '--config', 'twice.json'], /line 2: the key "one" is repeated/],
  [['run', '--config', 'deep.json'], /nested more than 100 deep/],
  [['hasher', '--baseline', 'deep.json'], /nested more than 100 deep/],
  [['replay', 'deep-whole.json'], /nested more than 100 deep/],
  [['merge', 'deep-whole.json'], /nested more than 100 deep/],
  [['run', '--config', 'syntax.json'], /line 3: colon expected/],
])('difftest %j exits 2 and says %s', async (args, message) => {
  const { status, stdout, stderr, cwd } = await difftest(args, { cwd: folderOfMistakes() });
  expect([status, stdout, stderr]).toEqual([2, '', expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(existsSync(join(cwd, 'results')) ? readdirSync(join(cwd, 'results')) : []).toEqual([]);
});
