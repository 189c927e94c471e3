import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/conformance/*.test.ts'],
    globalSetup: 'tests/support/install.ts',
    maxConcurrency: 2,
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});
