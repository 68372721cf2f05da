import { realpathSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Box } from '../../src/host/box.js';
import type { Call } from '../../src/host/calls.js';
import type { Outcome } from '../../src/host/outcome.js';
import type { Step } from '../../src/tree/steps.js';
import { build, inBox, lacksNamespaces, makeDecoy, publicCopy, SETUPS, script, shell } from './setups.js';

const specimen = await build('specimen');
const staticSpecimen = await build('specimen', ['-static']);

const TREE: Step[] = [
  { op: 'mkdir', path: 'tree' },
  { op: 'mkdir', path: 'tree/d' },
  { op: 'write', path: 'tree/d/a', data: 'content' },
  { op: 'symlink', path: 'tree/link', target: 'd' },
  { op: 'mkdir', path: 'out' },
];

function traced(box: Box, line: string): Promise<Outcome> {
  box.clear();
  box.apply(TREE);
  return shell(box, line, { trace: true });
}

const spell = ({ call, path, from, type, writes }: Call): string =>
  [call, from && `${from} ->`, path, type, writes && 'w'].filter(Boolean).join(' ');

const callsOf = ({ trace }: Outcome): string[] => trace?.calls.map(spell) ?? [];

describe.each(SETUPS)('under %s', (_, setup) => {
  test("a static and a dynamic program's calls are recorded in order", () =>
    inBox(setup, async (box) => {
      expect(await box.whyNoTracing()).toBeUndefined();
      for (const program of [staticSpecimen, specimen]) {
        const outcome = await traced(box, `${publicCopy(program)} close-twice tree/d/a`);
        expect(callsOf(outcome)).toEqual(['open tree/d/a file w', 'close tree/d/a file w']);
        expect(outcome.trace?.calls.map(({ syscall }) => syscall)).toEqual(['openat', 'close']);
      }
    }));

  test('every process of a pipeline is followed, also on descriptors 0 and 1', () =>
    inBox(setup, async (box) => {
      const outcome = await traced(box, 'tr a-z A-Z <tree/d/a | tr C K >out/b; cat out/b');
      expect(outcome).toMatchObject({ code: 0, stdout: 'KONTENT', changed: false });
      expect(callsOf(outcome)).toEqual(
        expect.arrayContaining(['read tree/d/a file', 'open out/b missing w', 'write out/b file']),
      );
    }));

  test('signals, stops and limits work as they do untraced', () =>
    inBox(setup, async (box) => {
      const run = (line: string, limits = {}): Promise<Outcome> => shell(box, line, { trace: true, ...limits });
      expect(await run('kill -SEGV $$')).toMatchObject({ end: 'signal', code: 11 });
      expect(await run('trap "echo caught" TRAP; kill -TRAP $$; exit 3')).toMatchObject({
        code: 3,
        stdout: 'caught\n',
      });
      const stopAndGoOn = `(kill -STOP $BASHPID; echo second) &
        until grep -q '^State:.[Tt]' /proc/$!/status && sleep 0.05; do :; done
        echo first; until kill -CONT $! 2>/dev/null; [ ! -e /proc/$! ]; do sleep 0.01; done`;
      expect(await run(stopAndGoOn)).toMatchObject({ code: 0, stdout: 'first\nsecond\n' });
      expect(await run('kill -STOP $$', { timeoutMs: 50 })).toMatchObject({ end: 'timeout' });
      expect(await run('while :; do test -e a; done', { timeoutMs: 50 })).toMatchObject({ end: 'timeout' });
      expect(await run('yes', { outputBytes: 1000 })).toMatchObject({ end: 'flood' });
      expect(await run('cat /dev/zero >out', { diskBytes: 2 ** 20 })).toMatchObject({ end: 'quota' });
      expect(await box.run({ argv: ['/no/such'], trace: true })).toMatchObject({ code: 127 });
      expect(await run('true', { cwd: '/no/such' })).toMatchObject({ code: 127, trace: { calls: [] } });
    }));
});

test('a process that is left behind is traced until it is killed', () =>
  inBox({ confinement: 'none' }, async (box) => {
    const outcome = await traced(box, '(setsid sh -c ": >out/late; exec sleep 60" &)');
    expect(outcome).toMatchObject({ end: 'exit', code: 0, lingered: true });
    expect(callsOf(outcome)).toContain('open out/late missing w');
  }));

test.skipIf(lacksNamespaces)('tracing works in namespaces that have none for processes', () =>
  inBox({ launcher: 'shift; exec "$RUNNER" mounts "$@"' }, async (box) => {
    expect(callsOf(await traced(box, 'cat tree/d/a | cat'))).toContain('open tree/d/a file');
  }),
);

test("the threads behind Node's asynchronous calls are followed", () =>
  inBox({}, async (box) => {
    const program = 'const fs = require("fs/promises"); fs.readFile("tree/d/a").then((a) => fs.writeFile("out/b", a))';
    const outcome = await traced(box, `${process.execPath} -e '${program}'`);
    expect(callsOf(outcome)).toEqual(expect.arrayContaining(['read tree/d/a file', 'write out/b file']));
  }));

test('a program that a second thread starts is followed', () =>
  inBox({}, async (box) => {
    const outcome = await traced(box, `exec ${specimen} from-thread mkdir out/new`);
    expect([outcome.code, callsOf(outcome)]).toEqual([0, ['create out/new missing']]);
  }));

test('each kind of call is recorded, with where its entry really is', () =>
  inBox({}, async (box) => {
    const expected = {
      'test -e tree/link/a': 'stat tree/d/a file',
      'test -e tree/link': 'stat tree/link symlink',
      'test -e tree/link/': 'stat tree/d directory',
      'test -r "$PWD"//tree/./link/../d/.': 'stat tree/d directory',
      'cd tree/link; test -e ../d/no/such': 'stat tree/d/no/such missing',
      'exec 5<tree/d; test -e /proc/self/fd/5/a': 'stat tree/d/a file',
      'exec 5<tree/d/a; chmod 600 /dev/fd/5': 'metadata tree/d/a file',
      'chmod 600 /dev/stdin <tree/d/a': 'metadata tree/d/a file',
      'ln -s ../tree tmp/way; test -e tmp/way/d': 'stat tree/d directory',
      'ls tree/link/': 'list tree/d directory',
      'readlink tree/link': 'readlink tree/link symlink',
      'ln tree/d/a out/hard': 'create out/hard missing',
      'ln -s tree out/soft': 'create out/soft missing',
      'mkfifo out/fifo; rm out/fifo': 'remove out/fifo fifo',
      'mv tree/d/a out/moved': 'rename tree/d/a -> out/moved missing',
      'mv tree/d/a tmp/moved': 'rename tree/d/a -> tree/d/a file',
      ': >tmp/new; mv tmp/new out/new': 'rename out/new missing',
      [`${specimen} transfer sendfile tree/d/a out/b`]: 'copy tree/d/a -> out/b file',
      'cp --reflink=always tree/d/a out/clone': 'copy tree/d/a -> out/clone file',
      'truncate -s 1 tree/d/a': 'truncate tree/d/a file',
      'sync tree/d/a': 'sync tree/d/a file',
      'exec 5>out/gone; rm out/gone; echo >&5': 'write out/gone file',
      'echo >"out/a (deleted)"': 'write out/a (deleted) file',
      ": >out/$'\\xff\\n'": 'open out/\xff\n missing w',
    };
    for (const [line, call] of Object.entries(expected)) expect(callsOf(await traced(box, line)), line).toContain(call);
  }));

test('calls on tmp, on the folder itself and on what is outside are not recorded', () =>
  inBox({}, async (box) => {
    const outcome = await traced(box, `echo >tmp/a; ls . tmp >/dev/null; cat ${makeDecoy()}/file`);
    expect([outcome.stdout, outcome.trace?.calls]).toEqual(['precious', []]);
  }));

test('a path beyond PATH_MAX is recorded whole', () =>
  inBox({}, async (box) => {
    const name = 'n'.repeat(250);
    const outcome = await traced(box, `cd out; for i in {1..18}; do mkdir ${name}; cd ${name}; done; echo >a`);
    const path = `out${`/${name}`.repeat(18)}/a`;
    expect(callsOf(outcome)).toEqual(expect.arrayContaining([`open ${path} missing w`, `write ${path} file`]));
  }));

test('a call on the second device has a leading slash', () =>
  inBox({ secondDevice: true }, async (box) => {
    expect(callsOf(await traced(box, `mkdir ${box.outFolder}/out`))).toEqual(['create /out missing']);
  }));

test('the files that a run executed or read are listed once each', () =>
  inBox({}, async (box) => {
    const [read, written] = [`${makeDecoy()}/file`, `${makeDecoy()}/file`];
    const tool = script(`cat ${read} ${read} /no/such /proc/self/stat /dev/null tree/d/a; echo >>${written}`);
    const loaded = (await traced(box, tool)).trace?.loaded ?? [];
    expect(loaded).toEqual(
      expect.arrayContaining([
        { path: tool, executed: true },
        { path: realpathSync('/bin/sh'), executed: true },
        { path: read, executed: false },
      ]),
    );
    const paths = loaded.map(({ path }) => path);
    expect(paths).toEqual([...new Set(paths)]);
    expect(paths.filter((path) => path === written || /^\/(no|proc|dev)\/|\/tree\//.test(path))).toEqual([]);
  }));

test('a traced program finds no io_uring', () =>
  inBox({}, async (box) => {
    expect((await traced(box, `${specimen} io-uring`)).stdout).toBe('Function not implemented\n');
  }));

test.each([
  ['without-ptrace', /^This machine forbids ptrace \(Operation not permitted\)|^Yama/],
  ['without-prctl', /^This machine forbids seccomp filters/],
  ['without-memory-reads', /does not let difftest read a traced program's memory/],
])('on a machine %s, the box says why it cannot trace, and still runs tools', (restriction, why) =>
  inBox({ confinement: 'none', launcher: `exec ${specimen} ${restriction} "$RUNNER" "$@"` }, async (box) => {
    expect(await box.whyNoTracing()).toMatch(why);
    expect(await shell(box, 'echo fine')).toMatchObject({ code: 0, stdout: 'fine\n' });
  }),
);
