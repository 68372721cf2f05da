import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { difftest } from '../support/difftest.js';
import { everyFile } from '../support/files.js';
import { project, scratch } from '../support/scratch.js';
import { bundled, draft, script } from '../support/tools.js';

const EXPORTS = ['a.html', 'a.md', 'a.xml', 'a.json'].flatMap((name) => ['--export', name]);

test('a hostile name and hostile output stay text in the terminal, every export and the script', async () => {
  const name = Buffer.from("<img src=x>]]>`touch ran`$(touch ran)'\x1b[31m\xff\n", 'latin1');
  const [from, tools] = [scratch(), scratch()];
  writeFileSync(Buffer.concat([Buffer.from(`${from}/`), name]), 'x');
  writeFileSync(join(tools, 'name'), name);
  const tool = script(
    `export LC_ALL=C; IFS= read -rd '' name <${tools}/name; [ -e "$1/$name" ] && { printf '%s\\0' "$name" >&2; exit 1; }; ${bundled} "$1"`,
  );
  const { stdout, stderr, cwd, status } = await difftest([
    'hasher',
    '--tool',
    tool,
    '--from',
    from,
    '--seed',
    1,
    ...EXPORTS,
  ]);
  expect([status, stdout]).toEqual([1, expect.stringContaining('\\x1b[31m\\xff')]);
  for (const text of [stdout, stderr, ...everyFile(cwd).map((path) => readFileSync(path, 'utf8'))])
    expect(text).not.toMatch(/[\0\x1b\ufffd]/);
  expect(readFileSync(join(cwd, 'a.html'), 'utf8')).not.toContain('<img');
  expect(readFileSync(join(cwd, 'a.xml'), 'utf8')).not.toContain(']]>');

  const repro = everyFile(cwd).find((path) => path.endsWith('repro.sh'));
  const run = (...command) => spawnSync('bash', [repro, ...command], { cwd, encoding: 'latin1' });
  const [failing, passing] = [run(), run(bundled)];
  expect([failing.status, passing.status, existsSync(join(cwd, 'ran'))]).toEqual([1, 0, false]);
  expect(failing.stdout + failing.stderr).not.toContain('\x1b');
});

test("the environment's secrets are in no file of a run", async () => {
  const env = { SERVICE_TOKEN: 'first-secret-value', UNREMARKABLE: 'second-secret-value' };
  const tool = `PASSWORD=third-secret-value ${script(`env | grep secret >&2; echo $SERVICE_TOKEN >&2; kill -ABRT $$`)}`;
  const { cwd, stdout } = await difftest(['hasher', '--tool', tool, ...EXPORTS], { env });
  expect(stdout).toContain('$SERVICE_TOKEN');
  for (const path of everyFile(cwd)) expect(readFileSync(path, 'utf8'), path).not.toContain('secret-value');
});

test('the committed schemas are current, and real files satisfy them', async () => {
  const fresh = scratch();
  await execa(process.execPath, [join(project, 'scripts/schemas.mjs'), fresh]);
  for (const name of readdirSync(fresh))
    expect(readFileSync(join(project, 'schemas', name), 'utf8'), 'run npm run schemas').toBe(
      readFileSync(join(fresh, name), 'utf8'),
    );

  const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
  const accepts = (schema, value) =>
    new Ajv({ strict: false, validateFormats: false }).validate(read(join(fresh, `${schema}.schema.json`)), value);
  const { report, cwd } = await difftest([
    'hasher',
    '--source',
    draft('first.cpp'),
    '--trees',
    2,
    '--seed',
    1,
    '--json',
  ]);
  expect([
    accepts('report', report),
    accepts('case', read(join(cwd, report.findings[0].file))),
    accepts('report', { ...report, trees: 1 }),
  ]).toEqual([true, true, false]);
});
