import type { Fault } from '../../case/fault.js';
import { BAIT } from '../../execute/faults.js';
import type { Hit, RunEvent } from '../../execute/log.js';
import { utf8 } from '../../tree/bytes.js';
import { joinPath } from '../../tree/paths.js';
import { commandOf, type Typed } from './brief-run.js';
import type { Story } from './story.js';
import { hasLastingPath, isNamedInPart, nthForStrace, takesOnlyDescriptors } from './strace.js';
import { bashWord, type Spelling } from './words.js';

/** What strace does at the call. In a race it holds the call for two seconds, while the reader's shell steps in. */
function actionOf({ effect, errno = 'EIO' }: Fault): string | undefined {
  const held = 'delay_enter=2s';
  const actions: Partial<Record<Fault['effect'], string>> = {
    error: `error=${errno}`,
    kill: 'signal=KILL',
    swap: held,
    vanish: held,
    peek: held,
  };
  return actions[effect];
}

/** The paths by which strace picks out the call. It finds the whole path itself, of an entry that is there already. */
function pathsOf(fault: Fault, { call }: Hit, { log }: Story, typed: Typed, spelling: Spelling): string[] {
  if (isNamedInPart(call)) return [bashWord(call.spelled ?? '')];
  const [own = '', other = ''] = log.folders?.map(utf8) ?? [];
  const whole = call.path.startsWith('/') ? other + call.path : joinPath(own, call.path);
  const resolved = fault.area === 'tree' ? spelling.path(call.path) : spelling.word(whole);
  return takesOnlyDescriptors(call) ? [resolved] : [...new Set([typed.word(call.spelled ?? whole), resolved])];
}

/** What the other process of a race does. */
function moveOf(
  { effect, area }: Fault,
  { victim = '' }: Hit,
  story: Story,
  run: RunEvent,
  spelling: Spelling,
): string {
  const [own = '', other = ''] = story.log.folders?.map(utf8) ?? [];
  const given = run.filling[area]?.[0] ?? '';
  const root =
    area === 'tree' ? run.root : given.startsWith(`${own}/`) ? given.slice(own.length + 1) : given.slice(other.length);
  if (effect === 'peek') return `ls -lR ${spelling.path(root)}`;
  const path = spelling.path(joinPath(root, victim));
  return effect === 'vanish' ? `rm -rf ${path}` : `rm -rf ${path}; ln -s ${spelling.word(`${own}/${BAIT}/it`)} ${path}`;
}

/** A run with its fault, by strace. Nothing if only difftest can inject it. */
export function faultedLines(story: Story, run: RunEvent, typed: Typed, spelling: Spelling): string[] | undefined {
  const { fault } = story.failure.case;
  const { hit } = story.log;
  const action = fault && actionOf(fault);
  if (!fault || !hit || !action || !hasLastingPath(fault, hit)) return undefined;
  const paths = pathsOf(fault, hit, story, typed, spelling).map((path) => `-P ${path}`);
  const when = `when=${nthForStrace(hit)}${fault.lasting ? '+' : ''}`;
  const tracer = `strace -f --quiet=all -o /dev/null ${paths.join(' ')} -e inject=${hit.call.syscall}:${action}:${when}`;
  const command = commandOf(story, run, typed, tracer);
  if (fault.effect === 'error' || fault.effect === 'kill') return [command];
  const race = [`${command} &`, `sleep 1; ${moveOf(fault, hit, story, run, spelling)}; wait $!`];
  const [out] = story.tool[run.command]?.takes.includes('out') ? (run.filling.out ?? []) : [];
  const isTheft = fault.effect === 'swap' && !story.failure.proof;
  return isTheft && out ? [...race, `grep -r secret ${spelling.word(out).replace('"$PWD"/', '')}`] : race;
}
