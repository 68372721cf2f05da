// What can be told about a value by looking at it.
import { existsSync } from 'node:fs';
import type { Secrecy } from './names.js';

/** `$NAME`, `${...}`, `$(...)` and the like, which fetch a secret without showing it. */
const REFERENCE = /^(?:\$(?:[{(]|[A-Za-z_]\w*(?:$|[/:$])|\d$)|`|(?:env|file|fd):)/;
const PLACEHOLDER = /(?:^|[/:=])\{[a-z]+\}|^<[\w -]+>$|^\[redacted\]|^\*+$/;

/** Settings, and the words that follow an option's name in a message. */
const NO_VALUE =
  /^(?:\d{1,3}|.?|true|false|yes|no|on|off|none|null|auto|stdin|is|or|and|to|was|must|needs|requires|option)$/i;

const SORT_KEY = /^[\d.]+[a-zA-Z]*(?:,[\d.]+[a-zA-Z]*)?$/;
const FILE_NAME = /^[\w./-]+\.(?:pem|key|crt|p12|pub|txt|json|ya?ml|gpg|asc|[ch]pp|[ch])(?::\d+)*$/;

/** A key in base64 can start with a slash too, but it has capitals and names nothing on the disk. */
export const isPath = (value: string): boolean =>
  /^(?:~|\.\.?)\//.test(value) || (value.startsWith('/') && (/^[a-z\d./_-]+$/.test(value) || existsSync(value)));

/** A short word or number, which any text may hold by chance. */
export const isCommonplace = (value: string): boolean => /^(?:[A-Za-z][a-z]{0,7}|[A-Z]{1,8}|\d{1,8})$/.test(value);

function looksGenerated(value: string): boolean {
  if (value.length < 6 || /[\s[]|->|::/.test(value) || FILE_NAME.test(value)) return false;
  if (value.length < 16 && SORT_KEY.test(value)) return false;
  const hasMixedCase = /[a-z]/.test(value) && /[A-Z]/.test(value);
  return (/\d/.test(value) && /[a-z]/i.test(value)) || (value.length >= 20 && hasMixedCase);
}

/** Whether a value is a secret, given what its name says. */
export function isSecret(value: string, secrecy: Secrecy): boolean {
  if (secrecy === 'none' || NO_VALUE.test(value) || REFERENCE.test(value) || PLACEHOLDER.test(value)) return false;
  return (secrecy === 'certain' || looksGenerated(value)) && !isPath(value);
}
