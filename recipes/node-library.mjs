#!/usr/bin/env node
// usage: node-library.mjs NAME PATH...
//
// Makes a command of a published Node library, for difftest to test confined. The library is looked
// for from this file's folder. A digest is printed as a line, and a list with a NUL after each path.
import { cp, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { relative } from 'node:path';
import { promisify } from 'node:util';

const load = createRequire(import.meta.url);

/** Libraries differ in the order of their matches, and in how they spell them. Neither is a fault. */
const spelledAlike = (paths) => paths.map((path) => relative('.', path)).sort();

const CALLS = {
  async 'folder-hash'(root) {
    const { hash } = await load('folder-hash').hashElement(root, { folders: { ignoreRootName: true } });
    return hash;
  },
  'hash-files'(root) {
    const hashFiles = promisify(load('hash-files'));
    process.chdir(root);
    return hashFiles({});
  },
  'lucy-dirsum': (root) =>
    new Promise((resolve, reject) => {
      const skipNothing = () => false;
      load('lucy-dirsum')(root, (error, sum) => (error ? reject(error) : resolve(sum)), skipNothing);
    }),
  async cpy(cwd, destination) {
    const { default: copy } = await import(load.resolve('cpy'));
    await copy(['**'], destination, { cwd, ignoreJunk: false, dot: true });
  },
  'fs.cp': (source, destination) => cp(source, destination, { recursive: true }),
  'fs-extra': (source, destination) => load('fs-extra').copy(source, destination),
  ncp: (source, destination) => promisify(load('ncp'))(source, destination),
  'tar-create': (cwd, file) => load('tar').create({ cwd, file }, ['.']),
  'tar-extract': (file, cwd) => load('tar').extract({ cwd, file }),
  async 'adm-zip-create'(source, file) {
    const AdmZip = load('adm-zip');
    const archive = new AdmZip();
    archive.addLocalFolder(source);
    await writeFile(file, archive.toBuffer());
  },
  'adm-zip-extract'(file, destination) {
    const AdmZip = load('adm-zip');
    const [overwrite, keepModes] = [true, true];
    new AdmZip(file).extractAllTo(destination, overwrite, keepModes);
  },
  'fast-glob': (cwd) => load('fast-glob').glob('**', { cwd, followSymbolicLinks: false, onlyFiles: false, dot: true }),
  glob: (cwd) => load('glob').glob('**', { cwd, dot: true }),
  'glob-match': (pattern) => spelledAlike(load('glob').globSync(pattern, { nodir: true })),
  'tinyglobby-match': (pattern) => spelledAlike(load('tinyglobby').globSync(pattern, { expandDirectories: false })),
};

const [name, ...paths] = process.argv.slice(2);
if (!Object.hasOwn(CALLS, name)) {
  console.error(`NAME is one of: ${Object.keys(CALLS).join(', ')}`);
  process.exit(2);
}
// If the library never answers, Node ends with a failure at this await.
const result = await CALLS[name](...paths);
process.stdout.write(Array.isArray(result) ? result.map((path) => `${path}\0`).join('') : `${result ?? ''}\n`);
