import { beforeAll, describe, expect, test } from 'vitest';
import { compiler } from '../native/compile.js';
import { awkwardFiles, awkwardLinks, shell } from '../oracles/shell.js';
import { lacks } from '../support/needs.js';

const TIMED_OUT = 124;
const awkward = `${awkwardFiles} ${awkwardLinks} mkfifo t/pipe;`;

/** For each bug, in the order of `--list`, commands that make a tree which shows it. */
const witnesses = {
  order: 'touch q c x a m z b k',
  follow: 'ln -s b a',
  mtime: 'touch a',
  inode: 'touch a',
  rootpath: ':',
  pathsort: 'mkdir a; touch a/b a.b',
  signedsort: "touch a $'\\xff'",
  hidden: 'touch .a',
  basename: 'mkdir a; touch a/b',
  firstblock: 'truncate -s 65537 a',
  nulcontent: "printf 'a\\0b' >a",
  emptyfile: 'touch a',
  dedupe: 'touch a b',
  depth: 'mkdir -p 1/2/3/4/5/6/7/8/9; touch 1/2/3/4/5/6/7/8/9/a',
  newline: "touch $'\\n'",
  colon: 'ln -s c a:b',
  linkbuffer: 'ln -s "$(printf %257s)" a',
  recordbuffer: 'd=$(printf %0250d/ 1 2 3 4); mkdir -p $d; touch $d/a',
  chunktail: 'truncate -s 1048577 a',
  eofbyte: "printf 'a\\xff' >a",
  shapadding: 'printf %55s >a',
  lossyname: "touch $'\\xff'",
  crlf: "printf '\\r\\n' >a",
  bom: "printf '\\xef\\xbb\\xbf' >a",
  backslash: "touch 'a\\b'",
  utf16sort: "touch $'\\xef\\xbc\\xa1' $'\\xf0\\x9f\\x98\\x80'",
  casesort: 'touch a B',
  intkeys: 'touch 9 10',
  dotdot: 'touch ..a',
  vendored: 'mkdir node_modules; touch node_modules/a',
  protokey: 'touch constructor',
  globdir: "mkdir '[a]'; touch '[a]/b'",
  cleantarget: 'ln -s ./b a',
  dirlink: 'ln -s . a',
  visited: 'touch a; ln a b',
  dirtime: 'mkdir a',
  holes: 'truncate -s 1M a',
  rootslash: 'touch a',
  locale: "touch $'\\xc3\\xa9'",
  readwrite: 'touch a; chmod 444 a',
  fdleak: 'touch {1..300}',
  onebatch: 'touch {1..1001}',
  format: 'touch %%',
  statcache: 'mkdir d; echo x >a; echo y >d/a; touch -r a d/a',
  fifo: 'mkfifo a',
  emptydir: 'mkdir a',
};

describe.skipIf(lacks('g++'))('specimens', () => {
  const compile = compiler();
  const built = {};
  const shellWith = (...names: string[]) => shell(...names.map((name) => built[name]));

  beforeAll(async () => {
    built.hasher = await compile('test/specimens/hasher.cpp');
    for (const name of ['first', 'second', 'third']) built[name] = await compile(`native/drafts/${name}.cpp`);
  });

  test('the third draft, and the hasher with no bug, give the reference digest', () => {
    const { run } = shellWith('third', 'hasher');
    const digest = run(`${awkward} for n in {50..130}; do printf "%$n"s >t/$n; done; reference.sh t`);
    expect(run('third t; third t/; hasher none t; hasher none t/')).toBe(digest.repeat(4));
  });

  test('the second draft is wrong in its order alone', () => {
    const { run } = shellWith('second', 'hasher');
    expect(run(`${awkward} second t`)).toBe(run('hasher pathsort t'));
    expect(run('second t')).not.toBe(run('reference.sh t'));
  });

  test('the first draft misses a new target, sees a new mtime, and survives an awkward tree', () => {
    const { run } = shellWith('first');
    const before = run('echo x >a; cp -p a b; ln -s ../a t/link; first t');
    expect(run('ln -sf ../b t/link; first t')).toBe(before);
    expect(run('touch -d 2001-01-01 b; first t')).not.toBe(before);
    expect(run(`${awkward} first t`)).toMatch(/^[0-9a-f]{64}\n$/);
  });

  test('the hasher lists its bugs, and refuses any other', () => {
    const { attempt, run } = shellWith('hasher');
    expect(run('hasher --list')).toBe(`${Object.keys(witnesses).join(' ')}\n`);
    expect(attempt('hasher order,misspelt t').status).toBe(2);
  });

  test.each(Object.entries(witnesses))('the bug %s shows on a readable tree', (bug, make) => {
    const { attempt, run } = shellWith('hasher');
    const digest = run(`(cd t; ${make}); reference.sh t`);
    const hash = (bugs: string, seconds: number) =>
      attempt(`ulimit -c 0; LC_ALL=C timeout ${seconds} hasher ${bugs} t/`);
    expect(hash('none', 60).stdout).toBe(digest);
    // Only the bug that hangs may run into the time limit, which would otherwise pass for any bug.
    const hangs = bug === 'fifo';
    const { status, stdout } = hash(bug, hangs ? 1 : 60);
    expect(stdout).not.toBe(digest);
    expect(status === TIMED_OUT).toBe(hangs);
  });
});
