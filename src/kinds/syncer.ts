import { ROOT } from '../case/case.js';
import type { Change } from '../case/changes.js';
import { timelineOf } from '../case/timeline.js';
import { sameContent } from '../tree/content.js';
import { freeName } from '../tree/edit.js';
import { quoteBytes, showName } from '../tree/show.js';
import { stepsIn } from '../tree/steps.js';
import { byPath, filesOf, freshId, isFile } from '../tree/tree.js';
import { BASICS, type Expectations, judgeCopy } from './copy/judge.js';
import { copyEachRun } from './copy/rerun.js';
import { copyingKind } from './copy/suite.js';
import { type Check, runEach } from './kind.js';
import { oracleScript } from './shell-oracle.js';

const REPLACES_FILES = 'replaces-files';
const REPAIRS_DESTINATION = 'repairs-destination';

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

/** Between two runs on one tree, someone else edits a file of the destination, removes another and adds a third. */
const repairsDestination = (expectations: Expectations): Check => ({
  name: REPAIRS_DESTINATION,
  words: 'a run undoes what others have changed in the destination',
  async run(lab, { tree }) {
    const { stage } = lab;
    if ((await runEach(lab, ['tool'], tree)) || (await judgeCopy(lab, expectations, { tree })).length > 0) return [];
    const { tree: copy } = await lab.read('out');
    const [edited, removed] = filesOf(copy);
    const changes: Change[] = [{ op: 'file', made: freshId(copy), at: { in: ROOT, name: freeName(copy, '') } }];
    if (edited) changes.push({ op: 'edit', entry: edited.id, how: 'rewrite' });
    if (removed) changes.push({ op: 'remove', entry: removed.id });
    stage.apply(stepsIn(stage.out, timelineOf(copy, [changes]).at(-1)?.steps ?? []));
    const ran = await lab.run('tool');
    const problems = ran.ok ? await judgeCopy(lab, expectations, { tree }) : ran.problems;
    const statement = 'A change to the destination is not undone';
    return problems
      .slice(0, 1)
      .map((problem) => ({ ...problem, statement, clause: REPAIRS_DESTINATION, singleCause: true, trait: true }));
  },
});

const onRequest = (expectations: Expectations): Check[] => [replacesFiles, repairsDestination(expectations)];

/** `{out}` exists, and must equal `{tree}` after every run of a history. */
export const syncer = copyingKind({
  name: 'syncer',
  commands: { tool: ['tree', 'out'] },
  outExists: true,
  resumes: true,
  traits: [REPLACES_FILES, REPAIRS_DESTINATION],
  oracle: { tool: oracleScript('syncer', [], '{tree} {out} "$(mkdir -p {state} && echo {state})"') },
  copy: (lab, tree) => runEach(lab, ['tool'], tree),
  checks: (expectations) => [
    sync(expectations),
    ...onRequest(expectations).filter(({ name }) => expectations.required.includes(name)),
  ],
  notChecked: ({ require }) =>
    onRequest(BASICS).flatMap(({ name, words }) =>
      require.includes(name) ? [] : [{ what: `that ${words}`, why: `see --require ${name}` }],
    ),
});
