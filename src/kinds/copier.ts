import { copyingOnce } from './copy/rerun.js';
import { copyingKind } from './copy/suite.js';
import { runEach } from './kind.js';
import { oracleScript } from './shell-oracle.js';

/** `{out}` does not exist yet, and must become a copy of `{tree}`. */
export const copier = copyingKind({
  name: 'copier',
  commands: { tool: ['tree', 'out'] },
  oracle: { tool: oracleScript('copier', ['tree', 'out']) },
  copy: (lab, tree) => runEach(lab, ['tool'], tree),
  crossesDevices: (round) => round % 2 === 1,
  ...copyingOnce(['tool']),
});
