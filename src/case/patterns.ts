import { type Bytes, MULTIBYTE } from '../tree/bytes.js';
import { byId } from '../tree/edit.js';
import { childrenOf, nameOf, parentOf } from '../tree/paths.js';
import type { Tree } from '../tree/tree.js';
import { type Bases, begun, type Operand } from './operands.js';

const CHARACTER = new RegExp(`${MULTIBYTE.source}|[^]`, 'g');

const escaped = (name: Bytes): Bytes => name.replace(/[\\*?[\]{}()!+@|,]/g, '\\$&');
const charactersOf = (name: Bytes): Bytes[] => name.match(CHARACTER) ?? [];
const head = (name: Bytes): Bytes => escaped(charactersOf(name)[0] ?? '');
const rest = (name: Bytes): Bytes => escaped(charactersOf(name).slice(1).join(''));
const ending = (name: Bytes): Bytes => escaped(/.(\.[^.]*)$/s.exec(name)?.[1] ?? charactersOf(name).at(-1) ?? '');

/** Ways to write one name of a path so that it still matches, or nearly does. `sibling` is a name beside it. */
export const FORMS = {
  literal: (name) => escaped(name),
  unescaped: (name) => name,
  escape: (name) => `\\${head(name).replace(/^\\/, '')}${rest(name)}`,
  star: () => '*',
  'leading-star': (name) => `*${ending(name)}`,
  'trailing-star': (name) => `${head(name)}*`,
  'question-mark': (name) => `?${rest(name)}`,
  class: (name) => `[${head(name)}z]${rest(name)}`,
  range: (name) => `[a-z]${rest(name)}`,
  'negated-class': (name) => `[!q]${rest(name)}`,
  'named-class': (name) => `[[:alpha:]]${rest(name)}`,
  braces: (name, sibling) => `{${escaped(name)},${escaped(sibling)}}`,
  'empty-braces': (name) => `${escaped(name)}{,q}`,
  extglob: (name, sibling) => `@(${escaped(name)}|${escaped(sibling)})`,
  'negated-extglob': (_, sibling) => `!(${escaped(sibling)})`,
  globstar: () => '**',
  'inner-globstar': (name) => `**/${escaped(name)}`,
  'dot-segment': (name) => `./${escaped(name)}`,
  'other-case': (name) => escaped(name).replace(/[a-z]/g, (letter) => letter.toUpperCase()),
} as const satisfies Record<string, (name: Bytes, sibling: Bytes) => Bytes>;

export type Form = keyof typeof FORMS;

export const PATTERN_ENDINGS = ['/', '/*', '/**'] as const;

/** A glob pattern, made from the path of an entry. */
export interface Pattern extends Pick<Operand, 'slot' | 'entry' | 'start'> {
  /** How each name of the path is written, from the last one up. Any further names are literal. */
  readonly forms: readonly Form[];
  readonly ending?: (typeof PATTERN_ENDINGS)[number];
  /** It begins with `!`. */
  readonly negated?: boolean;
}

/** The pattern as the tool gets it, when it runs inside the tree. */
export function textOf(tree: Tree, pattern: Pattern, { root }: Pick<Bases, 'root'>): Bytes {
  const names: Bytes[] = [];
  for (let path = byId(tree, pattern.entry)?.path ?? ''; path; path = parentOf(path)) {
    const siblings = childrenOf(tree).get(parentOf(path)) ?? [];
    const sibling = siblings.find((other) => other.path !== path)?.path ?? 'q';
    names.unshift(FORMS[pattern.forms[names.length] ?? 'literal'](nameOf(path), nameOf(sibling)));
  }
  return (pattern.negated ? '!' : '') + begun(names.join('/'), pattern.start, root) + (pattern.ending ?? '');
}
