import { chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lacks } from '../support/needs.js';
import { build, inBox, lacksNamespaces, makeDecoy, publicCopy, shell } from './setups.js';

const specimen = await build('specimen');
const sanitized = await build('sanitized', ['-fsanitize=address']);

/** A file outside the box that the tool's user owns, so that only the guard is in the way. */
function ownDecoy(ordinaryUser: boolean): string {
  const file = join(makeDecoy(), 'file');
  if (ordinaryUser && process.getuid?.() === 0) chownSync(file, 65534, 65534);
  return file;
}

const ctimeOf = (path: string): bigint => statSync(path, { bigint: true }).ctimeNs;

describe.skipIf(lacksNamespaces).each([false, true])('under Landlock (ordinary user: %s)', (ordinaryUser) => {
  const setup = { confinement: 'landlock', ordinaryUser } as const;

  test('a signal never makes a guarded call fail with EINTR', () =>
    inBox(setup, async (box) => {
      const { stdout } = await box.run({ argv: [publicCopy(specimen), 'chmod-among-signals', 'tmp'] });
      expect(stdout).toBe('0\n');
    }));

  test.each([false, true])("a file's flags can be set inside the case alone (traced: %s)", (trace) =>
    inBox(setup, async (box) => {
      const decoy = ownDecoy(ordinaryUser);
      const before = ctimeOf(decoy);
      const program = publicCopy(specimen);
      const inside = await shell(box, `: >out; ${program} set-flags out`, { trace });
      const outside = await shell(box, `${program} set-flags ${decoy}`, { trace });
      expect(inside.stdout).not.toContain('Read-only');
      expect([outside.stdout, ctimeOf(decoy)]).toEqual(['Read-only file system\n'.repeat(3), before]);
    }),
  );

  test.skipIf(lacks('chattr'))('chattr does not reach a decoy', () =>
    inBox(setup, async (box) => {
      const decoy = ownDecoy(ordinaryUser);
      const before = ctimeOf(decoy);
      const { code } = await shell(box, `chattr +d ${decoy}`);
      expect([code, ctimeOf(decoy)]).toEqual([1, before]);
    }),
  );

  test('a link that an injection has just swapped in is guarded too', () =>
    inBox(setup, async (box) => {
      const decoy = ownDecoy(ordinaryUser);
      const steps = [
        { op: 'remove', path: 'out' },
        { op: 'symlink', path: 'out', target: decoy },
      ] as const;
      const { code, trace } = await shell(box, ': >out; chmod 777 out', {
        inject: { call: 'metadata', path: 'out', occurrence: 1, effect: 'change', steps },
      });
      expect([code, trace?.fired !== undefined, statSync(decoy).mode & 0o777]).toEqual([1, true, 0o640]);
    }));

  test('LeakSanitizer passes a correct program and stops a leaking one, and the guard holds', () =>
    inBox(setup, async (box) => {
      const program = publicCopy(sanitized);
      const env = { ASAN_OPTIONS: 'detect_leaks=1:symbolize=0' };
      expect(await box.run({ argv: [program, 'tmp'], env })).toMatchObject({
        code: 0,
        stdout: 'changed\n',
        stderr: '',
      });
      expect(await shell(box, `${program} ${ownDecoy(ordinaryUser)} leak; exit`, { env })).toMatchObject({
        code: 1,
        stdout: 'refused\n',
        stderr: expect.stringContaining('detected memory leaks'),
      });
    }));
});

test('a sanitized program can be traced, without its check for leaks', () =>
  inBox({}, async (box) => {
    const outcome = await box.run({
      argv: [sanitized, 'tmp', 'leak'],
      env: { ASAN_OPTIONS: 'detect_leaks=1' },
      trace: true,
    });
    expect(outcome).toMatchObject({ code: 0, stdout: 'changed\n', stderr: '' });
  }));

test.skipIf(lacksNamespaces)('where ptrace is forbidden, Landlock is not offered', async () => {
  const launcher = `exec ${specimen} without-ptrace "$RUNNER" "$@"`;
  await expect(inBox({ confinement: 'landlock', launcher }, async () => 0)).rejects.toThrow(
    'does not offer confinement by landlock (ptrace: Operation not permitted)',
  );
});
