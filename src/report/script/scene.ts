import type { Fault } from '../../case/fault.js';
import type { Proof } from '../../case/problem.js';
import type { Event, Hit, Log, RunEvent } from '../../execute/log.js';
import { LOCALE_SCRIPT } from '../../host/locales.js';
import { placeholdersIn, shellWord } from '../../host/shell.js';
import { nameOf } from '../../tree/paths.js';
import { stepCommand } from './step.js';
import { isRun, mayFail, oracleRunOf, proofOfResult, type Story } from './story.js';
import { takesOnlyDescriptors } from './strace.js';
import { bashWord, operandOf, relocated, type Spelling, textWord } from './words.js';

export const scriptSpelling = (log: Log): Spelling => ({
  path: operandOf,
  word: (word) => relocated(word, log, '"$work"', '"$other"'),
});

export const variableOf = (placeholder: string): string => placeholder.replace('-', '_');

/** The placeholder that a slot fills: `path` for `path-2`. */
export const placeholderOf = (slot: string): string => slot.replace(/-\d+$/, '');

/** The placeholders that a script has to fill. A command that has no paths gets those that it takes appended. */
export function slotsOf({ tool, log }: Story): string[] {
  const runs = log.events?.filter(isRun) ?? [];
  const used = Object.values(tool).flatMap(({ run, takes }) => [...takes, ...placeholdersIn(String(run))]);
  return Object.keys(runs[0]?.filling ?? {}).filter((slot) => used.includes(placeholderOf(slot)));
}

/** What a run's limit or its manners are checked with, by the proof that needs it. */
function watching(proof: Proof | undefined): { before?: string; variables?: string; words?: string } {
  if (proof?.by === 'manners')
    return proof.of === 'stdin'
      ? { before: 'exec 3< <(echo unread)', variables: 'input=/dev/fd/3' }
      : { before: 'exec 3>"$notes/input"; flock 3' };
  if (proof?.by !== 'limit') return {};
  if (proof.on === 'disk') return { variables: `limit='within_quota ${proof.bytes}'` };
  return { words: `prlimit --${proof.on === 'output' ? 'fsize' : 'data'}=${proof.bytes}` };
}

/** The strace command that injects a fault at the `$nth` `$call`. */
function straceWords(fault: Fault, { call }: Hit, spelling: Spelling): string {
  const whole = call.path.startsWith('/') ? spelling.path(call.path) : `"$work"/${bashWord(call.path)}`;
  const named = takesOnlyDescriptors(call) ? [] : [call.spelled ?? [], nameOf(call.path)].flat().map(spelling.word);
  const paths = [...new Set([whole, ...named])].map((path) => `-P ${path}`).join(' ');
  const when = `when=$nth${fault.lasting ? '+' : ''}`;
  // strace would kill one process alone. So it stops that one in place of the call, and then all of them are killed.
  return fault.effect === 'kill'
    ? `strace -fqqq -o "|grep -m1 INJECTED >$notes/calls && kill -KILL 0" ${paths} -e "inject=?$call:error=EIO:signal=STOP:${when}"`
    : `strace -fqqq -o "$notes/calls" ${paths} -e "inject=?$call:error=${fault.errno ?? 'EIO'}:${when}"`;
}

const MAY_FAIL = '((status == 0)) || { excused=1; return; } # Failing is right too.';

/** Turns a recording into lines of bash. It remembers the placeholders' words, and sets only those that change. */
export class Scene {
  private readonly words = new Map<string, string>();
  private readonly spelling: Spelling;

  constructor(
    private readonly story: Story,
    private readonly log: Log,
  ) {
    this.spelling = scriptSpelling(log);
  }

  private assignments({ filling }: RunEvent): string[] {
    const changed = slotsOf(this.story).flatMap((slot) => {
      const words = filling[slot] ?? filling[placeholderOf(slot)] ?? [];
      // The variable holds shell text, which goes into the command as it is.
      const value = this.spelling.word(words.map(shellWord).join(' ')).replace(/^"(\$\w+)"(?=\/)/, '$1');
      if (this.words.get(slot) === value) return [];
      this.words.set(slot, value);
      return [`${variableOf(slot)}=${value}`];
    });
    return changed.length > 0 ? [changed.join(' ')] : [];
  }

  /** The lines that end the scenario early: the fault was not met, or the tool owned up to it. */
  private exits(run: RunEvent, before: RunEvent | undefined, isLast: boolean): string[] {
    const { failure } = this.story;
    const { hit } = this.log;
    const isHang = failure.severity === 'hang';
    if (run.faulted) return ['has_fired || return 0', ...(hit?.stopped || isHang ? [] : [MAY_FAIL])];
    const isSecondTry = hit?.stopped && before?.faulted && before.command === run.command;
    return isSecondTry && isLast && run.succeeded ? [MAY_FAIL] : [];
  }

  private runLines(run: RunEvent, before: RunEvent | undefined, isJudged: boolean): string[] {
    const { fault } = this.story.failure.case;
    const { hit } = this.log;
    const { LOCPATH, ...env } = run.env;
    const proof = proofOfResult(this.story);
    const watch = isJudged ? watching(proof) : {};
    const exits = this.exits(run, before, isJudged);
    const isResult =
      isJudged &&
      (proof?.by === 'status' || proof?.by === 'limit' || proof?.by === 'manners' || !!oracleRunOf(this.story));
    // Once a command has passed its trial, "not found" may be the very bug: a name that reached a shell.
    const isUntried = this.log === this.story.trial || !this.story.trial || run.command === 'oracle';
    const words = [
      { typed: undefined, elsewhere: 'cwd=$notes/cwd', tree: `cwd=$work/${bashWord(run.root)}` }[run.place],
      run.pipefail && "shell='bash -o pipefail'",
      run.faulted && fault?.effect === 'kill' && "limit='setsid -w'",
      watch.variables,
      mayFail(run) || exits.length > 0 || isResult ? 'try' : 'run',
      run.command,
      ...Object.entries(env).map(([name, value]) => textWord(`${name}=${value}`)),
      LOCPATH && 'LOCPATH="$notes/locales"',
      watch.words,
      run.faulted && fault && hit && straceWords(fault, hit, this.spelling),
    ];
    return [
      ...(LOCPATH ? [`(mkdir -p "$notes/locales" && cd "$notes/locales"\n${LOCALE_SCRIPT}) 2>/dev/null || true`] : []),
      ...(run.place === 'elsewhere' ? ['mkdir -p "$notes/cwd"; ln -sf "$from"/* "$notes/cwd"'] : []),
      ...(watch.before ? [watch.before] : []),
      ...this.assignments(run),
      words.filter(Boolean).join(' '),
      ...(isUntried ? ['started'] : []),
      ...exits,
    ];
  }

  lines(events: readonly Event[], isJudged: boolean): string[] {
    const runs = events.filter(isRun);
    return events.flatMap((event) => {
      if (event.event === 'steps') return event.steps.map((step) => stepCommand(step, this.spelling, this.log.now));
      if (isRun(event)) return this.runLines(event, runs[runs.indexOf(event) - 1], isJudged && event === runs.at(-1));
      return { clear: 'afresh', tick: 'sleep 0.1', 'next-second': 'sleep 1' }[event.event];
    });
  }
}
