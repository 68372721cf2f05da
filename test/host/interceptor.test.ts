import { statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Box } from '../../src/host/box.js';
import type { Call, CallName, Injection } from '../../src/host/calls.js';
import type { Outcome } from '../../src/host/outcome.js';
import { filled } from '../../src/tree/content.js';
import type { Step } from '../../src/tree/steps.js';
import { scratch } from '../support/scratch.js';
import { build, inBox, lacksNamespaces, publicCopy, SETUPS, shell } from './setups.js';

const specimen = await build('specimen', ['-static']);

const TREE: Step[] = [
  { op: 'mkdir', path: 'tree' },
  { op: 'write', path: 'tree/a', data: 'a'.repeat(100) },
  { op: 'write', path: 'tree/b', data: 'b' },
  { op: 'mkdir', path: 'out' },
];

const first = (call: CallName, path: string) => ({ call, path, occurrence: 1 });
const EIO = { effect: 'error', errno: 'EIO' } as const;

function inject(box: Box, line: string, injection: Injection): Promise<Outcome> {
  box.clear();
  box.apply(TREE);
  return shell(box, line, { inject: injection });
}

const firedCall = ({ trace }: Outcome): Call | undefined => trace?.calls[trace.fired ?? -1];

const namesIn = async (box: Box, path: string): Promise<string[]> =>
  (await box.scan(path))
    .slice(1)
    .map((entry) => entry.path)
    .sort();

describe.each(SETUPS)('under %s', (_, setup) => {
  test('an error takes the place of the call', () =>
    inBox(setup, async (box) => {
      const outcome = await inject(box, 'mkdir out/a out/b', { ...first('create', 'out/a'), ...EIO });
      expect([outcome.code, await namesIn(box, 'out')]).toEqual([1, ['b']]);
      expect(outcome.stderr).toContain('Input/output error');
      expect(firedCall(outcome)).toMatchObject({ call: 'create', path: 'out/a' });
    }));

  test('a vectored call is cut short, and a listing loses its types', () =>
    inBox(setup, async (box) => {
      const program = publicCopy(specimen);
      const short = { ...first('write', 'out/c'), effect: 'short' } as const;
      expect((await inject(box, `${program} transfer writev tree/a out/c`, short)).stdout).toBe('500\n1000\n');
      const listed = await inject(box, `${program} list-types tree | sort`, {
        ...first('list', 'tree'),
        effect: 'unknown-type',
      });
      expect([listed.stdout, firedCall(listed)?.syscall]).toEqual(['a 0\nb 0\n', 'getdents64']);
    }));

  test('a kill ends every process before the call', () =>
    inBox(setup, async (box) => {
      const line = 'sleep 60 & mkdir out/a out/b | cat; mkdir out/c';
      const outcome = await inject(box, line, { ...first('create', 'out/b'), effect: 'kill' });
      expect(outcome).toMatchObject({ end: 'signal', code: 9, lingered: false });
      expect([firedCall(outcome)?.path, await namesIn(box, 'out')]).toEqual(['out/b', ['a']]);
    }));

  test("a change comes just before the call, and is not taken for the tool's", () =>
    inBox(setup, async (box) => {
      const steps: Step[] = [
        { op: 'write', path: 'tree/b', data: 'new' },
        { op: 'mkdir', path: 'tree/d' },
      ];
      const change = { call: 'open', path: 'tree/b', occurrence: 2, effect: 'change', steps } as const;
      expect(await inject(box, 'cat tree/b tree/b', change)).toMatchObject({ stdout: 'bnew', changed: false });
      expect(await inject(box, ': >tree/a; cat tree/b tree/b', change)).toMatchObject({ changed: true });
      expect(await inject(box, 'cat tree/b tree/b; : >tree/d/new', change)).toMatchObject({ changed: true });
    }));

  test('a peek sees what is there just before the call', () =>
    inBox(setup, async (box) => {
      const peek = { ...first('metadata', 'out/key'), effect: 'peek', at: 'out' } as const;
      const { trace } = await inject(box, 'echo secret >out/key; chmod 600 out/key', peek);
      expect(trace?.peeked).toMatchObject([{ path: '' }, { path: 'key', mode: 0o644, data: 'secret\n' }]);
    }));
});

test('an injection hits the call that its path and occurrence name, and with `lasting` all after it', () =>
  inBox({}, async (box) => {
    const line = 'for path in tree/a tree/b tree-not tree/a tree; do test -e $path; printf $?; done';
    const results = async (where: Partial<Injection>): Promise<string> =>
      (await inject(box, `: >tree-not; ${line}`, { ...first('stat', 'tree'), ...where, ...EIO })).stdout;
    expect(await results({})).toBe('00001');
    expect(await results({ path: 'tree/a', occurrence: 2 })).toBe('00010');
    expect(await results({ path: '/tree/a' })).toBe('10000');
    expect(await results({ below: true, occurrence: 3 })).toBe('00010');
    expect(await results({ below: true, occurrence: 2, lasting: true })).toBe('01011');
    expect(await results({ path: '', below: true, lasting: true })).toBe('11111');
    expect(await results({ path: 'tree/a', occurrence: 3 })).toBe('00000');
  }));

test.each(['tree/a', 'out/a'])('a rename and a copy are hit by either end (%s)', (path) =>
  inBox({}, async (box) => {
    const renamed = await inject(box, 'mv tree/a out/a', { ...first('rename', path), ...EIO });
    expect([renamed.code, firedCall(renamed)]).toMatchObject([1, { from: 'tree/a', path: 'out/a' }]);
    const copied = await inject(box, `${specimen} transfer sendfile tree/a out/a`, { ...first('copy', path), ...EIO });
    expect(copied.stdout).toBe('Input/output error\n100\n');
  }),
);

test('a close that fails has closed the descriptor', () =>
  inBox({}, async (box) => {
    const { stdout } = await inject(box, `${specimen} close-twice tree/a`, { ...first('close', 'tree/a'), ...EIO });
    expect(stdout).toBe('Input/output error\nBad file descriptor\n');
  }));

test("a call in one of Node's threads can be failed", () =>
  inBox({}, async (box) => {
    const program = 'require("fs").readFile("tree/a", (error) => console.log(error.code))';
    const { stdout } = await inject(box, `${process.execPath} -e '${program}'`, { ...first('read', 'tree/a'), ...EIO });
    expect(stdout).toBe('EIO\n');
  }));

test('every call that reads, writes or copies can be cut to half of what it would have moved', () =>
  inBox({}, async (box) => {
    // The file has 100 bytes, and the calls that take an offset start at 40.
    const moved: Record<string, Record<string, number>> = {
      read: { read: 100, pread64: 60, readv: 100, preadv: 60, preadv2: 100 },
      write: { write: 1000, pwrite64: 1000, writev: 1000, pwritev: 1000, pwritev2: 1000 },
      copy: { sendfile: 100, copy_file_range: 60, splice: 100 },
    };
    for (const call of ['read', 'write', 'copy'] as const) {
      for (const [syscall, whole] of Object.entries(moved[call] ?? {})) {
        const short = { ...first(call, call === 'write' ? 'out/c' : 'tree/a'), effect: 'short' } as const;
        const outcome = await inject(box, `${specimen} transfer ${syscall} tree/a out/c`, short);
        expect([outcome.stdout, firedCall(outcome)?.syscall]).toEqual([`${whole / 2}\n${whole}\n`, syscall]);
      }
    }
  }));

test('short transfers that last lose nothing, and take few calls', () =>
  inBox({}, async (box) => {
    box.apply([{ op: 'write', path: 'large', data: filled('abcdefg', 2 ** 20) }]);
    for (const call of ['read', 'write'] as const) {
      const outcome = await shell(box, 'dd if=large of=out bs=64K; cmp large out', {
        inject: { ...first(call, ''), below: true, lasting: true, effect: 'short' },
      });
      expect([outcome.code, firedCall(outcome)?.call]).toEqual([0, call]);
      expect(outcome.trace?.calls.length).toBeLessThan(5000);
    }
  }));

test('an injection that changes nothing has not fired', () =>
  inBox({}, async (box) => {
    const cases: [string, Injection][] = [
      ['cat tree/b', { ...first('read', 'tree/b'), lasting: true, effect: 'short' }],
      ['printf x >out/c', { ...first('write', 'out/c'), effect: 'short' }],
      ['ls out', { ...first('list', 'out'), lasting: true, effect: 'unknown-type' }],
      ['cat tree/b', { ...first('open', 'tree/b'), effect: 'change', steps: [{ op: 'mkdir', path: 'tree' }] }],
    ];
    for (const [line, injection] of cases) {
      const { code, trace } = await inject(box, line, injection);
      expect(trace?.calls).toContainEqual(expect.objectContaining({ call: injection.call, path: injection.path }));
      expect([code, trace?.fired], line).toEqual([0, undefined]);
    }
  }));

test('a change cannot leave the folder, by a link or by dots', async () => {
  const workdir = scratch();
  await inBox({ confinement: 'none', workdir }, async (box) => {
    for (const path of ['up/.', '..']) {
      const steps: Step[] = [{ op: 'chmod', path, mode: 0o711 }];
      const outcome = await inject(box, 'ln -s .. up; cat tree/b', {
        ...first('open', 'tree/b'),
        effect: 'change',
        steps,
      });
      expect([outcome.stdout, outcome.trace?.fired]).toEqual(['b', undefined]);
    }
  });
  expect(statSync(workdir).mode & 0o777).toBe(0o755);
});

test('of very many calls, the first ones are kept, and the one that fired', () =>
  inBox({}, async (box) => {
    const line = 'for i in {1..5100}; do test -e tree/a; done; test -e tree/b';
    const outcome = await inject(box, line, { ...first('stat', 'tree/b'), ...EIO });
    expect([outcome.code, outcome.trace?.calls.length, firedCall(outcome)?.path]).toEqual([1, 5000, 'tree/b']);
  }));

test.skipIf(lacksNamespaces)('an injected ENOSPC is not taken for a small disk that is full', () =>
  inBox({ capacityBytes: 2 ** 20 }, async (box) => {
    const { stderr } = await inject(box, 'echo >out/c', {
      ...first('write', 'out/c'),
      effect: 'error',
      errno: 'ENOSPC',
    });
    expect(stderr).toContain('No space left on device');
  }),
);

test('an unknown errno is refused', () =>
  inBox({}, async (box) => {
    const injection = { ...first('open', 'tree'), effect: 'error', errno: 'EOOPS' } as const;
    await expect(inject(box, 'true', injection)).rejects.toThrow('EOOPS is not the name of an error');
  }));
