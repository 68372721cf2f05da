import { statfsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { PROFILES } from '../../generators/profiles.js';
import { difftest } from '../support/difftest.js';
import { scratch } from '../support/scratch.js';
import { campaign } from './campaign.js';

// Real files of this size, all holes, cost nothing. Only the size of the machine is a model.
vi.mock('node:fs', async (original) => {
  const real = await original();
  return { ...real, statfsSync: vi.fn(real.statfsSync) };
});

const GIB = 2 ** 30;
const TMPFS = 0x01021994;
const TAR = { pack: 'tar -C {tree} -Scf {archive} .', unpack: 'tar -C {out} -xpf {archive}' };

function hugeOn({ disk = 100, memory = 100, inodes = 10 ** 6, type = 0 }, options = {}) {
  statfsSync.mockReturnValue({ type, bsize: GIB, bavail: disk, files: 10 ** 6, ffree: inodes });
  vi.spyOn(process, 'availableMemory').mockReturnValue(memory * GIB);
  return campaign('archiver', { ...TAR, profile: 'huge', jobs: undefined, ...options });
}

test.each([
  ['disk', { disk: 24 }, {}, /needs 25 GiB .* has 24 GiB free. Name a larger disk/],
  ['disk for two jobs', { disk: 40 }, { jobs: 2 }, /needs 50 GiB .* fewer --jobs/],
  ['inodes', { inodes: 1000 }, {}, /300,000 inodes, and .* has 1,000 inodes free/],
  ['memory', { memory: 3 }, {}, /needs 4 GiB of memory, and 3 GiB are available/],
  [
    'memory for a disk that is in memory',
    { memory: 20, type: TMPFS },
    {},
    /needs 29 GiB of memory.* a folder on a disk/,
  ],
])('with too little %s, the huge profile does not start', async (_, machine, options, message) => {
  await expect(hugeOn(machine, options)).rejects.toThrow(message);
});

test('the command says what the huge profile may use before it runs the tool, or why it cannot start', async () => {
  const { status, stderr } = await difftest(['copier', '--tool', 'false', '--profile', 'huge', '--workdir', scratch()]);
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/^The huge profile may use 25 GiB in|huge needs \d+ GiB/),
  ]);
});

test('GNU tar passes on files of 2, 4 and 8 GiB and on 65,537 entries', async () => {
  const { findings, coverage } = await hugeOn({});
  const { features } = PROFILES.find(({ name }) => name === 'huge');
  expect([findings, coverage.filter(({ run }) => run > 0).length]).toEqual([[], features.length]);
});
