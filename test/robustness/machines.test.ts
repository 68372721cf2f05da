import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { oneTreeWith } from '../support/campaigns.js';
import { bin, difftest } from '../support/difftest.js';
import { lacks } from '../support/needs.js';
import { project, scratch } from '../support/scratch.js';
import { buggy, bundled, ids, lacksNamespaces, script } from '../support/tools.js';

const DIFFTEST = `${process.execPath} ${bin}`;
const SMALL = '--trees 3 --seed 1';

/** Runs a shell command in namespaces of its own, so that what it mounts is seen by nothing else. */
const onOddMachine = (shell) => execa('unshare', ['-rm', 'sh', '-ec', shell], { cwd: scratch(), reject: false });

test.skipIf(lacksNamespaces).each([
  ['unusable', 'ro'],
  ['small', 'size=64k'],
  ['noexec', 'noexec'],
])('with a /dev/shm that is %s, order is still varied, and an unconfined run works', async (_, options) => {
  const { stdout, stderr } = await onOddMachine(`mount -t tmpfs -o ${options} none /dev/shm
    ${DIFFTEST} hasher ${SMALL} --with over-512-kib --confinement none >&2; ${DIFFTEST} hasher ${SMALL} --json --tool '${await buggy('order')}'`);
  expect(ids(JSON.parse(stdout)), stderr).toEqual(['order']);
});

test.skipIf(lacksNamespaces)('with no /dev/shm at all it runs', async () => {
  const { exitCode, stderr } =
    await onOddMachine(`mkdir dev; for d in null zero urandom; do : >dev/$d; mount --bind /dev/$d dev/$d; done; ln -s /proc/self/fd dev/fd
    mount --rbind dev /dev; ${DIFFTEST} hasher ${SMALL}; ${DIFFTEST} hasher ${SMALL} --confinement none`);
  expect(exitCode, stderr).toBe(0);
});

test.skipIf(lacksNamespaces)(
  'without user namespaces it falls back, and both the report and doctor say so',
  async () => {
    const { stdout } = await onOddMachine(
      `echo 0 >/proc/sys/user/max_user_namespaces; ${DIFFTEST} hasher ${SMALL} --json; ${DIFFTEST} doctor`,
    );
    expect(stdout).toMatch(/"confinement": "landlock".*✗ confinement +Landlock and seccomp.*allow user namespaces/s);
  },
);

test('with no confinement, trees go without what could escape, and the report says so', async () => {
  const risky = ['space', 'star', 'newline', 'outside-link'];
  const marks = scratch();
  const watch = `find "$1" \\( -name $'*[ *\\n]*' -o -lname '/*' \\) -printf x >>${marks}/seen`;
  const tool = script(`${watch}; exec ${bundled} "$1"`);
  const options = ['--trees', 140, '--seed', 1, '--faults', 'none', '--confinement', 'none', '--json'];
  const { status, report } = await difftest(['hasher', '--tool', tool, ...options]);
  expect([status, readFileSync(join(marks, 'seen'), 'utf8')]).toEqual([0, '']);
  expect(report.coverage.filter(({ name }) => risky.includes(name))).toEqual([]);
  for (const name of risky)
    expect(report.notChecked).toContainEqual({
      what: expect.stringContaining(name),
      why: expect.stringContaining('not confined'),
    });
});

test.skipIf(lacksNamespaces)('it runs from a read-only install, with spaces and quotes in every path', async () => {
  const home = join(scratch(), "it's a home");
  mkdirSync(join(home, 'work dir'), { recursive: true });
  for (const name of ['dist', 'native', 'oracles', 'package.json'])
    cpSync(join(project, name), join(home, 'in stall', name), { recursive: true });
  symlinkSync(join(project, 'node_modules'), join(home, 'in stall/node_modules'));
  const call = `${process.execPath} 'in stall/dist/src/cli/main.js'`;
  const shell = `mount --bind -o ro 'in stall' 'in stall'; ${call} hasher ${SMALL}
    ${call} hasher ${SMALL} --confinement none --workdir 'work dir'; ${call} copier ${SMALL} --confinement none --workdir 'work dir' --tool 'cp -a "{tree}" {out}'`;
  const { exitCode, all } = await execa('unshare', ['-rm', 'sh', '-ec', shell], {
    cwd: home,
    env: { HOME: home, XDG_CACHE_HOME: '' },
    reject: false,
    all: true,
  });
  expect(exitCode, all).toBe(0);
});

test("the user's locale changes nothing", async () => {
  const run = async (LC_ALL) =>
    (
      await difftest(
        ['hasher', '--tool', await buggy('hidden'), '--trees', 8, '--seed', 1, '--with', 'leading-dot', '--json'],
        {
          env: { LC_ALL, TZ: 'Asia/Tokyo' },
        },
      )
    ).report;
  const [plain, turkish] = [await run('C'), await run('tr_TR.UTF-8')];
  expect(ids(plain)).toEqual(['leading-dot']);
  expect([ids(turkish), turkish.trees]).toEqual([ids(plain), plain.trees]);
});

test('a pipe that closes early changes neither the exit status nor stderr', async () => {
  const { stdout, stderr } = await execa(
    'bash',
    ['-c', `${DIFFTEST} hasher ${SMALL} --json | true; echo \${PIPESTATUS[0]}`],
    { cwd: scratch() },
  );
  expect([stdout, stderr]).toEqual(['0', '']);
});

test.skipIf(lacks('script'))('a terminal gets a bar and colour, and with NO_COLOR no colour', async () => {
  const onTerminal = async (env) =>
    (
      await execa('script', ['-qec', `${DIFFTEST} hasher ${SMALL}`, '/dev/null'], {
        cwd: scratch(),
        extendEnv: false,
        env: { PATH: process.env.PATH, HOME: process.env.HOME, TERM: 'xterm-256color', ...env },
      })
    ).stdout;
  expect(await onTerminal({})).toMatch(/░.*\x1b\[[\d;]+m/s);
  expect(await onTerminal({ NO_COLOR: '1' })).not.toMatch(/\x1b\[[\d;]+m/);
  expect((await difftest(['hasher', ...oneTreeWith()])).stdout).not.toContain('\x1b');
});

test('./my-tool means what it meant where it was typed, in every run and in a replay from elsewhere', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'my-tool'), `#!/bin/sh\nexec ${await buggy('hidden')} "$1"`, { mode: 0o755 });
  const { report } = await difftest(['hasher', '--tool', './my-tool', ...oneTreeWith('leading-dot'), '--json'], {
    cwd,
  });
  expect(ids(report)).toEqual(['leading-dot']);
  expect((await difftest(['replay', join(cwd, report.findings[0].file)])).status).toBe(1);
});
