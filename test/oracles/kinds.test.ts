import { describe, expect, test } from 'vitest';
import { awkwardFiles, awkwardLinks, farEntries, farPrefix, shell } from './shell.js';

const awkward = `${awkwardFiles} ${awkwardLinks} mkfifo t/pipe;`;
const facts = (root: string) => `(cd '${root}'; find . -printf '%p %y %m %n %l\\0' | sort -z; reference.sh .)`;
const out = 'o:\\t';

describe.each([
  ['copier.sh', `copier.sh t '${out}'`],
  ['archiver.sh', `archiver.sh pack t a:b; mkdir -p '${out}'; archiver.sh unpack a:b '${out}'`],
  ['syncer.sh', `mkdir -p state '${out}'; syncer.sh t '${out}' state`],
  ['mover.sh', `mover.sh t '${out}'`],
  ['backup.sh', `mkdir state '${out}'; backup.sh save t state 1; backup.sh restore state 1 '${out}'`],
])('%s', (script, copy) => {
  test('keeps names, types, contents, targets, modes and hard links', () => {
    const { run } = shell();
    const source = run(`${awkward} chmod 550 t; ${facts('t')}`);
    expect(run(`${copy}; ${facts(out)}`)).toBe(source);
    if (script === 'mover.sh') expect(run('ls')).toBe(`${out}\n`);
    else expect(run(facts('t'))).toBe(source);
  });

  if (script === 'archiver.sh' || script === 'syncer.sh')
    test('does the same over an earlier copy', () => {
      const { run } = shell();
      const source = run(`${awkward} chmod 550 t; ${facts('t')}`);
      expect(run(`${copy}; ${copy}; ${facts(out)}`)).toBe(source);
    });

  test.each(['rmdir t', 'echo x >t/a; chmod 0 t/a', 'touch t/a; chmod 0 t/a', 'mkdir -m 0 t/a'])(
    'fails after %s',
    (make) => expect(shell().attempt(`${make}; ${copy}`).status).not.toBe(0),
  );
});

test.each([
  ...['t t', 't/d t', 't t/d', 't t/new', 'empty link', 'empty link/', 'empty t', 'empty hidden', 'empty t/d/a'].map(
    (call) => `copier.sh ${call}`,
  ),
  ...['t t state', 't/d t state', 'empty link/ state', 'empty t state', 'empty hidden state', 't absent state'].map(
    (call) => `syncer.sh ${call}`,
  ),
  ...['t empty empty', 't empty t/d'].map((call) => `syncer.sh ${call}`),
  ...['t empty', 't hidden', 't t/new', 'link/ new', 't link'].map((call) => `mover.sh ${call}`),
  ...['save t state 1', 'save t t/d 2', 'save t state ../t', 'restore state 1 t', 'restore state 2 empty'].map(
    (call) => `backup.sh ${call}`,
  ),
])('%s is refused, and nothing changes', (call) => {
  const { attempt, run } = shell();
  const decoys =
    'mkdir -p t/d empty hidden state/1/tree; echo decoy | tee t/d/a hidden/.a state/1/tree/a; ln -s t link';
  run(decoys);
  const before = run(facts('.'));
  expect(attempt(call).status).toBe(2);
  expect(run(facts('.'))).toBe(before);
});

describe('syncer.sh', () => {
  const synced = 'mkdir out state; touch t/a t/b; syncer.sh t out state;';

  test('removes what the source no longer has, and follows no link in the destination', () => {
    const changes = 'mkdir decoy; touch decoy/kept; ln -s ../decoy out/link; rm t/a t/b; mkdir t/b;';
    expect(shell().run(`${synced} ${changes} syncer.sh t out state; ls -F out decoy`)).toBe(
      'decoy:\nkept\n\nout:\nb/\n',
    );
  });

  test('does not take another directory at the same path for its own', () => {
    const { attempt, run } = shell();
    run(`${synced} mv out old; mkdir out; touch out/decoy`);
    expect(attempt('syncer.sh t out state').status).toBe(2);
    expect(run('ls out')).toBe('decoy\n');
  });
});

test('mover.sh leaves the source whole when the copy fails', () => {
  const { attempt, run } = shell();
  expect(attempt('touch t/a t/b; chmod 0 t/b; mover.sh t out').status).toBe(1);
  expect(run('ls t')).toBe('a\nb\n');
});

test('backup.sh restores each number as the tree then was, and a failed save leaves nothing', () => {
  const { attempt, run } = shell();
  run('mkdir state one two; echo 1 >t/a; backup.sh save t state 1; echo 2 >t/a; chmod 0 t/a');
  expect(attempt('backup.sh save t state 2').status).toBe(1);
  expect(run('ls state')).toBe('1\n');
  run('chmod 600 t/a; backup.sh save t state 2; backup.sh restore state 1 one; backup.sh restore state 2 two');
  expect(run('cat one/a two/a')).toBe('1\n2\n');
});

test.each(['reference.sh t', 'reference-many.sh .', 'git.sh t', 'go.sh t', 'nar.sh t', 'dupes.sh t'])(
  '%s is not misled by a sha256sum that garbles names, as that of uutils does',
  (call) => {
    const { run } = shell();
    run(String.raw`touch t/$'\xff' t/$'\xfe' t/a; echo x >t/$'\xfd'; cp -a t 1; mkdir stand-in
      for name in sha256sum sha1sum; do
        printf '#!/bin/bash\nset -o pipefail\n%s "$@" | %s -z "s/[\\x80-\\xff]/\\xef\\xbf\\xbd/g"\n' \
          "$(type -P $name)" "$(type -P sed)" >stand-in/$name
      done
      chmod +x stand-in/*`);
    expect(run(String.raw`LC_ALL=C stand-in/sha256sum --zero t/$'\xff'`)).toContain('t/\xef\xbf\xbd');
    expect(run(`PATH=$PWD/stand-in:$PATH ${call}`)).toBe(run(call));
  },
);

describe('lister.sh', () => {
  test('prints every entry once, and follows no link', () => {
    const listing = shell().run(String.raw`cd t; mkdir d; mkfifo p; ln -s d l; touch d/$'\n\xff' ./-; lister.sh .`);
    expect(listing).toBe('-\0d\0d/\n\xff\0l\0p\0');
  });

  test('reaches past PATH_MAX', () => {
    expect(shell().run(`${farEntries} lister.sh t`)).toContain(`\0${farPrefix}x\0`);
  });

  test.each(['rmdir t', 'mkdir -m 0 t/a'])('fails after %s', (make) => {
    expect(shell().attempt(`${make}; lister.sh t`).status).toBe(1);
  });
});

describe('dupes.sh', () => {
  test('groups equal files, with empty ones and hard links, but no symlinks', () => {
    const { run } = shell();
    run(String.raw`cd t; printf x >a; ln a b; printf x >$'c\n\\'; ln -s a l; printf y >alone; touch ./- e; mkfifo p`);
    expect(run('dupes.sh t')).toBe('a\0b\0c\n\\\0\0-\0e\0\0');
  });

  test('prints nothing when all files differ', () => {
    expect(shell().run('echo a >t/a; echo b >t/b; dupes.sh t')).toBe('');
  });

  test('reaches past PATH_MAX', () => {
    expect(shell().run(`${farEntries} dupes.sh t`)).toBe(`${farPrefix}-\0${farPrefix}x\0\0`);
  });

  test.each(['rmdir t', 'touch t/a; chmod 0 t/a'])('fails after %s', (make) => {
    expect(shell().attempt(`${make}; dupes.sh t`).status).toBe(1);
  });
});
