import { expect, test } from 'vitest';
import { hostProfile } from '../../hosts/profiles.ts';
import { now } from '../../platform/clock.ts';
import { decide } from '../../policy/decide.ts';
import { createProject } from './project.ts';

const SNAPSHOT = ['git', '--git-dir', '/data/opencode/snapshot/1', 'add', '.'];

test("under a hold on .git, only opencode's snapshots may touch an object, and only its times", async () => {
  const { cwd, world, hold } = createProject('mkdir -p .git/objects/ab; touch .git/objects/ab/cd .git/config');
  const { holds, set, ask } = hold({ kind: 'path', value: '.git' });
  const bound = { own: { holds, set }, others: new Map(), examine: async (_, subject) => ask(subject) };
  const refusal = async ({ host = 'opencode', role = 'service', argv = SNAPSHOT, path = 'objects/ab/cd', ...more }) => {
    const attempt = {
      layer: 'effect',
      subjects: () => [{ layer: 'file', operation: 'mode', path: `${cwd}/.git/${path}`, isTimesOnly: true, ...more }],
      process: { file: () => '/usr/bin/git' },
      host: { profile: hostProfile(host), role, sessionLeader: () => ({ file: '/usr/bin/git', argv }) },
    };
    const places = { locate: async () => new Map() };
    const releases = { state: { holds: new Map() }, now };
    return (await decide({ attempt, holds: bound, releases, places, world })).refusal;
  };
  expect(await refusal({})).toBeUndefined();
  for (const other of [
    { isTimesOnly: false },
    { path: 'config' },
    { role: 'command' },
    { argv: ['git', 'status'] },
    { host: 'claude', argv: ['git', '--no-optional-locks', 'status'] },
  ])
    expect(await refusal(other), JSON.stringify(other)).toBe('held');
});
