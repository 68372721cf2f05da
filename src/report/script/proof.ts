import type { Aspect, Proof } from '../../case/problem.js';
import { BASE_TIME, type Entry, isFile, isSymlink } from '../../tree/tree.js';
import { printing, timeWord } from './step.js';
import { bashWord, type Spelling } from './words.js';

const TYPE_TESTS: Readonly<Record<Entry['type'], string>> = {
  file: 'f',
  directory: 'd',
  symlink: 'L',
  fifo: 'p',
  socket: 'S',
};

const negated = (test: string, isNegated: boolean | undefined): string => (isNegated ? `! ${test}` : test);

function entryTest(
  path: string,
  aspect: Aspect,
  like: Entry | undefined,
  spelling: Spelling,
  now: number | undefined,
): string {
  if (!like) return `is_absent ${path}`;
  const file = isFile(like) ? like : undefined;
  const mtime = timeWord(like.mtime ?? BASE_TIME, 0, now);
  const tests: Record<Aspect, () => string> = {
    presence: () => `[[ -e ${path} || -L ${path} ]]`,
    type: () => `[[ -${TYPE_TESTS[like.type]} ${path}${isSymlink(like) ? '' : ` && ! -L ${path}`} ]]`,
    content: () => `${printing(file?.data ?? '')} | cmp -s - ${path}`,
    target: () => `printf '%s\\n' ${spelling.word(isSymlink(like) ? like.target : '')} | cmp -s - <(readlink ${path})`,
    mode: () => `[[ $(stat -c %a ${path}) == ${isSymlink(like) ? 777 : like.mode.toString(8)} ]]`,
    // Zip keeps even seconds only.
    mtime: () => `(( ($(stat -c %Y ${path}) - ${mtime}) ** 2 <= 4 ))`,
    nanos: () => `[[ $(stat -c %.9Y ${path}) == ${mtime}.${String(like.nanos ?? 0).padStart(9, '0')} ]]`,
    xattr: () =>
      `${printing(file?.xattr ?? '')} | cmp -s - <(getfattr --only-values -n user.difftest ${path} 2>/dev/null)`,
    acl: () => `[[ ${file?.acl ? '-n' : '-z'} $(getfacl -ps ${path}) ]]`,
    holes: () => `(( $(stat -c '%b * %B < %s' ${path}) ))`,
  };
  return tests[aspect]();
}

/** A bash test that holds once a problem is gone. The last run has left `$status` and its output in `$last`. */
export function testOf(proof: Proof, spelling: Spelling, now?: number): string {
  switch (proof.by) {
    case 'status':
      return proof.fails ? '((status != 0))' : `((status == ${proof.exactly ?? 0}))`;
    case 'limit':
      return '((status == 0))';
    case 'manners':
      return proof.of === 'stdin' ? 'read -ru3 _' : 'exec 3<&- && flock -w 1 "$notes/input" true';
    case 'outputs':
      return proof.firstWord
        ? `[[ $(first_word "$previous") ${proof.same ? '==' : '!='} "$(first_word "$last")" ]]`
        : negated('cmp -s "$previous" "$last"', !proof.same);
    case 'digest':
      return proof.is === undefined
        ? '[[ -n $(first_word "$last") ]]'
        : `[[ $(first_word "$last") == ${bashWord(proof.is)} ]]`;
    case 'listing': {
      const end = proof.separator === '\0' ? "''" : "$'\\n'";
      const tests = proof.paths.map((path) => `$(times_listed ${bashWord(path)} ${end}) == ${proof.times}`);
      return negated(`[[ ${tests.join(' && ')} ]]`, proof.not);
    }
    case 'entry':
      return entryTest(spelling.path(proof.path), proof.aspect, proof.like, spelling, now);
    case 'inodes':
      return negated(`[[ ${proof.paths.map(spelling.path).join(' -ef ')} ]]`, !proof.same);
    case 'any':
      return proof.proofs.map((one) => testOf(one, spelling, now)).join(' || ');
  }
}
