import { dirname, relative, resolve } from 'node:path';
import type { Command, Tool } from '../../execute/tool.js';
import { HASHER_BUILD, hasherBinary } from '../../host/bundled.js';
import { type Build, type Compiled, compileForSpeed, compiler } from '../../host/compile.js';
import { DoesNotCompile } from '../../host/cpp-source.js';
import { UsageError } from '../../host/errors.js';
import { compileSanitized, SANITIZERS } from '../../host/sanitizers.js';
import { shellWord } from '../../host/shell.js';
import { statOf } from '../../host/stat.js';
import type { NotChecked } from '../../report/schema.js';
import type { Target } from '../kind.js';

function buildOf({ source, includes = [] }: Target, cwd: string): Build {
  if (source === undefined) return HASHER_BUILD;
  const path = resolve(cwd, source);
  if (!statOf(path)?.isFile())
    throw new UsageError(`--source ${source}: no such file. Give the path of a C++ source file.`);
  return {
    name: 'source',
    sources: [path],
    flags: ['-std=c++20', '-O2', '-pthread', ...includes.map((folder) => `-I${resolve(cwd, folder)}`)],
  };
}

function commandOf(built: Compiled, { sources, flags }: Build, target: Target, cwd: string): Command {
  if (!built.ok) throw new DoesNotCompile(target.source ?? 'the bundled hasher', built.messages);
  const asTyped = target.source === undefined ? sources.map((source) => relative(cwd, source)) : [target.source];
  return {
    run: shellWord(built.binary),
    takes: ['tree'],
    cwd,
    sources: [...sources, dirname(sources[0] ?? ''), ...flags.flatMap((flag) => /^-I(.*)/.exec(flag)?.[1] ?? [])],
    build: [compiler(), ...[...flags, ...asTyped].map(shellWord)].join(' '),
  };
}

/** The hasher that difftest compiles itself, the user's `--source` or the bundled one, with a build for each sanitizer if asked. */
export async function compiledHasher(
  target: Target,
  cwd: string,
  sanitize: boolean,
): Promise<{ tool: Tool; notChecked: NotChecked[] }> {
  const build = buildOf(target, cwd);
  const plain: Compiled =
    build === HASHER_BUILD ? { ok: true, binary: await hasherBinary(), messages: '' } : await compileForSpeed(build);
  const tool: Record<string, Command> = { tool: commandOf(plain, build, target, cwd) };
  const notChecked: NotChecked[] = [];
  if (!sanitize) return { tool, notChecked };
  await Promise.all(
    SANITIZERS.map(async (sanitizer) => {
      const instrumented = {
        ...build,
        flags: [...build.flags.filter((flag) => flag !== '-O2'), '-O1', ...sanitizer.flags],
      };
      const built = await compileSanitized(instrumented, sanitizer);
      if (built.kind === 'useless') return void notChecked.push({ what: sanitizer.name, why: built.why });
      const compiled: Compiled =
        built.kind === 'built'
          ? { ok: true, binary: built.binary, messages: '' }
          : { ok: false, messages: built.messages };
      tool[sanitizer.name] = { ...commandOf(compiled, instrumented, target, cwd), env: sanitizer.env };
      notChecked.push(...(built.kind === 'built' ? built.blindSpots : []));
    }),
  );
  return { tool, notChecked };
}
