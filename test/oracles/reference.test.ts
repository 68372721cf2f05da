import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { project } from '../support/scratch.js';
import { awkwardFiles, awkwardLinks, farEntries, farPrefix, shell } from './shell.js';

const sha256 = (bytes: string) => createHash('sha256').update(bytes, 'latin1').digest('hex');
const file = (path: string, content = '') => `F:${path}:${sha256(content)}`;
const digest = (...records: string[]) => `${sha256(records.map((record) => `${record}\0`).join(''))}\n`;
const withObvious = () => shell(join(project, 'native/drafts/obvious.sh'));

describe('reference.sh', () => {
  test('hashes files and links, and nothing else', () => {
    const { run } = shell();
    expect(run('reference.sh t')).toBe(digest());
    run('mkdir t/d t/empty; printf x >t/d/f; ln -s d t/l; mkfifo t/pipe; printf y >t/-');
    expect(run('reference.sh t')).toBe(digest(file('-', 'y'), file('d/f', 'x'), 'L:l:d'));
  });

  test('orders by the unsigned bytes of the path alone', () => {
    const { run } = shell();
    run(String.raw`cd t; mkdir b; touch a $'a\x01' $'a\x01\x02' $'a\x02' $'a\n' a.b b.c b/c $'\xff'`);
    const paths = ['a', 'a\x01', 'a\x01\x02', 'a\x02', 'a\n', 'a.b', 'b.c', 'b/c', '\xff'];
    expect(run('reference.sh t')).toBe(digest(...paths.map((path) => file(path))));
  });

  test('reaches past PATH_MAX, even with a relative entry in PATH', () => {
    const { run } = shell();
    const records = [file(`${farPrefix}-`, 'far'), `L:${farPrefix}l:x`, file(`${farPrefix}x`, 'far')];
    expect(run(`${farEntries} PATH=$PATH:. reference.sh t`)).toBe(digest(...records));
    const withNear = run('printf 1 >t/a; printf 2 >t/z; reference.sh t');
    expect(withNear).toBe(digest(file('a', '1'), ...records, file('z', '2')));
  });

  test('fails on an unreadable file past PATH_MAX', () => {
    const { attempt, run } = shell();
    run(farEntries.replace('ln -s x l', 'chmod 0 x'));
    expect(attempt('reference.sh t')).toMatchObject({ status: 1, stdout: '' });
  });

  test('takes a root named like an option', () => {
    expect(shell().run('touch t/a; mv t ./-; reference.sh -')).toBe(digest(file('a')));
  });

  test('agrees with the obvious pipeline on an everyday tree', () => {
    const { run } = withObvious();
    run('mkdir t/src; echo x >t/src/main.c; ln -s src/main.c t/link');
    expect(run('reference.sh t')).toBe(run('obvious.sh t'));
  });
});

describe('the faults of the obvious pipeline', () => {
  test('1: a colon in a link is no boundary', () => {
    const { run } = withObvious();
    run('mkdir u; ln -s c t/a:b; ln -s b:c u/a');
    expect(run('obvious.sh t')).toBe(run('obvious.sh u'));
    expect(run('reference.sh t; reference.sh u')).toBe(digest('L:a\\:b:c') + digest('L:a:b:c'));
  });

  test("2: a target's trailing newlines count", () => {
    const { run } = withObvious();
    expect(run(String.raw`ln -s $'b\n\n' t/a; obvious.sh t`)).toBe(digest('L:a:b'));
    expect(run('reference.sh t')).toBe(digest('L:a:b\n\n'));
  });

  test.each([
    ['name', 't', 'a\\b'],
    ['root', 'r\\t', 'a'],
  ])('3: a backslash in the %s does not mark the sum', (_, root, name) => {
    const { run } = withObvious();
    expect(run(`mkdir -p '${root}'; touch '${root}/${name}'; reference.sh '${root}'`)).toBe(digest(file(name)));
    expect(run(`obvious.sh '${root}'`)).not.toBe(digest(file(name)));
  });

  test('4: a root that is a symlink is followed', () => {
    const { run } = withObvious();
    expect(run('touch t/a; ln -s t root; obvious.sh root')).toBe(digest());
    expect(run('reference.sh root')).toBe(digest(file('a')));
  });

  test('5: a missing root is an error', () => {
    const { attempt, run } = withObvious();
    expect(run('obvious.sh missing')).toBe(digest());
    expect(attempt('reference.sh missing')).toMatchObject({ status: 1, stdout: '' });
  });

  test('6: an unreadable file is an error', () => {
    const { attempt, run } = withObvious();
    run('mkdir u; echo x >t/a; echo y >u/a; chmod 0 t/a u/a');
    expect(run('obvious.sh t')).toBe(run('obvious.sh u'));
    expect(attempt('reference.sh t')).toMatchObject({ status: 1, stdout: '' });
  });

  test("7: the caller's locale does not reach sort", () => {
    const { run } = withObvious();
    // Few machines have a locale that collates, so a stand-in for sort has an order of its own outside C.
    run(`touch t/a t/B; mkdir stand-in
      echo "#!/bin/sh
        [ \\$LC_ALL = C ] || set -- -f \\"\\$@\\"; LC_ALL=C exec $(type -P sort) \\"\\$@\\"" >stand-in/sort
      chmod +x stand-in/sort`);
    expect(run('PATH=$PWD/stand-in:$PATH obvious.sh t')).toBe(digest(file('a'), file('B')));
    expect(run('PATH=$PWD/stand-in:$PATH reference.sh t')).toBe(digest(file('B'), file('a')));
  });
});

describe('reference-many.sh', () => {
  test('gives each tree the digest of reference.sh', () => {
    const { run } = shell();
    run(String.raw`${awkwardFiles} ${awkwardLinks} mkfifo t/pipe
      mkdir -p batch/{0,10,100,2,3,9}; mv t batch/1
      ln -s $'\n' batch/10/$'\n'; touch batch/100/$'\xff'; (cd batch/2; seq 5000 | xargs touch)`);
    const each = run('cd batch; for n in *; do echo "$(reference.sh $n)  $n"; done | sort');
    expect(run('reference-many.sh batch | sort')).toBe(each);
  });

  test('prints nothing for no trees, and a digest for a lone empty one', () => {
    const { run } = shell();
    expect(run('reference-many.sh t')).toBe('');
    expect(run('mkdir t/7; reference-many.sh t')).toBe(digest().replace('\n', '  7\n'));
  });

  test('reaches past PATH_MAX', () => {
    const { run } = shell();
    const digest = run(`${farEntries} touch t/near; reference.sh t`);
    expect(run('mkdir batch; mv t batch/1; reference-many.sh batch')).toBe(digest.replace('\n', '  1\n'));
  });

  test('prints no digest when one tree is unreadable', () => {
    const { attempt } = shell();
    const result = attempt('mkdir t/0 t/1; touch t/1/a; chmod 0 t/1/a; reference-many.sh t');
    expect(result).toMatchObject({ status: 1, stdout: '' });
  });
});
