import { expect, test } from 'vitest';
import { ids } from '../support/tools.js';
import { campaignOn } from './in-memory.js';

/** Each bug of the specimen hasher, with the id of its finding and the most entries that its tree may keep. */
const FINDINGS = {
  order: ['order', 2],
  follow: ['symlink', 1],
  mtime: ['mtime', 1],
  inode: ['inode', 1],
  rootpath: ['root', 0],
  pathsort: ['slash-order', 3],
  signedsort: ['non-ascii', 2],
  hidden: ['leading-dot', 1],
  basename: ['place', 1],
  firstblock: ['over-64-kib', 1],
  nulcontent: ['nul-content', 1],
  emptyfile: ['empty-file', 1],
  dedupe: ['same-content', 2],
  depth: ['deep', 10],
  newline: ['newline', 1],
  colon: ['symlink.backslash', 1],
  linkbuffer: ['target-over-254', 1],
  recordbuffer: ['long-path', 4],
  chunktail: ['over-512-kib', 1],
  eofbyte: ['binary-content', 1],
  shapadding: ['hash-block-size', 1],
  lossyname: ['invalid-utf8', 1],
  crlf: ['crlf-content', 1],
  bom: ['byte-order-mark', 1],
  backslash: ['backslash', 1],
  utf16sort: ['utf16-order', 2],
  casesort: ['uppercase', 2],
  intkeys: ['digit', 3],
  dotdot: ['leading-dots', 1],
  vendored: ['build-folder', 2],
  protokey: ['property-name', 1],
  globdir: ['bracket', 2],
  cleantarget: ['untidy-target', 2],
  dirlink: ['directory-link', 2],
  visited: ['hard-link', 2],
  dirtime: ['mtime', 1],
  holes: ['sparse-file', 1],
  rootslash: ['root', 1],
  locale: ['locale', 1],
  readwrite: ['read-only-file', 1],
  fdleak: ['over-250-entries', 254],
  onebatch: ['over-1000-entries', 1001],
  format: ['percent', 1],
  statcache: ['same-name', 3],
  fifo: ['fifo', 1],
  emptydir: ['empty-directory', 1],
};

test('a hasher with no bug has no finding, with an oracle or without', async () => {
  for (const oracle of ['reference', 'none']) expect(ids(await campaignOn('none', { oracle }))).toEqual([]);
});

// The bugs take turns with five seeds.
test.each(Object.entries(FINDINGS).map(([bug, [id, entries]], index) => ({ bug, id, entries, seed: 1 + (index % 5) })))(
  '$bug is the one finding $id, on at most $entries entries',
  async ({ bug, id, entries, seed }) => {
    const report = await campaignOn(bug, { seed });
    expect(ids(report)).toEqual([id]);
    expect(report.findings[0].entries).toBeLessThanOrEqual(entries);
  },
);

test.each(['backslash', 'format', 'eofbyte', 'cleantarget', 'statcache'])('%s is found with no oracle', async (bug) => {
  expect(ids(await campaignOn(bug, { oracle: 'none' }))).toEqual([FINDINGS[bug][0]]);
});

test.each([
  ['order,follow,mtime', 'reference', ['mtime', 'order', 'symlink']],
  ['inode,rootpath,basename', 'reference', ['inode', 'place', 'root']],
  ['signedsort,depth,nulcontent,colon', 'reference', ['deep', 'non-ascii', 'nul-content', 'symlink.backslash']],
  ['pathsort,hidden,dedupe,newline', 'reference', ['leading-dot', 'same-content', 'slash-order', 'newline']],
  ['hidden,firstblock,emptyfile,newline', 'none', ['empty-file', 'leading-dot', 'over-64-kib', 'newline']],
  ['mtime,pathsort', 'reference', ['mtime', 'slash-order']],
  ['format,crlf,utf16sort,linkbuffer', 'reference', ['crlf-content', 'percent', 'target-over-254', 'utf16-order']],
])('the bugs %s are told apart with the oracle %s', async (bugs, oracle, expected) => {
  expect(ids(await campaignOn(bugs, { oracle }))).toEqual(expected);
});

test.each([
  ['firstblock', 'a file of 65,537 bytes or more'],
  ['shapadding', 'a file of exactly 55 bytes'],
  ['fdleak', '254 entries or more'],
])('the title of %s gives the exact amount', async (bug, words) => {
  expect((await campaignOn(bug)).findings[0].title).toContain(words);
});

test('a bug that first shows on two features is traced to the one that is enough', async () => {
  // On this seed the first failure needs a digit and a newline.
  const { findings } = await campaignOn('intkeys', { seed: 2, trees: 300, without: [] });
  expect(findings).toMatchObject([{ id: 'digit' }]);
  expect(findings[0].symptoms.map(({ needs }) => needs.length)).toContain(2);
});

test('a bug that counts files is left with no other entry', async () => {
  const { findings } = await campaignOn('fdleak', { seed: 2, trees: 300, without: [] });
  expect(findings).toMatchObject([{ entries: 254 }]);
});

test('the number of jobs changes no finding', async () => {
  const findingsWith = async (jobs) =>
    (await campaignOn('pathsort,hidden,dedupe,newline', { jobs })).findings.map(({ id, entries }) => [id, entries]);
  expect(await findingsWith(4)).toEqual(await findingsWith(1));
});

/** The shard that has only the 25th pool, which is run once: under varied conditions, with LC_ALL=C among them. */
const ONE_LATE_POOL = { trees: 1000, shard: { index: 25, of: 29 } };

test.each([
  ['locale', 'together'],
  ['casesort', 'oracle'],
])('in a late pool, the bug %s is put down to the plain check %s', async (bug, check) => {
  const report = await campaignOn(bug, ONE_LATE_POOL);
  expect(report.checks.find(({ name }) => name === 'varied-oracle').failed).toBeGreaterThan(0);
  expect(report.findings).toMatchObject([{ id: FINDINGS[bug][0], symptoms: [{ origin: { case: { check } } }] }]);
});

test.each(['stay', 'together', 'varied-oracle'])('with %s ignored, a late pool is run plainly', async (name) => {
  const report = await campaignOn('locale,casesort', { ...ONE_LATE_POOL, ignore: ['clock', name] });
  expect(ids(report).sort()).toEqual(name === 'varied-oracle' ? ['locale', 'uppercase'] : ['uppercase']);
});
