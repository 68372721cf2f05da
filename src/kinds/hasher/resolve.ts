import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../host/errors.js';
import { suggestion } from '../../host/suggest.js';
import type { Resolved, Target } from '../kind.js';
import { MODELS } from './models.js';
import { compiledHasher } from './source.js';

export const ORACLE_NAMES = ['auto', 'none', ...MODELS.map(({ name }) => name)];

const isProgram = (name: string): boolean =>
  (process.env.PATH ?? '').split(':').some((folder) => existsSync(join(folder, name)));

function oracleOf({ oracle, tool, source }: Target): string {
  if (oracle === undefined) return tool === undefined && source === undefined ? 'reference' : 'auto';
  if (typeof oracle !== 'string') return 'command';
  if (ORACLE_NAMES.includes(oracle)) return oracle;
  if (/^[a-zA-Z]+$/.test(oracle) && !isProgram(oracle))
    throw new UsageError(
      `unknown oracle "${oracle}".${suggestion(oracle, ORACLE_NAMES)} Give a command, or one of: ${ORACLE_NAMES.join(', ')}.`,
    );
  return 'command';
}

/** A hasher is a command, a source file, or the bundled one. Its oracle is a name or a command. */
export async function resolveHasher(target: Target, cwd: string): Promise<Resolved> {
  const oracle = oracleOf(target);
  const named: Resolved = { oracle, commands: oracle === 'command' ? { oracle: ['tree'] } : {} };
  if (target.tool === undefined)
    return {
      ...named,
      ...(await compiledHasher(target, cwd, target.sanitize === true)),
      subject: target.source ?? 'the bundled hasher',
    };
  if (target.source !== undefined) throw new UsageError('give either --tool or --source, not both.');
  if (target.sanitize)
    throw new UsageError('--sanitize needs the source. Use it with --source FILE.cpp, or with the bundled hasher.');
  return named;
}
