import { defineConfig } from 'vitest/config';

// A third worker keeps two cores busy while tests wait for a timeout or for the clock.
export default defineConfig({
  test: { include: ['test/**/*.test.ts'], maxWorkers: 3, testTimeout: 300_000, hookTimeout: 180_000 },
});
