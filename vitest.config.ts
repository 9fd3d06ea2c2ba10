import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{main,shared,renderer,simulator,scripts}/**/*.test.ts'],
    setupFiles: ['testing/setup.ts'],
    // Most tests start real processes, which is slow on a small machine.
    testTimeout: 30_000,
    expect: { requireAssertions: true, poll: { timeout: 15_000, interval: 25 } },
  },
});
