// Finds the values of environment variables in a text.
import { secrecyOf } from './names.js';
import type { Span } from './span.js';
import { isCommonplace, isPath, isSecret } from './values.js';

const SHORTEST_VALUE = 6;

/** difftest sets these itself, and a report must show how. */
const SHOWN = /^(?:LANG|LC_\w+|TZ)$/;

const variables = (): [name: string, value: string][] =>
  Object.entries(process.env).map(([name, value = '']) => [name, value]);

function* placesOf(part: string, text: string): Generator<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) yield at;
}

/** The variables that hold secrets, by their values. */
export function secretVariables(): Map<string, string> {
  const secret = variables().filter(([name, value]) => isSecret(value, secrecyOf(name)));
  return new Map(secret.map(([name, value]) => [value, name]));
}

/**
 * Wherever one of those values stands. A commonplace one is not looked for: with POSTGRES_PASSWORD=postgres,
 * hiding every "postgres" would damage the text and give the password away.
 */
export function* secretValuesIn(text: string, secrets: ReadonlyMap<string, string>): Generator<Span> {
  for (const [value, variable] of secrets) {
    if (value.length < SHORTEST_VALUE || isCommonplace(value)) continue;
    // A longer word is hidden where it stands alone, but not as a part of a path or another name.
    const isWord = /^[A-Za-z][a-z]{0,12}$/.test(value);
    // The content of a file comes with one character for each byte.
    for (const form of new Set([value, Buffer.from(value).toString('latin1')])) {
      for (const start of placesOf(form, text)) {
        const end = start + form.length;
        const isInsideName = /[\w/-]/.test(text.charAt(start - 1) + text.charAt(end));
        if (!(isWord && isInsideName)) yield { start, end, variable };
      }
    }
  }
}

/** The value in any variable's `NAME=value`, as `env` prints it. `sparing` leaves out words and paths. */
export function* printedVariablesIn(text: string, sparing: boolean): Generator<Span> {
  for (const [variable, value] of variables()) {
    if (value.length < SHORTEST_VALUE || SHOWN.test(variable)) continue;
    if (sparing && (isCommonplace(value) || isPath(value))) continue;
    for (const at of placesOf(`${variable}=${value}`, text)) {
      const start = at + variable.length + 1;
      if (!/\w/.test(text.charAt(at - 1))) yield { start, end: start + value.length, variable };
    }
  }
}
