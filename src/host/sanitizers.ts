import { type Build, compile, compiler, compilerWords } from './compile.js';
import { packagePath } from './package.js';
import { hookTracing, silencersIn, withoutHookTrace } from './sanitizer-hooks.js';
import { runProbe } from './sanitizer-probe.js';
import { compileSupport } from './support-object.js';

export interface Sanitizer {
  readonly name: 'ASan' | 'UBSan' | 'TSan';
  /** For compiling and linking. The optimisation level is the caller's. */
  readonly flags: readonly string[];
  /** Makes the first report fatal, and replaces any options of the user's that would silence it. */
  readonly env: Readonly<Record<string, string>>;
}

const TRACEABLE = ['-g', '-fno-omit-frame-pointer'];

export const SANITIZERS: readonly Sanitizer[] = [
  {
    name: 'ASan',
    flags: ['-fsanitize=address', ...TRACEABLE],
    env: {
      // The link order matters to ASan only for what a preloaded library allocates.
      ASAN_OPTIONS:
        'detect_leaks=1:detect_stack_use_after_return=1:handle_abort=1:verify_asan_link_order=0:color=never',
      LSAN_OPTIONS: '',
    },
  },
  {
    name: 'UBSan',
    flags: ['-fsanitize=undefined,float-cast-overflow', '-fno-sanitize-recover=all', ...TRACEABLE],
    env: { UBSAN_OPTIONS: 'print_stacktrace=1:color=never' },
  },
  {
    name: 'TSan',
    flags: ['-fsanitize=thread', ...TRACEABLE],
    env: { TSAN_OPTIONS: 'halt_on_error=1:atexit_sleep_ms=0:color=never' },
  },
];

const PROBE = 'native/gate/probe.cpp';

async function probeMachine({ name, flags, env }: Sanitizer): Promise<string | undefined> {
  const sources = [PROBE, 'native/gate/empty.cpp'].map(packagePath);
  const built = await compile({ name: 'probe', sources, flags: ['-std=c++17', '-pthread', '-w', ...flags] });
  if (!built.ok) return `${compiler()} cannot build with it: ${built.messages.split('\n')[0]}`;
  const probed = await runProbe(built.binary, name, env);
  if (probed.kind === 'broken') return `a correct program fails under it here: ${probed.complaint}`;
  return probed.caught.length > 0 ? undefined : 'it missed a planted defect here';
}

const probes = new Map<Sanitizer, Promise<string | undefined>>();

/** Why a sanitizer proves nothing on this machine. One that works passes a correct program and stops a faulty one. */
export function whyUnavailable(sanitizer: Sanitizer): Promise<string | undefined> {
  const why = probes.get(sanitizer) ?? probeMachine(sanitizer);
  probes.set(sanitizer, why);
  return why;
}

/** Something that a sanitizer cannot see in one build, as a report lists it. */
export interface BlindSpot {
  readonly what: string;
  readonly why: string;
}

export type SanitizedBuild =
  /** A clean run proves nothing about the blind spots. */
  | { readonly kind: 'built'; readonly binary: string; readonly blindSpots: readonly BlindSpot[] }
  /** The sanitizer does not work on this machine, or is wholly switched off in this build. */
  | { readonly kind: 'useless'; readonly why: string }
  | { readonly kind: 'does-not-compile'; readonly messages: string };

const SWITCHED_OFF = 'a flag, or something in the program, switches it off';

/**
 * Builds a program whose flags include those of `sanitizer`, and tries what the sanitizer sees in
 * that very binary. `extras` are further flags that only the program needs, and not the probe.
 */
export async function compileSanitized(
  build: Build,
  sanitizer: Sanitizer,
  extras: readonly string[] = [],
): Promise<SanitizedBuild> {
  const { name, env } = sanitizer;
  const probe = await compileSupport(PROBE, build.flags);
  const linked = probe.ok ? [probe.binary, ...hookTracing(name)] : [];
  const built = await compile({ ...build, flags: [...linked, ...extras, ...build.flags] });
  const probed = probe.ok && built.ok ? await runProbe(built.binary, name, env) : undefined;

  // Only when something is amiss does it matter whether the machine or the program is the cause.
  const works = probed?.kind === 'ran' && probed.caught.length > 0;
  const why = works ? undefined : await whyUnavailable(sanitizer);
  if (why) return { kind: 'useless', why };
  if (!built.ok) return { kind: 'does-not-compile', messages: withoutHookTrace(built.messages) };
  if (probed?.kind !== 'ran') {
    const untried = { what: `whether ${name} is on`, why: 'no defect could be planted in this program' };
    return { kind: 'built', binary: built.binary, blindSpots: [untried] };
  }
  if (!works) return { kind: 'useless', why: `${SWITCHED_OFF}: it missed every planted defect` };

  const missed = probed.missed.map((words) => ({
    what: `${words} under ${name}`,
    why: `${SWITCHED_OFF}: it missed a planted defect`,
  }));
  const silenced = silencersIn(built.messages, [...compilerWords(), ...build.flags]).map((silencer) => ({
    what: `what ${silencer} hides from ${name}`,
    why: 'the program is built with it',
  }));
  return { kind: 'built', binary: built.binary, blindSpots: [...missed, ...silenced] };
}
