import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stateFolder } from '../host/user-folders.js';
import { writeFile } from '../host/write-file.js';
import { type Trusted, trustedIn } from './options.js';

// A saved case never supplies a command. It carries a receipt: the name of a file in this user's own
// state folder, where the commands were written when the user typed them.

interface Receipt {
  readonly kind: string;
  readonly subject: string;
  readonly target: Trusted;
}

/** A secret of this user's, so that no one else can work out the name of a receipt. The first run to link one in wins. */
function userKey(folder: string): Buffer {
  const path = join(folder, 'key');
  if (!existsSync(path)) {
    const offered = `${path}.${randomBytes(8).toString('hex')}`;
    writeFile(offered, randomBytes(32).toString('hex'), 0o600);
    try {
      linkSync(offered, path);
    } catch {
      // Another run was first.
    }
    rmSync(offered);
  }
  return readFileSync(path);
}

export function issueReceipt(kind: string, subject: string, options: Trusted): string {
  const absolute = (path: string | undefined): string | undefined => path && resolve(path);
  const places = {
    cwd: realpathSync(options.cwd ?? '.'),
    workdir: absolute(options.workdir),
    outWorkdir: absolute(options.outWorkdir),
    allowWrite: options.allowWrite?.map((path) => resolve(path)),
  };
  const text = JSON.stringify({
    kind,
    subject,
    target: { ...trustedIn(options), ...places },
  } satisfies Receipt);
  const folder = join(stateFolder(), 'receipts');
  mkdirSync(folder, { recursive: true });
  const name = createHmac('sha256', userKey(folder)).update(text).digest('hex').slice(0, 32);
  if (!existsSync(join(folder, `${name}.json`))) writeFile(join(folder, `${name}.json`), text, 0o600);
  return name;
}

/** The target of a run that this user made. Nothing for anyone else's, or for a file that now claims another subject. */
export function redeemReceipt(name: string | undefined, kind: string, subject: string): Trusted | undefined {
  const path = name && /^[0-9a-f]{32}$/.test(name) && join(stateFolder(), 'receipts', `${name}.json`);
  const receipt = path && existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as Receipt) : undefined;
  return receipt?.kind === kind && receipt.subject === subject ? receipt.target : undefined;
}
