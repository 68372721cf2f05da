import type { Aspect, Proof } from '../../case/problem.js';
import { sizeOf } from '../../tree/content.js';
import { type Entry, isFile } from '../../tree/tree.js';
import type { Spelling } from './words.js';

const LOOKS: Readonly<Record<Aspect, string>> = {
  presence: 'ls -d',
  type: 'ls -ld',
  content: 'cat',
  target: 'readlink',
  mode: 'stat -c %a',
  mtime: 'stat -c %y',
  nanos: 'stat -c %y',
  xattr: 'getfattr -n user.difftest',
  acl: 'getfacl',
  holes: 'ls -ls',
};

const MOST_PRINTED = 100;

const isLegible = (like: Entry | undefined): boolean =>
  !like || !isFile(like) || (sizeOf(like.data) <= MOST_PRINTED && /^[ -~\n]*$/.test(String(like.data)));

function lookAt(path: string, aspect: Aspect, like: Entry | undefined): string {
  if (aspect !== 'content' || isLegible(like)) return `${LOOKS[aspect]} ${path}`;
  return like && isFile(like) && sizeOf(like.data) <= MOST_PRINTED ? `od -c ${path}` : `cksum ${path}`;
}

/** The commands that bring the damage on disk to light. None where the tool's own output shows it. */
export function looksOf(proof: Proof | undefined, spelling: Spelling): string[] {
  if (proof?.by === 'entry') return [lookAt(spelling.path(proof.path), proof.aspect, proof.like)];
  if (proof?.by === 'inodes') return [`ls -li ${proof.paths.map(spelling.path).join(' ')}`];
  return proof?.by === 'any' ? proof.proofs.flatMap((one) => looksOf(one, spelling)) : [];
}
