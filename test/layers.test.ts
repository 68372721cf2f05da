import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { historyDimension } from '../generators/dimensions/history.js';
import { CATALOGUE } from '../generators/profiles.js';
import { KINDS } from '../src/kinds/kinds.js';
import { everyFile } from './support/files.js';
import { project } from './support/scratch.js';

const ENGINE = ['src/campaign', 'src/triage', 'src/execute'];

/** The project's own modules that a file imports: with `all`, also for their types alone or only on demand. */
function importsOf(path, all) {
  const source = ts.createSourceFile(path, readFileSync(join(project, path), 'utf8'), ts.ScriptTarget.Latest);
  const isLoaded = (statement) => !statement.isTypeOnly && !statement.importClause?.isTypeOnly;
  const names = all
    ? ts.preProcessFile(source.text).importedFiles.map(({ fileName }) => fileName)
    : source.statements.filter(isLoaded).flatMap(({ moduleSpecifier }) => moduleSpecifier?.text ?? []);
  return names.filter((name) => name.startsWith('.')).map((name) => join(dirname(path), name.replace(/js$/, 'ts')));
}

const modulesIn = (...folders) =>
  folders.flatMap((folder) => everyFile(join(project, folder))).map((path) => relative(project, path));

/** A chain of imports that leads back to its start, if there is one. */
function cycleIn(graph) {
  const cleared = new Set();
  const visit = (module, chain) => {
    if (chain.includes(module)) return [...chain.slice(chain.indexOf(module)), module];
    if (cleared.has(module)) return undefined;
    for (const imported of graph.get(module) ?? []) {
      const cycle = visit(imported, [...chain, module]);
      if (cycle) return cycle;
    }
    cleared.add(module);
  };
  return [...graph.keys()].map((module) => visit(module, [])).find(Boolean);
}

test('no module loads itself, however indirectly', () => {
  const graph = new Map(modulesIn('src', 'generators').map((path) => [path, importsOf(path, false)]));
  expect(cycleIn(graph)).toBeUndefined();

  graph.get('src/tree/tree.ts').push('src/index.ts');
  expect(cycleIn(graph), 'a cycle that is put in on purpose is found').toContain('src/index.ts');
});

test('the engine knows the interface of a kind and the list of kinds, and no kind in particular', () => {
  const imported = modulesIn(...ENGINE).flatMap((path) => importsOf(path, true));
  const ofKinds = new Set(imported.filter((path) => path.startsWith('src/kinds/')));
  expect([...ofKinds].sort()).toEqual(['src/kinds/kind.ts', 'src/kinds/kinds.ts']);
});

/** The strings that a file has as values. The types of entries are left out, since features are named after them. */
function stringsIn(path) {
  const source = ts.createSourceFile(path, readFileSync(join(project, path), 'utf8'), ts.ScriptTarget.Latest, true);
  const isEntryType = (node) =>
    node && ((ts.isPropertyAssignment(node) && ['type', 'op'].includes(node.name.text)) || isEntryType(node.parent));
  const strings = [];
  const visit = (node) => {
    if (ts.isStringLiteral(node) && !isEntryType(node)) strings.push(node.text);
    if (!ts.isTypeNode(node)) ts.forEachChild(node, visit);
  };
  visit(source);
  return strings;
}

test('the engine names no kind, and no feature of a tree or a history', () => {
  const names = new Set([...KINDS, ...CATALOGUE, ...historyDimension.catalogue].map(({ name }) => name));
  const namedIn = (path) => stringsIn(path).flatMap((text) => (names.has(text) ? [`${path}: ${text}`] : []));
  expect(modulesIn(...ENGINE).flatMap(namedIn)).toEqual([]);
  expect(namedIn('src/kinds/hasher/models.ts'), 'a file that does name some is seen to').not.toEqual([]);
});

test('triage runs nothing itself', () => {
  const imported = modulesIn('src/triage').flatMap((path) => importsOf(path, false));
  expect(imported).toContain('generators/shrinker.ts');
  expect(imported.filter((path) => /^src\/(campaign|cli|execute|host|kinds)\//.test(path))).toEqual([]);
});
