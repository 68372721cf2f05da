// usage: node bench/campaign.mjs [speed] [scale] [draft] [faults] [jobs] [function] [long]
//
// Measures campaigns. Every speed is a ratio to a baseline timed in the same run. It needs GNU time.
// `long` runs only when it is named. BENCH_TREES sets the size of a campaign, which is 1,000 trees by default.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hashElement } from 'folder-hash';
import { compileForSpeed } from '../dist/src/host/compile.js';
import { runCampaign } from '../dist/src/index.js';

const project = fileURLToPath(new URL('..', import.meta.url));
const bin = join(project, 'dist/src/cli/main.js');
const TREES = Number(process.env.BENCH_TREES ?? 1000);
const work = mkdtempSync('/dev/shm/campaign-bench-');
process.on('exit', () => spawnSync('sh', ['-c', 'chmod -R u+rwx "$0"; rm -rf "$0"', work]));

/** Runs a command, which has to end with that status. A campaign that went wrong would be fast for the wrong reason. */
function measure(expected, ...command) {
  const { status, stdout, error } = spawnSync('time', ['-f', '%e %M', '-o', join(work, 'time'), ...command], {
    cwd: work,
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (error) throw new Error(`cannot run GNU time: ${error.message}`);
  if (status !== expected) throw new Error(`${command.join(' ')} ended with ${status}, not ${expected}`);
  const [seconds, kib] = readFileSync(join(work, 'time'), 'utf8').trim().split('\n').at(-1).split(' ').map(Number);
  return { seconds, mib: Math.round(kib / 1024), stdout };
}

function difftest(expected, kind, trees, ...more) {
  const call = [kind, '--trees', String(trees), '--seed', '1', '--json', ...more];
  const { stdout, ...cost } = measure(expected, process.execPath, bin, ...call);
  return { ...cost, runs: JSON.parse(stdout).runs };
}

const passing = (trees, ...more) => difftest(0, 'hasher', trees, ...more);
const failing = (trees, ...more) => difftest(1, 'hasher', trees, ...more);
const grouped = (count) => count.toLocaleString('en');
const against = (a, b) => `${a.seconds} s and ${grouped(a.runs)} runs against ${b.seconds} s and ${grouped(b.runs)}`;
const times = (a, b) => `${(a / b).toFixed(1)}x`;

const parts = {
  /** Against what one would write by hand: the hasher, then a per-file pipeline, tree after tree. */
  speed() {
    const hasher = execFileSync(bin, ['hash', '--which'], { encoding: 'utf8' }).trim();
    execFileSync(bin, ['generate', '--trees', String(TREES), '--seed', '1', '--out', 'trees'], { cwd: work });
    const byHand = measure(
      0,
      'sh',
      '-c',
      'for tree in trees/*; do "$0" "$tree"; "$1" "$tree"; done >/dev/null; true',
      hasher,
      join(project, 'native/drafts/obvious.sh'),
    );
    const ours = passing(TREES);
    console.log(
      `${grouped(TREES)} trees: ${times(byHand.seconds, ours.seconds)} as fast as the hand-written harness (${ours.seconds} s against ${byHand.seconds} s)`,
    );
  },

  scale() {
    const [few, many] = [passing(TREES), passing(10 * TREES)];
    console.log(
      `${grouped(10 * TREES)} trees against ${grouped(TREES)}: ${times(many.seconds, few.seconds)} the time, ${times(many.mib, few.mib)} the memory (${many.mib} MiB)`,
    );
  },

  /** Every tree fails, so this is the cost of attributing failures. */
  draft() {
    const source = ['--source', join(project, 'native/drafts/first.cpp')];
    failing(1, ...source);
    const [draft, clean] = [failing(TREES, ...source), passing(TREES)];
    console.log(
      `The first draft: ${times(draft.seconds, clean.seconds)} the time of a clean campaign (${against(draft, clean)})`,
    );
  },

  /** A copier makes more sorts of call than a hasher, so it is given more faults. */
  faults() {
    const copier = (...more) => difftest(0, 'copier', TREES, '--tool', 'cp -a {tree} {out}', ...more);
    const [usual, none] = [copier(), copier('--faults', 'none')];
    console.log(
      `cp -a with faults: ${times(usual.seconds, none.seconds)} the time without them (${against(usual, none)})`,
    );
  },

  jobs() {
    const [one, all] = [passing(5 * TREES, '--jobs', '1'), passing(5 * TREES)];
    console.log(
      `${availableParallelism()} cores: ${times(one.seconds, all.seconds)} as fast as one job (${against(all, one)})`,
    );
  },

  /** The specimen's bug is on every tree that has an entry. */
  async long() {
    const { binary } = await compileForSpeed({
      name: 'specimen',
      sources: [join(project, 'test/specimens/hasher.cpp')],
      flags: ['-std=c++17', '-O2'],
    });
    const faulty = ['--tool', `${binary} mtime`, '--oracle', 'reference', '--without', 'empty-tree'];
    const [clean, failed] = [passing(100 * TREES), failing(100 * TREES, ...faulty)];
    console.log(`${grouped(100 * TREES)} trees: ${clean.mib} MiB, and ${failed.mib} MiB when all fail`);
  },

  async function() {
    const options = { encoding: 'hex', folders: { ignoreRootName: true } };
    const program = `require('folder-hash').hashElement(process.argv[1], ${JSON.stringify(options)}).then(({ hash }) => console.log(hash))`;
    // Unconfined and without faults, as a function has to be, so that both get the same cases.
    const common = { kind: 'hasher', trees: Math.ceil(TREES / 25), seed: 1, confinement: 'none', faults: ['none'] };
    const run = (tool) => runCampaign({ ...common, tool, cwd: project });
    const inProcess = await run(async ({ tree }) => (await hashElement(tree, options)).hash);
    const command = await run(`node -e "${program.replaceAll('"', "'")}"`);
    console.log(
      `folder-hash as a function: ${times(command.seconds, inProcess.seconds)} the trees a second of the command (${against(inProcess, command)})`,
    );
  },
};

passing(1);
const asked = process.argv.slice(2);
for (const name of asked.length > 0 ? asked : Object.keys(parts).filter((part) => part !== 'long')) {
  if (!Object.hasOwn(parts, name)) throw new Error(`the parts are: ${Object.keys(parts).join(', ')}`);
  await parts[name]();
}
