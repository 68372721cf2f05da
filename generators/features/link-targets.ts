import { type Bytes, isUtf8, replaceInvalid } from '../../src/tree/bytes.js';
import { grouped } from '../../src/tree/numbers.js';
import { CASE_FOLDER } from '../../src/tree/outside.js';
import { DECODING, family } from '../families.js';
import type { Feature } from '../feature.js';
import { around, TARGET_LENGTH } from '../ranges.js';
import { linkFeature, pointing } from './link-feature.js';
import type { Description } from './name-feature.js';
import { ACCENT, DECODED } from './names.js';

/** Targets with something odd in their text. They dangle, as a target that resolves would need an odd name too. */
const targetFeature = (
  description: Description,
  targets: Bytes[],
  test: (target: Bytes) => boolean,
  cure: (target: Bytes) => Bytes,
): Feature =>
  linkFeature({
    edits: ['target-odd-dropped', 'target-odd-replaced'],
    needsDisk: true,
    likelyIn: ['target', 'oracle'],
    part: pointing((draft) => draft.pick(targets)),
    ...description,
    add: (draft) => void draft.variants(targets).map((target) => draft.link(target)),
    test: ({ target }) => test(target),
    cure: ({ target }) => cure(target),
  });

const targetWith = (
  name: string,
  what: string,
  pattern: RegExp,
  targets: Bytes[],
  more: Partial<Description> = {},
): Feature =>
  targetFeature(
    {
      name: `target-${name}`,
      words: `a link target with ${what}`,
      families: [family('target-text')],
      likely: "A link's target is cleaned up. Keep its bytes.",
      ...more,
    },
    targets,
    (target) => pattern.test(target.replace(CASE_FOLDER, '')),
    (target) => target.replace(new RegExp(pattern, 'g'), 'x'),
  );

const longTarget = (limit: number, lengths: number[], within: string[]): Feature =>
  targetFeature(
    {
      name: `target-over-${limit}`,
      words: `a link target longer than ${grouped(limit)} bytes`,
      within,
      range: TARGET_LENGTH,
      edits: ['target-last'],
      likely: "A link's target is cut to fit a buffer or a format's field.",
    },
    // Names of 99 bytes, since a longer name than the kernel allows would be another matter.
    lengths.map((length) => `${`${'x'.repeat(99)}/`.repeat(41).slice(0, length - 2)}xy`),
    (target) => target.length > limit,
    (target) => `x${target.slice(-3)}`,
  );

export const linkTargets: readonly Feature[] = [
  targetWith('newline', 'a newline', /[\n\r]/, ['x\n', 'x\ny', 'x\r\n'], {
    edits: ['target-length', 'target-line-ends'],
    escapes: true,
    likely: 'The target passes through $(...) or is read as a line, which drops newlines.',
  }),
  targetWith('space', 'a space', /[ \t]/, ['x y', 'x ', ' x'], { escapes: true }),
  targetWith('backslash', 'a backslash', /\\/, ['x\\y', 'x\\'], { escapes: true }),
  targetWith('punctuation', 'punctuation', /[:%*$"']|^-/, ['x:y', 'c:x', '%s', '*', '-n', '$x', `x"'`], {
    escapes: true,
  }),
  targetWith('uppercase', 'a capital letter', /[A-Z]/, ['Xy'], { edits: ['target-case'] }),
  targetWith('non-ascii', 'bytes that are not ASCII', /[\x80-\xff]+/, [`x${ACCENT}`, 'xe\xcc\x81'], {
    edits: ['target-form', 'target-last'],
  }),
  targetFeature(
    {
      name: 'target-invalid-utf8',
      words: 'a link target that is not UTF-8',
      within: ['target-non-ascii'],
      families: [DECODING],
      edits: ['target-invalid'],
      likely: DECODED,
    },
    ['x\xff'],
    (target) => !isUtf8(target),
    (target) => replaceInvalid(target, () => ACCENT),
  ),
  longTarget(63, [64, 65, ...around(100, 128)], []),
  longTarget(254, around(256, 512, 1000), ['target-over-63']),
  longTarget(1022, [...around(1024, 2048), 4095], ['target-over-254']),
];
