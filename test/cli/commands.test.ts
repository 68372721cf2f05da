import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { treeOf } from '../../generators/generate.js';
import { PROFILES } from '../../generators/profiles.js';
import { referenceDigest } from '../../src/index.js';
import { bin, difftest } from '../support/difftest.js';
import { project, scratch } from '../support/scratch.js';
import { bundled, lacksNamespaces } from '../support/tools.js';

test('every command has an example in its help', async () => {
  const commands = [...(await difftest(['--help'])).stdout.matchAll(/^ {2}difftest ([a-z]+) (?!--tool)/gm)].map(
    ([, name]) => name,
  );
  expect(commands.length).toBeGreaterThan(16);
  for (const command of commands)
    expect((await difftest([command, '--help'])).stdout, command).toMatch(
      new RegExp(`Examples:\\n +(source <\\()?difftest ${command}`),
    );
});

test('--version is that of the package', async () => {
  expect((await difftest(['--version'])).stdout).toBe(
    JSON.parse(readFileSync(join(project, 'package.json'), 'utf8')).version,
  );
});

test('bash completes commands and options', async () => {
  const complete = async (...words) => {
    const shell = `difftest() { ${process.execPath} ${bin} "$@"; }; source <(difftest completion); COMP_WORDS=(difftest ${words.join(' ')}); COMP_CWORD=${words.length}
      _difftest_yargs_completions; echo "\${COMPREPLY[@]}"`;
    return (await execa('bash', ['-c', shell], { cwd: scratch() })).stdout;
  };
  expect([await complete('arch'), await complete('hasher', '--prof')]).toEqual(['archiver', '--profile']);
});

test("generate writes exactly the campaign's trees, and nothing else", async () => {
  const { cwd } = await difftest(['generate', '--trees', 40, '--seed', 3, '--out', 'trees']);
  const names = readdirSync(join(cwd, 'trees'));
  expect(names).toHaveLength(40);
  for (const name of names)
    expect((await execa(bundled, [join(cwd, 'trees', name)])).stdout).toBe(
      referenceDigest(treeOf(Number(name.split('-')[1]), PROFILES[0])),
    );
});

test.skipIf(lacksNamespaces)('doctor says what is in force', async () => {
  expect((await difftest(['doctor'])).stdout).toMatch(
    /✓ compiler.*✓ confinement +namespaces.*✓ listing order.*✓ ASan/s,
  );
});
