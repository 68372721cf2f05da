import { defineConfig } from 'vitest/config';

/** These replace a module, so each needs a process of its own. The others share theirs, and load the source once. */
const MOCKING = ['test/kinds/huge.test.ts', 'test/report/export.test.ts'];

export default defineConfig({
  test: {
    // A third worker keeps two cores busy while tests wait for a timeout or for the clock.
    maxWorkers: 3,
    testTimeout: 300_000,
    hookTimeout: 180_000,
    unstubEnvs: true,
    restoreMocks: true,
    projects: [
      { extends: true, test: { name: 'shared', include: ['test/**/*.test.ts'], exclude: MOCKING, isolate: false } },
      { extends: true, test: { name: 'isolated', include: MOCKING } },
    ],
  },
});
