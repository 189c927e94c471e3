// Who may import whom. docs/architecture.md says what each folder is for.
const POLICY_TYPES = [
  'policy/types.ts',
  'policy/callers/host-profile.ts',
  'policy/messages/(message|engine-requests).ts',
];
const MAY_IMPORT = {
  platform: [],
  parser: ['platform/pure'],
  model: ['platform/pure', 'platform/plain-text.ts', 'platform/short-id.ts'],
  policy: ['model', 'parser', 'platform/pure'],
  client: ['model', 'platform', ...POLICY_TYPES],
  wire: ['model', 'client', 'platform', 'policy/messages', ...POLICY_TYPES],
  daemon: ['model', 'platform', 'parser', 'policy', 'client'],
  wellness: ['model', 'client', 'platform'],
  hosts: ['model', 'client', 'platform', 'wellness', ...POLICY_TYPES],
  ui: ['model', 'client', 'platform'],
  shim: ['model', 'wire', 'client', 'platform', 'hosts', 'ui', 'wellness'],
  hub: ['model', 'client/hub', 'platform'],
  cli: ['model', 'client', 'platform', 'hosts', 'ui', 'wellness', 'shim', 'hub/server/serve.ts'],
};

const DAEMON_ENTRY = '^daemon/daemon\\.entry\\.ts$';
const SOURCE = `^(${Object.keys(MAY_IMPORT).join('|')}|tests|bench|scripts)/`;
const within = (places) => `^(${places.join('|')})(/|$)`;

// dependency-cruiser has no option that lets swc read JSX.
const swc = require('@swc/core');
const { parseFileSync } = swc;
swc.parseFileSync = (file, options) => parseFileSync(file, { ...options, tsx: file.endsWith('.tsx') });

module.exports = {
  forbidden: [
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'no-missing-files', severity: 'error', from: {}, to: { couldNotResolve: true, path: '^\\.' } },
    ...Object.entries(MAY_IMPORT).map(([folder, others]) => ({
      name: `${folder}-imports`,
      severity: 'error',
      // The daemon's entry file hands it the hosts' profiles.
      from: { path: within([folder]), pathNot: DAEMON_ENTRY },
      to: { path: SOURCE, pathNot: within([folder, ...others]) },
    })),
    {
      name: 'daemon-entry-imports',
      severity: 'error',
      from: { path: DAEMON_ENTRY },
      to: { path: SOURCE, pathNot: within(['daemon', 'hosts/profiles.ts', ...MAY_IMPORT.daemon]) },
    },
    {
      name: 'index-imports',
      severity: 'error',
      from: { path: '^index\\.ts$' },
      to: { path: SOURCE, pathNot: within(['model', 'client', 'shim', 'platform']) },
    },
    {
      // hosts/ may not import shim/, so these entry files hand it what starts an instance.
      name: 'sdk-entry-imports',
      severity: 'error',
      from: { path: '^(ai|claude-agent-sdk)\\.ts$' },
      to: { path: SOURCE, pathNot: within(['hosts/sdk', 'shim']) },
    },
    // Only `decide` applies exemptions and releases, and only one file calls it.
    ...[
      ['^policy/(admission|exemptions|other-projects|callers/incidental)\\.ts$', '^policy/decide\\.ts$'],
      ['^policy/decide\\.ts$', '^daemon/projects/binding\\.ts$'],
      ['^policy/examine\\.ts$', '^(policy/|daemon/decisions/judge)'],
    ].map(([path, user]) => ({
      name: 'one-verdict',
      severity: 'error',
      from: { pathNot: [user, '^tests/'] },
      to: { path },
    })),
    {
      name: 'git-is-an-ordinary-grammar',
      severity: 'error',
      from: { pathNot: '^policy/programs/(git/|index\\.ts$)' },
      to: { path: '^policy/programs/git/' },
    },
    {
      name: 'policy-reads-only-through-the-world',
      severity: 'error',
      from: { path: within(['model', 'policy', 'platform/pure']) },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?(path|crypto|net|url|util)$' },
    },
  ],
  // The hub and the daemon apply a person's choices by the same rules.
  required: ['^hub/store/choices\\.ts$', '^daemon/requests/person\\.ts$'].map((path) => ({
    name: 'one-model',
    severity: 'error',
    module: { path },
    to: { path: '^model/move-rules\\.ts$' },
  })),
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true, parser: 'swc' },
};
