import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { errorCode } from '../daemon/failure.ts';
import type { Agent, Ending, Program } from './agent.ts';
import type { Stdio } from './descriptors.ts';
import { NOT_EXECUTABLE, NOT_FOUND } from './find-program.ts';

function cannotStart(path: string, error: unknown): Ending {
  const isMissing = errorCode(error) === 'ENOENT';
  const cause = isMissing ? 'it or its interpreter is missing' : errorCode(error);
  return { code: isMissing ? NOT_FOUND : NOT_EXECUTABLE, failure: `cannot start ${path} (${cause}); check the file` };
}

/**
 * Node cannot tell a signal for this process from one for its group, which the agent has had already.
 * An idle `cat` in the group can: it either dies of the signal or echoes a byte.
 */
class Witness {
  private cat = Witness.summon();

  private static summon(): ChildProcess {
    const cat = spawn('/bin/cat', [], { stdio: ['pipe', 'pipe', 'ignore'], env: {} }).on('error', () => {});
    cat.stdin?.on('error', () => {});
    return cat;
  }

  async saw(signal: number): Promise<boolean> {
    const { cat } = this;
    const isGone = (): boolean => cat.exitCode !== null || cat.signalCode !== null;
    if (!isGone()) {
      await new Promise((resolve) => {
        cat.once('exit', resolve).stdout?.once('data', () => resolve(cat.off('exit', resolve)));
        cat.stdin?.write('?');
      });
    }
    if (isGone() && cat === this.cat) this.cat = Witness.summon();
    return cat.signalCode !== null && constants.signals[cat.signalCode] === signal;
  }

  async dismiss(): Promise<void> {
    if (this.cat.kill('SIGKILL')) await new Promise((resolve) => this.cat.once('exit', resolve));
  }
}

/** An agent that is a direct child in the shim's process group, with no gate in between. */
export function spawnChild({ path, argv, env }: Program, stdio: Stdio): Agent {
  const witness = new Witness();
  const child = spawn(path, argv.slice(1), { argv0: argv[0], env, stdio });
  return {
    pid: child.pid,
    started: new Promise((resolve) => child.once('spawn', resolve)),
    ended: new Promise((resolve) => {
      child.on('error', (error) => child.pid === undefined && resolve(cannotStart(path, error)));
      child.on('exit', (code, signal) => resolve(signal ? { signal: constants.signals[signal] } : { code: code ?? 0 }));
    }),
    signal: (signal) => void witness.saw(signal).then((hadIt) => hadIt || child.kill(signal)),
    continue: () => child.kill('SIGCONT'),
    end: () => child.kill('SIGKILL'),
    dismiss: () => witness.dismiss(),
  };
}
