import { HarnessError, Interrupted, UsageError } from '../host/errors.js';
import { interrupt, interruption } from '../host/interrupt.js';

/** Prints an error and sets the exit status. Only a bug of difftest's gets a stack trace. */
export async function complain(error: unknown): Promise<void> {
  process.exitCode = error instanceof Interrupted ? 130 : error instanceof UsageError ? 2 : 3;
  const [{ utf8 }, { showOutput }] = await Promise.all([import('../tree/bytes.js'), import('../tree/show.js')]);
  const known = error instanceof UsageError || error instanceof HarnessError || error instanceof Interrupted;
  const isSystem = error instanceof Error && 'syscall' in error;
  const message = known || isSystem ? error.message : `internal error: ${error instanceof Error ? error.stack : error}`;
  process.stderr.write(`difftest: ${showOutput(utf8(message), 20_000)}\n`);
}

export function handleSignals(): void {
  // The runners clean up by themselves when difftest goes, so a second signal need not wait for them.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => (interruption.aborted ? process.exit(130) : interrupt()));

  // A reader that has left, as head does, must not change the exit status. Any other lost output is a failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.once('beforeExit', () => complain(error));
  });
  process.stderr.on('error', () => undefined);
}
