import { type Bytes, isUtf8, replaceInvalid, utf8 } from '../../src/tree/bytes.js';
import { type Content, concat, filled, mapBytes, outline } from '../../src/tree/content.js';
import { rewrite } from '../../src/tree/edit.js';
import { cached, filesOf, isFile, type Tree } from '../../src/tree/tree.js';
import { family } from '../families.js';
import type { Feature } from '../feature.js';
import type { Description } from './name-feature.js';
import { ACCENT } from './names.js';

/** The clauses that show a file's bytes being mishandled. */
export const WHEN_MISREAD = ['content', 'oracle', 'unequal'];

const TEXT_MODE = 'Files are read as text or line by line. Read them as bytes.';

/** Most contents are letters and digits alone, and then none of the patterns below need be tried. */
const oddFilesOf = cached((tree: Tree) => filesOf(tree).filter(({ data }) => /[^a-z0-9]/.test(outline(data))));

/** Contents that have the odd bytes of an example at, and across, every boundary of a buffer of up to 64 KiB. */
function atEverySeam(example: Bytes): Content[] {
  const odd = filled(/[^a-z]+/.exec(example)?.[0] ?? example, 2 ** 16 + 8);
  return [concat(odd, 'b'), concat('a', odd, 'b')];
}

function bytesFeature(
  description: Description,
  contents: Bytes[],
  test: (data: Bytes) => boolean,
  cure: (data: Bytes) => Bytes,
): Feature {
  return {
    likelyIn: WHEN_MISREAD,
    part: { axis: 'content', type: 'file', give: (draft) => ({ data: draft.pick(contents.slice(0, 4)) }) },
    ...description,
    add(draft) {
      for (const data of draft.variants(contents)) draft.file(undefined, undefined, { data });
      if (draft.leads && draft.round % 3 === 1)
        for (const data of atEverySeam(contents[0] ?? '')) draft.file(undefined, undefined, { data });
    },
    bearers: (tree) => oddFilesOf(tree).filter(({ data }) => test(outline(data))),
    remove: (tree, bearers) => rewrite(tree, bearers.filter(isFile), ({ data }) => mapBytes(data, cure)),
  };
}

const holding = (
  name: string,
  what: string,
  pattern: RegExp,
  contents: Bytes[],
  edits: string[],
  likely: string,
  within: string[] = [],
): Feature =>
  bytesFeature(
    {
      name,
      words: `a file with ${what}`,
      edits,
      likely,
      within,
      families: likely === TEXT_MODE ? [family('text-mode')] : [],
    },
    contents,
    (data) => pattern.test(data),
    (data) => data.replace(new RegExp(pattern, 'g'), (match) => 'x'.repeat(match.length)),
  );

/** The bytes that a file can hold. */
export const contents: readonly Feature[] = [
  holding(
    'nul-content',
    'a NUL byte',
    /\0/,
    ['a\0b', '\0a', 'ab\0'],
    ['content-last', 'content-length'],
    'Content is handled as a C string. Carry its length.',
  ),
  holding(
    'newline-content',
    'a newline',
    /\n/,
    ['a\nb', 'ab\n', 'a\n\n', '\n'],
    ['content-length', 'content-last', 'content-odd-dropped'],
    TEXT_MODE,
  ),
  holding('crlf-content', 'a carriage return', /\r/, ['a\r\nb\r\n', 'a\rb'], ['content-line-ends'], TEXT_MODE, [
    'newline-content',
  ]),
  holding(
    'blank-content',
    'a space or a tab',
    /[ \t]/,
    ['a b', ' ab', 'ab ', 'a\tb'],
    ['content-odd-dropped', 'content-last'],
    TEXT_MODE,
  ),
  holding(
    'control-content',
    'a control character',
    /[\x01-\x08\x0b\x0c\x0e-\x1f\x7f]/,
    ['a\x1ab', 'a\x04b', 'a\x1bb'],
    ['content-last'],
    TEXT_MODE,
  ),
  holding(
    'uppercase-content',
    'a capital letter',
    /[A-Z]/,
    ['aBc'],
    ['content-case'],
    'Content is folded to one case.',
  ),
  holding(
    'punctuation-content',
    'punctuation',
    /[!-/:-@[-`{-~]/,
    ['a\\nb', '%s%n', '-n', '#!a', '$Id: a$', '{"a":1}', '<%=a%>'],
    ['content-odd-dropped', 'content-last'],
    'Content is interpreted, as by echo, printf or a template.',
  ),
  holding(
    'non-ascii-content',
    'bytes that are not ASCII',
    /[\x80-\xff]/,
    ['aé', 'e\u0301日本', '😀'].map(utf8),
    ['content-last', 'content-form'],
    'Content is decoded, or its length is counted in characters. Use its bytes.',
  ),
  holding(
    'byte-order-mark',
    'a byte order mark',
    /^\xef\xbb\xbf/,
    ['\xef\xbb\xbfab'],
    ['content-odd-dropped'],
    TEXT_MODE,
    ['non-ascii-content'],
  ),
  bytesFeature(
    {
      name: 'binary-content',
      words: 'a file that is not UTF-8',
      within: ['non-ascii-content'],
      edits: ['content-invalid', 'content-last'],
      likely: 'Content is decoded as text, or byte 255 is taken for the end of the file. Read it as bytes.',
    },
    ['a\xffb', 'a\xe9', '\xff\xfea', '\x1f\x8b\x08a', String.fromCharCode(...Array(255).keys())],
    (data) => !isUtf8(data),
    (data) => replaceInvalid(data, () => ACCENT),
  ),
];
