import { expect, test } from 'vitest';
import { ids, script } from '../support/tools.js';
import { campaign } from './campaign.js';

const copier = (tool, options) => campaign('copier', { tool, profile: 'plain', ...options });
const after = (damage) => `cp -a {tree} {out} && cd {out} && ${damage}`;

const DROPS_EMPTY_DIRECTORIES = 'find . -mindepth 1 -type d -empty -delete';
const DROPS_EMPTY_FILES = 'find . -type f -empty -delete';

test('--omits excuses one class of entries, says so, and judges the rest', async () => {
  expect(ids(await copier(after(DROPS_EMPTY_DIRECTORIES)))).toEqual(['empty-directory']);
  const omits = ['empty-directory'];
  const excused = await copier(after(DROPS_EMPTY_DIRECTORIES), { omits });
  expect(ids(excused)).toEqual([]);
  expect(excused.notChecked.map(({ why }) => why)).toContain('the tool leaves it out by design (--omits)');
  expect(ids(await copier(after(`${DROPS_EMPTY_FILES} && ${DROPS_EMPTY_DIRECTORIES}`), { omits }))).toEqual([
    'empty-file',
  ]);
});

test('--follows-links expects a copy of what each link leads to, and judges the rest', async () => {
  const follows = 'cp -RL --preserve=mode {tree} {out}';
  expect(ids(await copier(follows, { bail: true }))).toEqual(['symlink']);
  expect(ids(await copier(follows, { followsLinks: true }))).toEqual([]);
  expect(ids(await copier(`${follows} && cd {out} && ${DROPS_EMPTY_FILES}`, { followsLinks: true }))).toEqual([
    'empty-file',
  ]);
  expect(ids(await copier('cp -a {tree} {out}', { followsLinks: true, bail: true }))).toEqual(['symlink']);
});

test.each([
  ['acls', 'ACLs', 'cp -dR --preserve=timestamps {tree} {out}'],
  ['nanosecond-mtimes', 'the nanoseconds', 'mkdir {out} && tar -C {tree} -cf - . | tar -C {out} -xpf -'],
  ['directory-mtimes', "directories' mtimes", after('find . -type d -exec touch {} +')],
  ['link-mtimes', "links' mtimes", after('find . -type l -exec touch -h {} +')],
  ['own-inodes', 'inodes of their own', 'cp -al {tree} {out}'],
  ['root-mode', 'root', after('chmod 755 .')],
])('losing %s is a trait, and a finding when it is required', async (trait, words, tool) => {
  const feature =
    { acls: 'acl', 'nanosecond-mtimes': 'fractional-mtime', 'link-mtimes': 'symlink' }[trait] ?? 'nesting';
  const options = { profile: 'default', with: [feature], trees: 1 };
  const free = await copier(tool, options);
  expect([ids(free), free.traits.find(({ name }) => name === trait).holds]).toEqual([[], false]);
  const required = { ...options, require: [trait] };
  expect((await copier(tool, required)).findings).toMatchObject([{ title: expect.stringContaining(words) }]);
  expect(ids(await copier('cp -a {tree} {out}', required))).toEqual([]);
});

test('a copier that adds a setuid bit is caught', async () => {
  const { findings } = await copier(after('find . -type f -perm -100 -exec chmod u+s {} +'));
  expect(findings).toMatchObject([{ id: 'executable', actual: expect.stringMatching(/has mode 4\d\d\d/) }]);
});

test('a copier that opens the root to everyone is caught', async () => {
  const { findings } = await copier(after('chmod 777 .'), { trees: 1 });
  expect(findings).toMatchObject([{ id: 'root-mode', actual: '{out} has mode 777' }]);
});

test('a copier that takes a destination beside its source for one inside it is caught', async () => {
  const tool = script('[[ $2 == "$1"* ]] && exit 1; cp -a "$1" "$2"');
  expect(ids(await copier(tool, { trees: 1 }))).toEqual(['root-prefix']);
});
