import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{main,shared,renderer,simulator,scripts}/**/*.test.ts'],
    // Loading the core afresh for each file would cost about a second, and no test replaces a module.
    isolate: false,
    setupFiles: ['testing/setup.ts'],
    // Commands, hosts and workers run from their sources, and would otherwise strip the same types at every start.
    env: { NODE_COMPILE_CACHE: join(import.meta.dirname, 'node_modules', '.cache', 'tests') },
    // Most tests start real processes, which is slow on a small machine.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    // They spend much of their time waiting, so even two cores can take three files at once.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    expect: { requireAssertions: true, poll: { timeout: 30_000, interval: 25 } },
  },
});
