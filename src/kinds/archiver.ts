import { copyingOnce } from './copy/rerun.js';
import { copyingKind } from './copy/suite.js';
import { runEach } from './kind.js';
import { oracleScript } from './shell-oracle.js';

/** A round trip through `{archive}` must turn the empty `{out}` into a copy of `{tree}`. */
export const archiver = copyingKind({
  name: 'archiver',
  commands: { pack: ['tree', 'archive'], unpack: ['archive', 'out'] },
  outExists: true,
  oracle: {
    pack: oracleScript('archiver', ['tree', 'archive'], 'pack'),
    unpack: oracleScript('archiver', ['archive', 'out'], 'unpack'),
  },
  copy: (lab, tree) => runEach(lab, ['pack', 'unpack'], tree),
  ...copyingOnce(['pack', 'unpack']),
});
