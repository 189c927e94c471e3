import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // bench/hosts.ts sets this variable.
    include: [process.env.AGENCY_HOLD_TEST_TIMES ? 'tests/real-hosts/rig/timing.ts' : 'tests/real-hosts/**/*.test.ts'],
    globalSetup: 'tests/support/install.ts',
    testTimeout: 600_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 150_000, interval: 200 } },
  },
});
