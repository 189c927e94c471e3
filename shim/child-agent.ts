import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { errorCode, Failure, messageOf } from '../platform/failure.ts';
import type { Agent, Program } from './agent.ts';
import type { Stdio } from './descriptors.ts';
import { NOT_EXECUTABLE } from './require-program.ts';

function cannotStart(path: string, error: unknown): { code: number; failure: string } {
  const causes: Record<string, string> = {
    ENOENT: 'the interpreter that it names is missing',
    EPERM: 'it was refused',
  };
  const code = errorCode(error) ?? messageOf(error);
  return { code: NOT_EXECUTABLE, failure: `cannot run ${path}: ${causes[code] ?? code}` };
}

/**
 * Node cannot tell a signal for this process from one for its group, which the agent has had already.
 * An idle `cat` in the group can: it either dies of the signal or echoes a byte.
 */
class GroupSignalProbe {
  private cat = GroupSignalProbe.summon();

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
    if (isGone() && cat === this.cat) this.cat = GroupSignalProbe.summon();
    return cat.signalCode !== null && constants.signals[cat.signalCode] === signal;
  }

  async dismiss(): Promise<void> {
    if (this.cat.kill('SIGKILL')) await new Promise((resolve) => this.cat.once('exit', resolve));
  }
}

/** An agent that is a direct child in the shim's process group, with no gate in between. */
export function spawnChild({ path, argv, cwd, env }: Program, stdio: Stdio): Agent {
  let child: ChildProcess;
  try {
    child = spawn(path, argv.slice(1), { argv0: argv[0], cwd, env, stdio });
  } catch (error) {
    // Node throws some of exec's errors and emits the others.
    const { failure, code } = cannotStart(path, error);
    throw new Failure(failure, code);
  }
  const probe = new GroupSignalProbe();
  return {
    pid: child.pid,
    pipes: child.stdio,
    started: new Promise((resolve) => child.once('spawn', resolve)),
    ended: new Promise((resolve) => {
      child.on('error', (error) => child.pid === undefined && resolve(cannotStart(path, error)));
      child.on('exit', (code, signal) => resolve(signal ? { signal: constants.signals[signal] } : { code: code ?? 0 }));
    }),
    signal: (signal) => void probe.saw(signal).then((hadIt) => hadIt || child.kill(signal)),
    continue: () => child.kill('SIGCONT'),
    end: () => child.kill('SIGKILL'),
    dismiss: () => probe.dismiss(),
  };
}
