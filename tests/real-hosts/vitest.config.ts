import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/real-hosts/**/*.test.ts'],
    testTimeout: 300_000,
    hookTimeout: 60_000,
    maxWorkers: 1,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
