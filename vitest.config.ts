import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { LongestFirst } from './tests/support/order.ts';

/** These have a configuration and an npm script of their own. */
const SUITES = [
  'conformance',
  'darwin',
  'grammars/programs',
  'hub',
  'install',
  'real-hosts',
  'transparency',
  'wire',
].map((folder) => `tests/${folder}/**`);
/** In process. */
const UNIT = ['tests/{grammars,parser,policy}/**/*.test.ts'];
/** Those of them that are checked against what real bash or git does with each line. */
const COMPARED = ['tests/parser/{composed,fuzz,real-bash}.test.ts', 'tests/policy/git-*.test.ts'];

const project = (name, include, exclude) => ({
  test: {
    name,
    include,
    exclude: [...SUITES, ...exclude],
    // A worker loads the parser and the policy once for all its files. A test must leave no global changed.
    isolate: false,
    // These only end a test that hangs. No test may fail because the machine is busy.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
  },
});

export default defineConfig({
  test: {
    globalSetup: 'tests/support/install.ts',
    // End-to-end tests often wait, so even two cores can run several files.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    sequence: { sequencer: LongestFirst },
    projects: [
      project('unit', UNIT, COMPARED),
      project('system', ['tests/!(grammars|parser|policy)/**/*.test.ts', ...COMPARED], []),
    ],
  },
});
