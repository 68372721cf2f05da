import { array, constantFrom, record } from 'fast-check';
import type { Case } from '../../src/case/case.js';
import { STARTS } from '../../src/case/operands.js';
import { FORMS, type Form, PATTERN_ENDINGS, type Pattern } from '../../src/case/patterns.js';
import { byId } from '../../src/tree/edit.js';
import { depthOf } from '../../src/tree/paths.js';
import type { Draft } from '../draft.js';
import { family } from '../families.js';
import type { CaseFeature, Dimension } from './dimension.js';

const FORM_WORDS: Readonly<Record<Exclude<Form, 'literal'>, [words: string, family: string]>> = {
  unescaped: ['a special character that is not escaped', 'escapes'],
  escape: ['a backslash before a letter', 'escapes'],
  star: ['a * for a whole name', 'stars'],
  'leading-star': ['a * for the start of a name', 'stars'],
  'trailing-star': ['a * for the end of a name', 'stars'],
  'question-mark': ['a ?', 'stars'],
  class: ['a class such as [ab]', 'classes'],
  range: ['a range such as [a-z]', 'classes'],
  'negated-class': ['a class such as [!a]', 'classes'],
  'named-class': ['a class such as [[:alpha:]]', 'classes'],
  braces: ['braces such as {a,b}', 'braces'],
  'empty-braces': ['braces with an empty part', 'braces'],
  extglob: ['a group such as @(a|b)', 'extglobs'],
  'negated-extglob': ['a group such as !(a)', 'extglobs'],
  globstar: ['a ** in place of a name', 'globstars'],
  'inner-globstar': ['a ** before a name', 'globstars'],
  'dot-segment': ['a ./ in it', 'starts'],
  'other-case': ['a name in capitals', 'case'],
};

const WILDCARDS = ['stars', 'classes', 'extglobs', 'globstars'];

const changing = (subject: Case, change: (pattern: Pattern) => Pattern): Case => ({
  ...subject,
  patterns: subject.patterns?.map(change),
});

function patternFeature(
  name: string,
  [words, kin]: [string, string],
  test: (pattern: Pattern, subject: Case) => boolean,
  cure: (pattern: Pattern) => Pattern,
): CaseFeature {
  return {
    name: `pattern-${name}`,
    words: `a pattern with ${words}`,
    families: [family(kin), ...(WILDCARDS.includes(kin) ? [{ ...family('wildcard'), needsSameEvidence: true }] : [])],
    // A pattern that begins with ../ reaches the folder above the tree.
    escapes: name === 'upward',
    find: (subject) => (subject.patterns?.some((pattern) => test(pattern, subject)) ? [] : undefined),
    remove: (subject) => changing(subject, (pattern) => (test(pattern, subject) ? cure(pattern) : pattern)),
  };
}

/** Those of a pattern's forms that its path is long enough to use. */
const formsInUse = ({ forms, entry }: Pattern, { tree }: Case): readonly Form[] =>
  forms.slice(0, depthOf(byId(tree, entry)?.path ?? ''));

const START_NAMES = { './': 'dot-slash', '../': 'upward', absolute: 'absolute' } as const;
const ENDING_NAMES = { '/': 'slash', '/*': 'children', '/**': 'descendants' } as const;

const FEATURES: readonly CaseFeature[] = [
  ...Object.entries(FORM_WORDS).map(([form, words]) =>
    patternFeature(
      form,
      words,
      (pattern, subject) => formsInUse(pattern, subject).some((one) => one === form),
      (pattern) => ({ ...pattern, forms: pattern.forms.map((one) => (one === form ? 'literal' : one)) }),
    ),
  ),
  ...STARTS.map((start) =>
    patternFeature(
      START_NAMES[start],
      [start === 'absolute' ? 'an absolute path' : `${start} at its start`, 'starts'],
      (pattern) => pattern.start === start,
      (pattern) => ({ ...pattern, start: undefined }),
    ),
  ),
  ...PATTERN_ENDINGS.map((ending) =>
    patternFeature(
      ENDING_NAMES[ending],
      [`${ending} at its end`, ending === '/**' ? 'globstars' : 'endings'],
      (pattern) => pattern.ending === ending,
      (pattern) => ({ ...pattern, ending: undefined }),
    ),
  ),
  patternFeature(
    'negated',
    ['! at its start', 'negation'],
    ({ negated }) => negated === true,
    (pattern) => ({ ...pattern, negated: undefined }),
  ),
  {
    name: 'several-patterns',
    words: 'several patterns',
    find: ({ patterns = [] }) => (new Set(patterns.map(({ slot }) => slot)).size < patterns.length ? [] : undefined),
    remove: (subject) => ({
      ...subject,
      patterns: subject.patterns?.filter(
        ({ slot }, index, all) => all.findIndex((other) => other.slot === slot) === index,
      ),
    }),
  },
];

const none = (count: number): undefined[] => Array<undefined>(count).fill(undefined);
const anyForm = constantFrom<Form>(
  ...(Object.keys(FORMS) as Form[]),
  ...Array<Form>(8).fill('literal'),
  'star',
  'braces',
  'globstar',
);

const shapes = record({
  forms: array(anyForm, { minLength: 3, maxLength: 3 }),
  start: constantFrom(...STARTS, ...none(14)),
  ending: constantFrom(...PATTERN_ENDINGS, ...none(14)),
});

/** Patterns pick among names that are alike, so the tree gets some: with extensions, hidden, and nested. */
function addMatches(draft: Draft): void {
  const outer = draft.directory('').path;
  const inner = draft.directory(outer, draft.pick([undefined, undefined, '.d', 'd.x'])).path;
  for (const name of ['a.x', draft.pick(['b.x', 'a.y', '.a', 'ab'])])
    draft.file(draft.pick([outer, outer, inner]), name);
}

function drawPatterns(draft: Draft, slots: readonly string[]): Pattern[] {
  const newest = (count: number): number[] =>
    draft
      .finish()
      .filter(({ path }) => path.length < 300)
      .map(({ id }) => id)
      .sort((a, b) => b - a)
      .slice(0, count);
  const featured = newest(4);
  addMatches(draft);
  const entries = [...featured, ...newest(3), ...newest(2)];
  return slots.flatMap((slot) =>
    Array.from({ length: slot.startsWith('globs') ? draft.pick([1, 1, 2, 2, 3]) : 1 }, (_, index) => ({
      slot,
      entry: draft.pick(entries),
      ...draft.draw(shapes),
      ...(index > 0 && draft.int(0, 3) === 0 && { negated: true }),
    })),
  );
}

function* simpler(subject: Case): Generator<Case> {
  const { patterns = [] } = subject;
  for (const [index, { slot }] of patterns.entries())
    if (patterns.some((other, at) => at !== index && other.slot === slot))
      yield { ...subject, patterns: patterns.toSpliced(index, 1) };
  for (const [index, pattern] of patterns.entries()) {
    const offer = (change: Partial<Pattern>): Case => ({
      ...subject,
      patterns: patterns.with(index, { ...pattern, ...change }),
    });
    for (const key of ['start', 'ending', 'negated']) yield offer({ [key]: undefined });
    for (const plain of ['literal', 'star'] as const)
      for (const at of pattern.forms.keys()) yield offer({ forms: pattern.forms.with(at, plain) });
  }
}

const oddness = (pattern: Pattern, subject: Case): number =>
  2 * [pattern.start, pattern.ending, pattern.negated].filter(Boolean).length +
  formsInUse(pattern, subject).reduce((sum, form) => sum + (form === 'literal' ? 0 : form === 'star' ? 1 : 2), 0);

/** Patterns made from the tree's own paths, so that they match or nearly do, for `{glob}` and `{globs}`. */
export const patternsDimension = (slots: readonly string[]): Dimension => ({
  catalogue: FEATURES,
  poolSize: 1,
  make: (draft) => ({ patterns: drawPatterns(draft, slots) }),
  measures: [
    ({ patterns }) => patterns?.length ?? 0,
    (subject) => (subject.patterns ?? []).reduce((sum, pattern) => sum + oddness(pattern, subject), 0),
  ],
  coarsePasses: [(shrinker) => shrinker.each(simpler)],
  passes: [],
  fits: ({ tree, patterns = [] }) => patterns.every(({ entry }) => byId(tree, entry) !== undefined),
  pinned: ({ patterns = [] }) => patterns.map(({ entry }) => entry),
});
