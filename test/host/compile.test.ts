import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { runCompiler, withBuildFolder } from '../../src/host/build/run-compiler.js';
import { builtBeforeCompilerWent, compile, compileForSpeed } from '../../src/host/compile.js';
import { bin, difftest } from '../support/difftest.js';
import { project, scratch } from '../support/scratch.js';
import { processesWith } from '../support/tools.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test('two first uses at once both get a working hasher, and leave one binary', async () => {
  const [cache, CXX] = [scratch(), join(scratch(), 'quick')];
  writeFileSync(CXX, '#!/bin/sh\nexec g++ "$@" -O0', { mode: 0o755 });
  const runs = await Promise.all(
    [1, 2].map(() => difftest(['hash', join(project, 'oracles')], { env: { XDG_CACHE_HOME: cache, CXX } })),
  );
  const expected = execFileSync(join(project, 'oracles/reference.sh'), [join(project, 'oracles')], {
    encoding: 'utf8',
  }).trim();
  expect(runs.map(({ stdout }) => stdout)).toEqual([expected, expected]);
  expect(readdirSync(join(cache, 'difftest')).filter((name) => !name.endsWith('.json'))).toHaveLength(1);
});

test('a missing compiler gets a message that says what to install', async () => {
  const { status, stderr } = await difftest(['hasher'], { env: { XDG_CACHE_HOME: scratch(), PATH: scratch() } });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/g\+\+ is not installed.*apt install g\+\+/)]);
});

test('a build is reused until a header of it changes, in a path with spaces too', async () => {
  vi.stubEnv('XDG_CACHE_HOME', scratch());
  const folder = join(scratch(), 'a b$c');
  mkdirSync(folder);
  writeFileSync(join(folder, 'main.cpp'), '#include <cstdio>\n#include "value.hpp"\nint main() { std::puts(VALUE); }');
  const build = async (value) => {
    writeFileSync(join(folder, 'value.hpp'), `#define VALUE "${value}"`);
    return (await compile({ name: 'test', sources: [join(folder, 'main.cpp')], flags: [] })).binary;
  };
  const [first, same, changed] = [await build('one'), await build('one'), await build('two')];
  expect([same, execFileSync(changed, { encoding: 'utf8' })]).toEqual([first, 'two\n']);
});

test("a new build clears out those unused for a week, but none in use and none of difftest's own", async () => {
  const [cache, folder] = [scratch(), scratch()];
  vi.stubEnv('XDG_CACHE_HOME', cache);
  const build = async (name) => {
    writeFileSync(join(folder, `${name}.cpp`), 'int main() {}');
    return (await compile({ name, sources: [join(folder, `${name}.cpp`)], flags: [] })).binary;
  };
  const binaries = [await build('unused'), await build('used'), await build('dirhash')];
  const longAgo = new Date(Date.now() - 8 * 86_400_000);
  for (const name of readdirSync(join(cache, 'difftest'))) utimesSync(join(cache, 'difftest', name), longAgo, longAgo);
  await build('used');
  await build('new');
  expect(binaries.map(existsSync)).toEqual([false, true, true]);
});

/** A new folder and cache. `build` compiles main.cpp there, and `status` also runs it. `@/` in a flag is the folder. */
function workspace(main: string) {
  const [folder, cache] = [scratch(), scratch()];
  vi.stubEnv('XDG_CACHE_HOME', cache);
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: 0o755 });
  };
  write('main.cpp', main);
  const shell = (script: string) => execFileSync('sh', ['-ec', script], { cwd: folder, encoding: 'utf8' });
  const build = async (...flags: string[]) => {
    const inFolder = flags.map((flag) => flag.replace('@/', `${folder}/`));
    const built = await compile({ name: 'test', sources: [join(folder, 'main.cpp')], flags: inFolder });
    if (!built.ok) throw new Error(built.messages);
    return built.binary;
  };
  const status = async (...flags: string[]) => Number(shell(`'${await build(...flags)}' || echo $?`));
  return { folder, cache: join(cache, 'difftest'), write, shell, build, status };
}

describe('a build is made again', () => {
  const USES_HEADER = '#include <lib/value.h>\nint main() { return VALUE; }';
  const header = (folder: string, value: number) =>
    `mkdir -p ${folder}/lib; echo '#define VALUE ${value}' >${folder}/lib/value.h;`;

  test.each([
    ['a system header changes', ['-isystem@/b'], header('b', 2)],
    [
      'a header changes, but not its size or mtime',
      ['-I@/b'],
      `cp -p b/lib/value.h old; ${header('b', 2)} touch -r old b/lib/value.h`,
    ],
    ['a new header hides the old one', ['-I@/empty', '-I@/b'], header('empty', 2)],
    ['a new header in a folder that was there hides it', ['-I@/a', '-I@/b'], header('a', 2)],
    ['a folder that was missing hides it', ['-isystem@/missing', '-isystem@/b'], header('missing', 2)],
    ['a link to its folder is turned', ['-isystem@/current'], `${header('c', 2)} ln -sfn c current`],
    ['a response file changes', ['@@/outer'], `${header('c', 2)} echo "-I$PWD/c" >inner`],
  ])('when %s', async (_, flags, change) => {
    const { shell, status } = workspace(USES_HEADER);
    shell(`${header('b', 1)} mkdir -p empty a/lib; ln -s b current; echo "@$PWD/inner" >outer; echo "-I$PWD/b" >inner`);
    // Files that are seconds old are read whatever their times say, which would prove less.
    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
    expect(await status(...flags)).toBe(1);
    shell(change);
    expect(await status(...flags)).toBe(2);
  });

  test('when a header that it asked about appears', async () => {
    const { write, status } = workspace(
      '#if __has_include("extra.h")\n#define V 2\n#else\n#define V 1\n#endif\nint main() { return V; }',
    );
    expect(await status()).toBe(1);
    write('extra.h', '');
    expect(await status()).toBe(2);
  });

  test('when a header of one of several sources changes', async () => {
    const { write, status } = workspace('#include "first.h"\nint other();\nint main() { return FIRST + other(); }');
    write('other.cpp', '#include "second.h"\nint other() { return SECOND; }');
    const statusWith = (first: number, second: number) => {
      write('first.h', `#define FIRST ${first}`);
      write('second.h', `#define SECOND ${second}`);
      return status('@/other.cpp');
    };
    expect([await statusWith(1, 10), await statusWith(2, 10), await statusWith(2, 20)]).toEqual([11, 12, 22]);
  });

  const USES_LIBRARY = 'int value();\nint main() { return value(); }';
  const library = (path: string, value: number) =>
    `echo 'int value() { return ${value}; }' | g++ -x c++ -fPIC -c -o value.o -; rm -f ${path};
    ${path.endsWith('.a') ? `ar rc ${path} value.o` : `g++ -shared -o ${path} value.o`}`;

  test.each([
    ['a static library changes', 'b/libvalue.a', 'b/libvalue.a'],
    ['a shared library changes', 'b/libvalue.so', 'b/libvalue.so'],
    ['a new library hides the old one', 'b/libvalue.a', 'a/libvalue.a'],
    ['a shared library hides the static one', 'b/libvalue.a', 'b/libvalue.so'],
  ])('when %s', async (_, before, after) => {
    const { shell, build, status } = workspace(USES_LIBRARY);
    const flags = ['-L@/a', '-L@/b', '-Wl,-rpath,@/b', '-lvalue'];
    shell(`mkdir a b; ${library(before, 1)}`);
    const first = await build(...flags);
    shell(library(after, 2));
    expect(await build(...flags)).not.toBe(first);
    expect(await status(...flags)).toBe(2);
  });

  test.each(['CPATH', 'CPLUS_INCLUDE_PATH', 'LIBRARY_PATH'])('when %s changes', async (variable) => {
    const isLibrary = variable === 'LIBRARY_PATH';
    const { folder, shell, status } = workspace(isLibrary ? USES_LIBRARY : USES_HEADER);
    for (const value of [1, 2]) {
      shell(isLibrary ? `mkdir ${value}; ${library(`${value}/libvalue.a`, value)}` : header(String(value), value));
      vi.stubEnv(variable, `${folder}/${value}`);
      expect(await status(...(isLibrary ? ['-lvalue'] : []))).toBe(value);
    }
  });

  test.each([
    ['the compiler is replaced', 'g++', 'late/g++'],
    ['another compiler comes first on PATH', 'g++', 'early/g++'],
    ['cc1plus is replaced', 'cc1plus', 'late/cc1plus'],
  ])('when %s', async (_, name, replacement) => {
    const { folder, write, shell, status } = workspace('int main() { return VALUE; }');
    const real = shell(name === 'g++' ? 'command -v g++' : 'g++ -print-prog-name=cc1plus').trim();
    const wrapper = (value: number) => `#!/bin/sh\nexec '${real}' -DVALUE=${value} "$@"`;
    vi.stubEnv('PATH', `${folder}/early:${folder}/late:${process.env.PATH}`);
    write(`late/${name}`, wrapper(1));
    expect(await status('-B@/late/')).toBe(1);
    write(replacement, wrapper(2));
    expect(await status('-B@/late/')).toBe(2);
  });

  test('when a header was edited while the compiler ran', async () => {
    const { folder, write, status } = workspace('#include "value.h"\nint main() { return VALUE; }');
    write('value.h', '#define VALUE 1');
    write(
      'edits',
      `#!/bin/sh\ng++ "$@" || exit\ncase "$*" in *-MD*) echo '#define VALUE 2' >'${folder}/value.h' ;; esac`,
    );
    vi.stubEnv('CXX', `${folder}/edits`);
    expect([await status(), await status()]).toEqual([1, 2]);
  });
});

test('a build is not made again for a file that was only touched, or for an unrelated one beside it', async () => {
  const { folder, write, shell, build } = workspace('#include "value.h"\nint main() {}');
  write('value.h', '');
  write('counts', `#!/bin/sh\necho >>'${folder}/calls'\nexec g++ "$@"`);
  vi.stubEnv('CXX', `${folder}/counts`);
  const first = await build();
  shell('rm calls; touch main.cpp value.h notes.txt');
  expect([await build(), existsSync(`${folder}/calls`)]).toEqual([first, false]);
});

test('a program built before the compiler was removed still serves, unless its own source has changed', async () => {
  const { folder, write } = workspace('int main() {}');
  const program = { name: 'own', sources: [join(folder, 'main.cpp')], flags: [] };
  const built = await compileForSpeed(program);
  expect(builtBeforeCompilerWent(program, folder)).toBeUndefined();
  vi.stubEnv('PATH', scratch());
  expect(builtBeforeCompilerWent(program, folder)).toEqual(built);
  write('main.cpp', 'int main() { return 1; }');
  expect(builtBeforeCompilerWent(program, folder)).toBeUndefined();
});

test('finding a cached build loads no library', async () => {
  await difftest(['hash', '--which']);
  const hook = `export const resolve = (name, context, next) => {
    if (!/^(node:|file:|\\.)/.test(name)) throw new Error('loaded ' + name);
    return next(name, context);
  };`;
  const script = `(await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    await import('./dist/src/host/locales.js');
    console.log(await (await import('./dist/src/host/bundled.js')).hasherBinary());`;
  const path = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: project,
    encoding: 'utf8',
  });
  expect(statSync(path.trim()).isFile()).toBe(true);
});

describe('a compile that would never end', () => {
  /** cc1plus waits for ever on a header that is a FIFO. */
  function stuck() {
    const space = workspace('#include "fifo.h"');
    space.shell('mkfifo fifo.h');
    const source = join(space.folder, 'main.cpp');
    const commandOf = (pid: string) => readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    const isCompiling = () => processesWith(source).some((pid) => /^[^\0]*cc1plus/.test(commandOf(pid)));
    return { ...space, source, isCompiling };
  }

  test.each(['SIGTERM', 'SIGINT', 'SIGKILL'] as const)('leaves no process after %s', async (signal) => {
    const { folder, cache, source, isCompiling } = stuck();
    const temporary = scratch();
    const env = { ...process.env, TMPDIR: temporary };
    const child = spawn(process.execPath, [bin, 'matrix', source, '--check', 'plain'], { cwd: folder, env });
    await vi.waitUntil(isCompiling, { timeout: 60_000 });
    child.kill(signal);
    const [status] = await once(child, 'exit');
    await vi.waitUntil(() => processesWith(source).length === 0, { timeout: 60_000 });
    expect(readdirSync(temporary)).toEqual([]);
    if (signal !== 'SIGKILL') expect([status, readdirSync(cache)]).toEqual([130, []]);
  });

  test('leaves no process and no file at the time limit', async () => {
    const { cache, source } = stuck();
    const run = await withBuildFolder((folder) =>
      runCompiler(['g++', source, '-o', `${folder}/out`], { folder, timeoutMs: 300 }),
    );
    expect(run).toMatchObject({ ok: false, stderr: expect.stringContaining('did not finish') });
    expect([processesWith(source), readdirSync(cache)]).toEqual([[], []]);
  });
});
