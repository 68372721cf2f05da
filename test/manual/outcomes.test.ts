import { join } from 'node:path';
import { test } from 'vitest';
import { reportsIn } from '../support/files.js';
import { OUTCOMES } from './outcomes.js';
import { runCommandsOf } from './page.js';

for (const [page, { claim, isSkipped, check }] of Object.entries(OUTCOMES))
  test.skipIf(isSkipped)(`${page}: its commands run as written, and ${claim}`, async () => {
    const cwd = await runCommandsOf(page);
    check(reportsIn(join(cwd, 'results')), cwd);
  });
