import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/real-hosts/**/*.test.ts'],
    globalSetup: 'tests/support/install.ts',
    testTimeout: 600_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 150_000, interval: 200 } },
  },
});
