import type { Bytes } from '../../tree/bytes.js';
import { type Content, type Run, toRuns } from '../../tree/content.js';
import type { Step } from '../../tree/steps.js';
import { bashWord, type Spelling } from './words.js';

const octal = (byte: Bytes): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
const PIECE = 30_000;

function printf(bytes: Bytes): string {
  const format = bytes.replace(/[^ -~]|['\\%]|^-/g, (byte) => (byte === '\n' ? '\\n' : octal(byte)));
  return /^\w+$/.test(format) ? `printf ${format}` : `printf '${format}'`;
}

function printingRun(run: Run): string[] {
  if (typeof run === 'string')
    return Array.from({ length: Math.ceil(run.length / PIECE) }, (_, index) =>
      printf(run.slice(index * PIECE, (index + 1) * PIECE)),
    );
  const [pattern, count] = run;
  const size = pattern.length * count;
  if (pattern === '\0') return [`head -c ${size} /dev/zero`];
  if (pattern.length === 1)
    return [`head -c ${size} /dev/zero | tr '\\0' '${/\w/.test(pattern) ? pattern : octal(pattern)}'`];
  if (!/[\0\n]/.test(pattern)) return [`yes -- ${bashWord(pattern)} | tr -d '\\n' | head -c ${size}`];
  return [`for _ in $(seq ${count}); do ${printf(pattern)}; done`];
}

/** A command that prints this content. */
export function printing(data: Content): string {
  const parts = toRuns(data).flatMap(printingRun);
  return parts.length > 1 ? `{ ${parts.join('; ')}; }` : (parts[0] ?? ':');
}

/** Times that a history gave an entry count from the moment of the run. */
const RECENT_SECONDS = 10 ** 6;

export function timeWord(seconds: number, nanos = 0, now?: number): string {
  const isRecent = now !== undefined && seconds >= now && seconds < now + RECENT_SECONDS;
  const whole = isRecent ? `$((now + ${seconds - now}))` : String(seconds);
  return nanos > 0 ? `${whole}.${String(nanos).padStart(9, '0')}` : whole;
}

function command(step: Step, path: string, spelling: Spelling, now: number | undefined): string {
  switch (step.op) {
    case 'mkdir':
      return `mkdir ${path}`;
    case 'fifo':
      return `mkfifo ${path}`;
    case 'socket':
      return `perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Local => ".s")'; chmod 644 .s; mv .s ${path}`;
    case 'remove':
      return `rm -rf ${path}`;
    case 'write':
      return step.sparse
        ? `${printing(step.data)} | dd of=${path} bs=4096 conv=sparse iflag=fullblock status=none`
        : `${printing(step.data)} >${path}`;
    case 'symlink':
      return `ln -s ${step.target.startsWith('-') ? '-- ' : ''}${spelling.word(step.target)} ${path}`;
    case 'link':
      return `ln ${spelling.path(step.from)} ${path}`;
    case 'rename':
      return `mv ${spelling.path(step.from)} ${path}`;
    case 'chmod':
      // Without the equals sign, chmod leaves the setgid bit of a directory as it is.
      return `chmod ${step.mode === 0o755 ? '=' : ''}${step.mode.toString(8).padStart(3, '0')} ${path}`;
    case 'xattr':
      return `setfattr ${step.value ? `-n user.difftest -v 0x${Buffer.from(step.value, 'latin1').toString('hex')}` : '-x user.difftest'} ${path}`;
    case 'acl':
      return step.present ? `setfacl -nm "u:$UID:r" ${path}` : `setfacl -b ${path}`;
    case 'touch':
      return `touch -hmd @${timeWord(step.mtime, step.nanos, now)} ${path}`;
    case 'touch-all':
      return `pin ${path} ${step.mtime} ${step.atime}`;
  }
}

/** Long enough to leave room below PATH_MAX, and always ending at a slash. */
const STRETCH = /^.{1,3000}(?=\/)/s;

/** A step as a bash command. `now` is the second from which a history counted its times. */
export function stepCommand(step: Step, spelling: Spelling, now?: number): string {
  const hops: string[] = [];
  let rest = step.path;
  while (rest.length > 4000) {
    const stretch = STRETCH.exec(rest)?.[0] ?? '';
    hops.push(`cd -P ${spelling.path(stretch)}`);
    rest = `.${rest.slice(stretch.length)}`;
  }
  const line = command(step, spelling.path(rest), spelling, now);
  return hops.length > 0 ? `(${hops.join(' && ')} || exit; ${line})` : line;
}
