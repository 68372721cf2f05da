import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { cacheKey, pruneCache, renew } from '../cache.js';
import { UsageError } from '../errors.js';
import { changedSince, dependenciesOf } from './dependencies.js';
import { programsCalled } from './inputs.js';
import { saveManifest } from './manifest.js';
import { runCompiler, withBuildFolder } from './run-compiler.js';
import { askToolchain } from './toolchain.js';

/** `messages` is what the compiler said; it is kept with a cached binary. */
export type Compiled = { readonly messages: string } & (
  | { readonly ok: true; readonly binary: string }
  | { readonly ok: false }
);

/** One call of the compiler, whose own words are `driver`. Its files in the cache begin with `stem`. */
export interface Job {
  readonly stem: string;
  readonly driver: readonly string[];
  readonly sources: readonly string[];
  readonly flags: readonly string[];
}

/** A linker's answer to `--trace-symbol`. Some linkers give it on stdout, and others on stderr. */
const SYMBOL_TRACE = /^.*: (?:\w+ )?(?:reference to|definition of) \w+$/gm;

async function buildIn(folder: string, { stem, driver, sources, flags }: Job): Promise<Compiled> {
  const toolchain = await askToolchain(driver, sources, flags, folder);
  // Rounded up, so that a source that was written just before is not taken for a later edit.
  const startedAt = Date.now() + 1;
  // Or GCC would name the target of a header that is a symlink, and leave out a precompiled header's source.
  const exactNames = toolchain.isGcc ? ['-fno-canonical-system-headers', '-fpch-deps'] : [];
  const command = [...driver, ...sources, ...flags, ...exactNames];
  const output = `${folder}/binary`;
  const rulesFile = `${folder}/rules`;

  // Each source would write its headers over those of the last, so several need a pass of their own.
  const listsHeaders = toolchain.sourceCount === 1;
  const listing = listsHeaders ? ['-MD', '-MT', 'binary', '-MF', rulesFile] : [];
  // Given twice, --trace also names the members of a thin archive.
  const tracing = flags.includes('-c') ? [] : ['-Wl,--trace,--trace'];
  const built = await runCompiler([...command, ...listing, ...tracing, '-o', output], { folder });
  if (!built.ok) return { ok: false, messages: built.stderr };
  if (!existsSync(output)) return { ok: false, messages: 'error: with these flags the compiler makes no program' };
  const scan = listsHeaders ? undefined : await runCompiler([...command, '-w', '-M', '-MT', 'binary'], { folder });
  if (scan?.ok === false) return { ok: false, messages: scan.stderr };

  const trace = built.stdout.toString();
  const rules = scan ? scan.stdout.toString() : readFileSync(rulesFile, 'utf8');
  const dependencies = dependenciesOf(toolchain, rules, trace);
  const messages = [built.stderr, ...(trace.match(SYMBOL_TRACE) ?? [])].join('\n');

  // A binary is named after all that went into it. After an edit during the build, that is not known.
  const isKnown = !changedSince(dependencies, startedAt);
  const made = isKnown ? dependencies.inputs.flatMap(({ path, digest }) => [path, digest]) : [randomUUID()];
  const binary = `${stem}-${cacheKey(made)}`;
  if (existsSync(binary)) renew(binary);
  else renameSync(output, binary);
  if (isKnown) saveManifest(stem, { binary, messages, ...dependencies });
  return { ok: true, binary, messages };
}

/** Compiles into the cache, and records what went into the binary. */
export async function build(job: Job): Promise<Compiled> {
  const [program = ''] = job.driver;
  if (programsCalled(program).length === 0)
    throw new UsageError(
      `the C++ compiler ${program} is not installed. Install it (apt install g++, dnf install gcc-c++), or name another in CXX.`,
    );
  const compiled = await withBuildFolder((folder) => buildIn(folder, job));
  pruneCache();
  return compiled;
}
