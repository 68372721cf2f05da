import { describe, expect, test } from 'vitest';
import { lacks } from '../support/needs.js';
import { awkwardFiles, awkwardLinks, shell } from './shell.js';

// The vectors come from git 2.39.5, golang.org/x/mod 0.7.0 and Nix 2.8.0.

describe('git.sh', () => {
  test('drops special files and directories that hold nothing else', () => {
    expect(shell().run('mkdir -p t/a/b; mkfifo t/a/pipe; git.sh t')).toBe('4b825dc642cb6eb9a060e54bf8d69288fbee4904\n');
  });

  test('gives the known id of an awkward tree', () => {
    expect(shell().run(`${awkwardFiles} ${awkwardLinks} git.sh t`)).toBe('0dbcd9aaca69a3192c7dbfffd510960005b76ac9\n');
  });

  test.skipIf(lacks('git'))('agrees with git', () => {
    const { run } = shell();
    run(`${awkwardFiles} ${awkwardLinks} mkdir t/wide; (cd t/wide; seq 5000 | xargs touch); git init -q --bare store`);
    const id = run('cd t; export GIT_DIR=../store GIT_WORK_TREE=.; git add --all; git write-tree');
    expect(run('git.sh t')).toBe(id);
  });

  const FILES = {
    refused: ['.git', '.GIT', 'git~1', 'GiT~1/a', '.git.', '.git . /a', '.git:x', '.git\\x', 'a\\.git', '\\\\git~1'],
    taken: [
      '.gitx',
      'git~2',
      'git~10',
      '.git.a',
      'a.git',
      '\\.git',
      'a:.git',
      '.g\u200cit',
      '.gitmodules.',
      'gitmod~1',
    ],
  };
  const LINKS = {
    refused: ['.gitmodules', '.GITMODULES. ', '.gitmodules/a', '.gitmodules:/a', 'gitmod~4', 'gi7eba~9', '~1000000'],
    taken: ['.gitmodules./a', '.gitmodules\\a', 'gitmod~5', 'gitmod~1/a', 'gi7eb~1', '~0000000', '.gitkeep'],
  };
  const paths = Object.entries({ touch: FILES, 'ln -s x': LINKS }).flatMap(([make, { refused, taken }]) =>
    [...refused, ...taken].map((path) => ({ make, path, verdict: refused.includes(path) ? 'refused' : 'taken' })),
  );

  /** Runs `command` in a tree of its own for each of those paths. */
  function verdictsOf(command: string) {
    const trials = paths.map(({ make, path }, index) => {
      const parent = `./${path}`.replace(/[^/]*$/, '');
      return `mkdir -p '${index}/${parent}'; cd ${index}; path='${path}'; ${make} "./$path"
        if ${command} >/dev/null; then echo taken; else echo refused; fi; cd ..`;
    });
    const verdicts = shell().run(trials.join('\n')).split('\n');
    return paths.map((path, index) => ({ ...path, verdict: verdicts[index] }));
  }

  test("refuses the paths that could be taken for git's own", () => {
    expect(verdictsOf('git.sh .')).toEqual(paths);
  });

  test.skipIf(lacks('git'))('git refuses the same paths', () => {
    const store = '[ -d ../store ] || git init -q --bare ../store; rm -f ../store/index';
    const add = 'git --git-dir=../store --work-tree=. update-index --add -- "$path"';
    expect(verdictsOf(`${store}; ${add}; git --git-dir=../store ls-files | grep .`)).toEqual(paths);
  });

  test('drops an empty directory of any name, as git does', () => {
    expect(shell().run('mkdir t/.GIT; git.sh t')).toBe('4b825dc642cb6eb9a060e54bf8d69288fbee4904\n');
  });
});

describe('go.sh', () => {
  test('gives the go.sum hash of a published go.mod', () => {
    const sum = shell().run('echo module golang.org/x/text >t/go.mod; go.sh t');
    expect(sum).toBe('h1:NqM8EUOU14njkJ3fqMW+pc6Ldnwhi/IjpwHt7yyuwOQ=\n');
  });

  test('gives the known hash of an awkward tree with a link to a file', () => {
    expect(shell().run(`${awkwardFiles} ln -s a.b t/link; go.sh t`)).toBe(
      'h1:Vret/3zKD6fiP92rpuUeehZkZ8eqrVD4Fvk85RF1fgE=\n',
    );
  });

  test.each(['ln -s missing t/a', 'ln -s . t/a', 'ln -s a t/a', 'mkfifo t/a', "touch t/$'a\\nb'"])(
    'refuses the tree of %s',
    (make) => expect(shell().attempt(`${make}; go.sh t`)).toMatchObject({ status: 1, stdout: '' }),
  );
});

describe('nar.sh', () => {
  test('gives the known hash of an empty directory', () => {
    expect(shell().run('nar.sh t')).toBe('sha256-pQpattmS9VmO3ZIQUFn66az8GSmB4IvYhTTCFn6SUmo=\n');
  });

  test('gives the known hash of an awkward tree', () => {
    expect(shell().run(`${awkwardFiles} ${awkwardLinks} nar.sh t`)).toBe(
      'sha256-IpBoQ8bX91socG8wWwcIYBkbE3w0UCodVlP65yo/ZZc=\n',
    );
  });

  test('refuses a special file', () => {
    expect(shell().attempt('mkfifo t/a; nar.sh t')).toMatchObject({ status: 1, stdout: '' });
  });
});

describe.each(['reference.sh', 'git.sh', 'go.sh', 'nar.sh'])('%s', (oracle) => {
  test.each([
    ['a missing root', 'rmdir t'],
    ['a root that is a file', 'rmdir t; touch t'],
    ['an unreadable root', 'chmod 300 t'],
    ['an unreadable file', 'echo x >t/a; chmod 0 t/a'],
    ['an unreadable empty file', 'touch t/a; chmod 0 t/a'],
    ['an unreadable directory', 'mkdir -m 0 t/a'],
    ['a link in a directory that cannot be searched', 'mkdir t/a; ln -s b t/a/l; chmod 600 t/a'],
  ])('gives no digest for %s', (_, make) => {
    const { attempt, run } = shell();
    run(make);
    expect(attempt(`${oracle} t`)).toMatchObject({ status: 1, stdout: '' });
  });

  test('follows a root that is a symlink, and leaves stdin and TMPDIR alone', () => {
    const { run } = shell();
    const digest = run(`touch t/-; ln -s t root; ${oracle} t`);
    expect(run(`echo input | { ${oracle} root; cat; }; ls -A "$TMPDIR"`)).toBe(`${digest}input\n`);
  });
});
