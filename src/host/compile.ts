// Every command starts by finding its builds here, so whatever only a real compile needs is loaded later.
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import type { Compiled } from './build/builder.js';
import { type Input, programsCalled } from './build/inputs.js';
import { currentManifest } from './build/manifest.js';
import { cacheKey } from './cache.js';
import { cacheFolder } from './user-folders.js';

export type { Compiled };

export interface Build {
  /** The start of the binary's file name. */
  readonly name: string;
  readonly sources: readonly string[];
  /** With `-c` among them, the binary is an object file, which another build can name among its flags. */
  readonly flags: readonly string[];
}

/** The variables that steer GCC, clang, the linker or a well-known wrapper of theirs. */
const STEERING = [
  ...['CPATH', 'C_INCLUDE_PATH', 'CPLUS_INCLUDE_PATH', 'LIBRARY_PATH', 'COMPILER_PATH', 'GCC_EXEC_PREFIX'],
  ...['LD_LIBRARY_PATH', 'LD_RUN_PATH', 'LDEMULATION', 'GNUTARGET', 'SOURCE_DATE_EPOCH'],
  ...['CCC_OVERRIDE_OPTIONS', 'CLANG_NO_DEFAULT_CONFIG', 'CCACHE_COMPILER', 'CCACHE_PATH'],
  ...['NIX_CFLAGS_COMPILE', 'NIX_CFLAGS_LINK', 'NIX_LDFLAGS', 'NIX_HARDENING_ENABLE'],
];

export const compiler = (): string => process.env.CXX?.trim() || 'g++';

/** CXX may have several words, as in `ccache g++`. */
export const compilerWords = (): string[] => compiler().split(/\s+/);

function stemOf({ name, sources, flags }: Build): string {
  const command = [...compilerWords(), ...sources.map((source) => resolve(source)), ...flags];
  const variables = STEERING.map((variable) => process.env[variable] ?? '');
  // Machines with unlike processors may share a home folder.
  const machine = command.some((word) => word.endsWith('=native')) ? hostname() : process.arch;
  return join(cacheFolder(), `${name}-${cacheKey([machine, ...variables, ...command])}`);
}

function findCached(build: Build, matters?: (input: Input) => boolean): Compiled | undefined {
  const manifest = currentManifest(stemOf(build), matters);
  return manifest && { ok: true, binary: manifest.binary, messages: manifest.messages };
}

/** Compiles into the user's cache, unless nothing that went into the last such build has changed. Safe to race. */
export async function compile(build: Build): Promise<Compiled> {
  const known = findCached(build);
  if (known) return known;
  const builder = await import('./build/builder.js');
  const sources = build.sources.map((source) => resolve(source));
  return builder.build({ stem: stemOf(build), driver: compilerWords(), sources, flags: build.flags });
}

const linkedStatically = (build: Build): Build => ({ ...build, flags: [...build.flags, '-static'] });

/** Links statically where the toolchain can: such a program starts in half the time, and a campaign starts it thousands of times. */
export async function compileForSpeed(build: Build): Promise<Compiled> {
  const built = findCached(build) ?? (await compile(linkedStatically(build)));
  return built.ok || !/\bld\b|linker/.test(built.messages) ? built : compile(build);
}

/**
 * What `compileForSpeed` gave last, if the compiler has since been removed, as in a slim image, and the
 * files below `folder` are as they were.
 */
export function builtBeforeCompilerWent(build: Build, folder: string): Compiled | undefined {
  if (programsCalled(compilerWords()[0] ?? '').length > 0) return undefined;
  const matters = ({ kind, path }: Input): boolean => kind === 'file' && path.startsWith(`${folder}/`);
  return findCached(build, matters) ?? findCached(linkedStatically(build), matters);
}
