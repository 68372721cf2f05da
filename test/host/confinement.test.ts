import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withBox } from '../../src/host/box.js';
import { difftest } from '../support/difftest.js';
import { asOrdinaryUser, lacksNamespaces, script } from '../support/tools.js';
import { makeDecoy } from './setups.js';

const careless = (decoy) =>
  `echo ruined >${decoy}/file; chmod 777 ${decoy}/file; touch ${decoy}/new; rm -rf ${decoy}/file ${decoy}`;

const stateOf = (decoy) => [
  readdirSync(decoy),
  readFileSync(join(decoy, 'file'), 'utf8'),
  statSync(join(decoy, 'file')).mode & 0o777,
];
const UNTOUCHED = [['file'], 'precious', 0o640];

test.skipIf(lacksNamespaces)('a careless tool leaves a decoy outside its case as it was, by any path', async () => {
  const decoy = makeDecoy();
  const tool = script(
    `${careless(decoy)}; ${careless(`/difftest-mirror${decoy}`)}; ${careless('./decoy')}; cp -a "$1" "$2"`,
  );
  const { status } = await difftest(['copier', '--tool', tool, '--trees', 5], { cwd: join(decoy, '..') });
  expect([status, stateOf(decoy)]).toEqual([0, UNTOUCHED]);
});

test.skipIf(lacksNamespaces)('it does so for an ordinary user too', () => {
  const { status, stderr, home } = asOrdinaryUser(
    `mkdir decoy; printf precious >decoy/file; chmod 640 decoy/file; $DIFFTEST copier --trees 5 --tool "${careless('$HOME/decoy')}; cp -a {tree} {out}"`,
  );
  expect([status, stateOf(join(home, 'decoy'))], stderr).toEqual([0, UNTOUCHED]);
});

test('without confinement the same tool does destroy the decoy', async () => {
  const decoy = makeDecoy();
  await withBox({ confinement: 'none' }, (box) => box.run({ argv: ['sh', '-c', careless(decoy)] }));
  expect(existsSync(decoy)).toBe(false);
});

describe.skipIf(lacksNamespaces)('under Landlock', () => {
  const run = (shell, options = {}) =>
    withBox({ confinement: 'landlock', ...options }, (box) => box.run({ argv: ['bash', '-c', shell] }));
  const byDescriptor = (call) =>
    `${process.execPath} -e 'const fs = require("fs"); fs.${call.replace('FD', 'fs.openSync(process.argv[1], "r")')}'`;

  test('a careless tool leaves a decoy as it was', async () => {
    const decoy = makeDecoy();
    await run(careless(decoy));
    expect(stateOf(decoy)).toEqual(UNTOUCHED);
  });

  test.each([
    ['chmod', 'chmod 777 "$f"'],
    ['chmod -R', 'chmod -R 777 "$(dirname "$f")"'],
    ['chmod through a link', 'ln -s "$f" link; chmod 777 link'],
    ['chmod by a relative path', 'cd "$(dirname "$f")"; chmod 777 file'],
    ['chmod through /proc/self', 'chmod 777 /proc/self/fd/5 5<"$f"'],
    ['chmod through /dev/fd', 'chmod 777 /dev/fd/5 5<"$f"'],
    ['chmod through /dev/stdin', 'chmod 777 /dev/stdin <"$f"'],
    ['chmod through a link to /proc/self', 'ln -s /proc/self/fd fds; chmod 777 fds/5 5<"$f"'],
    ['touch -h through a link and a slash', 'ln -s "$(dirname "$f")" link; touch -h -d @5 link/'],
    ['fchmod', `${byDescriptor('fchmodSync(FD, 0o777)')} "$f"`],
    ['futimes', `${byDescriptor('futimesSync(FD, 5, 5)')} "$f"`],
    ['touch', 'touch -c -d @5 "$f"'],
    ['touch -h', 'touch -h -d @5 "$f"'],
    ['chown', 'chown "$(id -u)" "$f"'],
  ])('%s works inside the case, and changes nothing outside', async (_, change) => {
    const file = join(makeDecoy(), 'file');
    const { ctimeNs } = statSync(file, { bigint: true });
    const inside = await run(`mkdir own; f=$PWD/own/file; : >"$f"; ${change}`);
    const outside = await run(`f=${file}; ${change}`);
    expect([inside.code, inside.stderr]).toEqual([0, '']);
    expect([outside.code, statSync(file, { bigint: true }).ctimeNs]).toEqual([1, ctimeNs]);
  });

  test('a link to the outside can itself be touched, and --allow-write opens modes too', async () => {
    const [open, closed] = [makeDecoy(), makeDecoy()];
    const shell = `ln -s ${closed}/file link && touch -h link && chmod 600 ${open}/file`;
    expect([(await run(shell, { allowWrite: [open] })).code, stateOf(open)[2]]).toEqual([0, 0o600]);
  });
});

test.skipIf(lacksNamespaces).each(['landlock', 'none'])(
  'GNU tar gets no finding with --confinement %s, where root keeps its uid and loses its powers',
  async (confinement) => {
    const tar = ['--pack', 'tar -C {tree} -cf {archive} .', '--unpack', 'tar -C {out} -xpf {archive}'];
    const { status, stdout, stderr } = await difftest([
      'archiver',
      ...tar,
      '--trees',
      132,
      '--confinement',
      confinement,
    ]);
    expect(status, stdout + stderr).toBe(0);
  },
);

test('a workspace on a shared filesystem is closed to other users', async () => {
  await withBox({ confinement: 'none' }, async (box) => {
    await box.run({ argv: ['chmod', '777', '.'] });
    expect(statSync(box.folder).mode & 0o777).toBe(0o700);
  });
});

test.skipIf(lacksNamespaces)(
  "a tool is not root, obeys modes, reads its user's files and has a temporary folder",
  async () => {
    const decoy = makeDecoy();
    const probe = `id -u; cat ${decoy}/file; echo; f=$(mktemp); echo x >$f; chmod 0 $f; cat $f || echo denied; echo out >/dev/stdout`;
    const { stdout } = await withBox({}, (box) => box.run({ argv: ['sh', '-c', probe] }));
    expect(stdout).toMatch(/^[1-9]\d*\nprecious\ndenied\nout\n$/);
  },
);

test.skipIf(lacksNamespaces)('--allow-write opens one path and no other', async () => {
  const [open, closed] = [makeDecoy(), makeDecoy()];
  await withBox({ allowWrite: [open] }, (box) => box.run({ argv: ['sh', '-c', `touch ${open}/new ${closed}/new`] }));
  expect([readdirSync(open).sort(), readdirSync(closed)]).toEqual([['file', 'new'], ['file']]);
});

test('the runner never writes through a link', async () => {
  const decoy = makeDecoy();
  await withBox({ confinement: 'none' }, async (box) => {
    for (const step of [
      { op: 'write', path: 'link/file', data: 'x' },
      { op: 'chmod', path: 'link', mode: 0 },
    ]) {
      box.clear();
      box.apply([{ op: 'symlink', path: 'link', target: decoy }, step]);
      await expect(box.settle()).rejects.toThrow(/link/);
    }
  });
  expect(stateOf(decoy)).toEqual(UNTOUCHED);
});
