import { type Build, compile } from '../host/compile.js';
import { UsageError } from '../host/errors.js';
import { inParallel } from '../host/parallel.js';
import { compileSanitized, SANITIZERS } from '../host/sanitizers.js';
import { named } from '../host/suggest.js';
import type { NotChecked } from '../report/schema.js';

export const PLAIN = 'plain';
export const ANALYZER = 'analyzer';

/** The columns of the matrix. */
export const CHECK_NAMES: readonly string[] = [PLAIN, ...SANITIZERS.map(({ name }) => name), ANALYZER];

/** The candidate's own flags come after these, and so override them. */
export const BASE_FLAGS: readonly string[] = ['-std=c++20', '-pthread'];

/** A candidate as built for one check. */
export interface Built {
  readonly check: string;
  readonly binary: string;
  readonly env: Readonly<Record<string, string>>;
  /** What its sanitizer should see and, in this build, does not. */
  readonly blindSpots: readonly NotChecked[];
}

/** The checks of these names, in any case; all of them for no name. */
export function chooseChecks(given: readonly string[] = []): string[] {
  const choices = CHECK_NAMES.map((check) => ({ name: check.toLowerCase(), check }));
  const chosen = given.map((name) => named('check', name.toLowerCase(), choices).check);
  return CHECK_NAMES.filter((check) => chosen.length === 0 || chosen.includes(check));
}

export interface Plan extends Build {
  readonly checks: readonly string[];
  readonly optimisation: { readonly plain: string; readonly sanitized: string };
  /** More flags for the program itself, which a sanitizer's probe must not get. */
  readonly extras?: readonly string[];
  readonly refuse: (messages: string) => Error;
}

// The library's own checks see an index past size() but within capacity, which no sanitizer does.
// The second macro tells the probe to expect them.
const HARDENING = ['-D_GLIBCXX_ASSERTIONS', '-DDIFFTEST_HARDENED'];

async function buildFor(check: string, plan: Plan): Promise<Built | NotChecked> {
  const { optimisation, extras = [] } = plan;
  const sanitizer = SANITIZERS.find(({ name }) => name === check);
  if (!sanitizer) {
    const built = await compile({ ...plan, flags: [...extras, ...BASE_FLAGS, optimisation.plain, ...plan.flags] });
    if (!built.ok) throw plan.refuse(built.messages);
    return { check, binary: built.binary, env: {}, blindSpots: [] };
  }
  const own = [optimisation.sanitized, ...sanitizer.flags, ...(check === 'UBSan' ? HARDENING : [])];
  const built = await compileSanitized({ ...plan, flags: [...BASE_FLAGS, ...own, ...plan.flags] }, sanitizer, extras);
  if (built.kind === 'does-not-compile') throw plan.refuse(built.messages);
  if (built.kind === 'useless') return { what: check, why: built.why };
  return { check, binary: built.binary, env: sanitizer.env, blindSpots: built.blindSpots };
}

/** Builds a candidate for each check that runs it. */
export async function buildAll(plan: Plan): Promise<{ builds: Built[]; notChecked: NotChecked[] }> {
  const running = plan.checks.filter((check) => check !== ANALYZER);
  if (running.length === 0)
    throw new UsageError(
      `the ${ANALYZER} only gives advice. Add a check that runs the code, such as --check ${PLAIN}.`,
    );
  const results = await inParallel(running, (check) => buildFor(check, plan));
  const builds = results.filter((result) => 'binary' in result);
  const notChecked = results.filter((result) => 'why' in result);
  if (builds.length > 0) return { builds, notChecked };
  const reasons = notChecked.map(({ what, why }) => `${what}: ${why}`).join('\n');
  throw new UsageError(`none of the chosen checks can run here. Add --check ${PLAIN}.\n${reasons}`);
}
