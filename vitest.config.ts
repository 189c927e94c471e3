import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These have a configuration and an npm script of their own. */
const SUITES = ['conformance', 'grammars/programs', 'hub', 'install', 'real-hosts', 'transparency'].map(
  (folder) => `tests/${folder}/**`,
);
/** These call the code in process, and start no daemon. */
const UNIT = ['tests/{grammars,parser,policy,state}/**/*.test.ts'];

export default defineConfig({
  test: {
    globalSetup: 'tests/support/install.ts',
    // A worker loads the parser and the policy once for all its files. A test must leave no global changed.
    isolate: false,
    // End-to-end tests mostly wait, so even two cores can run several files.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
    projects: [
      { extends: true, test: { name: 'unit', include: UNIT, exclude: SUITES } },
      { extends: true, test: { name: 'system', include: ['tests/**/*.test.ts'], exclude: [...SUITES, ...UNIT] } },
    ],
  },
});
