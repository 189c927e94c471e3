import { expect, test } from 'vitest';
import { hostProfile } from '../../hosts/profiles.ts';
import { Roles } from '../../policy/callers/roles.ts';

const HOST = 10;

function watch(host) {
  const roles = new Roles(hostProfile(host));
  roles.setAgent({ pid: HOST, start: 1 }, HOST);
  return (pid, sid, parentSid, ...argv) =>
    roles.classify({ caller: { pid, start: 1, ppid: parentSid, sid, parentSid }, cwd: '/', path: argv[0], argv });
}

test("Codex's helper tells a command from a hook, and the line is listed once", () => {
  const exec = watch('codex');
  expect(exec(20, 20, HOST, 'bash', '-c', 'make')).toMatchObject({ role: 'service', housekeeping: false });
  expect(exec(30, HOST, HOST, '/proc/self/exe', '--codex-run-as-process-setup')).toMatchObject({ housekeeping: true });
  expect(exec(30, 30, HOST, 'bash', '-c', "__CODEX_SNAPSHOT=\nexec 'bash' -c 'make'")).toMatchObject({ text: 'make' });
  expect(exec(30, 30, HOST, 'bash', '-c', 'make')).toMatchObject({ role: 'command', wrapper: true });
  expect(exec(31, 30, 30, 'bash', '-c', 'make')).toMatchObject({ wrapper: false, housekeeping: false });
});

test("what a command runs is judged, however much it looks like the host's own", () => {
  const exec = watch('claude');
  const wrapped = (text) => ['/bin/bash', '-c', `true && eval '${text}' && pwd -P >| /cwd`];
  expect(exec(20, 20, HOST, ...wrapped('make'))).toMatchObject({ role: 'command', text: 'make' });
  expect(exec(22, 21, 21, ...wrapped('make'))).toMatchObject({ role: 'command', housekeeping: true });
  for (const argv of [wrapped('git push'), ['git', '--no-optional-locks', 'status'], ['bwrap', 'git', 'push']]) {
    expect(exec(23, 20, 20, ...argv)).toMatchObject({ role: 'command', housekeeping: false });
  }
});

test("what opencode 2's own server starts is a command, and a command that starts a server stays one", () => {
  const exec = watch('opencode');
  const server = ['/bin/opencode', 'serve', '--stdio'];
  expect(exec(20, 20, HOST, ...server)).toMatchObject({ role: 'host', housekeeping: true });
  expect(exec(30, 30, 20, 'bash', '-c', 'make')).toMatchObject({ role: 'command', text: 'make' });
  expect(exec(40, 40, 30, ...server)).toMatchObject({ role: 'command', housekeeping: false });
});

test("an MCP server's git is not opencode's housekeeping", () => {
  const exec = watch('opencode');
  expect(exec(20, 20, HOST, 'git', 'init').housekeeping).toBe(true);
  for (const verb of ['init', 'log']) expect(exec(30, HOST, HOST, 'git', verb).housekeeping).toBe(false);
});
