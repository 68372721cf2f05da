import { isUtf8, MULTIBYTE, replaceInvalid, toText, utf8 } from '../../src/tree/bytes.js';
import { COLLATION, DECODING, IGNORED, LINE_END, WHITESPACE, WINDOWS } from '../families.js';
import type { Feature } from '../feature.js';
import { around, NAME_LENGTH } from '../ranges.js';
import { type NameFeature, nameFeature } from './name-feature.js';

const SKIP_LIST = 'The tool has a built-in list of names to skip. Make that an option.';
export const DECODED = 'Bytes are decoded as text, and what does not decode is lost. Keep them as bytes.';
export const ACCENT = utf8('é');

/** Names that mean something as a whole. Each keeps a leading dot when cured, which is a feature of its own. */
const wellKnown = (name: string, words: string, names: string[], more: Partial<NameFeature> = {}): Feature =>
  nameFeature({
    name,
    words,
    names,
    pattern: { test: (given) => names.includes(given) },
    cure: (given) => (given.startsWith('.') ? '.a' : 'a'),
    within: ['leading-dot', 'uppercase', 'underscore', 'extension', 'digit', 'inner-dash', 'plus-or-caret'],
    wholeNames: true,
    families: [IGNORED],
    edits: ['remove'],
    likely: SKIP_LIST,
    ...more,
  });

const unicode = (
  name: string,
  what: string,
  pattern: RegExp,
  names: string[],
  more: Partial<NameFeature> = {},
): Feature =>
  nameFeature({
    name,
    words: `a name with ${what}`,
    names: names.map(utf8),
    pattern: {
      test: (given) =>
        /[\xc2-\xf4]/.test(given) && (given.match(MULTIBYTE) ?? []).some((unit) => pattern.test(toText(unit))),
    },
    cure: (given) => given.replace(MULTIBYTE, (unit) => (pattern.test(toText(unit)) ? ACCENT : unit)),
    within: ['non-ascii'],
    ...more,
  });

/** Keeps the end, where the variants differ, and begins at a whole character. */
const shortened = (name: string): string => `a${name.slice(-8).replace(/^[\x80-\xbf]+/, '')}`;
export const BUFFER = "A name or path is cut to fit a buffer or a format's field.";
const a = (count: number): string => 'a'.repeat(count);

/** When it leads, its tree also gets a name of each length near a round number. */
const withRoundLengths = (feature: Feature): Feature => ({
  ...feature,
  add(draft) {
    if (draft.leads) {
      const { path } = draft.directory();
      for (const length of around(8, 16, 32, 64, 100, 128)) draft.file(path, `b${a(length - 1)}`);
    }
    feature.add(draft);
  },
});

export const names: readonly Feature[] = [
  nameFeature({
    name: 'leading-dot',
    words: 'a name that starts with a dot',
    pattern: /^\./,
    names: ['.a', '.b', '.cd'],
    edits: ['name-last', 'name-odd-dropped'],
    likely: 'Hidden entries are skipped, or the test for "." and ".." looks at the first character only.',
  }),
  nameFeature({
    name: 'leading-dots',
    words: 'a name that starts with two dots',
    pattern: /^\.\./,
    names: ['...', '..a'],
    cure: (name) => `.a${name.slice(2)}`,
    within: ['leading-dot', 'double-dot', 'trailing-dot', 'extension'],
    likely: 'A path that starts with ".." is taken to lead upwards. Compare whole names.',
  }),
  nameFeature({
    name: 'double-dot',
    words: 'a name with two dots in a row',
    pattern: /(?<=\.)\./,
    names: ['a..b', 'a..'],
    within: ['extension', 'trailing-dot'],
    likely: 'Any path that holds ".." is taken to lead upwards. Compare whole names.',
  }),
  nameFeature({
    name: 'trailing-dot',
    words: 'a name that ends with a dot',
    pattern: /\.$/,
    names: ['a.', 'bc.'],
    within: ['extension'],
    families: [WINDOWS],
  }),
  nameFeature({
    name: 'extension',
    words: 'a name with an extension',
    pattern: /(?<=[^.])\./,
    names: ['a.txt', 'a.md', 'b.tar.gz', 'c.json', 'd.js', 'e.zip'],
    edits: ['name-last'],
  }),
  nameFeature({
    name: 'uppercase',
    words: 'a name with a capital letter',
    pattern: /[A-Z]/,
    names: ['B', 'Zb', 'aC'],
    cure: (name) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
    families: [COLLATION],
    edits: ['name-case'],
    likely: 'Names are compared or recorded without regard to case. Use their bytes.',
  }),
  nameFeature({
    name: 'digit',
    words: 'a name with a digit',
    pattern: /\d/,
    names: ['0', '9', '10', '010', 'a9', 'a10'],
    edits: ['name-first'],
    likely: 'Names are sorted or stored as numbers, or "0" is taken for false. Treat them as bytes.',
  }),
  nameFeature({
    name: 'root-name',
    words: "a name that repeats the root's own",
    pattern: /^(tree|out|difftest-case)$/,
    names: ['tree', 'out', 'difftest-case'],
    within: ['inner-dash'],
    wholeNames: true,
    edits: ['remove'],
    likely: "The root's path is removed by search and replace. Cut it off the front instead.",
  }),
  wellKnown('vcs-folder', "a version control system's name, such as .git", ['.git', '.hg', '.svn']),
  wellKnown('vcs-file', 'a name such as .gitignore', [
    '.gitignore',
    '.gitattributes',
    '.gitmodules',
    '.gitkeep',
    '.npmignore',
    '.ignore',
    '.env',
    '.cache',
  ]),
  wellKnown('build-folder', 'a name such as node_modules or build', [
    'node_modules',
    '__pycache__',
    'target',
    'build',
    'dist',
    'vendor',
    'CVS',
    'tmp',
  ]),
  wellKnown('project-file', 'a name such as package.json or Makefile', [
    'package.json',
    'package-lock.json',
    'Makefile',
    'Cargo.lock',
    'core',
    'CACHEDIR.TAG',
  ]),
  wellKnown('litter', 'a name such as .DS_Store or Thumbs.db', [
    '.DS_Store',
    'Thumbs.db',
    'desktop.ini',
    '._a',
    '__MACOSX',
    'lost+found',
    '.wh.a',
    'PaxHeader',
  ]),
  nameFeature({
    name: 'scratch-extension',
    words: 'a name that ends like .tmp or .bak',
    pattern: /(?<=.\.)(tmp|bak|swp|log|o|pyc|lock|orig|part)$/,
    names: ['a.tmp', 'a.bak', 'a.swp', 'a.log', 'a.o', 'a.pyc', 'a.lock', 'a.orig'],
    within: ['extension'],
    wholeNames: true,
    families: [IGNORED],
    edits: ['remove'],
    likely: SKIP_LIST,
  }),
  wellKnown(
    'property-name',
    'a name such as __proto__ or constructor',
    ['__proto__', 'constructor', 'toString', 'length', 'null', 'undefined'],
    {
      families: [],
      likely: 'Names are keys of a plain object. Use a Map.',
    },
  ),
  wellKnown('device-name', 'a name that Windows reserves, such as CON', ['CON', 'nul', 'aux.txt', 'COM1'], {
    families: [WINDOWS],
    likely: undefined,
  }),
  nameFeature({
    name: 'non-ascii',
    words: 'a name that is not ASCII',
    pattern: /[\x80-\xff]+/,
    names: ['é', 'aÅ', 'ß', '日本', 'İ'].map(utf8),
    edits: ['name-last', 'name-case', 'name-odd-replaced'],
    likely: 'Bytes above 127 are compared as signed, or a length is counted in characters. Use unsigned bytes.',
  }),
  unicode('emoji', 'a character beyond U+FFFF', /[\u{10000}-\u{10ffff}]/u, ['😀', 'a𝒳b'], {
    edits: ['name-last', 'name-odd-replaced'],
  }),
  unicode(
    'unnormalized',
    'a combining mark or a character that normalization changes',
    /[\p{M}\ufb01\u212b]/u,
    ['e\u0301', 'a\u030ab', '\ufb01', '\u212b'],
    {
      edits: ['name-form'],
      likely: 'Names are brought to a Unicode normal form. Keep their bytes.',
    },
  ),
  unicode(
    'invisible',
    'an invisible character',
    /[\u200b\ufeff\u202e\u00a0]/,
    ['a\u200bb', '\ufeffa', 'a\u202eb', 'a\u00a0'],
    { families: [WHITESPACE] },
  ),
  unicode('line-separator', 'a Unicode line separator', /[\u2028\u2029\u0085]/, ['a\u2028b', 'a\u0085b'], {
    families: [LINE_END, WHITESPACE],
  }),
  unicode('replacement-character', 'U+FFFD in it', /\ufffd/, ['a\ufffd']),
  nameFeature({
    name: 'invalid-utf8',
    words: 'a name that is not UTF-8',
    pattern: { test: (name) => !isUtf8(name) },
    names: ['a\xff', '\xe9b', 'a\xed\xa0\x80', 'a\xc3'],
    cure: (name) => replaceInvalid(name, () => ACCENT),
    within: ['non-ascii'],
    families: [DECODING],
    needsDisk: true,
    edits: ['name-invalid'],
    likely: DECODED,
  }),
  withRoundLengths(
    nameFeature({
      name: 'long-name',
      words: 'a name longer than 63 bytes',
      range: NAME_LENGTH,
      within: ['path-over-63'],
      pattern: { test: (name) => name.length > 63 },
      // Archive formats change their encoding past 100 bytes, and then meet odd characters on another path.
      names: [a(64), `${a(99)}b`, `${a(110)}\nb`, `${a(120)} b`, ACCENT.repeat(80)],
      cure: shortened,
      edits: ['name-last', 'name-middle'],
      likely: BUFFER,
    }),
  ),
  nameFeature({
    name: 'longest-name',
    words: 'a name of 240 to 255 bytes',
    range: NAME_LENGTH,
    pattern: { test: (name) => name.length >= 240 },
    names: [a(255), `${a(253)}b`],
    cure: shortened,
    within: ['long-name'],
    edits: ['name-last'],
    likely: 'A name is cut to fit a buffer, or a temporary name is made by adding to it.',
  }),
];

const RESERVED_BY_GIT = /(?:^|.\\)(?:\.git(?:modules)?|git~1|gitmod~[1-4]|gi7eba~[1-9])[. ]*(?:$|[\\:])/is;

/** No tree is given such a name, but a real directory or a twin can have one. */
export const gitReserved: Feature = nameFeature({
  name: 'git-reserved',
  words: 'a name that git takes for .git or .gitmodules, such as .GIT or git~1',
  pattern: { test: (name) => RESERVED_BY_GIT.test(name) && name !== '.git' && name !== '.gitmodules' },
  names: ['.GIT'],
  cure: (name) => name.replace(/gi[t7]/gi, 'a'),
  blunt: true,
});
