import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { describe, expect, test } from 'vitest';
import type { Box } from '../../src/host/box.js';
import { filled } from '../../src/tree/content.js';
import type { Step } from '../../src/tree/steps.js';
import { project, scratch } from '../support/scratch.js';
import { CONFINEMENTS, inBox, lacksNamespaces, SETUPS, shell } from './setups.js';

const MIB = 2 ** 20;

/** A module of the build, for code that runs outside the test's own thread. */
const built = (name: string): string => JSON.stringify(join(project, `dist/src/host/${name}.js`));

const changes = async (box: Box, line: string): Promise<boolean> => (await shell(box, line)).changed;

describe.each(SETUPS)('under %s', (_, setup) => {
  const tree: Step[] = [
    { op: 'mkdir', path: 'tree' },
    { op: 'mkdir', path: 'tree/d' },
    { op: 'write', path: 'tree/d/a', data: 'a' },
  ];

  test('a run has changed something if it touched what clear did not open', () =>
    inBox(setup, async (box) => {
      box.apply(tree);
      expect(await changes(box, 'cp -a tree out; mkdir pack; : >tmp/x')).toBe(false);
      expect(await changes(box, 'echo >>tree/d/a')).toBe(true);
      expect(await changes(box, 'true')).toBe(false);
      expect(await changes(box, 'mkdir state')).toBe(true);
      expect(await changes(box, ': >state/new')).toBe(true);
      box.clear(['tree', 'state']);
      box.apply(tree);
      expect(await changes(box, 'mv tree state; echo >>state/d/a; : >tmp/x')).toBe(false);
      expect(await changes(box, 'mkdir out')).toBe(true);
    }));

  test('a directory is watched wherever steps have moved it, and whatever its mode or depth', () =>
    inBox(setup, async (box) => {
      box.apply([...tree, { op: 'rename', from: 'tree/d', path: 'tree/e' }]);
      expect(await changes(box, 'echo >>tree/e/a')).toBe(true);
      box.apply([{ op: 'rename', from: 'tree', path: 'out' }]);
      expect(await changes(box, 'echo >>out/e/a')).toBe(false);
      box.apply([{ op: 'rename', from: 'out', path: 'tree' }]);
      expect(await changes(box, 'echo >>tree/e/a')).toBe(true);

      box.clear();
      box.apply([...tree, { op: 'chmod', path: 'tree/d', mode: 0o300 }]);
      expect([await changes(box, 'true'), await changes(box, 'echo >>tree/d/a')]).toEqual([false, true]);

      box.clear();
      const name = 'n'.repeat(250);
      box.apply(Array.from({ length: 20 }, (_, depth) => ({ op: 'mkdir', path: name + `/${name}`.repeat(depth) })));
      expect(await changes(box, 'true')).toBe(false);
      expect(await changes(box, `for i in {1..20}; do cd ${name}; done; : >new`)).toBe(true);
    }));
});

describe.each(CONFINEMENTS)('with confinement %s', (confinement) => {
  test('a second device holds what a leading slash names, and is removed with the box', async () => {
    const outFolder = await inBox({ confinement, secondDevice: true }, async (box) => {
      box.apply([{ op: 'mkdir', path: '/out' }]);
      const { stdout, changed } = await shell(box, `stat -c %d . ${box.outFolder} | uniq; : >${box.outFolder}/out/a`);
      expect([stdout.trim().split('\n').length, changed]).toEqual([2, false]);
      expect([(await box.scan('/out')).length, (await box.scan('out')).length]).toEqual([2, 0]);
      expect(await changes(box, `: >${box.outFolder}/beside`)).toBe(true);
      return box.outFolder;
    });
    expect(existsSync(outFolder)).toBe(false);
  });

  test('the quota charges blocks and entries, and neither holes nor further names', () =>
    inBox({ confinement }, async (box) => {
      async function endOf(line: string): Promise<string> {
        box.clear();
        return (await shell(box, `mkdir out; cd out; ${line}`, { diskBytes: MIB })).end;
      }
      expect(await endOf('truncate -s 1T holes')).toBe('exit');
      expect(await box.scan('out/holes')).toMatchObject([{ data: filled('\0', 2 ** 40) }]);
      expect(await endOf('head -c 600K /dev/zero >a; ln a b; ln a c')).toBe('exit');
      expect(await endOf('head -c 600K /dev/zero >a; cat a >b')).toBe('quota');
      expect(await endOf('for i in {1..300}; do : >$i; done')).toBe('quota');
      expect(await endOf('head -c 2M /dev/zero >a; sleep 60')).toBe('quota');
    }));
});

test('a tree that is too deep to scan is over the quota, and is cleared', () =>
  inBox({}, async (box) => {
    const { end } = await shell(box, "mkdir -p out/$(printf 'd/%.0s' {1..3100})");
    box.clear();
    expect([end, await box.scan('out')]).toEqual(['quota', []]);
  }));

test('outWorkdir comes before secondDevice', async () => {
  const outWorkdir = scratch('/dev/shm');
  const outFolder = await inBox({ confinement: 'none', secondDevice: true, outWorkdir }, async (box) => box.outFolder);
  expect([dirname(outFolder), readdirSync(outWorkdir)]).toEqual([outWorkdir, []]);
});

test('with one folder, a link and a rename may go from one spelling to the other', () =>
  inBox({}, async (box) => {
    box.apply([
      { op: 'write', path: 'a', data: 'x' },
      { op: 'link', from: 'a', path: '/b' },
      { op: 'rename', from: '/b', path: 'c' },
    ]);
    expect(await box.scan('/c')).toMatchObject([{ data: 'x', shared: true }]);
  }));

test.skipIf(lacksNamespaces)('a private tmpfs holds no more than its capacity', () =>
  inBox({ capacityBytes: MIB }, async (box) => {
    box.apply([{ op: 'write', path: 'large', data: filled('x', 2 * MIB) }]);
    await expect(box.settle()).rejects.toThrow('write large: No space left on device');
  }),
);

test.skipIf(lacksNamespaces).each([
  ['64m', true, true],
  ['8m', true, false],
  ['2g', false, true],
])('with %s in /dev/shm, the default is on disk: %s, and smallMemory is in memory: %s', (size, onDisk, inMemory) => {
  const program = `const { defaultParent, isOnDiskForLackOfRoom } = await import(${built('workspace')});
    console.log(isOnDiskForLackOfRoom(), defaultParent() !== '/dev/shm', defaultParent(true) === '/dev/shm');`;
  const line = `mount -t tmpfs -o size=${size} none /dev/shm && exec "$0" --input-type=module -e "$1"`;
  const printed = execFileSync('unshare', ['-rm', 'sh', '-c', line, process.execPath, program], {
    encoding: 'utf8',
    env: { ...process.env, TMPDIR: '/var/tmp', FORCE_COLOR: '0' },
  });
  expect(printed).toBe(`${onDisk} ${onDisk} ${inMemory}\n`);
});

test('raw arguments reach the tool byte for byte, and text as UTF-8', () =>
  inBox({}, async (box) => {
    const raw = await box.run({ argv: ['false'], rawArgv: ['printf', '%s,', '\xff\xe9', ''] });
    const text = await box.run({ argv: ['printf', '%s', 'é'] });
    expect([raw.stdout, text.stdout]).toEqual(['\xff\xe9,,', '\xc3\xa9']);
    await expect(box.run({})).rejects.toThrow('a run needs a program');
    await expect(box.run({ rawArgv: ['echo', 'a\0b'] })).rejects.toThrow('NUL');
  }));

test('memory that processes share counts once', () =>
  inBox({}, async (box) => {
    const hold = 'printf -v large %8000000s ""; for i in {1..12}; do (sleep 0.3; :) & done; wait';
    expect((await shell(box, hold, { memoryBytes: 70 * MIB })).end).toBe('exit');
    expect((await shell(box, 'tail /dev/zero', { memoryBytes: 70 * MIB })).end).toBe('memory');
  }));

test("a run's processor time takes in its children's, and not the run's before it", () =>
  inBox({}, async (box) => {
    const busy = await shell(box, 'TIMEFORMAT=%3U; time (for ((i = 0; i < 50000; i++)); do :; done)');
    const idle = await box.run({ argv: ['true'] });
    expect(busy.cpuMs).toBeGreaterThanOrEqual(Number(busy.stderr) * 1000 - 1);
    expect(idle.cpuMs).toBeLessThan(busy.cpuMs);
  }));

test('a runner that dies is a failure of the harness', async () => {
  await expect(inBox({ confinement: 'none', launcher: 'exit 7' }, async () => 0)).rejects.toThrow(
    'the runner stopped unexpectedly (exit 7)',
  );
});

test('a box works in a worker thread', async () => {
  const worker = new Worker(
    `import(${built('box')})
      .then(({ withBox }) => withBox({}, (box) => box.run({ argv: ['echo', 'hello'] })))
      .then(({ stdout }) => require('node:worker_threads').parentPort.postMessage(stdout));`,
    { eval: true },
  );
  expect(await once(worker, 'message')).toEqual(['hello\n']);
});
