import { basename } from 'node:path';
import { type Compiled, compile } from './compile.js';
import { packagePath } from './package.js';

/** Flags that concern only the user's own text, or the link: folders, macros, the standard, warnings and libraries. */
const NOT_FOR_US = /^-(?:[ILl]|iquote|isystem|std=|pedantic|W(?!p,)|D(?!_GLIBCXX|DIFFTEST_))/;

/**
 * Compiles a source of difftest's own, to be linked into a program that is built with `flags`. It gets
 * those that decide what code is made, and so one object serves most programs.
 */
export function compileSupport(source: string, flags: readonly string[]): Promise<Compiled> {
  const shared = flags.filter((flag) => !NOT_FOR_US.test(flag));
  return compile({
    name: `${basename(source, '.cpp')}-object`,
    sources: [packagePath(source)],
    flags: ['-std=c++17', ...shared, '-w', '-c'],
  });
}
