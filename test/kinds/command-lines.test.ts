import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { decodeTree, replayCase } from '../../src/index.js';
import { optionsIn } from '../../src/kinds/compare/flags.js';
import { folderWith } from '../support/files.js';
import { scratch } from '../support/scratch.js';
import { ids, script } from '../support/tools.js';
import { campaign, expectScriptsToTell } from './campaign.js';

const compare = (tool, oracle, options) => campaign('compare', { tool, oracle, profile: 'plain', ...options });

/** The operands or patterns of a finding's smallest case. */
async function wordsOf({ file }) {
  const keep = scratch();
  expect((await replayCase(file, { keep })).findings).toHaveLength(1);
  return readFileSync(join(keep, 'operands'), 'latin1').split('\0').slice(0, -1);
}

describe('flags', () => {
  const HELP = ['-A, --almost-all  dotfiles too', '-r, --reverse  backwards', '-p  mark directories', '-w COLS  width'];
  /** ls, with a help that lists these options, and with a mistake before it. */
  const ls = (help, mistake = '') =>
    `${script(`[ "$1" != --help ] || exec printf '  %s\\n' Usage: '${help.join("' '")}'\n${mistake}\nexec ls "$@"`)} {flags} {tree}`;

  test('are those that both helps list and that need no value, and the report says which', async () => {
    const report = await compare(ls([...HELP, '-Q  quote']), ls([...HELP, '-F  classify']), { trees: 12 });
    expect([ids(report), report.settings.flags]).toEqual([[], ['-A', '-r', '-p']]);
    expect(report.notes).toContainEqual(expect.stringMatching(/--help of both commands: -A -r -p$/));
  });

  test('are shrunk to the two that the bug needs, in the order that it needs', async () => {
    const report = await compare(ls(HELP, '[[ $* != *-r\\ *-p\\ * ]] || echo'), ls(HELP));
    expect(report.findings).toMatchObject([{ flags: ['-r', '-p'], title: expect.stringMatching(/-r.*-p|-p.*-r/) }]);
    expectScriptsToTell(report, { TOOL: ls(HELP) });
  });

  test('are read from a help with each listed value, and without those that only print or ask', () => {
    const help = [
      'Usage: tool',
      '  -a, --all          everything',
      '      --color[=WHEN] colours',
      '  -m, --mode=MODE    a mode',
      '      --sort <KEY>   an order [possible values: name, size]',
      '  -i, --interactive  ask first',
      '      --version      print the version',
    ];
    expect(optionsIn(help.join('\n'))).toEqual([['-a', '--all'], ['--color'], ['--sort=name'], ['--sort=size']]);
  });

  test('must not change the result of any other kind', async () => {
    const options = { tool: 'cp -a {flags} {tree} {out}', profile: 'plain', trees: 12 };
    expect(ids(await campaign('copier', { ...options, flags: ['-v', '--sparse never'] }))).toEqual([]);
    const report = await campaign('copier', { ...options, flags: ['-v', '--attributes-only'] });
    expect(report.findings).toMatchObject([{ flags: ['--attributes-only'] }]);
  });

  test.each([
    ['that neither command knows', 'ls {flags} {tree}', ['--no-such'], /neither command knows the flag --no-such/],
    ['with no place in the command', 'ls {tree}', ['-A'], /Write \{flags\} where they go/],
    ['that no help lists', 'true {flags}; ls {tree}', undefined, /Give them, as in --flags/],
  ])('%s are a wrong call', async (_, command, flags, message) => {
    await expect(compare(command, command, { flags })).rejects.toThrow(message);
  });
});

describe('operands', () => {
  const CP = 'cp {path} {path}';

  test('that are one file show a copy that destroys it, as data loss', async () => {
    const tool = script('if [ -f "$1" ] && [ -f "$2" ] && [ "$1" -ef "$2" ] && [ -w "$2" ]; then : >"$2"; fi; cp "$@"');
    const report = await compare(`${tool} {path} {path}`, CP, { trees: 60 });
    expect(report.findings).toMatchObject([{ id: 'same-file', dataLoss: true, entries: 1 }]);
    expect(await wordsOf(report.findings[0])).toEqual(['a', 'a']);
    expectScriptsToTell(report, { TOOL: CP });
  });

  test('are shrunk to one, and named by how it is spelled', async () => {
    const tool = script(`exec stat -c %F "\${@%/}"`);
    const report = await compare(`${tool} {paths}`, 'stat -c %F {paths}', { trees: 60 });
    expect(ids(report)).toEqual([expect.stringContaining('operand-slash')]);
    expect(await wordsOf(report.findings[0])).toEqual(['a/']);
  });

  test('give no finding for a command against itself, also under faults', async () => {
    const command = 'mv {flags} {paths} {path}';
    expect(ids(await compare(command, command, { flags: ['-b', '-n', '-T'], faults: undefined }))).toEqual([]);
  });

  test('must have the same places in both commands', async () => {
    await expect(compare(CP, 'cp {paths} {path}')).rejects.toThrow(/must have the same operands/);
  });

  test('reach a program that was named by a relative path', async () => {
    const tool = script('exec stat -c %F "$@"');
    const options = { cwd: dirname(tool), trees: 8 };
    expect(ids(await compare(`./${basename(tool)} {path}`, 'stat -c %F {path}', options))).toEqual([]);
  });

  test('go with a word that only looks like a path through a file', async () => {
    const command = 'ls -d {path} | sed s/a/b/';
    expect(ids(await compare(command, command, { cwd: folderWith({ s: '' }), trees: 1 }))).toEqual([]);
  });

  test.each([undefined, 'none'])(
    'never lead out of the case, or to its folder (confinement %s)',
    async (confinement) => {
      const [logs, workdir, outWorkdir] = [scratch(), scratch(), scratch()];
      // It only notes where the tree is, and where each operand leads.
      const oracle = `realpath -mz -- . {paths} {path} >"$(mktemp -p ${logs})"; ls`;
      const options = { profile: 'default', confinement, workdir, outWorkdir, allowWrite: [logs] };
      await compare(': {paths} {path}; ls', oracle, options);
      const runs = readdirSync(logs).map((name) => readFileSync(join(logs, name), 'latin1').split('\0').slice(0, -1));
      // Under namespaces, the case's folder on the second device is mounted at /difftest-out.
      const isInCase = (path, root) =>
        [dirname(root), outWorkdir, '/difftest-out'].some((folder) => path.startsWith(`${folder}/`));
      expect(runs.length).toBeGreaterThan(100);
      expect(runs.flatMap(([root, ...paths]) => paths.filter((path) => !isInCase(path, root)))).toEqual([]);
    },
  );
});

describe('patterns', () => {
  const matcher = (options) =>
    `${script(`shopt -s nullglob ${options}; IFS=; for p; do printf '%s\\n' $p; done`)} {globs}`;

  test('show a matcher that takes ** for *, on one pattern', async () => {
    const report = await compare(matcher(''), matcher('globstar'), { trees: 60 });
    expect(ids(report)).toEqual([expect.stringMatching(/globstar|descendants/)]);
    expect(await wordsOf(report.findings[0])).toEqual([expect.stringContaining('**')]);
    expectScriptsToTell(report, { TOOL: matcher('globstar') });
  });

  test('mostly match something, and give no finding for a matcher against itself', async () => {
    const command = `${script('IFS=; shopt -s globstar extglob; ls -d -- $1')} {glob}`;
    const report = await compare(command, command);
    const [, matched, all] = /succeeded in (\d+) of (\d+)/.exec(report.notes.join());
    expect([ids(report), matched / all > 0.5, matched / all < 1]).toEqual([[], true, true]);
  });
});

test('ignore rules are about their neighbours, so a lister that drops their negation is caught', async () => {
  /** Prints the entries that a rule beside them names, whether or not that rule is a negation. */
  const named = (prefix) =>
    script(`shopt -s globstar dotglob nullglob; cd "$1"
for list in **/.gitignore; do
  [ -f "$list" ] || continue
  while IFS= read -r rule; do
    rule=\${rule#${prefix}}; [ -z "$rule" ] || [ ! -e "\${list%.gitignore}$rule" ] || echo "$rule"
  done <"$list"
done; true`);
  const report = await compare(named(''), named("'!'"), { profile: 'default', with: ['ignore-rules'], trees: 12 });
  expect(ids(report)).toEqual([expect.stringContaining('rule-negation')]);
  expect(decodeTree(report.findings[0].tree).map(({ path }) => path)).toContain('.gitignore');
});

test('a twin differs from the tree in one way, which shows a diff that does not read contents', async () => {
  const oracle = 'diff -r --no-dereference {tree} {twin} >/dev/null';
  expect(ids(await compare(oracle, oracle, { trees: 12 }))).toEqual([]);
  const list = (root) => `"$(find ${root}/ -mindepth 1 -printf '%P %y %l\\n' | sort)"`;
  const { findings } = await compare(`[ ${list('{tree}')} = ${list('{twin}')} ]`, oracle, {
    without: ['twin-swap', 'twin-boundary'],
  });
  expect(findings).toMatchObject([{ id: 'twin-content', entries: 1 }]);
});
