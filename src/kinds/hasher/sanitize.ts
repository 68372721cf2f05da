import { basename } from 'node:path';
import type { Lab } from '../../execute/lab.js';
import { parseDefect } from '../../host/sanitizer-report.js';
import { SANITIZERS } from '../../host/sanitizers.js';
import { toText } from '../../tree/bytes.js';
import { showOutput } from '../../tree/show.js';
import type { Check } from '../kind.js';

/** One check for each sanitized build among the tool's commands. Reports are told apart by their kind and the first frame in the user's code. */
export const sanitizerChecks = ({ tool }: Lab): Check[] =>
  SANITIZERS.filter(({ name }) => tool[name]).map(({ name }) => ({
    name: name.toLowerCase(),
    words: `${name} reports nothing`,
    async run(lab, { tree }) {
      lab.begin(tree);
      const { outcome } = await lab.run(name);
      const defect = parseDefect(toText(outcome.stderr), tool[name]?.sources ?? []);
      if (!defect) return [];
      const { frame, kind } = defect;
      return [
        {
          clause: `${kind} ${frame?.function ?? ''}`.trim(),
          severity: 'crash',
          fatal: true,
          statement: `${name} reports ${kind}${frame ? ` in ${frame.function}` : ''}`,
          expected: `no report from ${name}`,
          actual: `${kind}${frame ? ` at ${basename(frame.file)}:${frame.line}` : ''}`,
          output: showOutput(outcome.stderr),
          outputOf: name,
          proof: { by: 'status' },
        },
      ];
    },
  }));
