import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/install/*.test.ts'],
    globalSetup: 'tests/install/set-up.ts',
    testTimeout: 900_000,
    hookTimeout: 300_000,
  },
});
