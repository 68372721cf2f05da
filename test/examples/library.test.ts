import { beforeAll, describe, expect, test } from 'vitest';
import { documentationAt } from '../../src/examples/documentation.js';
import { headersIn } from '../../src/examples/headers.js';
import { type Library, readLibrary } from '../../src/examples/library.js';
import { matchSignature } from '../../src/examples/match.js';
import { lacks } from '../support/needs.js';
import { folderOf, specimenLibrary } from './cards.js';

const read = (folder: string, ...flags: string[]): Promise<Library> =>
  readLibrary(headersIn(folder, ['-std=c++20', ...flags]));
const signaturesOf = ({ functions }: Library): string[] => functions.map(({ signature }) => signature);

describe.skipIf(lacks('clang++'))('the specimen library', () => {
  let library: Library;
  beforeAll(async () => {
    library = await read(specimenLibrary);
  });

  test('gives each public function once, and no other', () => {
    expect(signaturesOf(library)).toEqual([
      'int answer()',
      'int c_add(int a, int b)',
      'int units::twice(int n) noexcept',
      'double units::twice(double x)',
      'int units::sign(int)',
      'int units::sign(long)',
      'int units::square(int n)',
      'std::optional<int> units::parse(const std::string& text, int base = 10)',
      expect.stringMatching(/^(units::)?Count units::total\(const std::vector<Count>& counts\)$/),
      'int units::apply(int (*step)(int), const char* const labels[])',
      'int units::undefined(int)',
      'template <typename T> T units::larger(T a, T b)',
      'template <class T> requires(sizeof(T) == 1) int units::width(T)',
      'template <class T> requires(sizeof(T) > 1) int units::width(T)',
      'int units::first()',
      'int units::second()',
      'int units::edition()',
      'int units::metric::base()',
      'int units::imperial::base()',
      'bool units::operator<(const Length& a, const Length& b)',
      'units::Length::Length(int metres)',
      expect.stringMatching(/^static (units::)?Length units::Length::from_km\(double km\)$/),
      'int& units::Length::value()',
      'const int& units::Length::value() const',
      expect.stringContaining('Length units::Length::operator+(const Length& other) const'),
      'int units::Length::operator()(int scale) const',
      'units::Length::operator bool() const',
      expect.stringContaining('bool units::Length::operator==('),
      'std::size_t std::hash<units::Length>::operator()(const units::Length& length) const',
      'int units::shapes::Shape::sides() const',
      'int units::shapes::Square::sides() const',
      'void units::shapes::Stack<T, N>::push(const value_type& item)',
      'template <class U> auto units::shapes::Stack<T, N>::top_as() const -> U',
      'void units::shapes::Stack<bool, N>::push(const bool&)',
    ]);
  });

  test('each function is found by its own signature, however it is spaced', () => {
    for (const api of library.functions)
      expect(matchSignature(`${api.signature.replace(/[(),]/g, ' $& ')};`, library)).toEqual({ kind: 'found', api });
  });

  test.each([
    ['int twice(int)', 'twice(int n)'],
    ['twice(double)', 'twice(double x)'],
    ['[[nodiscard]] inline int ::units::twice( const signed value ) noexcept(true);', 'twice(int n)'],
    ['auto units::twice(int) -> int', 'twice(int n)'],
    ['int sign(long int)', 'sign(long)'],
    ['extern "C" int c_add(int, int)', 'c_add'],
    ['int ::answer(void)', 'answer'],
    ['`answer`', 'answer'],
    ['int\u00a0twice(int\u00a0n)', 'twice(int n)'],
    ['optional<int> parse(string const &, int = 10)', 'parse'],
    ['parse(const std::basic_string<char>&, std::int32_t)', 'parse'],
    ['size_t total(const std::vector<unsigned long>&)', 'total'],
    ['int apply(int (*)(int n), char const *const *)', 'apply'],
    ['template<class U> U larger(U, U)', 'larger'],
    ['T larger(T, T)', 'larger'],
    ['int larger<int>(int, int)', 'larger'],
    ['template <typename T> requires (sizeof(T) > 1) int width(T)', '> 1'],
    ['int units::v2::edition()', 'edition'],
    ['int imperial::base()', 'imperial'],
    ['Length(int)', 'Length(int metres)'],
    ['explicit Length::Length(int m)', 'Length(int metres)'],
    ['static Length from_km(double)', 'from_km'],
    ['Length::value()', 'int& units::Length::value()'],
    ['Length::value() const', 'value() const'],
    ['const int &Length::value()', 'value() const'],
    ['Length operator + (Length const&)', 'operator+'],
    ['friend bool operator<(const Length&, const Length&)', 'operator<'],
    ['int Length::operator()(int) const', 'int scale'],
    ['explicit operator bool() const', 'operator bool'],
    ['int Square::sides() const override', 'Square'],
    ['virtual int Shape::sides() const = 0', 'Shape'],
    ['template <class T, size_t N> void Stack<T, N>::push(const T&)', 'item'],
    ['void Stack::push(const value_type&)', 'item'],
    ['void Stack<bool, N>::push(const bool&)', 'Stack<bool'],
    ['void Numbers::push(const long&)', 'item'],
    ['U Stack::top_as() const', 'top_as'],
  ])('%s is understood', (written, part) => {
    expect(matchSignature(written, library)).toMatchObject({ api: { signature: expect.stringContaining(part) } });
  });

  test.each([
    ['int base()', 'ambiguous', 'metric::base'],
    ['twice', 'ambiguous', 'twice(double'],
    ['int width(T)', 'ambiguous', '== 1'],
    ['int twise(int)', 'unknown', 'twice(int'],
    ['int twice(char)', 'unknown', 'twice(int'],
    ['long twice(int)', 'unknown', 'twice(int'],
    ['int twice(int&)', 'unknown', 'twice(int'],
    ['int other::twice(int)', 'unknown', 'twice(int'],
    ['int ::twice(int)', 'unknown', 'twice(int'],
    ['int twice(int', 'unknown', 'twice(int'],
    ['int larger(int, long)', 'unknown', 'larger'],
    ['int answer() const', 'unknown', 'answer'],
  ])('%s is %s, with a suggestion', (written, kind, part) => {
    const candidates = expect.arrayContaining([expect.objectContaining({ signature: expect.stringContaining(part) })]);
    expect(matchSignature(written, library)).toEqual({ kind, candidates });
  });

  test('a function has the comment above its declaration', () => {
    const comments = library.functions.map(({ start }) => documentationAt(start));
    expect(comments.filter(Boolean)).toEqual(['Doubles `n`.']);
  });
});

describe.skipIf(lacks('clang++'))('awkward headers', () => {
  test('those that clash are read one by one, and one that is broken is named', async () => {
    const library = await read(
      folderOf({
        'a.h': '#include "shared part.h"\nstruct Same {};\nint both(int);\nint a();',
        'b.h': '#include "shared part.h"\nstruct Same {};\nint both(int);\n#include "sub/fragment.h"',
        'shared part.h': '\uFEFFint gemeinsam_größe();\r\n',
        'sub/fragment.h': 'int fragment(Same);',
        'wrong.h': 'int wrong(Missing);',
      }),
    );
    expect(signaturesOf(library)).toEqual(['int gemeinsam_größe()', 'int both(int)', 'int a()', 'int fragment(Same)']);
    expect(library.broken).toEqual([{ name: 'wrong.h', messages: expect.stringContaining('Missing') }]);
  });

  test('a header from outside may depend on ours, and gives no function', async () => {
    const folder = folderOf({
      'include/ours.h': 'struct Config {};\n#include "../theirs.h"\nint ours(Theirs);',
      'theirs.h': 'struct Theirs : Config { int member(); };\nint theirs();',
    });
    expect(signaturesOf(await read(`${folder}/include`))).toEqual(['int ours(Theirs)']);
  });

  test('a friend, and a nested class defined outside its owner, are as public as they really are', async () => {
    const header = `class A { class Hidden; friend int befriended(A); public: class Shown; };
      class A::Hidden { public: int no(); };
      class A::Shown { public: int yes(...) &&; };
      int befriended(A);
      int (*chooser(int which))(char);`;
    expect(signaturesOf(await read(folderOf({ 'a.h': header })))).toEqual([
      'int A::Shown::yes(...) &&',
      'int befriended(A)',
      'auto chooser(int which)',
    ]);
  });
});
