// Ways for a program to silence a sanitizer that an experiment at its start cannot show, because
// they depend on what the program does later. The linker says whether a program uses them.

const HOOKS: Readonly<Record<string, readonly string[]>> = {
  ASan: ['__lsan_is_turned_off', '__lsan_disable', '__lsan_default_suppressions', '__asan_default_suppressions'],
  UBSan: [],
  TSan: ['__tsan_default_suppressions', 'AnnotateIgnoreReadsBegin', 'AnnotateIgnoreWritesBegin'],
};

const RUNTIME = /\blib(?:[alt]|ub)san\b|libclang_rt/;
const IGNORE_LIST = /^-fsanitize-(?:system-)?(?:ignore|black)list=/;

/** Flags that make the linker name each file that defines or uses one of a sanitizer's hooks. */
export const hookTracing = (sanitizer: string): string[] =>
  (HOOKS[sanitizer] ?? []).map((hook) => `-Wl,--trace-symbol=${hook}`);

/** The hooks that the linker's `messages` show outside the sanitizer's own library, and any list of code to ignore. */
export function silencersIn(messages: string, flags: readonly string[]): string[] {
  const uses = [...messages.matchAll(/^(.*): (?:\w+ )?(?:reference to|definition of) (\w+)$/gm)];
  const hooks = uses.filter(([, file = '']) => !RUNTIME.test(file)).map(([, , hook = '']) => hook);
  return [...new Set(hooks), ...flags.filter((flag) => IGNORE_LIST.test(flag))];
}

/** The compiler's messages without that trace, which is of no use to a reader. */
export const withoutHookTrace = (messages: string): string =>
  messages.replace(/^.*: (?:\w+ )?(?:(?<!undefined )reference to|(?<!multiple )definition of) \w+\n?/gm, '');
