import { printedVariablesIn, secretValuesIn, secretVariables } from './secrets/environment.js';
import { formattedSecretsIn } from './secrets/formats.js';
import { namedSecretsIn } from './secrets/named.js';
import { quotingsOf, referenceTo } from './secrets/quoting.js';
import { joined, type Span } from './secrets/span.js';

const HIDDEN = '[redacted]';

/** The secrets in a text, in order. In a command that must still run, less is hidden of harmless variables. */
function secretsIn(text: string, isCommand: boolean): Span[] {
  const variables = secretVariables();
  const spans = joined([
    ...secretValuesIn(text, variables),
    ...printedVariablesIn(text, isCommand),
    ...namedSecretsIn(text),
    ...formattedSecretsIn(text),
  ]);
  return spans.map((span) => ({ ...span, variable: span.variable ?? variables.get(text.slice(span.start, span.end)) }));
}

function replaced(text: string, spans: readonly Span[], replacement: (span: Span) => string): string {
  const pieces: string[] = [];
  let end = 0;
  for (const span of spans) {
    pieces.push(text.slice(end, span.start), replacement(span));
    end = span.end;
  }
  return pieces.join('') + text.slice(end);
}

/**
 * Takes secrets out of text that goes into a report: the values of environment variables with telling
 * names, values written after such a name, passwords in URLs, well-known tokens, private keys, and any
 * variable as `env` would print it. What came from the environment becomes `$NAME`, and the rest `[redacted]`.
 */
export const redact = (text: string): string =>
  replaced(text, secretsIn(text, false), ({ variable }) => (variable ? `$${variable}` : HIDDEN));

/** The same for a program's arguments, where a secret may be the word after its name. */
export function redactWords(words: readonly string[]): string[] {
  return words.map((word, at) => {
    const option = words[at - 1] ?? '';
    const pair = `${option} ${word}`;
    const followsItsName = /^-[\w-]+$/.test(option) && namedSecretsIn(pair).next().value?.start === option.length + 1;
    return followsItsName ? HIDDEN : redact(word);
  });
}

/**
 * A shell command with each secret replaced by a reference to an environment variable, so that it still
 * runs once `variables` are set. A secret from the environment keeps its own variable. The others get
 * SECRET_1, SECRET_2 and so on, each to be set to the secret without the quotes around it.
 */
export function redactCommand(command: string): { command: string; variables: string[] } {
  const quotings = quotingsOf(command);
  const taken = new Set([...(command.match(/SECRET_\d+/g) ?? []), ...Object.keys(process.env)]);
  const variables = new Map<string, string>();
  let count = 0;
  const newVariable = (): string => {
    do count++;
    while (taken.has(`SECRET_${count}`));
    return `SECRET_${count}`;
  };
  const safe = replaced(command, secretsIn(command, true), ({ start, end, variable: own = '' }) => {
    const secret = command.slice(start, end);
    const variable = variables.get(secret) ?? (/^[A-Za-z_]\w*$/.test(own) ? own : newVariable());
    variables.set(secret, variable);
    return referenceTo(variable, quotings[start] ?? '', quotings[end] ?? '');
  });
  return { command: safe, variables: [...new Set(variables.values())] };
}
