import { UsageError } from '../host/errors.js';

// Each of these turns an option's text into its value, as a yargs `coerce`. Of a repeated option the last counts.
export type Given = string | number | readonly (string | number)[];

export const lastOf = (given: Given): string => String(typeof given === 'object' ? given.at(-1) : given);

/** For an option that may be repeated, or hold several names with commas between them. */
export const namesOf = (given: Given): string[] =>
  [given]
    .flat()
    .flatMap((item) => String(item).split(','))
    .map((name) => name.trim())
    .filter(Boolean);

export const allOf = (given: Given): string[] => [given].flat().map(String);

/** What every option that takes a value has. */
export const textOption = { type: 'string', requiresArg: true, coerce: lastOf } as const;

/** `20` means c++20. */
export const standardOf = (given: Given): string => lastOf(given).replace(/^(?=\d)/, 'c++');

export const wholeNumber =
  (option: string, least: number, most = Number.MAX_SAFE_INTEGER) =>
  (given: Given): number => {
    const text = lastOf(given);
    const value = /^(\d+|\d{1,3}([,_]\d{3})+)$/.test(text) ? Number(text.replace(/[,_]/g, '')) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new UsageError(`${option} takes a whole number ${range}, not "${text}".`);
  };

export const seedNumber = wholeNumber('--seed', 0, 2 ** 32 - 1);

const quantity =
  (units: Readonly<Record<string, number>>, example: string) =>
  (option: string) =>
  (given: Given): number => {
    const text = lastOf(given);
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) *([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
    const value = Math.round(Number(amount) * (Object.hasOwn(units, unit) ? (units[unit] ?? 0) : 0));
    if (value > 0 && value < 2 ** 42) return value;
    throw new UsageError(`${option} takes ${example}, not "${text}".`);
  };

/** In milliseconds. A bare number is seconds. */
export const duration = quantity(
  { ms: 1, '': 1000, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 },
  'a time such as 500ms, 10s, 10m or 1h',
);

/** In bytes. */
export const size = quantity(
  Object.fromEntries(
    ['k', 'm', 'g'].flatMap((prefix, power) => ['', 'b', 'ib'].map((end) => [prefix + end, 1024 ** (power + 1)])),
  ),
  'a size such as 512K, 256M or 2G',
);

export function shardOf(given: Given): { index: number; of: number } {
  const text = lastOf(given);
  const [index = 0, of = 0] = /^\d{1,6}\/\d{1,6}$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= of) return { index, of };
  throw new UsageError(`--shard takes I/N with I from 1 to N, such as 2/4, not "${text}".`);
}

/** Flags as people list them: with spaces between, and quotes around one of several words. A bare value joins the flag before it. */
export function flagsOf(given: Given): string[] {
  const text = allOf(given).join(' ');
  if (/['"]/.test(text.replace(/"[^"]*"|'[^']*'/g, '')))
    throw new UsageError(`--flags has a quote that is not closed: ${text}`);
  const flags: string[] = [];
  for (const word of text.match(/(?:"[^"]*"|'[^']*'|[^\s'"])+/g) ?? []) {
    const flag = word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2').trim();
    if (flags.length > 0 && /^[^-+][^=]*$/.test(flag)) flags.push(`${flags.pop()} ${flag}`);
    else if (flag) flags.push(flag);
  }
  return flags;
}
