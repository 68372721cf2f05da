import { randomBytes } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type Disk, probeAbilities } from '../../src/host/abilities.js';
import type { Box } from '../../src/host/box.js';
import { memoryDisk } from '../../src/host/memory-disk.js';
import { type Content, concat, expand, filled, type Run, sameContent, sizeOf } from '../../src/tree/content.js';
import type { Step } from '../../src/tree/steps.js';
import { BASE_TIME, type Entry, type File, toTree } from '../../src/tree/tree.js';
import { lacks } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { inBox, SETUPS, shell } from './setups.js';

const GIB = 2 ** 30;

const scanFile = async (box: Box, path: string): Promise<File> => (await box.scan(path))[0] as File;

function writeAndScan(box: Box, data: Content, sparse = false): Promise<File> {
  box.apply([{ op: 'write', path: 'file', data, sparse }]);
  return scanFile(box, 'file');
}

describe('contents', () => {
  const bytes = fc.string({ unit: fc.constantFrom(...'\0\0ab\xff'), minLength: 1, maxLength: 11 });
  const count = fc.oneof(fc.nat(600), fc.nat(9000), fc.integer({ min: 2 ** 18 - 9, max: 2 ** 18 + 9 }));
  const run: fc.Arbitrary<Run> = fc.oneof(bytes, fc.tuple(bytes, count), fc.tuple(fc.constant('\0'), count));

  test.each(['/dev/shm', undefined])('any content is on disk byte for byte, and scans as itself (in %s)', (parent) =>
    inBox({ confinement: 'none', workdir: scratch(parent) }, (box) =>
      fc.assert(
        fc.asyncProperty(fc.array(run, { maxLength: 5 }), fc.boolean(), async (runs, sparse) => {
          const { data } = await writeAndScan(box, runs, sparse);
          expect(readFileSync(`${box.folder}/file`, 'latin1') === expand(runs)).toBe(true);
          expect(sameContent(data, runs)).toBe(true);
          if (sizeOf(runs) <= 4096) expect(typeof data).toBe('string');
        }),
        { seed: 1, numRuns: 100 },
      ),
    ),
  );

  test('what repeats with a period of up to 8 comes back as one run, across read blocks', () =>
    inBox({}, async (box) => {
      for (let period = 1; period <= 8; period++) {
        const data: Content = ['<', ['abcdefgh'.slice(0, period), 300_000], '>'];
        expect((await writeAndScan(box, data)).data).toEqual(data);
      }
    }));

  test('what does not repeat comes back as plain bytes', () =>
    inBox({}, async (box) => {
      const data = randomBytes(5 * 2 ** 20).toString('latin1');
      expect((await writeAndScan(box, data)).data === data).toBe(true);
    }));

  test('8 GiB of zeros take no room, and zeros are holes only in a sparse file', () =>
    inBox({ capacityBytes: 2 ** 20 }, async (box) => {
      const data = concat('start', filled('\0', 8 * GIB), 'end', filled('\0', GIB));
      expect(await writeAndScan(box, data, true)).toMatchObject({ data, sparse: true });
      expect(await writeAndScan(box, '\0'.repeat(20_000), true)).toHaveProperty('sparse');
      expect(await writeAndScan(box, '\0'.repeat(20_000))).not.toHaveProperty('sparse');
    }));
});

describe.each(SETUPS)('under %s', (_, setup) => {
  test('an ACL comes and goes, and leaves any mode as it is', () =>
    inBox(setup, async (box) => {
      box.apply([{ op: 'write', path: 'file', data: 'x' }]);
      for (const mode of [0o644, 0o600, 0o4751, 0]) {
        box.apply([
          { op: 'chmod', path: 'file', mode },
          { op: 'acl', path: 'file', present: true },
        ]);
        expect(await scanFile(box, 'file')).toMatchObject({ mode, acl: true, data: 'x' });
        box.apply([{ op: 'acl', path: 'file', present: false }]);
        const file = await scanFile(box, 'file');
        expect([file.mode, file.acl]).toEqual([mode, undefined]);
      }
    }));

  test('a scan gets past any mode, and leaves it as it was', () =>
    inBox(setup, async (box) => {
      await shell(
        box,
        'mkdir -p out/a/b; printf secret >out/a/b/c; chmod 0 out/a/b/c; chmod 400 out/a/b; chmod 100 out/a',
      );
      const expected = [{}, { mode: 0o100 }, { mode: 0o400 }, { path: 'a/b/c', mode: 0, data: 'secret' }];
      expect(await box.scan('out')).toMatchObject(expected);
      expect(await box.scan('out')).toMatchObject(expected);
      box.clear();
      expect((await box.scan('.')).map(({ path }) => path)).toEqual(['', 'tmp']);
    }));

  test('unread names the files and links that a tool never read, whatever was scanned meanwhile', () =>
    inBox(setup, async (box) => {
      box.apply([
        { op: 'mkdir', path: 'tree' },
        { op: 'mkdir', path: 'tree/d' },
        { op: 'write', path: 'tree/read', data: 'x' },
        { op: 'write', path: 'tree/d/file', data: filled('x', 5000) },
        { op: 'symlink', path: 'tree/read-link', target: 'nowhere' },
        { op: 'symlink', path: 'tree/link', target: 'nowhere' },
        { op: 'fifo', path: 'tree/fifo' },
        { op: 'touch-all', path: 'tree', mtime: BASE_TIME, nanos: 5, atime: BASE_TIME },
      ]);
      await box.scan('tree');
      await shell(box, 'cat tree/read; readlink tree/read-link; stat -c %s tree/link tree/d/file');
      await box.scan('tree');
      expect((await box.unread('tree')).sort()).toEqual(['d/file', 'link']);
    }));
});

test.skipIf(lacks('getfacl'))("the ACL's entry lets the tool's own user read", () =>
  inBox({}, async (box) => {
    box.apply([
      { op: 'write', path: 'file', data: '' },
      { op: 'acl', path: 'file', present: true },
    ]);
    const { stdout } = await shell(box, 'getfacl -cn file | sed "s/:$(id -u):/:me:/"');
    expect(stdout).toBe('user::rw-\nuser:me:r--\ngroup::r--\nmask::r--\nother::r--\n\n');
  }),
);

test('a fraction of a second is set and scanned, and left out when it is 0', () =>
  inBox({ confinement: 'none' }, async (box) => {
    box.apply([
      { op: 'write', path: 'file', data: '' },
      { op: 'touch', path: 'file', mtime: -5, nanos: 999_999_999, atime: 1 },
    ]);
    expect(await scanFile(box, 'file')).toMatchObject({ mtime: -5, nanos: 999_999_999 });
    expect(statSync(`${box.folder}/file`, { bigint: true }).mtimeNs).toBe(-4_000_000_001n);
    box.apply([{ op: 'touch', path: 'file', mtime: 5, atime: 1 }]);
    expect(await scanFile(box, 'file')).not.toHaveProperty('nanos');
  }));

describe('hard links', () => {
  const steps: Step[] = [
    { op: 'mkdir', path: 'tree' },
    { op: 'write', path: 'tree/a', data: filled('ab', 6000) },
    { op: 'link', path: 'tree/b', from: 'tree/a' },
    { op: 'write', path: 'tree/c', data: 'c' },
    { op: 'link', path: 'beside', from: 'tree/c' },
  ];

  function buildAndScan(disk: Disk): Promise<Entry[]> {
    disk.apply(steps);
    return disk.scan('tree');
  }

  test.each([
    ['a box', () => inBox({}, buildAndScan)],
    ['a memory disk', () => buildAndScan(memoryDisk().disk)],
  ])('on %s, a file is shared if it has a name outside the scan', async (_, scan) => {
    const [, a, b, c] = toTree(await scan()) as [unknown, File, File, File];
    expect([a.shared, b.shared, c.shared]).toEqual([undefined, undefined, true]);
    expect([a.inode === b.inode, a.inode === c.inode]).toEqual([true, false]);
    expect([a, b].map(({ data }) => expand(data))).toEqual(['ab'.repeat(3000), 'ab'.repeat(3000)]);
  });
});

test('a scan of a path whose parent is missing finds nothing', () =>
  inBox({}, async (box) => expect([await box.scan('no/such'), await box.unread('no/such')]).toEqual([[], []])));

test('a step cannot climb out of the folder', async () => {
  const workdir = scratch();
  await inBox({ confinement: 'none', workdir }, async (box) => {
    for (const path of ['..', '../', '/..', 'tmp/../../.', '..\0']) {
      box.apply([{ op: 'chmod', path, mode: 0o711 }]);
      await expect(box.settle()).rejects.toThrow(/Invalid argument/);
    }
  });
  expect(statSync(workdir).mode & 0o777).toBe(0o755);
});

test('the abilities of a filesystem are found by trying', async () => {
  const workdir = scratch('/dev/shm');
  expect(await inBox({ workdir }, probeAbilities)).toMatchObject({ holes: true, acls: true, nanoseconds: true });
  expect(await probeAbilities(memoryDisk().disk)).toMatchObject({ holes: false, acls: false, nanoseconds: false });
});
