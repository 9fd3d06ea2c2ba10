import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{main,shared,renderer,simulator,scripts}/**/*.test.ts'],
    setupFiles: ['testing/setup.ts'],
    // Most tests start real processes, which is slow on a small machine.
    testTimeout: 120_000,
    // They spend much of their time waiting, so even two cores can take two files at once.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    expect: { requireAssertions: true, poll: { timeout: 30_000, interval: 25 } },
  },
});
