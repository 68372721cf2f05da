import {
  COLLATION,
  CONTROL,
  ESCAPED,
  type Family,
  GLOB,
  IGNORED,
  LINE_END,
  PATH_SYNTAX,
  QUOTE,
  REGEX,
  SEPARATOR,
  SHELL,
  URL,
  WHITESPACE,
  WINDOWS,
} from '../families.js';
import type { Feature } from '../feature.js';
import { type NameFeature, nameFeature } from './name-feature.js';

const QUOTING = 'A name reaches a shell, or is split into words. Quote it, and pass names NUL-separated.';
const GLOBBING = 'A name is read as a pattern. Escape it, or use it without matching.';
const LINES = 'Names are handled as lines, or matched by a "." that stops at a line break. Separate them with NUL.';
const TEXT =
  'A name is cleaned up, or a character in it is taken for a separator. Keep its bytes, and escape separators.';

const row = (
  name: string,
  what: string,
  pattern: RegExp,
  names: string[],
  families: Family[],
  likely: string,
  more: Partial<NameFeature> = {},
): Feature =>
  nameFeature({
    name,
    words: `a name ${what}`,
    pattern,
    names,
    families,
    likely,
    escapes: families.includes(SHELL),
    ...more,
  });

/** ASCII characters that mean something to a shell, a pattern, a URL or Windows. Escapes come doubled too, since an unescaper changes only those. */
export const punctuation: readonly Feature[] = [
  row('space', 'with a space', / /, ['a b', 'a  b', 'a b c'], [WHITESPACE, SHELL, URL], QUOTING),
  row(
    'edge-space',
    'that starts or ends with a space',
    /^ | $/,
    [' a', 'a ', ' '],
    [WHITESPACE, SHELL],
    'Names are trimmed. Keep them as they are.',
    {
      within: ['space'],
      cure: (name) => name.replace(/^ /, 'a ').replace(/ $/, ' b'),
    },
  ),
  row('tab', 'with a tab', /\t/, ['a\tb', 'a\t'], [WHITESPACE, CONTROL, SHELL], QUOTING),
  row(
    'newline',
    'with a newline',
    /\n/,
    ['a\nb', 'a\n', '\na', '.\n'],
    [WHITESPACE, CONTROL, LINE_END, SHELL, ESCAPED],
    LINES,
  ),
  row(
    'carriage-return',
    'with a carriage return',
    /\r/,
    ['a\rb', 'Icon\r'],
    [WHITESPACE, CONTROL, LINE_END, ESCAPED],
    LINES,
  ),
  row(
    'control-character',
    'with a control character',
    /[\x01-\x08\x0b\x0c\x0e-\x1f\x7f]/,
    ['a\x01b', 'a\x1bb', 'a\x7f', 'a\x0c'],
    [CONTROL, WHITESPACE],
    TEXT,
  ),
  row('single-quote', 'with a single quote', /'/, ["a'b", "'a'", "a''b"], [SHELL, QUOTE], QUOTING),
  row('double-quote', 'with a double quote', /"/, ['a"b', '"a"', 'a""b'], [SHELL, WINDOWS, QUOTE], QUOTING),
  row(
    'backslash',
    'with a backslash',
    /\\/,
    ['a\\b', 'a\\', '\\n', '..\\a', 'a\\\\b'],
    [SHELL, GLOB, WINDOWS, QUOTE, PATH_SYNTAX, ESCAPED],
    'A backslash is taken for a separator or an escape. On Linux it is an ordinary character.',
    { needsDisk: true },
  ),
  row('dollar', 'with a dollar sign', /\$/, ['$a', 'a$$b', '$(a)', 'a$&'], [SHELL, REGEX, QUOTE], QUOTING),
  row('backtick', 'with a backtick', /`/, ['`a`', 'a`'], [SHELL, QUOTE], QUOTING),
  row(
    'shell-operator',
    'with one of ; & | < >',
    /[;&|<>]/,
    ['a;b', 'a&b', 'a|b', '<a>', 'a;1', '&amp;'],
    [SHELL, WINDOWS],
    QUOTING,
  ),
  row('parenthesis', 'with a parenthesis', /[()]/, ['(a)', 'a(', 'a)b'], [SHELL, GLOB, REGEX], GLOBBING),
  row('star', 'with a *', /\*/, ['*', 'a*', '**'], [SHELL, GLOB, REGEX, WINDOWS], GLOBBING),
  row('question-mark', 'with a ?', /\?/, ['?', 'a?b'], [SHELL, GLOB, REGEX, WINDOWS, URL], GLOBBING),
  row('bracket', 'with a square bracket', /[[\]]/, ['[a]', 'a[', '[b-a]'], [SHELL, GLOB, REGEX], GLOBBING),
  row('brace', 'with a brace', /[{}]/, ['{a,b}', '{}', '{0}', '{{a}}'], [SHELL, GLOB], GLOBBING),
  row('exclamation-mark', 'with a !', /!/, ['!a', 'a!b'], [GLOB], GLOBBING),
  row('hash-sign', 'with a #', /#/, ['#a', 'a#b', '#a#'], [SHELL, URL, IGNORED], TEXT),
  row(
    'percent',
    'with a %',
    /%/,
    ['%s', 'a%n', 'a%41', 'a%%b', 'a%2fb'],
    [URL],
    'A name is used as a format string, or is percent-decoded.',
  ),
  row('plus-or-caret', 'with a + or ^', /[+^]/, ['a+b', '+a', '^a'], [REGEX, GLOB, URL], GLOBBING),
  row('colon', 'with a colon', /:/, ['a:b', 'c:', ':a', 'ab:cd'], [WINDOWS, SEPARATOR, PATH_SYNTAX], TEXT),
  row('comma-or-equals', 'with a comma or =', /[,=]/, ['a,b', 'a=b'], [SEPARATOR], TEXT),
  row(
    'at-sign',
    'with an @',
    /@/,
    ['@a', 'a@b', '@'],
    [SEPARATOR],
    'A name is read as a list file or a remote host. Put ./ before it.',
  ),
  row(
    'tilde',
    'with a ~',
    /~/,
    ['~', '~a', 'a~'],
    [SHELL, IGNORED],
    'A name is taken for a home folder or a backup file.',
  ),
  row(
    'underscore',
    'with an underscore',
    /_/,
    ['_a', 'a_b'],
    [COLLATION],
    'Names are compared without regard to case or punctuation. Compare bytes.',
  ),
  row('inner-dash', 'with a dash in it', /(?<=.)-/s, ['a-b', 'a-'], [COLLATION, SEPARATOR], TEXT),
  row(
    'leading-dash',
    'that starts with a dash',
    /^-/,
    ['-a', '-n', '--help', '--'],
    [],
    'A name is read as an option. Put -- or ./ before it.',
    {
      escapes: true,
      within: ['inner-dash'],
    },
  ),
  row('lone-dash', 'that is just a dash', /^-$/, ['-'], [], 'The name is read as standard input. Put ./ before it.', {
    within: ['leading-dash'],
    escapes: true,
    cure: () => '-a',
  }),
];
