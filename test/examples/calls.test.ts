import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { headersIn } from '../../src/examples/headers.js';
import { type Library, readLibrary } from '../../src/examples/library.js';
import { matchSignature } from '../../src/examples/match.js';
import { witnessCall } from '../../src/examples/witness.js';
import { lacks } from '../support/needs.js';
import { folderOf, specimenLibrary } from './cards.js';

describe.skipIf(lacks('clang++'))('whether an example calls its function', () => {
  let library: Library;
  beforeAll(async () => {
    library = await readLibrary(headersIn(specimenLibrary, ['-std=c++20']));
  });

  async function verdict(signature: string, body: string, above = ''): Promise<string> {
    const match = matchSignature(signature, library);
    if (match.kind !== 'found') return match.kind;
    const light = body.includes('std::') ? '' : '#define UNITS_LIGHT\n';
    const program = `${light}#include <shapes/shape.hpp>\n${above}\nint main() { using namespace units; ${body} }`;
    const call = await witnessCall(join(folderOf({ 'e.cpp': program }), 'e.cpp'), match.api, library.headers);
    return typeof call === 'string' ? call : `${call.cause}: ${call.detail}`;
  }

  test.for([
    ['through a pointer', 'twice(int)', 'int (*f)(int) = twice; f(1);'],
    ['with warnings silenced', 'answer', 'answer();', '#pragma clang diagnostic ignored "-Weverything"'],
    ['at compile time only', 'square', 'static_assert(square(3) == 9);'],
    ['through a specialization', 'larger', 'larger(true, false);'],
    ['made by a macro', 'second', 'second();'],
    ['a constructor', 'Length(int)', 'Length length(1);'],
    ['through the standard library', 'operator<', 'std::less<Length>()(Length(1), Length(2));'],
    ['a defaulted comparison', 'operator==', 'return Length(1) != Length(1);'],
    ['a pure virtual', 'Shape::sides', 'Square square; static_cast<Shape&>(square).sides();'],
    ['an override, through its base', 'Square::sides', 'Square square; static_cast<Shape&>(square).sides();'],
    ['a member of a template, defined outside it', 'Stack<T, N>::push', 'shapes::Stack<int>().push(1);'],
  ])('it does: %s', async ([how, signature = '', body = '', above]) => {
    const hasBody = how !== 'a defaulted comparison' && how !== 'a pure virtual';
    expect(await verdict(signature, `using namespace units::shapes; ${body}`, above)).toBe(hasBody ? 'ran' : 'named');
  });

  test.for([
    ['a comment and a string', 'twice(int)', '/* twice(1) */ (void)"twice(1)";', 'no call in'],
    ['another overload on the same line', 'sign(long)', 'sign(1);', 'no call in'],
    ['another overload that calls it', 'twice(int)', 'twice(1.0);', 'no call in'],
    ['the other function of one macro', 'second', 'first();', 'no call in'],
    ['the overload that is not const', 'value() const', 'Length(1).value();', 'no call in'],
    ['its own function of that name', 'twice(int)', '::twice(1);', 'no call in', 'int twice(int n) { return n; }'],
    ['its own definition', 'undefined', 'undefined(1);', 'defines', 'int units::undefined(int n) { return n; }'],
    ['dead code', 'square', 'if (answer() == 0) square(2);', 'never runs'],
    ['an operand that is not evaluated', 'answer', '(void)sizeof(answer());', 'never runs'],
    ['an override that is never reached', 'Square::sides', 'shapes::Square square;', 'never runs'],
  ])('it does not: %s', async ([, signature = '', body = '', why, above]) => {
    expect(await verdict(signature, body, above)).toMatch(new RegExp(`^never-calls: .*(${why})`));
  });
});
