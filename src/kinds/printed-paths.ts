import type { Lab } from '../execute/lab.js';
import { type Bytes, utf8 } from '../tree/bytes.js';
import { showComplaint, showOutput } from '../tree/show.js';
import type { Omission } from './kind.js';

/** How a tool prints paths. None of this is a matter of right or wrong. */
export interface Conventions {
  readonly separator: '\0' | '\n';
  /** The root's path comes before each relative path. */
  readonly rooted: boolean;
}

export const ORACLE_CONVENTIONS: Conventions = { separator: '\0', rooted: false };

export const conventionsOf = (lab: Lab, stdout: Bytes): Conventions => ({
  separator: stdout.includes('\0') ? '\0' : '\n',
  rooted: stdout.includes(utf8(lab.paths().tree)),
});

/**
 * Gives a printed path relative to the root, without `./` before it or a slash after it. The root
 * itself is the empty path. It may be printed as it was given, or with its links resolved.
 */
export function relativeTo(lab: Lab, { rooted }: Conventions): (line: Bytes) => Bytes {
  const roots = rooted
    ? [lab.paths().tree, `${lab.stage.box.folder}/${lab.stage.root}`].map((root) => `${utf8(root)}/`)
    : [];
  return (line) => {
    const root = roots.find((one) => line.startsWith(one) || line === one.slice(0, -1));
    const rest = root ? line.slice(root.length) : line;
    return /^[./]|\/$/.test(rest)
      ? rest
          .replace(root ? /^\/+/ : /^$/, '')
          .replace(/^\.(\/+|$)/, '')
          .replace(/(?<=.)\/$/s, '')
      : rest;
  };
}

/** A format of lines cannot carry a name with a newline, which is no fault of the tool's. */
export const uncarried = ({ separator }: Conventions): Omission[] =>
  separator === '\n' ? [{ features: ['newline'], why: "the tool's output is lines" }] : [];

/** What the tool printed or, if that is nothing, what it complained of. */
export const printedBy = ({
  stdout,
  stderr,
}: {
  stdout: Bytes;
  stderr: Bytes;
}): { output?: string; outputOf: string } => ({
  output: showOutput(stdout.slice(0, 601).replaceAll('\0', '\n'), 600) || showComplaint(stderr),
  outputOf: 'tool',
});
