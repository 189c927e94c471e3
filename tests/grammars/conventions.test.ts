// What the engine makes of words that a grammar's table lacks, and of a process that a number names.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { readUserGrammar } from '../../policy/grammar/user-grammar.ts';
import { createProject } from '../policy/project.ts';

const nineOptions = [...'abcdefghi'].map((name) => `--new-${name} ${name}`).join(' ');

test('an unknown option is doubt about the word after it, and costs other commands nothing', () => {
  const { hold } = createProject();
  const lines = {
    unknownFact: ['helm --new x uninstall web', 'helm -Z x --new y uninstall web'],
    held: ['helm --new uninstall web', 'helm --new=x uninstall web'],
    doubt: [`helm ${nineOptions} uninstall web`],
    clear: [
      'helm --new x status web',
      'helm --debug status uninstall web',
      'helm uninstall --new api',
      `helm status ${nineOptions} web`,
    ],
  };
  expect(hold('helm uninstall web').misjudged(lines)).toEqual([]);
});

test.each([
  ['docker plugin set p --yes -m first --timeout 5', { held: ['docker plugin set p'], clear: ['docker plugin set q'] }],
  ['cargo publish --no-verify', { held: ['cargo publish --no-verify -q'], clear: ['cargo publish'] }],
  ['kubectl delete pod web --insecure-skip-tls-verify', { held: ['kubectl delete pod web'] }],
  ['make deploy -k', { held: ['make deploy'] }],
  [
    'docker swarm join --advertise-addr eth0',
    {
      held: ['docker swarm join --advertise-addr=eth0'],
      unknownFact: ['docker swarm join'],
      clear: ['docker swarm join --advertise-addr=eth1', 'docker swarm join --advertise-addr eth0 --dry-run'],
    },
  ],
])('holding `%s`', (name, lines) => {
  expect(createProject().hold(name).misjudged(lines)).toEqual([]);
});

test("a user's examples come before the conventions", () => {
  const examples = [{ hold: 'acme ship --force', matches: ['acme ship'], differs: ['acme --new x ship'] }];
  const text = JSON.stringify({ version: 1, name: 'acme', programs: ['acme'], commands: { ship: {} }, examples });
  expect(readUserGrammar(text, 'acme.json').name).toBe('acme');
});

test.runIf(process.platform === 'linux')('a process is the same one by number and by name', async () => {
  const [first, second] = [spawn('sleep', ['600']), spawn('sleep', ['601'])];
  onTestFinished(() => {
    for (const child of [first, second]) child.kill();
  });
  await Promise.all([once(first, 'spawn'), once(second, 'spawn')]);
  const { hold } = createProject();
  const byName = { held: [`kill -9 ${first.pid}`], clear: [`kill ${second.pid}`, 'sleep 1 & kill $!'] };
  expect(hold('pkill -f "sleep 600"').misjudged(byName)).toEqual([]);
  const byNumber = { held: ['killall sleep', 'pkill sleep'], clear: [`kill ${second.pid}`, 'killall vite'] };
  expect(hold(`/bin/kill ${first.pid}`).misjudged(byNumber)).toEqual([]);
});
