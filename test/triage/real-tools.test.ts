import { createHash } from 'node:crypto';
import { statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCampaign } from '../../src/index.js';
import { BULKY } from '../kinds/campaign.js';
import { oneTreeWith } from '../support/campaigns.js';
import { difftest } from '../support/difftest.js';
import { scratch } from '../support/scratch.js';
import { buggy, bundled, draft, ids, script } from '../support/tools.js';

const campaign = (options) => runCampaign({ kind: 'hasher', trees: 140, seed: 1, faults: [], ...options });

test("the second draft has one cause, with the manual's id on another seed too", async () => {
  expect((await campaign({ source: draft('second.cpp'), seed: 2 })).findings).toMatchObject([
    { id: 'slash-order', entries: 3 },
  ]);
});

test('the third draft has none', async () => {
  expect(ids(await campaign({ source: draft('third.cpp') }))).toEqual([]);
});

test("the obvious pipeline's collision, lost newline and backslash are found unaided", async () => {
  const report = await campaign({ tool: draft('obvious.sh'), without: BULKY });
  expect(ids(report)).toEqual(expect.arrayContaining(['symlink.colon', 'target-newline', 'backslash', 'locale']));
});

test('the specimen on a real disk gives the findings that its model does', async () => {
  const report = await campaign({ tool: await buggy('pathsort,hidden,dedupe,newline'), oracle: 'reference' });
  expect(ids(report)).toEqual(['leading-dot', 'same-content', 'slash-order', 'newline']);
});

test('a trigger that no feature describes is still shrunk and named', async () => {
  const tool = script(`[ -e "$1/hk" ] && exit 3; exec ${bundled} "$1"`);
  expect((await campaign({ tool })).findings).toMatchObject([{ entries: 1, title: expect.stringContaining('"hk"') }]);
});

test('an unstable tool is one finding, and its steady bug is another', async () => {
  const tool = script(`((RANDOM % 12)) || { echo $RANDOM; exit; }; exec ${await buggy('emptyfile')} "$1"`);
  // Trees run in pools, so it takes this many for the race to be sure to show where the steady bug does not.
  expect(ids(await campaign({ tool, oracle: 'reference', profile: 'plain', trees: 600 }))).toEqual([
    'unstable',
    'empty-file',
  ]);
});

test.each([
  ['%C@', 'to the nanosecond'],
  ['%Cs', 'in whole seconds'],
])('a leak of ctime (%s, %s) is one finding, and hides the clauses that it confounds', async (format) => {
  const report = await campaign({
    tool: `{ ${bundled} {tree}; find {tree} -printf '${format}'; } | sha256sum`,
    trees: 30,
  });
  expect(ids(report)).toEqual(['ctime']);
  expect(report.notChecked).toContainEqual({
    what: 'every clause that needs a twin',
    why: 'hidden by the cause ctime',
  });
});

/** A hasher that leaks a time in whole seconds, and lets the clock tick once, between two runs on a large tree. */
async function idsAfterATick(format, { tool = bundled, ignore = [] } = {}) {
  const marks = scratch();
  const leaky = script(`{ ${tool} "$1"; find "$1" -type f -exec stat -c ${format} {} + | sort -u; } | sha256sum
    [ "$(find "$1" | wc -l)" -lt 30 ] || ! mkdir ${marks}/once 2>/dev/null || sleep 1.1`);
  const options = { trees: 1, with: ['wide'], ignore: ['unread', ...ignore], allowWrite: [marks], jobs: 1 };
  return ids(await campaign({ tool: leaky, ...options }));
}

const lacksCreationTimes = !process.env.CI && statSync('/dev/shm').birthtimeMs === 0;

test('a leak of ctime is not taken for a race where the clock happens to tick', async () => {
  // With one job, the check that waits for the clock would always come first.
  expect(await idsAfterATick('%Z', { ignore: ['birth-time'] })).toEqual(['ctime']);
});

test.skipIf(lacksCreationTimes)('nor is a leak of creation times, and it hides no other leak', async () => {
  expect(await idsAfterATick('%W')).toEqual(['inode']);
  expect(await idsAfterATick('%W', { tool: await buggy('order') })).toEqual(['inode', 'order']);
});

test('shrinking says when its budget ran out', async () => {
  const { stdout } = await difftest([
    'hasher',
    '--tool',
    await buggy('depth'),
    ...oneTreeWith('very-deep'),
    '--shrink-time',
    '1ms',
    '--bail',
  ]);
  expect(stdout).toContain('ran out of budget');
});

/** Hashes names and not paths, and marks where a directory begins but not where it ends. */
const withoutEndMarks =
  (rank) =>
  ({ tree, fs }) => {
    const hash = createHash('sha256');
    const walk = (folder) => {
      const entries = fs.readdirSync(folder, { withFileTypes: true });
      for (const entry of entries.sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1))) {
        const path = join(folder, entry.name);
        const body = entry.isFile() ? fs.readFileSync(path, 'hex') : entry.isSymbolicLink() && [fs.readlinkSync(path)];
        hash.update(JSON.stringify([entry.name, body]));
        if (entry.isDirectory()) walk(path);
      }
    };
    walk(tree);
    return hash.digest('hex');
  };

test.each([
  ['by name', () => 0],
  ['directories first', (entry) => Number(!entry.isDirectory())],
  ['directories last', (entry) => Number(entry.isDirectory())],
])('a walk %s that does not mark the end of a directory is found on any seed', async (_, rank) => {
  const options = { profile: 'plain', trees: 47, without: ['over-64-kib', 'over-512-kib', 'wide'], ignore: ['clock'] };
  for (const seed of [2, 3, 4])
    expect(ids(await campaign({ ...options, tool: withoutEndMarks(rank), seed }))).toEqual(['place']);
});

test.each([1, 2, 3])('paths cut at 100 bytes are one cause, titled with that size, on seed %i', async (seed) => {
  const tool = "find {tree} -mindepth 1 -printf '%.100P\\0'";
  expect((await campaign({ kind: 'lister', tool, seed })).findings).toMatchObject([
    { id: 'path-over-63', title: expect.stringMatching(/of 101 bytes/) },
  ]);
});

test('a failure that only the last entry can cause is blamed on its feature, not on chance', async () => {
  const from = scratch();
  writeFileSync(join(from, 'a b'), '1');
  const tool = 'mkdir {out} && cd {tree} && for f in $(ls -A); do cp -a $f {out}/; done';
  expect(ids(await runCampaign({ kind: 'copier', tool, from }))).toEqual(['space']);
});

test('an archive that keeps the path of its root is one finding, with the fix', async () => {
  const commands = { pack: 'tar -cf {archive} {tree}', unpack: 'tar -xf {archive} -C {out}' };
  const { findings, traits } = await campaign({ kind: 'archiver', ...commands });
  expect([findings, traits]).toMatchObject([[{ id: 'renamed', likely: expect.stringContaining('tar -C') }], []]);
});

test('contents that run together are a finding of their own, though names are not hashed either', async () => {
  const tool = 'cd {tree} && find . -type f -print0 | LC_ALL=C sort -z | xargs -0r cat | sha256sum';
  expect(ids(await campaign({ tool, profile: 'plain', trees: 47 }))).toEqual(
    expect.arrayContaining(['name', 'boundary']),
  );
});

test('a copier that follows links is shown to drop a dangling one, though no tree had one', async () => {
  const from = scratch();
  writeFileSync(join(from, 'a'), '1');
  symlinkSync('a', join(from, 'b'));
  const { findings } = await runCampaign({ kind: 'copier', tool: 'cp -aL {tree} {out} 2>/dev/null; true', from });
  expect(findings).toMatchObject([{ id: 'symlink', entries: 1, title: expect.stringContaining('dangling') }]);
});

test('a title does not blame what the smallest case has only because it is the smallest', async () => {
  const tool = script(`cp -a "$1" "$2"
    find "$2" -lname './?*' -exec sh -c 'target=$(readlink "$0"); ln -sfn "\${target#./}" "$0"' {} \\;`);
  const options = { kind: 'copier', tool, with: ['untidy-target'], trees: 8, without: BULKY };
  const { findings } = await campaign(options);
  expect(findings).toMatchObject([{ entries: 1, title: expect.stringMatching(/^With a link target that could be/) }]);
  expect(findings[0].symptoms[0].title).toContain('dangling');
});

test('a silent fault is not hidden by a refusal that needs the same name and one more entry', async () => {
  const from = scratch();
  for (const name of ['a b', 'c']) writeFileSync(join(from, name), name);
  const tool = script(`cp -a "$1" "$2"; names=("$2"/*); odd=("$2"/*' '*)
    [[ -e $odd ]] || exit 0; ((\${#names[@]} == 1)) && rm "$odd"`);
  const { findings } = await runCampaign({ kind: 'copier', tool, from, faults: [] });
  expect(findings).toMatchObject([{ id: 'space', entries: 1, severity: 'wrong' }]);
});

test('a hasher that reads each file once is one finding, though a short read shows that too', async () => {
  const options = { tool: await buggy('firstblock'), with: ['over-64-kib'], trees: 1, faults: ['errors'] };
  const { findings } = await campaign(options);
  expect(findings).toMatchObject([{ id: 'over-64-kib' }]);
  expect(findings[0].symptoms.map(({ origin }) => origin.key.clause)).toContain('short-read');
});

test('a refusal of large files neither keeps faults from being tried, nor takes in a short read', async () => {
  const tool = script(`[ -z "$(find "$1" -size +64k)" ] || exit 3; exec ${await buggy('firstblock')} "$1"`);
  const report = await campaign({ tool, with: ['over-64-kib'], trees: 1, faults: ['errors'] });
  expect(ids(report)).toEqual(expect.arrayContaining(['short-read', 'over-64-kib']));
});
