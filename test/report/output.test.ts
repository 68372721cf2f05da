import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { oracleProgramOf, programsOf } from '../../src/campaign/programs.js';
import { withSession } from '../../src/campaign/session.js';
import { renderFinding } from '../../src/report/terminal.js';
import { directory, file } from '../../src/tree/tree.js';
import { scratch } from '../support/scratch.js';
import { tell } from './stories.js';

const Z = [file(1, 'z', '1')];
const TRACEBACK =
  'echo Traceback >&2; seq -f "  at frame %g of a stack that is long" 200 >&2; echo "Error: the reason" >&2';
const shown = ({ repro: _, ...finding }) => renderFinding(finding, { color: false, width: 100 });

test.each([
  ['fails', 'exit 1'],
  ['exits 0 and prints nothing else', 'exit 0'],
])('both ends of a traceback are shown for a lister that %s', async (_, ending) => {
  const tool = `if [ -e {tree}/z ]; then ${TRACEBACK}; ${ending}; fi; find {tree} -mindepth 1`;
  const told = await tell({ kind: 'lister', tool }, { tree: Z });
  expect(shown(told)).toMatch(/Output of the tool:\n +│ Traceback\n.*│ …\n.*│ Error: the reason\n/s);
});

test('a complaint beside a wrong result is shown, under the command that printed it', async () => {
  const pack = 'tar -C {tree} --exclude=z -cf {archive} . && { [ ! -e {tree}/z ] || echo skipped {tree}/z >&2; }';
  const told = await tell({ kind: 'archiver', pack, unpack: 'tar -C {out} -xpf {archive}' }, { tree: Z });
  expect(shown(told)).toMatch(/Output of pack:\n +│ skipped tree\/z\n/);
});

test('a history is drawn at each run beside its result, with no time that a change moved', async () => {
  const subject = { tree: [directory(1, 'a'), file(2, 'a/b', '1')], history: [[{ op: 'remove', entry: 2 }]] };
  const told = await tell({ kind: 'syncer', tool: 'cp -a {tree}/. {out}' }, subject);
  expect(shown(told)).toMatch(/at run 1 +at run 2 +result\n( +└── a\/){3}\n +- +└── b "1" +\+ +└── b "1"\n/);
});

test('a report names the script that was tested, and the versions of the packages that it loaded', async () => {
  const cwd = scratch();
  const files = {
    'list.sh': '. ./node_modules/walker/walk.sh; . ./lib/site-packages/lister/list.sh; find "$1" -mindepth 1',
    'node_modules/walker/package.json': '{"version": "1.2.3"}',
    'node_modules/walker/walk.sh': '',
    'lib/site-packages/lister/list.sh': '',
    'lib/site-packages/Lister-4.5.dist-info/METADATA': '',
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(join(cwd, path, '..'), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const programs = await withSession({ kind: 'lister', tool: 'sh list.sh', cwd, jobs: 1 }, async (session) =>
    programsOf(session),
  );
  expect(programs).toMatchObject([
    { name: 'list.sh', sha256: createHash('sha256').update(files['list.sh']).digest('hex') },
    { name: 'walker', version: '1.2.3' },
    { name: 'lister', version: '4.5' },
    { name: 'find' },
  ]);
});

test("the oracle's program is identified too", async () => {
  const options = { kind: 'compare', tool: 'find {tree} -delete', oracle: 'rm -r {tree}', jobs: 1 };
  const [oracle] = await withSession(options, async (session) => oracleProgramOf(session));
  expect(oracle.name).toBe('rm');
  expect(oracle.version ?? oracle.sha256).toMatch(/\d/);
});
