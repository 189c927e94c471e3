import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/wire/**/*.test.ts'],
    globalSetup: 'tests/support/install.ts',
    maxWorkers: 3,
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
