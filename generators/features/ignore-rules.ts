import type { Bytes } from '../../src/tree/bytes.js';
import { mapBytes, outline } from '../../src/tree/content.js';
import { rewrite, without } from '../../src/tree/edit.js';
import { isBelow, joinPath, nameOf } from '../../src/tree/paths.js';
import { byPath, type Entry, filesOf, isDirectory, isFile, payloadOf } from '../../src/tree/tree.js';
import type { Draft } from '../draft.js';
import type { Feature } from '../feature.js';

const escaped = (text: Bytes): Bytes => text.replace(/[\\*?[]|^[#!]| $/g, '\\$&');

/** Ways to write a rule that matches an entry, or nearly does. `path` is relative to the ignore file. */
const RULES: readonly ((name: Bytes, path: Bytes) => Bytes)[] = [
  (name) => name,
  (name) => name,
  (name) => escaped(name),
  (_, path) => path,
  (_, path) => `/${path}`,
  (name) => `/${name}`,
  (name) => `${name}/`,
  (name) => `${name} `,
  (name) => `**/${name}`,
  (_, path) => `${path}/**`,
  (_, path) => `${path}/*`,
  (_, path) => path.replace(/\/.*\/|\//s, '/**/'),
  (_, path) => path.replace(/^[^/]*/, '*'),
  (name) => `${name.slice(0, 1)}*`,
  (name) => `*${name.slice(-2)}`,
  (name) => `?${name.slice(1)}`,
  (name) => `[${name.slice(0, 1)}]${name.slice(1)}`,
  (name) => `[!z]${name.slice(1)}`,
  (name) => `[[:alpha:]]${name.slice(1)}`,
  (name) => name.toUpperCase().replace(/[^\0-\xff]/g, 'X'),
  (name) => `#${name}`,
];

function rulesFor(draft: Draft, folder: Bytes, neighbours: readonly Entry[]): Bytes {
  const odd = neighbours.filter(({ path }) => /[^a-z]/.test(nameOf(path)));
  const lines: Bytes[] = [];
  let entry = draft.pick(neighbours);
  for (let count = draft.int(1, 4); count > 0; count--) {
    // A negated rule means something only after one that matches the same entry, or a directory above it.
    const negates = lines.length > 0 && draft.int(0, 2) === 0;
    const inner = neighbours.filter(({ path }) => isBelow(path, entry.path));
    entry = draft.pick(negates ? [entry, ...inner] : odd.length > 0 && draft.int(0, 2) > 0 ? odd : neighbours);
    const path = entry.path.slice(folder ? folder.length + 1 : 0);
    lines.push((negates ? '!' : '') + draft.pick(RULES)(nameOf(path), path));
  }
  const lineEnd = draft.int(0, 15) === 0 ? '\r\n' : '\n';
  return lines.join(lineEnd) + (draft.int(0, 7) === 0 ? '' : lineEnd);
}

export const ignoreRules: Feature = {
  name: 'ignore-rules',
  words: 'a .gitignore with rules about its neighbours',
  within: ['vcs-file'],
  wholeNames: true,
  edits: ['remove'],
  add(draft) {
    draft.folder('');
    const tree = draft.finish();
    const holders = tree.filter((entry) => isDirectory(entry) && entry.mode & 0o200).map(({ path }) => path);
    for (const folder of new Set([...(draft.leads ? [''] : []), draft.pick(holders)])) {
      const neighbours = tree.filter(({ path }) => path.length < 300 && (!folder || isBelow(path, folder)));
      if (neighbours.length > 0 && !byPath(tree).has(joinPath(folder, '.gitignore')))
        draft.file(folder, '.gitignore', { data: rulesFor(draft, folder, neighbours) });
    }
  },
  bearers: (tree) => filesOf(tree).filter(({ path, data }) => nameOf(path) === '.gitignore' && outline(data) !== ''),
  remove: without,
};

const IN_CONTENTS = [
  'punctuation-content',
  'blank-content',
  'control-content',
  'newline-content',
  'crlf-content',
  'non-ascii-content',
];

/** A piece of the rules' syntax. `cure` is what takes its place. */
function ruleFeature(name: string, words: string, pattern: RegExp, cure = ''): Feature {
  return {
    name: `rule-${name}`,
    words: `an ignore rule with ${words}`,
    within: [ignoreRules.name, ...IN_CONTENTS],
    add: () => undefined,
    bearers: (tree) => ignoreRules.bearers(tree).filter((entry) => outline(payloadOf(entry)).search(pattern) >= 0),
    remove: (tree, bearers) =>
      rewrite(tree, bearers.filter(isFile), ({ data }) => mapBytes(data, (text) => text.replace(pattern, cure))),
  };
}

/** These only name what a finding needs. The rules that have them come from `ignoreRules`. */
export const ruleFeatures: readonly Feature[] = [
  ruleFeature('negation', '! at its start', /^!+/gm),
  ruleFeature('comment', '# at its start', /^#+/gm),
  ruleFeature('anchor', '/ at its start', /(?<=^!?)\/+/gm),
  ruleFeature('directory', '/ at its end', /\/+$/gm),
  ruleFeature('globstar', '** in it', /\*\*+/g, '*'),
  ruleFeature('wildcard', '* or ? in it', /[*?]/g, 'a'),
  ruleFeature('class', '[ or ] in it', /[[\]]/g),
  ruleFeature('brace', '{ or } in it', /[{}]/g, 'a'),
  ruleFeature('backslash', 'a backslash in it', /\\/g),
  ruleFeature('trailing-dot', 'a dot at its end', /\.+(?=[/ ]*$)/gm, 'a'),
  ruleFeature('trailing-blank', 'a blank at its end', /(?:[ \t\v\f]|\xc2[\x85\xa0]|\r(?!\n))+$/gm),
];
