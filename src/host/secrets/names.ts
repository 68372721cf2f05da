/**
 * What a name says about its value. `certain` is a name such as DB_PASSWORD, whose value is secret
 * whatever it looks like. `possible` is one such as --key, which sort has too, so the value must look the part.
 */
export type Secrecy = 'certain' | 'possible' | 'none';

const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** A quick test that nearly every other word fails. */
const HINT = /pass|pw|secret|token|key|cred|auth|cookie|dsn|jwt|sig|session|private|pat$/i;
const LONGEST_NAME = 100;

/** These also count at the end of a longer word, as in PGPASSWORD, and before other words, as in PASSWORD_PROD. */
const PLAINLY_SECRET = /(?:password|passwd|passphrase|passcode|secret|credential)s?$/;
const SECRET =
  /^(?:(?:ssh|db|store|key)?pass(?:in|out)?|pwd?|creds|authorization|cookie|dsn|jwt)$|token$|(?:api|access|secret|private)key$/;
const PERHAPS_SECRET = wordSet('key keys auth tokens session sessionid private signature sig pat');

/** After a telling word, these show that the value only points to the secret or describes it: --password-file. */
const ABOUT_A_SECRET = wordSet(`file files path dir directory folder fd stdin env var name sock socket address
  command cmd program helper prompt type length len size count limit url uri endpoint host port user username
  mode method format ttl timeout through store policy provider jar enabled required field`);

/** Before a telling word, these show that it means something else: --no-password, --sort-key, DESKTOP_SESSION. */
const NOT_A_SECRET = wordSet(`no ask use show max min num sort cache primary foreign public pub partition group
  first second single one two multi desktop xdg term`);

/** `X-Api-Key`, `X_API_KEY2` and `xApiKey` all give x, api, key. */
const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/[a-z]+/g) ?? [];

const isTelling = (word: string): boolean => PLAINLY_SECRET.test(word) || SECRET.test(word) || PERHAPS_SECRET.has(word);

/** Takes the name of a variable, an option, a header or a key. */
export function secrecyOf(name: string): Secrecy {
  if (name.length > LONGEST_NAME || !HINT.test(name) || name === 'PWD') return 'none';
  // The name in the compiler's -DNAME=VALUE starts after the D.
  const words = wordsOf(name.replace(/^-D(?=[A-Z])/, ''));
  const at = words.findLastIndex(isTelling);
  const word = words[at];
  if (word === undefined) return 'none';
  const before = words[at - 1];
  const after = words.slice(at + 1);
  if (NOT_A_SECRET.has(before ?? '') || after.some((one) => ABOUT_A_SECRET.has(one))) return 'none';
  if (words.some((one) => PLAINLY_SECRET.test(one))) return 'certain';
  if (after.length > 0) return 'possible';
  return SECRET.test(word) || (word === 'key' && before !== undefined) ? 'certain' : 'possible';
}
