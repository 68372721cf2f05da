// How a place in a shell command is quoted, and how to use a variable there.

/** The quote that is open, if any. `<<` is the body of a here-document. */
export type Quoting = '' | '"' | "'" | "$'" | '<<';

/** Quoting starts afresh inside `(...)`, `$(...)` and backticks. `closer` ends such a level. */
interface Level {
  quoting: Quoting;
  readonly closer: string;
}

const HERE_DOCUMENT = /^<<-?[ \t]*(["'\\]?)(\w+)/;

/** The quoting before each character of a command, and after the last. */
export function quotingsOf(command: string): Quoting[] {
  const quotings: Quoting[] = [];
  const outer: Level[] = [];
  let level: Level = { quoting: '', closer: '' };
  let endWord: string | undefined;

  /** Takes in the character at a place, and gives the number of characters that belong with it. */
  function step(at: number): number {
    const character = command.charAt(at);
    const { quoting } = level;
    if (quoting === '<<') {
      const line = character === '\n' ? /^\t*(\w+)(?:\n|$)/.exec(command.slice(at + 1, at + 100))?.[1] : undefined;
      if (line === undefined || line !== endWord) return 1;
      level.quoting = '';
      endWord = undefined;
    } else if (character === '\\' && quoting !== "'") return 2;
    else if (quoting === "'" || quoting === "$'") level.quoting = character === "'" ? '' : quoting;
    else if (character === level.closer && !quoting) level = outer.pop() ?? level;
    else if (character === '`' || (character === '(' && (!quoting || command[at - 1] === '$'))) {
      outer.push(level);
      level = { quoting: '', closer: character === '(' ? ')' : '`' };
    } else if (character === '"') level.quoting = quoting ? '' : '"';
    else if (quoting) return 1;
    else if (character === "'") level.quoting = command[at - 1] === '$' ? "$'" : "'";
    else if (character === '\n' && endWord) level.quoting = '<<';
    else if (character === '<' && command[at - 1] !== '<')
      endWord ??= HERE_DOCUMENT.exec(command.slice(at, at + 100))?.[2];
    return 1;
  }

  while (quotings.length <= command.length) {
    const { quoting } = level;
    for (let count = step(quotings.length); count > 0; count--) quotings.push(quoting);
  }
  return quotings;
}

/** What gives a variable's value, unsplit, in place of text that starts and ends under these quotings. */
export function referenceTo(variable: string, atStart: Quoting, atEnd: Quoting): string {
  const bare = `\${${variable}}`;
  if (atStart === '<<' || (atStart === '"' && atEnd === '"')) return bare;
  return `${atStart.slice(-1)}"${bare}"${atEnd}`;
}
