import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/hub/**/*.test.ts'],
    globalSetup: 'tests/hub/set-up.ts',
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
