import type { CampaignOptions } from '../campaign/options.js';
import { withSession } from '../campaign/session.js';
import { MODELS } from '../kinds/hasher/models.js';
import { ORACLE_CHECK, oracleScript } from '../kinds/shell-oracle.js';
import { directory, file, symlink, type Tree, toTree } from '../tree/tree.js';

/** What replacements for GNU's tools are known to get wrong: bytes that are not UTF-8, and what must be escaped. */
const AWKWARD: Tree = toTree([
  file(1, 'a\xff', 'same'),
  file(2, 'a\xfe', '\0\xff'),
  file(3, 'back\\slash', 'same'),
  directory(4, '-d'),
  file(5, '-d/\xc3\xa9 :\r', ''),
  symlink(6, 'link', 'a\xff'),
]);

const script = (name: string, words = ''): string => String(oracleScript(name, [], words).run);

const TARGETS: Readonly<Record<string, CampaignOptions>> = {
  ...Object.fromEntries(MODELS.map(({ name }) => [name, { kind: 'hasher', tool: script(name), oracle: name }])),
  copier: { kind: 'copier', tool: script('copier') },
  archiver: { kind: 'archiver', pack: script('archiver', 'pack'), unpack: script('archiver', 'unpack') },
  lister: { kind: 'lister', tool: script('lister') },
  dupes: { kind: 'dupes', tool: script('dupes') },
};

/** The names of the shell oracles that give a wrong result, or none, with the programs that are on the PATH. */
export async function brokenOracles(workdir: string | undefined): Promise<string[]> {
  const broken: string[] = [];
  for (const [name, target] of Object.entries(TARGETS)) {
    const works = await withSession(
      { ...target, workdir, jobs: 1, faults: ['none'] },
      async ({ executor, failsTrial }) => {
        return !failsTrial && (await executor.run({ check: ORACLE_CHECK, tree: AWKWARD })).failures.length === 0;
      },
    ).catch((error: Error) => (error.name === 'UsageError' ? false : Promise.reject(error)));
    if (!works) broken.push(`${name}.sh`);
  }
  return broken;
}
