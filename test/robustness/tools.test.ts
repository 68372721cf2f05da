import { spawnSync } from 'node:child_process';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { oneTreeWith } from '../support/campaigns.js';
import { difftest } from '../support/difftest.js';
import { folderWith } from '../support/files.js';
import { scratch } from '../support/scratch.js';
import { asOrdinaryUser, bundled, ids, processesWith, script } from '../support/tools.js';

const HASH = `${bundled} "$1"`;
const OPTIONS = ['--quota', '20M', '--memory', '150M', '--seed', 1, '--faults', 'none', '--json'];

/** A hang is waited for several times over, so it gets a short limit. */
const limitFor = (id) => ['--timeout', id === 'hang' ? '700ms' : '10s'];

// NAP is a sleep of a length that no other process has, so that a survivor can be found.
const MISDEEDS = [
  ['hangs', 'hang', 'NAP & NAP'],
  ['leaves a child', 'leftover-processes', `NAP & ${HASH}`],
  ['leaves a child after setsid', 'leftover-processes', `(setsid NAP >/dev/null 2>&1 &); ${HASH}`],
  ['floods stdout', 'flood', 'yes'],
  ['floods stderr', 'flood', 'yes >&2'],
  ['writes past its quota', 'quota', 'cat /dev/zero >"$TMPDIR/big"'],
  ['makes endless files', 'quota', 'for ((i = 0; ; i++)); do : >"$TMPDIR/$i"; done'],
  ['eats memory', 'memory', 'tail /dev/zero'],
  ['reads stdin', 'stdin', `cat >/dev/null; ${HASH}`],
  ['dies by a signal', 'crash', 'kill -SEGV $$'],
  ['prints nothing', 'no-digest', 'true'],
  ['prints a constant', 'entry', 'echo 1234'],
  ['deletes its input', 'source-changed', `${HASH}; rm -rf "$1"`],
  ['changes its input', 'source-changed', `${HASH}; find "$1" -type f -exec sh -c 'echo x >>"$0"' {} \\;`],
  [
    'leaves mode-000 directories in its input',
    'source-changed',
    `${HASH}; mkdir -p "$1/x/y/z"; chmod 0 "$1/x/y" "$1/x" "$1"`,
  ],
  ['leaves a file beside its input', 'outside-touched', `${HASH}; : >"$1.lock"`],
];

describe.each(['the strongest', 'none'])('with %s confinement', (confinement) => {
  const confine = confinement === 'none' ? ['--confinement', 'none'] : [];

  test.each(MISDEEDS)('a tool that %s is the one finding %s, and leaves nothing behind', async (what, id, body) => {
    const [workdir, nap] = [scratch('/dev/shm'), `30.${Math.floor(Math.random() * 1e9)}`];
    const tool = script(body.replaceAll('NAP', `sleep \${SHORT_NAP:-${nap}}`));
    const options = ['--trees', 2, '--workdir', workdir, ...OPTIONS, ...limitFor(id), ...confine];
    const { status, report, cwd } = await difftest(['hasher', '--tool', tool, ...options]);
    expect([status, ids(report), readdirSync(workdir), processesWith(nap)]).toEqual([1, [id], [], []]);

    if (confinement === 'none' || /endless|setsid/.test(what)) return;
    const env = { ...process.env, SHORT_NAP: '3' };
    const repro = (...command) =>
      spawnSync('bash', [report.findings[0].repro, ...command], { cwd, env, stdio: 'ignore' }).status;
    expect([repro(), repro(bundled)], 'its script, on it and on a correct tool').toEqual([1, 0]);
  });

  test("a tool that replaces the root with a symlink is one finding, and the link's target is left alone", async () => {
    const decoy = scratch();
    writeFileSync(join(decoy, 'file'), '', { mode: 0o400 });
    const { report } = await difftest([
      'hasher',
      '--tool',
      script(`${HASH}; rm -rf "$1"; ln -s ${decoy} "$1"`),
      '--json',
      ...confine,
    ]);
    expect([ids(report), statSync(decoy).mode & 0o777, statSync(join(decoy, 'file')).mode & 0o777]).toEqual([
      ['source-changed'],
      0o755,
      0o400,
    ]);
  });

  test('locked and very deep directories in its temporary folder are no fault, and are removed', async () => {
    const workdir = scratch('/dev/shm');
    const tool = script(`${HASH}; cd "$TMPDIR"; mkdir -p a/$(printf 'b/%.0s' {1..450}); chmod 0 a/b a`);
    const { status } = await difftest(['hasher', '--tool', tool, ...oneTreeWith(), '--workdir', workdir, ...confine]);
    expect([status, readdirSync(workdir)]).toEqual([0, []]);
  });
});

test("an ordinary user's script sees an entry that the tool has left behind a locked directory", () => {
  const tool = 'ls {tree}; mkdir {tree}/x; chmod 0 {tree}';
  const { stdout } = asOrdinaryUser(
    `$DIFFTEST lister --tool '${tool}' --trees 1 --seed 1 >/dev/null; bash results/*/findings/*/repro.sh`,
  );
  expect(stdout).toContain('FAIL: the failure is there');
});

test('a tool that hangs on most trees is one finding, and the rest is still checked', async () => {
  const marks = scratch();
  const tool = script(`[ -z "$(find "$1" -type l)" ] || { mktemp -p ${marks}; sleep 60; }; ${HASH}`);
  const { report } = await difftest([
    'hasher',
    '--tool',
    tool,
    '--trees',
    60,
    '--allow-write',
    marks,
    '--timeout',
    '2s',
    ...OPTIONS,
  ]);
  expect([ids(report), report.trees.run]).toEqual([['symlink'], 60]);
  expect(readdirSync(marks).length, 'runs that hung').toBeLessThan(20);
});

test('a complaint with a very long path in it keeps its reason', async () => {
  const tool = script('printf "cannot open %05000d: Too many links\\n" 0 >&2; exit 1');
  expect((await difftest(['lister', '--tool', tool])).stderr).toMatch(/cannot open 0+…0+: Too many links$/);
});

test.each([
  ['a probe', '-type l', 'a failure that did not repeat'],
  ['a tree', "-name '.*'", 'the slowest trees'],
])('a correct tool that is so slow that it once passes the timeout on %s gets no finding', async (_, sought, what) => {
  const marks = scratch();
  const tool = script(`if [ -n "$(find "$1" ${sought})" ] && mkdir ${marks}/once 2>/dev/null; then sleep 60; fi
    mkdir ${marks}/slow 2>/dev/null && sleep 1; exec ${bundled} "$1"`);
  const options = ['--timeout', '3s', '--allow-write', marks, ...oneTreeWith('leading-dot'), '--json'];
  const { report } = await difftest(['hasher', '--tool', tool, ...options]);
  expect(ids(report)).toEqual([]);
  expect(report.notChecked.filter((item) => item.what === what)).toEqual([{ what, why: expect.any(String) }]);
});

test('a correct tool that once passes the timeout, on a tree that it is always slow on, gets no finding', async () => {
  const marks = scratch();
  const tool = script(`if [ -e "$1/.a" ]; then mkdir ${marks}/once 2>/dev/null && sleep 60; sleep 0.8; fi
    find "$1" -mindepth 1 -print0`);
  const from = folderWith({ '.a': '', b: '' });
  const options = ['--timeout', '3s', '--allow-write', marks, '--from', from, '--json'];
  const { report } = await difftest(['lister', '--tool', tool, ...options]);
  expect(ids(report)).toEqual([]);
  expect(report.notChecked).toContainEqual({ what: 'the slowest trees', why: expect.any(String) });
});
