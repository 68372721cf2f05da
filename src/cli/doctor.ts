import { execa } from 'execa';
import { probeAbilities } from '../host/abilities.js';
import { type Box, withBox } from '../host/box.js';
import { hasherBinary, runnerBinary } from '../host/bundled.js';
import { clangVersion } from '../host/clang.js';
import { compiler } from '../host/compile.js';
import { Interrupted, reasonOf } from '../host/errors.js';
import { localeFolder } from '../host/locales.js';
import { SANITIZERS, whyUnavailable } from '../host/sanitizers.js';
import { cacheFolder } from '../host/user-folders.js';
import { printable } from '../report/text.js';
import { brokenOracles } from './try-oracles.js';

type Line = readonly [ok: boolean, what: string, words: string];

const USER_NAMESPACES =
  'For all of it, allow user namespaces (sysctl kernel.apparmor_restrict_unprivileged_userns=0 on Ubuntu, user.max_user_namespaces elsewhere; in Docker, --security-opt seccomp=unconfined, and on a host with AppArmor also --security-opt apparmor=unconfined).';

const CONFINEMENT: Readonly<Record<Box['confinement'], string>> = {
  namespaces: 'namespaces: a tool can change nothing outside its case, and is not root',
  landlock: `Landlock and seccomp: a tool can change nothing outside its case, but under root it keeps uid 0. ${USER_NAMESPACES}`,
  none: `none, so trees go without the names and links that could escape. ${USER_NAMESPACES}`,
};

async function attempt(what: string, check: () => Promise<readonly Line[] | string>): Promise<readonly Line[]> {
  try {
    const result = await check();
    return typeof result === 'string' ? [[true, what, result]] : result;
  } catch (error) {
    if (error instanceof Interrupted) throw error;
    return [[false, what, reasonOf(error).split('\n')[0] ?? '']];
  }
}

async function workspaceLines(box: Box): Promise<Line[]> {
  const { listing, xattrs, holes, acls } = await probeAbilities(box);
  const whyNoTracing = await box.whyNoTracing();
  return [
    [box.confinement === 'namespaces', 'confinement', CONFINEMENT[box.confinement]],
    [
      listing !== 'fixed',
      'listing order',
      listing === 'fixed' ? 'cannot be varied on this filesystem. Point --workdir at a tmpfs.' : 'can be varied',
    ],
    [
      xattrs,
      'extended attributes',
      xattrs
        ? 'can be set'
        : 'not on this filesystem (tmpfs has them from Linux 6.6). Point --workdir at one that has.',
    ],
    [holes, 'sparse files', holes ? 'can be made' : 'not on this filesystem. Point --workdir at one that has them.'],
    [acls, 'ACLs', acls ? 'can be set' : 'not on this filesystem. Point --workdir at one that has them.'],
    [!whyNoTracing, 'faults', whyNoTracing ? `cannot be injected: ${whyNoTracing}` : 'can be injected'],
  ];
}

async function oracleLines(workdir: string | undefined): Promise<Line[] | string> {
  const broken = await brokenOracles(workdir);
  if (broken.length === 0) return 'give the right results on a tree of awkward names';
  return [
    [
      false,
      'shell oracles',
      `wrong results from ${broken.join(', ')}. Put GNU's bash, coreutils, findutils, sed and tar first on the PATH.`,
    ],
  ];
}

/** Tries each thing that difftest relies on. It exits 2 only when no campaign could run. */
export async function doctor(workdir: string | undefined): Promise<void> {
  const essentials = await attempt('compiler', async () => {
    await Promise.all([runnerBinary(), hasherBinary()]);
    return `${(await execa('sh', ['-c', `${compiler()} --version`])).stdout.split('\n')[0]}; builds are kept in ${cacheFolder()}`;
  });
  const canRun = essentials.every(([ok]) => ok);
  const sanitizers = SANITIZERS.map((sanitizer) =>
    attempt(sanitizer.name, async () => {
      const why = canRun ? await whyUnavailable(sanitizer) : 'needs the compiler';
      return why
        ? [
            [
              false,
              sanitizer.name,
              `${why}. Install your compiler's runtime for it (lib${sanitizer.name.toLowerCase()}).`,
            ],
          ]
        : 'catches a planted defect';
    }),
  );
  const others = await Promise.all([
    canRun ? attempt('workspace', () => withBox({ workdir }, workspaceLines)) : [],
    canRun ? attempt('shell oracles', () => oracleLines(workdir)) : [],
    attempt('locales', async () =>
      (await localeFolder())
        ? 'can be varied'
        : [[false, 'locales', "the C library's cannot be varied. Install localedef (libc-bin)."]],
    ),
    ...sanitizers,
    attempt('clang', async () => `${await clangVersion()}, for difftest examples`),
  ]);
  for (const [ok, what, words] of [...essentials, ...others.flat()])
    process.stdout.write(`${ok ? '✓' : '✗'} ${what.padEnd(20)} ${printable(words)}\n`);
  process.exitCode = canRun ? 0 : 2;
}
