import { type Build, builtBeforeCompilerWent, compileForSpeed } from './compile.js';
import { HarnessError } from './errors.js';
import { packagePath } from './package.js';

export const HASHER_BUILD: Build = {
  name: 'dirhash',
  sources: [packagePath('native/hasher/main.cpp')],
  flags: ['-std=c++17', '-O2', '-pthread', `-I${packagePath('native/include')}`],
};

const RUNNER_BUILD: Build = {
  name: 'runner',
  sources: [packagePath('native/runner/main.cpp')],
  flags: ['-std=c++17', '-O1'],
};

const building = new Map<Build, Promise<string>>();

async function build(program: Build): Promise<string> {
  const built = builtBeforeCompilerWent(program, packagePath('native')) ?? (await compileForSpeed(program));
  if (built.ok) return built.binary;
  throw new HarnessError(
    `difftest's own ${program.name} does not compile. It needs a C++17 compiler.\n${built.messages}`,
  );
}

/** Jobs that start together share one compiler run. */
function binaryOf(program: Build): Promise<string> {
  const binary = building.get(program) ?? build(program).finally(() => building.delete(program));
  building.set(program, binary);
  return binary;
}

export const hasherBinary = (): Promise<string> => binaryOf(HASHER_BUILD);
export const runnerBinary = (): Promise<string> => binaryOf(RUNNER_BUILD);
