import { join } from 'node:path';
import { expect, test } from 'vitest';
import { directory, file, symlink } from '../../src/tree/tree.js';
import { project } from '../support/scratch.js';
import { tell, verdictsOf } from './stories.js';

// For each sort of finding: the steps are few and show the bug, and repro.sh exits 1 on the tool,
// 0 on a correct one and 2 on one that cannot run.

const REFERENCE = { TOOL: join(project, 'oracles/reference.sh') };
const FIND_AND_SUM = 'cd {tree} && find . -type f -exec sha256sum {} + | sha256sum';
const A = file(1, 'a', '1');
const B = file(2, 'b', '2');
const linesOf = (text) => text.trimEnd().split('\n');
const operand = (slot, entry, more) => ({ slot, entry, ...more });

test('a hasher that disagrees with its oracle', async () => {
  const told = await tell({ kind: 'hasher', tool: FIND_AND_SUM, oracle: 'reference' }, { check: 'oracle', tree: [A] });
  expect(told.steps).toHaveLength(2);
  expect(told.paste()).toContain(told.actual);
  expect(verdictsOf(told, REFERENCE)).toEqual([1, 0, 2]);
});

test('a hasher that gives a twin the same digest', async () => {
  const subject = { check: 'remove', tree: [symlink(1, 'a', 'b')], edit: { name: 'remove', entry: 1 } };
  const told = await tell({ kind: 'hasher', tool: FIND_AND_SUM }, subject);
  const run = '(cd tree && find . -type f -exec sha256sum {} + | sha256sum)';
  expect(told.steps).toEqual(['mkdir tree; ln -s b tree/a', run, 'rm -rf tree/a', run]);
  const [first, second] = linesOf(told.paste());
  expect([first, second]).toEqual([expect.stringMatching(/^\w{64} /), first]);
  expect(verdictsOf(told, REFERENCE)).toEqual([1, 0, 2]);
});

test('a hasher that depends on the order of a listing', async () => {
  const subject = { check: 'together', tree: [A, B], conditions: { order: 1 } };
  const told = await tell({ kind: 'hasher', tool: FIND_AND_SUM }, subject);
  expect(new Set(told.paste().match(/^\w{64} /gm)).size).toBe(2);
  expect(verdictsOf(told, REFERENCE)).toEqual([1, 0, 2]);
});

test.each([
  ['the working directory', 'pwd', { cwd: true }],
  ['the time zone', 'date +%Z', { timezone: 'JST-9' }],
])('a hasher that depends on %s', async (_, leak, conditions) => {
  const told = await tell(
    { kind: 'hasher', tool: `{ ls {tree}; ${leak}; } | sha256sum` },
    { check: 'together', tree: [A], conditions },
  );
  expect(new Set(told.paste().match(/^\w{64} /gm)).size).toBe(2);
  expect(verdictsOf(told, REFERENCE)).toEqual([1, 0, 2]);
});

test('a copier that follows a link out of the tree', async () => {
  const told = await tell({ kind: 'copier', tool: 'cp -rL' }, { tree: [symlink(1, 'a', '../decoy/file')] });
  expect(told.steps.slice(-3)).toEqual([
    expect.stringContaining('ln -s ../decoy/file tree/a'),
    'cp -rL tree out',
    'ls -ld out/a',
  ]);
  expect(told.steps.join()).not.toMatch(/inner|same/);
  expect(told.paste()).toMatch(/^-rw.* out\/a$/m);
  expect(verdictsOf(told, { TOOL: 'cp -a' })).toEqual([1, 0, 2]);
});

test('an archiver that loses a name that is not UTF-8', async () => {
  const tool = { pack: 'cd {tree} && tar -cf {archive} --exclude="?[!a-z]" .', unpack: 'tar -C {out} -xpf {archive}' };
  const told = await tell({ kind: 'archiver', ...tool }, { tree: [file(1, 'a\xff', '1')] });
  expect(told.steps).toEqual([
    "mkdir tree out pack; printf 1 >$'tree/a\\377'",
    '(cd tree && tar -cf ../pack/archive --exclude="?[!a-z]" .)',
    'tar -C out -xpf pack/archive',
    "ls -d $'out/a\\377'",
  ]);
  expect(told.paste()).toContain('No such file');
  expect(verdictsOf(told, { PACK: 'tar -C {tree} -cf {archive} .' })).toEqual([1, 0, 2]);
});

test('a lister that does not descend', async () => {
  const told = await tell({ kind: 'lister', tool: 'ls -A' }, { tree: [directory(1, 'a'), file(2, 'a/b', '')] });
  expect(told.steps).toEqual(['mkdir -p tree/a; touch tree/a/b', 'ls -A tree']);
  expect(told.paste()).toBe('a\n');
  expect(verdictsOf(told, { TOOL: 'find {tree} -mindepth 1' })).toEqual([1, 0, 2]);
});

test('a duplicate finder that compares one byte', async () => {
  const tool = (digest) =>
    `cd {tree} && for f in *; do [ -f "$f" ] && echo "$(${digest} <"$f" | md5sum)$f"; done | sort | uniq -w32 --all-repeated=separate | cut -c36-`;
  const told = await tell({ kind: 'dupes', tool: tool('head -c1') }, { tree: [A, file(2, 'b', '12')] });
  expect(told.paste()).toBe('a\nb\n');
  expect(verdictsOf(told, { TOOL: tool('cat') })).toEqual([1, 0, 2]);
});

test('a command that drops a flag', async () => {
  const oracle = 'cp {flags} {paths} {path}';
  const told = await tell(
    { kind: 'compare', tool: 'sh -c \'shift; cp "$@"\' - {flags} {paths} {path}', oracle, flags: ['-b'] },
    { tree: [A, B], flags: ['-b'], operands: [operand('paths', 1), operand('path', 2)] },
  );
  expect(told.steps).toEqual([
    'cd "$(mktemp -d)"',
    'printf 2 >b; printf 1 >a',
    'sh -c \'shift; cp "$@"\' - -b a b  # the oracle: cp -b a b',
    "ls -d 'b~'",
  ]);
  expect(told.paste()).toContain('No such file');
  expect(verdictsOf(told, { TOOL: oracle })).toEqual([1, 0, 2]);
});

test('a command that succeeds where the oracle fails, with two operands of one name', async () => {
  const oracle = 'ln {path} {path}';
  const told = await tell(
    { kind: 'compare', tool: 'cp -r {path} {path}', oracle },
    { tree: [directory(1, 'a')], operands: [operand('path', 1), operand('path-2', 0, { tail: 'n', start: '../' })] },
  );
  expect(told.steps[0]).toBe('cd "$(mktemp -d)"; mkdir tree; cd tree');
  expect(told.paste()).toBe('0\n');
  expect(verdictsOf(told, { TOOL: oracle })).toEqual([1, 0, 2]);
});

test('a command that matches a pattern differently', async () => {
  const oracle = 'find . -name {glob}';
  const patterns = [{ slot: 'glob', entry: 1, forms: ['other-case'] }];
  const told = await tell({ kind: 'compare', tool: 'find . -iname {glob}', oracle }, { tree: [A], patterns });
  expect(told.steps.at(-1)).toBe('find . -iname A  # the oracle: find . -name A');
  expect(told.paste()).toBe('./a\n');
  expect(verdictsOf(told, { TOOL: oracle })).toEqual([1, 0, 2]);
  expect(told.repro({ ORACLE: 'no-such-program {glob} | cat' }).status).toBe(2);
});

test('a syncer that misses a file replaced by an older one', async () => {
  const history = [[{ op: 'edit', entry: 1, how: 'rewrite', time: 'older' }]];
  const told = await tell({ kind: 'syncer', tool: 'cp -au {tree}/. {out}' }, { tree: [A], history });
  expect(told.steps).toEqual([
    'mkdir tree out; printf 1 >tree/a',
    'cp -au tree/. out',
    expect.stringMatching(/^printf 24 >tree\/a; touch -hmd @\d+ tree\/a$/),
    'cp -au tree/. out',
    'cat out/a',
  ]);
  expect(told.paste()).toBe('1');
  expect(verdictsOf(told, { TOOL: 'cp -a {tree}/. {out}' })).toEqual([1, 0, 2]);
});

test('a backup that harms an earlier one, after --init', async () => {
  const tool = {
    init: 'mkdir {state}/all',
    save: 'cp -dpRT --no-preserve=links {tree} {state}/all && cp -al {state}/all {state}/{number}',
    restore: 'cp -a {state}/{number}/. {out}',
  };
  const told = await tell(
    { kind: 'backup', ...tool },
    { tree: [A], history: [[{ op: 'edit', entry: 1, how: 'append' }]] },
  );
  expect(told.steps.filter((line) => line.endsWith(' out'))).toEqual(['cp -a state/1/. out']);
  expect(told.steps).toContain('mkdir state/all');
  expect(told.paste()).toBe('14');
  expect(verdictsOf(told, { SAVE: 'cp -a {tree} {state}/{number}' })).toEqual([1, 0, 2]);
});

test('a mover that leaves dotfiles behind, across devices', async () => {
  const tool = 'mkdir {out} && cd {tree} && for f in *; do [ ! -e "$f" ] || mv "$f" {out}; done; rm -r {tree}';
  const subject = { tree: [file(1, '.a', '1')], conditions: { 'other-device': true } };
  const told = await tell({ kind: 'mover', tool }, subject);
  expect([told.dataLoss, told.paste()]).toEqual([
    true,
    expect.stringMatching(/^ls: .*out\/\.a': No such file[^\n]*\n$/),
  ]);
  expect(verdictsOf(told, { TOOL: 'mv' })).toEqual([1, 0, 2]);
});

test('a tool that reads its standard input to the end', async () => {
  const tool = 'find {tree} -mindepth 1; [ ! -e {tree}/z ] || cat >/dev/null';
  const told = await tell({ kind: 'lister', tool }, { tree: [file(1, 'z', '')] });
  expect(verdictsOf(told, { TOOL: 'find {tree} -mindepth 1' })).toEqual([1, 0, 2]);
});

test('a name that reaches a shell is the bug, and not a program that is missing', async () => {
  const tool = 'find {tree} -mindepth 1 | while read -r path; do sh -c "echo $path"; done';
  const told = await tell({ kind: 'lister', tool }, { tree: [file(1, 'a;no-such-program', '')] });
  expect(verdictsOf(told, { TOOL: 'find {tree} -mindepth 1' })).toEqual([1, 0, 2]);
});
