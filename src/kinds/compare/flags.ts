import type { Lab } from '../../execute/lab.js';
import { UsageError } from '../../host/errors.js';
import { succeeded } from '../../host/outcome.js';
import { toText } from '../../tree/bytes.js';
import { TRIAL_TREE } from '../kind.js';

/** These print something and do nothing, wait for an answer, or take away a guard. */
const USELESS =
  /^(--(help|usage|version|debug|interactive|no-preserve-root|context|progress|follow|retry|zero-terminated)|-[iI?Z])$/;

const SPELLING = /(?<![\w-])(--?[a-zA-Z0-9?][\w-]*)(\[?=| ?\[| <| \{| (?=[A-Z]{2}))?/g;

/** The values that a help lists for an option: `{a,b}`, `<a|b>` or `[possible values: a, b]`. */
function valuesIn(text: string): string[] {
  const [, braced, possible] =
    /^[^{<\n]*[{<]([\w-]+(?:[,|][\w-]+)+)[}>]|\[possible\s+values:([^\]]+)\]/.exec(text) ?? [];
  return (braced ?? possible ?? '').split(/[,|\s]+/).filter(Boolean);
}

/** The options in a help text, each with all its spellings. One that needs a value comes once for each value that is listed. */
export function optionsIn(help: string): string[][] {
  return help.split(/\n(?=[ \t]{1,8}--?\w)/).flatMap((paragraph): string[][] => {
    const head = /^\s+(-.*?)(?: {2,}|\t|\n|$)/.exec(paragraph)?.[1] ?? '';
    const spellings = [...head.matchAll(SPELLING)];
    const names = spellings.map(([, name = '']) => name);
    if (names.length === 0 || names.some((name) => USELESS.test(name))) return [];
    if (!spellings.some(([, , after]) => after && !after.includes('['))) return [names];
    const long = names.filter((name) => name.startsWith('--'));
    return valuesIn(paragraph.trimStart()).map((value) => long.map((name) => `${name}=${value}`));
  });
}

/** What a command prints with `--help` in place of its flags and all that follows them. */
async function helpOf(lab: Lab, name: string): Promise<string> {
  const command = lab.tool[name];
  if (typeof command?.run !== 'string') return '';
  const start = command.run.slice(0, command.run.indexOf('{flags}')).replace(/\{(paths?|globs?)\}/g, '');
  lab.begin(TRIAL_TREE);
  const { outcome } = await lab
    .using({ help: { ...command, run: `${start}--help`, takes: [] } }, false)
    .run('help', { mayChange: 'anything' });
  return toText(`${outcome.stdout}\n${outcome.stderr}`);
}

/** The flags that the help of both commands lists, each by its first spelling that both know. */
export async function commonFlags(lab: Lab): Promise<string[]> {
  const ours = new Set(optionsIn(await helpOf(lab, 'tool')).flat());
  const theirs = optionsIn(await helpOf(lab, 'oracle'));
  return [...new Set(theirs.flatMap((spellings) => spellings.find((spelling) => ours.has(spelling)) ?? []))];
}

const UNKNOWN =
  /(unrecognized|invalid|unknown|illegal|bad) (option|flag|predicate)|unexpected argument|wasn't expected/i;

/** A flag that neither command knows is a slip, and would make every case with it compare nothing. */
export async function checkFlags(lab: Lab, flags: readonly string[]): Promise<void> {
  const isUnknownTo = async (name: string, flag: string): Promise<boolean> => {
    const flagged = lab.with({ flags: [flag] }).using(lab.tool, false);
    flagged.begin(TRIAL_TREE);
    const { outcome } = await flagged.run(name, { mayChange: 'anything' });
    return !succeeded(outcome) && UNKNOWN.test(outcome.stderr);
  };
  for (const flag of flags)
    if ((await isUnknownTo('oracle', flag)) && (await isUnknownTo('tool', flag)))
      throw new UsageError(`neither command knows the flag ${flag}. Correct it in --flags, or take it out.`);
}
