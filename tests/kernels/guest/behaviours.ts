// What else depends on the kernel. Each test is given a new place.
import assert from 'node:assert/strict';
import { release } from 'node:os';
import { readProcess } from '../../../platform/processes.ts';
import { until } from './place.ts';

const WRITER = 'exec 3>> ../written; echo $$ >> ../writers; while :; do echo x >&3; sleep 0.05; done';
const lives = (pid) => !['Z', undefined].includes(readProcess(pid)?.state);
const json = async (place, command) => JSON.parse((await place.sh(`agency-hold ${command} --json`)).stdout);
const lines = (text) => text.split('\n').slice(0, -1);

export const WITH_GATE = {
  async 'a pause kills detached commands, freezes the agent, and a person resumes it'(place) {
    await place.sh(`echo '${WRITER}' > ../writer.sh`);
    const agent = await place.startAgent();
    await agent.do('setsid bash ../writer.sh &> /dev/null & ( (env -i bash ../writer.sh &> /dev/null &) & )');
    await until(() => lines(place.read('../writers')).length === 2);
    const pausing = agent.do('agency-hold pause "let me think"');
    await until(async () => (await json(place, 'status')).waiting[0]?.move.report);
    const written = place.read('../written');
    assert.deepEqual(lines(place.read('../writers')).map(Number).filter(lives), []);
    assert.equal(readProcess(agent.pid).state, 'T');
    assert.deepEqual((await json(place, 'status')).waiting[0].move.report.running, []);
    await place.sh('agency-hold resume');
    assert.match((await pausing).output, /resumed/);
    assert.deepEqual(await agent.do('echo again'), { code: 0, output: 'again\n' });
    assert.equal(place.read('../written'), written);
  },

  async 'a new hold kills the command that has its file open, and only a person releases it'(place) {
    const agent = await place.startAgent();
    await agent.do(`setsid bash -c '${WRITER.replace('../written', 'log')}' &> /dev/null &`);
    await until(() => place.read('../writers'));
    await place.sh('agency-hold hold --path log');
    assert(!lives(Number(place.read('../writers'))));
    assert.notEqual((await agent.do('agency-hold release')).code, 0);
    await agent.do('rm log');
    assert.notEqual(place.read('log'), '');
    await place.sh('agency-hold release');
    assert.equal((await agent.do('rm log')).code, 0);
  },

  async 'a refused line exits 126, and the supervisors cannot be killed'(place) {
    await place.sh('agency-hold hold "git push"');
    const agent = await place.startAgent();
    const { code, output } = await agent.do('git push');
    assert.deepEqual([code, /not permitted/.test(output)], [126, false]);
    assert.notEqual((await agent.do(`kill -9 ${readProcess(agent.pid).ppid}`)).code, 0);
    assert.equal((await agent.do('true')).code, 0);
  },

  async 'O_EMPTYPATH does not reopen a held file for writing'(place) {
    const reopen = `python3 -ISc 'import os; os.write(os.open("", os.O_WRONLY | 1 << 26, dir_fd=os.open("kept", 0)), b"lost")'`;
    await place.sh(`echo kept > kept; ${reopen}`);
    const [major, minor] = release().split('.').map(Number);
    assert.equal(place.read('kept'), major > 7 || (major === 7 && minor >= 2) ? 'lost\n' : 'kept\n');
    await place.sh('echo kept > kept; agency-hold hold --path kept');
    const { stderr } = await place.sh(`agency-hold run -- ${reopen}`);
    assert.equal(place.read('kept'), 'kept\n');
    assert.match(stderr, /because it is held/);
  },

  async 'doctor finds nothing that fails'(place) {
    const { checks } = await json(place, 'doctor');
    assert.deepEqual(
      checks.filter(({ status }) => status === 'failed'),
      [],
    );
  },
};

export const withoutGate = (fix) => ({
  async 'the launch and doctor name the fix, and the agent does not start'(place) {
    const { code, stderr } = await place.sh('agency-hold run -- cp NOTES.md copy');
    assert.deepEqual([code, place.read('copy')], [77, '']);
    assert.match(stderr, fix);
    const filter = (await json(place, 'doctor')).checks.find(({ name }) => name === 'filter');
    assert.equal(filter.status, 'failed');
    assert.match(`${filter.detail} ${filter.fix}`, fix);
  },

  async 'text mode holds a push'(place) {
    await place.sh('agency-hold hold "git push"');
    const { stderr } = await place.sh('agency-hold run --enforce text -- make release');
    assert.match(stderr, /agency-hold: .*held/);
    assert.equal((await place.sh('git -C ../remote.git rev-parse main')).stdout, place.read('../seen/first'));
  },
});
