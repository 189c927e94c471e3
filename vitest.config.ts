import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: [
      'tests/grammars/programs/**',
      'tests/hub/**',
      'tests/install/**',
      'tests/real-hosts/**',
      'tests/transparency/**',
    ],
    globalSetup: 'tests/support/install.ts',
    // End-to-end tests mostly wait, so even two cores can run several files.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
