// Finds secrets that have no name beside them, by their own form or by the program that they are given to.
import { readWord } from './extent.js';
import { secretAt } from './named.js';
import type { Span } from './span.js';
import { isSecret } from './values.js';

/** Each starts with a fixed prefix at the start of a word, which keeps the search linear. */
const TOKENS = [
  /gh[pousr]_\w{30,}|github_pat_\w{30,}/, // GitHub
  /gl(?:pat|dt|rt|ptt)-[\w-]{20,}/, // GitLab
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/, // AWS
  /AIza[\w-]{35}|ya29\.[\w-]{20,}/, // Google
  /xox[abeprs]-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/, // Slack
  /[sr]k_(?:live|test)_\w{16,}/, // Stripe
  /sk-(?:ant-|proj-)[\w-]{20,}|sk-[A-Za-z0-9]{32,}/, // Anthropic and OpenAI
  /npm_[A-Za-z0-9]{36,}|pypi-AgE[\w-]{40,}|hf_[A-Za-z0-9]{30,}|dckr_pat_[\w-]{20,}/, // Registries
  /hv[sb]\.[\w-]{24,}/, // Vault
  /AGE-SECRET-KEY-1[A-Z0-9]{50,}/, // age
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/, // JSON Web Tokens
];
const TOKEN = new RegExp(`(?<![\\w-])(?:${TOKENS.map(({ source }) => source).join('|')})`, 'g');

/** To its end line, or as far as it goes if it was cut short. Its lines may end in `\n` as JSON writes it. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s{1,9}Proc-Type: .{1,20}\s{1,9}DEK-Info: [\w,-]{1,80})?[\w\s+/=\\]*(?:-----END [A-Z ]{1,40}-----)?/g;

const URL_USER = /:\/\/([^\s/:@"']{0,200})(?::([^\s/"']{1,200}))?@/dg;
const SHORTEST_TOKEN_IN_URL = 20;

function* urlSecretsIn(text: string): Generator<Span> {
  for (const { 1: user = '', 2: password, indices } of text.matchAll(URL_USER)) {
    const isToken = user.length >= SHORTEST_TOKEN_IN_URL && isSecret(user, 'possible');
    const isPassword = password !== undefined && isSecret(password, 'certain');
    for (const place of [isToken && indices?.[1], isPassword && indices?.[2]])
      if (place) yield { start: place[0], end: place[1] };
  }
}

/** A short option that takes a password in these programs, and means something else in others. */
const option = (programs: string, flag: string): RegExp =>
  new RegExp(String.raw`(?<![\w.-])(?:${programs})(?= )[^\n;|&]{0,200}? ${flag}`, 'g');

const USER = String.raw`(?:-[uU] ?|--(?:proxy-)?user[ =]|--auth[ =])["']?[\w.@+-]{0,64}:`;

/** Each ends where a secret may start. */
const LEADS = [
  [option('mysql|mysqldump|mariadb|7z|7za|7zz|rar|unrar', String.raw`-h?p(?=\S)`), 'certain'],
  [option('zip|unzip', '-P ?'), 'certain'],
  [option('docker login|podman login', '-p ?'), 'certain'],
  [option('redis-cli', '-a '), 'certain'],
  [option('curl|http|https', USER), 'certain'],
  [/\bsshpass -p ?/g, 'certain'],
  // Elsewhere this may be an owner and a group, or a host and a path.
  [new RegExp(String.raw`(?<!\S)${USER}(?![^\s/]{0,64}/)`, 'g'), 'possible'],
  [/\bBearer +/g, 'possible'],
] as const;

function* optionSecretsIn(text: string): Generator<Span> {
  for (const [pattern, secrecy] of LEADS) {
    let end = 0;
    for (const match of text.matchAll(pattern)) {
      const start = match.index + match[0].length;
      const span = start >= end ? secretAt(text, { start, read: readWord, secrecy }) : undefined;
      if (!span) continue;
      yield span;
      end = span.end;
    }
  }
}

export function* formattedSecretsIn(text: string): Generator<Span> {
  for (const pattern of [TOKEN, PRIVATE_KEY])
    for (const { 0: secret, index } of text.matchAll(pattern)) yield { start: index, end: index + secret.length };
  yield* urlSecretsIn(text);
  yield* optionSecretsIn(text);
}
