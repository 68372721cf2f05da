import { type Proof, UNSTABLE } from '../../case/problem.js';
import type { Event, Hit, RunEvent } from '../../execute/log.js';
import { isInProcess } from '../../execute/tool.js';
import { redact } from '../../host/secrets.js';
import { utf8 } from '../../tree/bytes.js';
import { showOutput } from '../../tree/show.js';
import { faultWords } from '../fault-words.js';
import { commandsOf } from './commands.js';
import { functionsUsedBy, harness } from './harness.js';
import { NEEDS_REPLAY } from './needs-replay.js';
import { testOf } from './proof.js';
import { placeholderOf, Scene, scriptSpelling, slotsOf, variableOf } from './scene.js';
import { printing } from './step.js';
import { isRun, lastScenes, mayFail, oracleRunOf, proofOfResult, type Story } from './story.js';
import { alikeCalls, canInject, nthForStrace } from './strace.js';
import { textWord } from './words.js';

const comment = (words: string): string => `# ${showOutput(utf8(words), 400).replaceAll('\n', '\\n')}`;

function headingOf({ title, failure, log }: Story): string {
  const { fault } = failure.case;
  const facts = [
    title,
    ...(fault ? [`Fault: ${faultWords(fault, log.hit)}`] : []),
    `Expected: ${redact(failure.expected)}`,
    `Actual: ${redact(failure.actual)}`,
  ];
  return ['#!/usr/bin/env bash', ...facts.map(comment)].join('\n');
}

/** Of two `{path}`, the first gets `$path` and the second `$path_2`. */
const fillingLines = (slots: readonly string[]): string[] =>
  slots.map((slot) => {
    const placeholder = placeholderOf(slot);
    const every = slots.some((other) => other.startsWith(`${placeholder}-`)) ? '' : '/';
    return `line=\${line/${every}'{${placeholder}}'/"$${variableOf(slot)}"}`;
  });

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
const block = (name: string, lines: readonly string[]): string => [`${name}() {`, ...indented(lines), '}'].join('\n');

/** What happened in the failing case. Where the tool only had to notice a fault, nothing after that counts. */
function scenesOf(story: Story): Event[] {
  const proof = proofOfResult(story);
  const events = lastScenes(story.log, story.tool, proof?.by === 'outputs' ? 2 : 1);
  const faulted = events.findIndex((event) => isRun(event) && event.faulted);
  const endsThere = (proof?.by === 'status' && proof.fails) || story.failure.severity === 'hang';
  return faulted >= 0 && endsThere && !story.log.hit?.stopped ? events.slice(0, faulted + 1) : events;
}

function testIn(story: Story, last: RunEvent): string {
  const { failure, log } = story;
  const proof = proofOfResult(story);
  // A check of the user's own gives no proof. Only the old output and the expected one can be judged.
  if (!proof)
    return `! ${printing(last.stdout)} | cmp -s - "$last" && { [[ $(<"$last") == ${textWord(redact(failure.expected))} ]] || cannot 'the output has changed, but only difftest replay can judge it'; }`;
  const mayRefuse = failure.case.fault !== undefined || oracleRunOf(story)?.succeeded === false;
  // timeout gives 124, and a signal more than that.
  if (mayRefuse && (failure.severity === 'hang' || failure.severity === 'crash')) return '((status < 124))';
  return testOf(proof, scriptSpelling(log), log.now);
}

/** What keeps a tool that cannot run from getting a verdict, where a trial that succeeds cannot. */
function guardsOf(last: RunEvent, onTrial: RunEvent | undefined, proof: Proof | undefined): string[] {
  if (!onTrial) {
    const statuses = [...new Set([0, last.status])].map((status) => `status == ${status}`).join(' || ');
    // difftest kills a tool at its limit of memory. A script can only refuse it more, and then it fails in its own words.
    const refused =
      proof?.by === 'limit' && proof.on === 'memory' ? ` || grep -qiE 'memory|alloc' "$notes/errors"` : '';
    return [`((${statuses} || status >= 124))${refused} || cannot 'the tool fails in another way'`];
  }
  const hadOneError = !onTrial.succeeded && !last.succeeded && last.stderr === onTrial.stderr;
  if (!mayFail(onTrial) || hadOneError) return [];
  return [
    `((status == 0)) || [[ "$status $(<"$notes/errors")" != "$on_trial" ]] || cannot 'the tool fails alike whatever it is asked'`,
  ];
}

const FAIL = `{ printf '\\nFAIL: the failure is there\\n'; verdict=1; exit; }`;

const repeatedly = (attempt: readonly string[]): string[] => [
  '# It fails only some of the time.',
  'for _ in {1..50}; do',
  ...indented([...attempt, '((SECONDS < 10)) || break']),
  'done',
];

/** How many calls past the recorded one are tried. */
const FURTHER_CALLS = 10;

function atEachCall(hit: Hit, guards: readonly string[]): string[] {
  const nth = nthForStrace(hit);
  // Another close may be that of a file that was only read, whose failure does no harm.
  const turns = hit.call.call === 'close' ? nth : `{1..${nth + FURTHER_CALLS}}`;
  return [
    `"\${confine[@]}" strace -o /dev/null true || cannot 'this needs a strace that works, or difftest replay'`,
    '# Another build may make its calls in another order, so the fault is tried at each in turn.',
    'met=',
    `for call in ${alikeCalls(hit.call.syscall).join(' ')}; do`,
    `  for nth in ${turns}; do`,
    '    rm -f "$notes/calls"; excused=; afresh; scenario',
    '    has_fired && met=1 || break',
    ...indented(indented([...guards, `[[ -n $excused ]] || is_right || ${FAIL}`])),
    '  done',
    '  [[ -z $met ]] || break',
    'done',
    `[[ -n $met ]] || cannot 'the tool makes no such call that strace can pick out; try difftest replay'`,
  ];
}

function mainLines({ failure, log }: Story, last: RunEvent, onTrial: RunEvent | undefined): string[] {
  const keepsErrors = onTrial && mayFail(onTrial) ? '; on_trial="$status $(<"$notes/errors")"' : '';
  const trial = onTrial ? [`afresh; quiet=1 trial${keepsErrors}`] : [];
  const guards = guardsOf(last, onTrial, failure.proof);
  if (log.hit) return [...trial, ...atEachCall(log.hit, guards)];
  const attempt = ['afresh; scenario', ...guards, `is_right || ${FAIL}`];
  return [...trial, ...(failure.clause === UNSTABLE ? repeatedly(attempt) : attempt)];
}

/**
 * A bash script that builds a case byte for byte, runs the tool on it as difftest did, and says whether
 * the failure is there. Nothing for a function.
 */
export function renderRepro(story: Story): string | undefined {
  const { failure, log, trial, tool } = story;
  const events = scenesOf(story);
  const runs = events.filter(isRun);
  const last = runs.at(-1);
  if (!last || isInProcess(tool)) return undefined;
  const { fault } = failure.case;
  if (fault && !(canInject(fault, log.hit) && runs.some(({ faulted }) => faulted)))
    return `${headingOf(story)}\n${NEEDS_REPLAY}`;

  const { names, definitions, preparations } = commandsOf(story, runs);
  const trialEvents = lastScenes(trial ?? { ...log, events: [] }, tool).filter(
    (event) => !isRun(event) || names.includes(event.command),
  );
  const onTrial = trialEvents.findLast(isRun);
  const scenario = `${block('scenario', new Scene(story, log).lines(events, true))}\n\nis_right() { ${testIn(story, last)}; }`;
  const trialLines = trial && onTrial ? new Scene(story, trial).lines(trialEvents, false) : [];
  const code = [scenario, ...trialLines].join('\n');
  const rest = [
    harness({
      workdir: story.workdir ? textWord(story.workdir) : '/dev/shm',
      hasSecondDevice: code.includes('$other'),
      writable: story.allowWrite?.map(textWord) ?? [],
      isRisky: story.isRisky,
      filling: fillingLines(slotsOf(story)),
      seconds: story.timeoutMs / 1000,
    }),
    ...functionsUsedBy(code.replaceAll("'", ' ')),
    ...preparations,
    ...(onTrial
      ? [
          '',
          '# A tool that cannot run at all proves nothing, so it is first tried on one file.',
          `trial() { ${trialLines.join('; ')}; }`,
        ]
      : []),
  ];
  return `${headingOf(story)}
#
# Usage: bash repro.sh [COMMAND]
# It exits 1 while the failure is there, 0 once it is gone, and 2 if it cannot tell.
# COMMAND, or ${names.join(', ').toUpperCase()} in the environment, replaces what was tested. Give it the same placeholders.
[ -n "$BASH_VERSION" ] || exec bash "$0" "$@"
${definitions.join('\n')}

${scenario}

# The rest is the harness. It works in scratch folders, and removes them.
${rest.join('\n')}

set -e
${mainLines(story, last, onTrial).join('\n')}
printf '\\nPASS: the failure is not there\\n'; verdict=0
`;
}
