import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './user-folders.js';

/** Danish comes twice: it sorts `aa` last, which plain names are enough to show. */
export const LOCALES = ['da_DK.UTF-8', 'tr_TR.UTF-8', 'da_DK.UTF-8', 'C', 'sv_SE.UTF-8', 'en_US.UTF-8', 'cs_CZ.UTF-8'];

/**
 * Shell commands that fill the current directory for use as LOCPATH. Many machines have no locale but
 * C, and there the C library would quietly sort by bytes whatever LC_ALL says. This one sorts ASCII
 * as dictionaries do. Programs that bring their own locale data, such as Node, go by the name.
 */
export const LOCALE_SCRIPT = `{ printf '<code_set_name> UTF-8\\n<escape_char> /\\nCHARMAP\\n'; for c in {0..127}; do printf '<U%04X> /x%02x\\n' $c $c; done; echo END CHARMAP; } >map
{ printf 'LC_COLLATE\\norder_start forward\\n'; printf '<U%04X>\\n' {0..47} {58..64} {91..96} {123..127} {48..57} $(for c in {97..122}; do echo $c $((c - 32)); done); printf 'UNDEFINED\\norder_end\\nEND LC_COLLATE\\n'; } >rules
localedef -c -f ./map -i ./rules ./dictionary 2>/dev/null
for name in ${[...new Set(LOCALES)].filter((name) => name !== 'C').join(' ')}; do ln -s dictionary $name; done`;

const PROOF = `[ "$(printf 'B\\na\\n' | LOCPATH=$PWD LC_ALL=${LOCALES[0]} sort | head -n 1)" = a ]`;

/** A folder for LOCPATH in which those locales really sort differently. Nothing if one cannot be made here. */
export async function localeFolder(): Promise<string | undefined> {
  const folder = join(cacheFolder(), 'locales');
  if (existsSync(folder)) return folder;
  const unfinished = `${folder}.${randomUUID()}`;
  const { execa } = await import('execa');
  try {
    mkdirSync(unfinished);
    await execa('bash', ['-c', `${LOCALE_SCRIPT}\n${PROOF}`], { cwd: unfinished, stdin: 'ignore' });
    renameSync(unfinished, folder);
  } catch {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return existsSync(folder) ? folder : undefined;
}

/** That folder, if it has been made. */
export const builtLocales = (): string | undefined => [join(cacheFolder(), 'locales')].find(existsSync);
