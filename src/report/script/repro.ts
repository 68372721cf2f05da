import { type Proof, UNSTABLE } from '../../case/problem.js';
import type { Event, Log, RunEvent } from '../../execute/log.js';
import { LOCALE_SCRIPT } from '../../host/locales.js';
import { redactCommand } from '../../host/secrets.js';
import { bracedWordsIn, fillCommand, placeholdersIn, shellWord } from '../../host/shell.js';
import { utf8 } from '../../tree/bytes.js';
import { showOutput } from '../../tree/show.js';
import { functionsUsedBy, harness } from './harness.js';
import { testOf } from './proof.js';
import { printing, stepCommand } from './step.js';
import { isRun, lastScenes, type Story } from './story.js';
import { straceWords } from './strace.js';
import { bashWord, operandOf, relocated, type Spelling } from './words.js';

const spellingOf = (log: Log): Spelling => ({
  path: operandOf,
  word: (word) => relocated(word, log, '"$work"', '"$other"'),
});

const text = (words: string): string => bashWord(utf8(words));
const comment = (words: string): string => `# ${showOutput(utf8(words), 400).replaceAll('\n', '\\n')}`;
const variableOf = (placeholder: string): string => placeholder.replace('-', '_');

/** The placeholders that a script has to fill. A command that has no paths gets those that it takes appended. */
function placeholdersOf({ tool, log }: Story): string[] {
  const runs = log.events?.filter(isRun) ?? [];
  const used = Object.values(tool).flatMap(({ run, takes }) => [...takes, ...placeholdersIn(String(run))]);
  return Object.keys(runs[0]?.filling ?? {}).filter((name) => used.includes(name.replace(/-\d+$/, '')));
}

/** What a run's limit or its manners are checked with, by the proof that needs it. */
function watching(proof: Proof | undefined): { before?: string; variables?: string; words?: string } {
  if (proof?.by === 'manners')
    return proof.of === 'stdin'
      ? { before: 'mkfifo "$notes/input"; exec 3<>"$notes/input"; echo unread >&3', variables: 'input=$notes/input' }
      : { before: 'exec 3>"$notes/input"; flock 3' };
  if (proof?.by !== 'limit') return {};
  if (proof.on === 'disk') return { variables: `limit='within_quota ${proof.bytes}'` };
  return { words: `prlimit --${proof.on === 'output' ? 'fsize' : 'data'}=${proof.bytes}` };
}

/** Turns a recording into lines of bash. It remembers the placeholders' words, and sets only those that change. */
class Scene {
  private readonly words = new Map<string, string>();
  private readonly spelling: Spelling;

  constructor(
    private readonly story: Story,
    private readonly log: Log,
  ) {
    this.spelling = spellingOf(log);
  }

  private assignments({ filling }: RunEvent): string[] {
    const changed = placeholdersOf(this.story).flatMap((name) => {
      // The variable holds shell text, which goes into the command as it is.
      const value = this.spelling
        .word((filling[name] ?? []).map(shellWord).join(' '))
        .replace(/^"(\$\w+)"(?=\/)/, '$1');
      if (this.words.get(name) === value) return [];
      this.words.set(name, value);
      return [`${variableOf(name)}=${value}`];
    });
    return changed.length > 0 ? [changed.join(' ')] : [];
  }

  private runLines(run: RunEvent, isJudged: boolean): string[] {
    const { failure } = this.story;
    const { LOCPATH, ...env } = run.env;
    const watch = isJudged ? watching(failure.proof) : {};
    const cwd = { typed: undefined, elsewhere: 'cwd=$notes/cwd', tree: `cwd=$work/${bashWord(run.root)}` }[run.place];
    const mayFail = !run.succeeded || run.faulted || (isJudged && /^(status|limit|any)$/.test(failure.proof?.by ?? ''));
    const words = [
      cwd,
      run.pipefail && "shell='bash -o pipefail'",
      watch.variables,
      mayFail ? 'try' : 'run',
      run.command,
      ...Object.entries(env).map(([name, value]) => text(`${name}=${value}`)),
      LOCPATH && 'LOCPATH="$notes/locales"',
      watch.words,
      run.faulted && straceWords(failure.case.fault, this.log.hit),
    ];
    return [
      ...(LOCPATH ? [`(mkdir -p "$notes/locales" && cd "$notes/locales"\n${LOCALE_SCRIPT}) || true`] : []),
      ...(run.place === 'elsewhere' ? ['mkdir -p "$notes/cwd"; ln -sf "$from"/* "$notes/cwd"'] : []),
      ...(watch.before ? [watch.before] : []),
      ...this.assignments(run),
      words.filter(Boolean).join(' '),
      ...(run.faulted
        ? [
            `grep -qE 'INJECTED|killed by SIGKILL' "$notes/calls" || cannot 'strace could not inject the fault; try difftest replay'`,
          ]
        : []),
    ];
  }

  lines(events: readonly Event[], isJudged: boolean): string[] {
    return events.flatMap((event) => {
      if (event.event === 'steps') return event.steps.map((step) => stepCommand(step, this.spelling, this.log.now));
      if (isRun(event)) return this.runLines(event, isJudged && event === events.at(-1));
      return { clear: 'afresh', tick: 'sleep 0.1', 'next-second': 'sleep 1' }[event.event];
    });
  }
}

/** A placeholder inside quotes is taken out of them, where its words have quotes of their own. */
function unquoted(command: string, runs: readonly RunEvent[]): string {
  const needsQuotes = (name: string): boolean =>
    runs.some(({ filling }) => filling[name]?.some((word) => shellWord(word) !== word));
  const names = bracedWordsIn(command).flatMap(({ name, quote }) => (quote && needsQuotes(name) ? [name] : []));
  return fillCommand(command, (name) => (names.includes(name) ? `''{${name}}` : undefined));
}

/** The lines that name the commands, and those that must run before they can be used. */
function commandsOf({ tool }: Story, runs: readonly RunEvent[]): { definitions: string[]; preparations: string[] } {
  const names = Object.keys(tool).filter((name) => runs.some(({ command }) => command === name));
  const preparations: string[] = [];
  const definitions = names.map((name, index) => {
    const { run, build, takes = [] } = tool[name] ?? {};
    const { command, variables } = redactCommand(build ? '' : unquoted(String(run), runs));
    const given = index === 0 ? `\${*:-$${name.toUpperCase()}}` : `$${name.toUpperCase()}`;
    if (build)
      preparations.push(
        `[[ -n $${name} ]] || { built=$(mktemp -d) && scratch+=("$built") && ${name}=$built/${name} && sh -c ${text(`${build} -o "$0"`)} "$${name}"; } || exit`,
      );
    for (const variable of variables)
      preparations.push(
        `[[ $${name} != *${variable}* || -n $${variable} ]] || cannot 'set ${variable}, which the command needs'`,
      );
    preparations.push(
      `[[ $${name} =~ \\{(tree|out|archive|state|twin|paths?|globs?)\\} ]] || ${name}+=' ${takes.map((one) => `{${one}}`).join(' ')}'`,
    );
    return build ? `${name}=${given}` : `${name}=${given}; [ -n "$${name}" ] || ${name}=${text(command)}`;
  });
  return { definitions, preparations };
}

/** Of two `{path}`, the first gets `$path` and the second `$path_2`. */
const fillingLines = (names: readonly string[]): string[] =>
  names.map((name) => {
    const [placeholder = name] = name.split('-');
    const every = names.some((other) => other.startsWith(`${placeholder}-`)) ? '' : '/';
    return `line=\${line/${every}'{${placeholder}}'/"$${variableOf(name)}"}`;
  });

const block = (name: string, lines: readonly string[]): string =>
  `${name}() {\n${lines.map((line) => `  ${line}\n`).join('')}}`;

/** With no trial to go by, an exit status that is neither success nor the one that was seen is taken for a tool that cannot run. */
const guardOf = ({ status }: RunEvent): string =>
  `((status == 0 || status == ${status} || status >= 124)) || cannot 'the tool fails in another way'`;

const repeated = (attempt: string): string =>
  `# It fails only some of the time.\nfor _ in {1..50}; do\n${attempt}\n((SECONDS < 10)) || break\ndone`;

/**
 * A bash script that builds a case byte for byte, runs the tool on it as difftest did, and says whether
 * the fault is there. Nothing for a function, or for a fault that only difftest can inject.
 */
export function renderRepro(story: Story): string | undefined {
  const { failure, log, trial, tool } = story;
  const events = lastScenes(log, failure.proof?.by === 'outputs' ? 2 : 1);
  const runs = events.filter(isRun);
  const last = runs.at(-1);
  if (!last || Object.values(tool).some(({ run }) => typeof run === 'function')) return undefined;
  if (failure.case.fault && !straceWords(failure.case.fault, log.hit)) return undefined;

  const trialEvents = trial
    ? lastScenes(trial).filter((event) => !isRun(event) || runs.some(({ command }) => command === event.command))
    : [];
  const hasTrial = trial !== undefined && trialEvents.some(isRun);
  const spelling = spellingOf(log);
  const test = failure.proof
    ? testOf(failure.proof, spelling, log.now)
    : `! ${printing(last.stdout)} | cmp -s - "$last"`;
  const scenario = block('scenario', new Scene(story, log).lines(events, true));
  const trialBlock = hasTrial ? block('trial', new Scene(story, trial).lines(trialEvents, false)) : '';
  const { definitions, preparations } = commandsOf(story, runs);
  const variables = definitions.map((line) => line.slice(0, line.indexOf('=')).toUpperCase());
  const rest = harness({
    workdir: story.workdir ? text(story.workdir) : '/dev/shm',
    hasSecondDevice: `${scenario}${trialBlock}${test}`.includes('$other'),
    writable: story.allowWrite?.map(text) ?? [],
    isRisky: story.isRisky,
    filling: fillingLines(placeholdersOf(story)),
    seconds: story.timeoutMs / 1000,
  });
  const attempt = `afresh; scenario${hasTrial ? '' : `; ${guardOf(last)}`}\nis_right || { printf '\\nFAIL: the fault is there\\n'; verdict=1; exit; }`;
  return `#!/usr/bin/env bash
${comment(story.title)}
${comment(`Expected: ${failure.expected}`)}
${comment(`Actual: ${failure.actual}`)}
#
# Usage: bash repro.sh [COMMAND]
# It exits 1 while the fault is there, 0 once it is gone, and 2 if it cannot tell.
# COMMAND, or ${variables.join(', ')} in the environment, replaces what was tested.
[ -n "$BASH_VERSION" ] || exec bash "$0" "$@"
${definitions.join('\n')}

${scenario}

is_right() { ${test}; }

# The rest is the harness. It works in scratch folders, and removes them.
${[rest, ...functionsUsedBy(`${scenario}${trialBlock} ${test}`.replaceAll("'", ' ')), ...preparations].join('\n')}
${hasTrial ? `\n# A tool that cannot run at all proves nothing, so it is first tried on one file.\n${trialBlock}\n` : ''}
set -e
${hasTrial ? 'afresh; quiet=1 trial\n' : ''}${failure.clause === UNSTABLE ? repeated(attempt) : attempt}
printf '\\nPASS: the fault is not there\\n'; verdict=0
`;
}
