import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { file } from '../../src/tree/tree.js';
import { scratch } from '../support/scratch.js';
import { lacksNamespaces } from '../support/tools.js';
import { tell, without } from './stories.js';

/** On the name `x decoy` it splits the path, and removes `decoy` from the folder that it runs in. */
const CARELESS = 'find {tree} -mindepth 1 | while read -r path; do rm -f $path; done; true';

async function carelessIn(cwd, name) {
  const options = { kind: 'compare', tool: CARELESS, oracle: 'find {tree} -mindepth 1 -delete', cwd };
  const told = await tell(options, { tree: [file(1, name, '1')] });
  writeFileSync(join(cwd, 'decoy'), 'precious');
  return told;
}

test.skipIf(lacksNamespaces)("a careless tool cannot remove what is in the reader's folder", async () => {
  const cwd = scratch();
  const told = await carelessIn(cwd, 'x decoy');
  const workdir = scratch();
  expect(told.repro({ WORKDIR: workdir }).status).toBe(1);
  expect([readdirSync(cwd), readdirSync(workdir)]).toEqual([['decoy'], []]);
  told.paste();
  expect(readdirSync(cwd)).toEqual(['decoy']);
});

test('without unshare, a tree that could lead the tool out is refused', async () => {
  const cwd = scratch();
  const { status, stderr } = (await carelessIn(cwd, 'x decoy')).repro(without('unshare'));
  expect([status, stderr, existsSync(join(cwd, 'decoy'))]).toEqual([
    2,
    expect.stringContaining('cannot confine'),
    true,
  ]);
});

test('without unshare, a plain tree is run with a warning', async () => {
  const told = await tell({ kind: 'lister', tool: 'find {tree} -mindepth 1 ! -name z' }, { tree: [file(1, 'z', '')] });
  expect(told.repro(without('unshare'))).toMatchObject({ status: 1, stderr: expect.stringContaining('not confined') });
});

test('a tree that cannot be built gives no verdict', async () => {
  const tree = [{ type: 'fifo', id: 1, path: 'z', mode: 0o644 }];
  const told = await tell({ kind: 'lister', tool: 'find {tree} -mindepth 1 ! -name z' }, { tree });
  expect([told.repro().status, told.repro(without('mkfifo')).status]).toEqual([1, 2]);
});

test.skipIf(lacksNamespaces)('what --allow-write opened stays open', async () => {
  const cache = join(scratch(), 'cache');
  mkdirSync(cache);
  const tool = `touch ${cache}/used && find {tree} -mindepth 1 ! -name z`;
  const told = await tell({ kind: 'lister', tool, allowWrite: [cache] }, { tree: [file(1, 'z', '')] });
  expect(told.repro().status).toBe(1);
});
