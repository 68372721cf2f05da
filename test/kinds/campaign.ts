import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PROFILES } from '../../generators/profiles.js';
import { compileForSpeed } from '../../src/host/compile.js';
import { runCampaign } from '../../src/index.js';
import { project, scratch } from '../support/scratch.js';

/** In this many trees, each feature of the profile leads one. */
export const round = (profile = 'default') => PROFILES.find(({ name }) => name === profile).features.length;

/** Features whose trees take most of a round's time. A test that is not about them can go without. */
export const BULKY = ['over-250-entries', 'over-1000-entries', 'over-512-kib', 'over-16-mib', 'tool-word'];

/** One round of trees with no faults, unless the options say otherwise. Its cases and scripts are saved. */
export const campaign = (kind, options) =>
  runCampaign({
    kind,
    trees: round(options.profile),
    seed: 1,
    jobs: 2,
    faults: ['none'],
    results: scratch(),
    ...options,
  });

/** Each finding's script must fail on the tool and pass on a correct one. */
export function expectScriptsToTell({ findings }, correct) {
  expect(findings).not.toEqual([]);
  for (const { repro, id } of findings) {
    const run = (env) => spawnSync('bash', [repro], { env: { ...process.env, ...env }, encoding: 'utf8' });
    expect([id, run({}).status, run(correct).status]).toEqual([id, 1, 0]);
  }
}

/** The program in syncer.cpp, as a command that makes this mistake. */
export async function syncerThat(mistake) {
  const sources = [join(project, 'test/kinds/syncer.cpp')];
  const { binary } = await compileForSpeed({ name: 'syncer', sources, flags: ['-std=c++17', '-O1'] });
  return `${binary} ${mistake}`;
}
