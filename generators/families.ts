/** Features that one mistake tends to hit together, as a tab and a newline are both hit by splitting into words. */
export interface Family {
  readonly name: string;
  /** How many of its features must fail alike before they are taken for one bug. */
  readonly quorum: number;
  /** The feature that a finding on the whole family is named after, if it is among those that fail. */
  readonly typical?: string;
  /** Its features are kin only where they give the very same wrong result. */
  readonly needsSameEvidence?: boolean;
  /** A feature that is in two such families does not join them to each other. */
  readonly keepsApart?: boolean;
}

export const family = (name: string, typical?: string): Family => ({ name, quorum: 2, typical });

// These take in many characters, so two of them failing alike may well be two bugs.
export const SHELL: Family = { name: 'shell', quorum: 4, typical: 'space' };
export const REGEX: Family = { name: 'regex', quorum: 3 };
export const ESCAPED: Family = { name: 'escaped-in-lists', quorum: 3 };
export const WINDOWS: Family = { name: 'windows', quorum: 3 };

export const WHITESPACE = family('whitespace', 'space');
export const CONTROL = family('control');
export const LINE_END = family('line-end');
export const QUOTE = family('quote');
export const GLOB = family('glob');
export const URL = family('url', 'space');
export const SEPARATOR = family('separator');
export const PATH_SYNTAX = family('path-syntax');
export const COLLATION = family('collation');
export const IGNORED = family('ignored');
export const DECODING = family('decoding');
