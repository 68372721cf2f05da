import { sameContent } from '../tree/content.js';
import { quoteBytes, showName } from '../tree/show.js';
import { byPath, filesOf, isFile } from '../tree/tree.js';
import type { Expectations } from './copy/judge.js';
import { copyEachRun } from './copy/rerun.js';
import { copyingKind } from './copy/suite.js';
import { type Check, runEach } from './kind.js';
import { oracleScript } from './shell-oracle.js';

const REPLACES_FILES = 'replaces-files';

const sync = (expectations: Expectations): Check => ({
  name: 'sync',
  words: 'after every run the destination equals the tree',
  history: true,
  run: async (lab) => (await copyEachRun(lab, ['tool'], expectations)).problems,
});

/** A file of the destination has a second name outside it, as in a snapshot made of hard links. That one must keep its content. */
const replacesFiles: Check = {
  name: REPLACES_FILES,
  words: 'a changed file is replaced, and not written through its other hard links',
  history: true,
  async run(lab, subject) {
    const { stage } = lab;
    let linked: ReturnType<typeof filesOf> = [];
    for await (const run of lab.history()) {
      if (!(await lab.run('tool')).ok) return [];
      if (run > 1) break;
      linked = filesOf((await lab.read('out')).tree).filter(({ path }) => path.length < 1000);
      stage.apply([
        { op: 'mkdir', path: 'pack' },
        ...linked.map(({ id, path }) => ({ op: 'link', from: `${stage.out}/${path}`, path: `pack/${id}` }) as const),
      ]);
    }
    const [, ...decoys] = subject.history ? await stage.box.scan('pack') : [];
    const written = linked.find(({ id, data }) =>
      [byPath(decoys).get(String(id))].some((decoy) => decoy && isFile(decoy) && !sameContent(decoy.data, data)),
    );
    if (!written) return [];
    return [
      {
        statement: 'A file of the destination is written in place, which changes its other hard links',
        expected: `another name of ${showName(written.path)} still holds ${quoteBytes(written.data)}`,
        actual: 'it holds the new content',
        paths: [written.path],
        trait: true,
        proof: { by: 'entry', path: `pack/${written.id}`, aspect: 'content', like: written },
      },
    ];
  },
};

/** `{out}` exists, and must equal `{tree}` after every run of a history. */
export const syncer = copyingKind({
  name: 'syncer',
  commands: { tool: ['tree', 'out'] },
  outExists: true,
  resumes: true,
  traits: [REPLACES_FILES],
  oracle: { tool: oracleScript('syncer', [], '{tree} {out} "$(mkdir -p {state} && echo {state})"') },
  copy: (lab, tree) => runEach(lab, ['tool'], tree),
  checks: (expectations) =>
    expectations.required.includes(REPLACES_FILES) ? [sync(expectations), replacesFiles] : [sync(expectations)],
});
