import { execFileSync, type SpawnSyncOptions, spawnSync } from 'node:child_process';
import { chmodSync, linkSync, mkdirSync, symlinkSync, truncateSync } from 'node:fs';
import { constants } from 'node:os';
import { beforeAll, describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { compiler } from './compile.js';
import { busyEntries, digestOf, type Entries, noise, unprivileged, write, writeChain } from './trees.js';

const compile = compiler();
let hasher: string;
let faults: string;
let nthCall: string;

beforeAll(async () => {
  [hasher, faults, nthCall] = await Promise.all([
    compile('native/hasher/main.cpp', ['-O2']),
    compile('test/native/faults.cpp', ['-shared', '-fPIC']),
    compile('test/native/nth_call.cpp', ['-shared', '-fPIC']),
  ]);
});

function spawn(program: string, args: string[], options: SpawnSyncOptions = {}) {
  const { status, stdout, stderr } = spawnSync(program, args, { timeout: 60_000, ...options, encoding: 'utf8' });
  return { status, stdout, stderr };
}

const hash = (...args: string[]) => spawn(hasher, args);
const hashAfter = (setup: string, ...args: string[]) => spawn('sh', ['-c', `${setup}; exec "$@"`, '', hasher, ...args]);
const hashWithFault = (fault: string, ...args: string[]) =>
  spawn(hasher, args, { env: { LD_PRELOAD: faults, FAULT: fault } });

const success = (entries: Entries, stderr = '') => ({ status: 0, stdout: `${digestOf(entries)}\n`, stderr });
const failure = (message: string, before = '') => ({ status: 1, stdout: '', stderr: `${before}dirhash: ${message}\n` });
const files = (names: string[]) => Object.fromEntries(names.map((name) => [name, name]));
const sized = (sizes: number[]) => Object.fromEntries(sizes.map((size) => [`f${size}`, noise(size)]));
const range = (from: number, count: number) => Array.from({ length: count }, (_, i) => from + i);

describe('the digest', () => {
  test.each<[string, Entries]>([
    ['an empty tree', {}],
    ['paths in unsigned byte order', files(['a.b', 'a/b', 'a0', 'a-/x', 'A', 'b\x7f', 'b\x80', 'b', '.a', '...'])],
    ['every byte in a name', files(range(1, 255).map((byte) => `x${String.fromCharCode(byte)}y`))],
    ['the longest names', files([`${'d'.repeat(255)}/${'f'.repeat(255)}`])],
    ['colons and backslashes in links', { 'a:b': { target: 'c' }, a: { target: 'b:c' }, 'd\\:/e': { target: '\\' } }],
    ['links that loop or leave', { 'd/f': '', up: { target: '..' }, self: { target: 'self' }, dir: { target: 'd' } }],
    ['untidy targets', { a: { target: 'x\n\n' }, b: { target: './/x/' }, c: { target: '\xff' } }],
    ['long targets', Object.fromEntries([255, 256, 257, 512, 4095].map((n) => [`l${n}`, { target: 't'.repeat(n) }]))],
    ['every size around a block', sized(range(0, 200))],
    ['sizes around the read buffer', sized([...range(65_536 - 66, 70), 131_071, 131_072, 131_073])],
  ])('covers %s', (_, entries) => {
    const root = write(entries);
    expect(hash(root)).toEqual(success(entries));
    expect(hash('--portable', root)).toEqual(success(entries));
  });

  test('has no record for a directory or a FIFO, and does not wait for a writer', () => {
    const root = write({ a: 'x' });
    mkdirSync(`${root}/empty/inner`, { recursive: true });
    execFileSync('mkfifo', [`${root}/fifo`]);
    expect(hash(root)).toEqual(success({ a: 'x' }));
  });

  test('is the same through a symlink to the root, a trailing slash or a name like an option', () => {
    const parent = write({ '-tree/a': 'x' });
    symlinkSync('-tree', `${parent}/link`);
    for (const root of ['link', 'link/', './-tree//', '-tree']) {
      expect(spawn(hasher, ['--', root], { cwd: parent })).toEqual(success({ a: 'x' }));
    }
  });

  test('is the same on any number of threads', () => {
    const entries = busyEntries();
    const root = write(entries);
    for (const threads of ['1', '2', '5', '1000']) expect(hash('--threads', threads, root)).toEqual(success(entries));
  });
});

describe('limits', () => {
  test('paths may pass PATH_MAX', () => {
    const { root, entries } = writeChain('n'.repeat(250), 40, 1, { a: 'before', 'o/p': '', z: { target: 'after' } });
    expect(hash(root)).toEqual(success(entries));
  });

  test('every level of a tree is reached, however few of its ancestors can be held', () => {
    const { root, entries } = writeChain('d', 100, 1, { a: 'before', 'e/l': { target: 'x' }, z: 'after' });
    for (const limit of [9, 13, 40, 1000]) expect(hashAfter(`ulimit -n ${limit}`, root)).toEqual(success(entries));
  });

  test('a very deep tree needs 16 descriptors and a small stack', () => {
    const { root, entries } = writeChain('d', 5000, 125, { a: 'before', z: 'after' });
    expect(hashAfter('ulimit -n 16; ulimit -s 128', '--threads', '8', root)).toEqual(success(entries));
  });

  test('threads make do with the descriptors that are left', () => {
    const entries = busyEntries();
    const root = write(entries);
    const inherited = 'exec 3</dev/null 4<&3 5<&3 6<&3';
    for (const setup of ['ulimit -n 9', 'ulimit -n 16', `${inherited}; ulimit -n 16`, 'ulimit -n 30']) {
      expect(hashAfter(setup, '--threads', '32', root)).toEqual(success(entries));
    }
  });

  test('a file larger than the memory allowed is streamed', () => {
    const size = 64 << 20;
    const root = write({ sparse: '' });
    truncateSync(`${root}/sparse`, size);
    expect(hashAfter('ulimit -v 32768', root)).toEqual(success({ sparse: '\0'.repeat(size) }));
  });

  test('the walk waits for a slow file when every job is in use', () => {
    const size = 128 << 20;
    const root = write({ a: '', b: 'x' });
    truncateSync(`${root}/a`, size);
    // Paths this long fill a batch with fifteen records.
    const folder = `c${`/${'d'.repeat(255)}`.repeat(13)}`;
    const entries: Entries = { a: '\0'.repeat(size), b: 'x' };
    mkdirSync(`${root}/${folder}`, { recursive: true });
    for (const i of range(0, 3000)) {
      linkSync(`${root}/b`, `${root}/${folder}/${i}`);
      entries[`${folder}/${i}`] = 'x';
    }
    expect(hash('--threads', '3', root)).toEqual(success(entries));
  });

  test('a small tree starts no thread, and a large one survives getting none', () => {
    const small = sized(range(1000, 40));
    expect(hashWithFault('no-threads', '--threads', '4', write(small))).toEqual(success(small));
    const large = busyEntries(500);
    expect(hashWithFault('no-threads', '--threads', '4', write(large))).toEqual(success(large, 'injected\n'));
  });
});

describe('a file system that misleads', () => {
  test.each([
    ...['types-unknown', 'types-file', 'types-directory', 'types-symlink', 'types-fifo'],
    ...['sizes-zero', 'sizes-halved', 'sizes-larger', 'inodes-unstable', 'reads-short', 'reads-interrupted'],
  ])('changes nothing by %s', (fault) => {
    const entries = { ...sized([0, 1, 64, 1000, 131_072]), 'a.b': '', 'a/b/c': 'x', 'a/l': { target: 'b' } };
    const root = write(entries);
    execFileSync('mkfifo', [`${root}/fifo`]);
    expect(hashWithFault(fault, root)).toEqual(success(entries, 'injected\n'));
  });

  test.each<[string, Entries]>([
    ['fifo', { a: 'x' }],
    ['symlink', { a: 'x', victim: { target: 'a' } }],
  ])('a file swapped for a %s after the listing counts as what it became', (type, after) => {
    expect(hashWithFault(`swap-for-${type}`, write({ a: 'x', victim: 'y' }))).toEqual(success(after, 'injected\n'));
  });

  test.each([
    ['vanish', 'open', '/victim', 'No such file or directory'],
    ['read-error', 'read', '/victim', 'Input/output error'],
    ['list-error', 'list', '', 'Input/output error'],
  ])('gives an error on %s', (fault, operation, path, reason) => {
    const root = write({ victim: 'x' });
    expect(hashWithFault(fault, root)).toEqual(
      failure(`cannot ${operation} '${root}${path}': ${reason}`, 'injected\n'),
    );
  });
});

describe('at any one call', () => {
  const entries = { 'a/b/c/f': 'x', 'a/b/g': noise(70_000), 'a/d/f': 'y', 'a/l': { target: 'b' }, z: '' };

  /** The distinct ways in which the hasher ends, as "STATUS OUTPUT", with the fault at each of its calls in turn. */
  function endings(fault: (decoy: string) => Record<string, string>) {
    const cwd = scratch();
    write(entries, `${cwd}/tree`);
    // The decoy has the names that the hasher could ask for, from whichever directory it stands for.
    write(files(['f', 'g', 'c/f', 'b/g', 'b/c/f', 'd/f']), `${cwd}/decoy`);
    const everyCall = `at=1
      while output=$(AT=$at LD_PRELOAD=$1 "$0" tree 2>said); echo "$? $output" >ending; read -r word <said; [ "$word" = injected ]
      do cat ending; at=$((at + 1)); done`;
    const env = { PATH: process.env.PATH, ...fault(`${cwd}/decoy`) };
    const { status, stdout } = spawn('sh', ['-c', everyCall, hasher, nthCall], { cwd, env });
    const lines = stdout.split('\n').slice(0, -1);
    expect([status, lines.length > 50]).toEqual([0, true]);
    return { all: [...new Set(lines)].sort(), decoy: `${cwd}/decoy` };
  }

  test.each([
    ['EIO', '0'],
    ['EIO', '1'],
    ['EMFILE', '0'],
    ['EINTR', '0'],
    ['EINTR', '1'],
  ] as const)('%s (from then on: %s) gives an error or the right digest', (error, ONWARD) => {
    const { all } = endings(() => ({ ERRNO: String(constants.errno[error]), ONWARD }));
    expect(all).toEqual([`0 ${digestOf(entries)}`, '1 ']);
  });

  test.each([
    ['a', ''],
    ['a/b', ''],
    ['a/b/c', ''],
    ['a/b/g', '/g'],
  ])('%s swapped for a symlink does not lead to the decoy', (path, inside) => {
    const { all, decoy } = endings((folder) => ({ SWAP: `tree/${path}`, TARGET: folder + inside }));
    const others = Object.entries(entries).filter(([name]) => !`${name}/`.startsWith(`${path}/`));
    const afterwards = { ...Object.fromEntries(others), [path]: { target: decoy + inside } };
    expect(all).toEqual([`0 ${digestOf(entries)}`, `0 ${digestOf(afterwards)}`].sort());
  });
});

describe('errors', () => {
  test.each([
    ['an unreadable file', 'd/f', 0o200, 'open'],
    ['a directory that cannot be listed', 'd', 0o111, 'open'],
    ['a directory that can be listed but not searched', 'd', 0o444, 'search'],
    ['an empty directory that cannot be searched', 'empty', 0o444, 'search'],
    ['a root that cannot be searched', '', 0o444, 'search'],
  ])('%s is one', (_, path, mode, operation) => {
    const root = `${write({ 'd/f': 'x' })}/`;
    mkdirSync(`${root}empty`);
    chmodSync(root + path, mode);
    const expected = failure(`cannot ${operation} '${root}${path}': Permission denied`);
    expect(spawn(hasher, [root], unprivileged)).toEqual(expected);
  });

  test('the first in path order is reported, whatever the threads do', () => {
    const root = write(busyEntries());
    for (const path of ['d3/e3/f3', 'd3/e3/f437', 'd3/e4', 'd4']) chmodSync(`${root}/${path}`, 0);
    for (const threads of range(1, 8)) {
      const run = spawn(hasher, ['--threads', `${threads}`, root], unprivileged);
      expect(run).toEqual(failure(`cannot open '${root}/d3/e3/f3': Permission denied`));
    }
  });

  test('a root must be a directory', () => {
    const root = write({ file: '' });
    execFileSync('mkfifo', [`${root}/fifo`]);
    expect(hash('')).toEqual(failure("cannot open '': No such file or directory"));
    for (const name of ['file', 'fifo']) {
      expect(hash(`${root}/${name}`)).toEqual(failure(`cannot open '${root}/${name}': Not a directory`));
    }
  });

  test('odd bytes in a path are escaped', () => {
    const expected = failure(String.raw`cannot open 'a\x0a\x1b\\\'\xc3\xa9': No such file or directory`);
    expect(spawn(hasher, ["a\n\x1b\\'é"], { cwd: scratch() })).toEqual(expected);
  });

  test('a digest that cannot be written is one', () => {
    const expected = failure('cannot write to standard output: No space left on device');
    expect(hashAfter('exec >/dev/full', scratch())).toEqual(expected);
  });

  test.each(['', 'a b', '--fast a', 'a --threads', '--threads 0 a', '--threads -1 a', '--threads 2x a'])(
    'the call "dirhash %s" gets the usage and status 2',
    (call) => {
      const stderr = expect.stringContaining('usage: dirhash');
      expect(hash(...call.split(' ').filter(Boolean))).toEqual({ status: 2, stdout: '', stderr });
    },
  );
});
