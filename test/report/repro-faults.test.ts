import { expect, test } from 'vitest';
import { directory, file } from '../../src/tree/tree.js';
import { lacks } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { script } from '../support/tools.js';
import { tell, verdictsOf, without } from './stories.js';

const withStrace = test.skipIf(lacks('strace'));

const A = file(1, 'a', '1');
const NESTED = [directory(1, 'a'), file(2, 'a/b', '1')];
const TAR = { PACK: 'tar -C {tree} -cf {archive} .', UNPACK: 'tar -C {out} -xpf {archive}' };

withStrace('a failed listing that an archiver passes over', async () => {
  const tool = { pack: 'tar -C {tree} --ignore-failed-read -cf {archive} .', unpack: TAR.UNPACK };
  const told = await tell(
    { kind: 'archiver', ...tool },
    { tree: NESTED, fault: { call: 'list', entry: 1, effect: 'error' } },
  );
  expect(told.steps).toHaveLength(4);
  expect(told.steps[1]).toMatch(/^strace .* -P tree\/a -e inject=getdents64:error=EIO:when=1\+? tar .*; echo \$\?$/);
  expect(told.paste()).toMatch(/Input\/output error\n0\nls: .*out\/a': No such file/);
  expect(verdictsOf(told, TAR)).toEqual([1, 0, 2]);
});

withStrace('a failed open of an entry that is named from its directory', async () => {
  const tool = 'mkdir {out} && cd {tree} && cp -a . {out} || true';
  const fault = { call: 'open', area: 'tree', entry: 2, effect: 'error' };
  const told = await tell({ kind: 'copier', tool }, { tree: NESTED, fault });
  expect(told.paste()).toMatch(/Permission denied\n0\nls: .*out\/a\/b': No such file/);
  expect(verdictsOf(told, { TOOL: 'cp -a' })).toEqual([1, 0, 2]);
});

withStrace('a failed write that one command passes over, and the next one fails on', async () => {
  const tool = { pack: `${TAR.PACK} || true`, unpack: TAR.UNPACK };
  const told = await tell(
    { kind: 'archiver', ...tool },
    { tree: [A], fault: { call: 'write', command: 'pack', effect: 'error' } },
  );
  expect(told.actual).toBe('exit status 0 from pack, and then exit status 2 from unpack');
  expect(told.paste()).toMatch(/^0$.*^2$/ms);
  expect(verdictsOf(told, TAR)).toEqual([1, 0, 2]);
});

withStrace('a tool that never ends while a call keeps failing', async () => {
  const tool = 'until find {tree} -mindepth 1 2>/dev/null; do sleep 0.1; done';
  const fault = { call: 'list', entry: 0, effect: 'error', lasting: true };
  const told = await tell({ kind: 'lister', tool, timeoutMs: 1500 }, { tree: [A], fault });
  expect([told.severity, told.repro().status]).toEqual(['hang', 1]);
  expect(told.repro({ TOOL: 'find {tree} -mindepth 1' }).status).toBe(0);
});

withStrace('a mover that is killed, though it would have cleaned up after a failed command', async () => {
  const careless =
    'tar -C {tree} -cf $TMPDIR/t . && rm -r {tree}; mkdir {out} || mkdir {out}; tar -C {out} -xpf $TMPDIR/t';
  const fault = { call: 'create', area: 'out', effect: 'kill' };
  const told = await tell({ kind: 'mover', tool: careless }, { tree: [A], fault });
  expect(told.dataLoss).toBe(true);
  expect(verdictsOf(told, { TOOL: 'mkdir {out} && cp -a {tree}/. {out} && rm -r {tree}' })).toEqual([1, 0, 2]);
  expect(told.repro().stderr).toBe('');
  const unmet = told.repro({ TOOL: 'mv' });
  expect([unmet.status, unmet.stderr]).toEqual([2, expect.stringContaining('difftest replay')]);
});

test('without a strace that works, the script cannot tell', async () => {
  const told = await tell(
    { kind: 'lister', tool: 'find {tree} -mindepth 1; true' },
    { tree: NESTED, fault: { call: 'list', entry: 1, effect: 'error' } },
  );
  const { status, stderr } = told.repro(without('strace'));
  expect([status, stderr]).toEqual([2, expect.stringContaining('needs a strace')]);
});

withStrace('the steps of a race run it, and its script asks for difftest replay', async () => {
  const cwd = scratch();
  const tool = script('mkdir "$2"; for f in "$1"/*; do [ ! -f "$f" ] || cat "$f" >"$2/$(basename "$f")"; done', cwd);
  const fault = { call: 'open', area: 'out', entry: 1, effect: 'swap' };
  const told = await tell({ kind: 'copier', tool, cwd }, { tree: [A], fault });
  expect([told.steps.at(-1), told.paste()]).toEqual(['cat bait/it', '1']);
  const { status, stderr } = told.repro();
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^difftest replay \/.*\/finding\.json$/m)]);
  expect(told.script.split('\n').length).toBeLessThan(12);
});

test('a short read needs difftest replay, and the steps say so', async () => {
  const tool =
    'mkdir {out} && cd {tree} && for f in *; do [ ! -f "$f" ] || dd if="$f" of={out}/"$f" count=1 status=none; done';
  const told = await tell(
    { kind: 'copier', tool },
    { tree: [file(1, 'a', '1234')], fault: { call: 'read', effect: 'short' } },
  );
  expect(told.steps.join('\n')).toContain('# only difftest replay can inject the fault');
  expect(told.repro()).toMatchObject({ status: 2, stderr: expect.stringContaining('needs difftest replay') });
});
