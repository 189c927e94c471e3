import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['tests/transparency/*.test.ts'], globalSetup: 'tests/support/install.ts', testTimeout: 600_000 },
});
