// The library's `run`. The caller keeps its signals, its streams and its exit.

import type { StdioOptions } from 'node:child_process';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { type ClientOptions, connect } from '../client/api.ts';
import { callerContext, isDisconnection } from '../client/connection.ts';
import type { LogEntry } from '../client/views.ts';
import type { EmbeddedEnd } from '../hosts/embedded.ts';
import { EXIT, Failure, messageOf } from '../platform/failure.ts';
import { signalName } from '../platform/signal-name.ts';
import type { Agent, Ending } from './agent.ts';
import { spawnChild } from './child-agent.ts';
import type { Stdio } from './descriptors.ts';
import type { Finished, Launcher, LaunchOptions, ReadyInstance } from './launch.ts';
import { abandon, launchInstance, outcomeOf } from './launch.ts';

export interface SuperviseOptions extends ClientOptions, LaunchOptions {
  /** As in `child_process.spawn`, where the default is `pipe`, but without `ipc`. */
  stdio?: StdioOptions;
}

export type RunResult = EmbeddedEnd;

export interface Supervised {
  id: string;
  /** The instance's journal records from its launch to its end, as `log --json` prints them. None is missed by a late reader. */
  events: AsyncIterable<LogEntry>;
  /** Never rejects. */
  done: Promise<RunResult>;
  /** Ends the agent and all below it, and resolves as `done` does. */
  stop(): Promise<RunResult>;
  /** Where a hold is not enforced in this run, and the like. */
  warnings: string[];
  stdin: Writable | null;
  stdout: Readable | null;
  stderr: Readable | null;
}

const STANDARD_STREAMS = 3;
const STOP_PATIENCE_MS = 2000;

function stdioOf(given: StdioOptions = 'pipe'): Stdio {
  const slots = typeof given === 'string' ? Array.from({ length: STANDARD_STREAMS }, () => given) : given;
  if (slots.includes('ipc')) throw new Failure("stdio cannot have 'ipc'; use a 'pipe' instead", EXIT.usage);
  return Array.from(
    { length: Math.max(slots.length, STANDARD_STREAMS) },
    (_, fd) => slots[fd] ?? (fd < STANDARD_STREAMS ? 'pipe' : 'ignore'),
  );
}

function resultOf(ending: Ending, finished?: Finished): RunResult {
  const { code = 0, signal } = finished ? outcomeOf(ending, finished) : ending;
  const unrecorded = finished && 'error' in finished ? `the end is not recorded: ${finished.error}` : undefined;
  return {
    exitCode: signal === undefined ? code : 128 + signal,
    signal: signal === undefined ? undefined : signalName(signal),
    endedBy: finished && 'instance' in finished ? finished.instance.endedBy : undefined,
    problem: ending.failure ?? ending.fault ?? unrecorded,
  };
}

/** Follows the journal through any restart of the daemon, and reads it once more after `done`. */
async function* eventsOf(home: string, id: string, since: string, done: Promise<unknown>): AsyncGenerator<LogEntry> {
  let seq = 0;
  let isOver = false;
  void done.then(() => {
    isOver = true;
  });
  for (let follow = true; follow; ) {
    const client = await connect({ cwd: '/', env: { AGENCY_HOLD_HOME: home } });
    follow = !isOver;
    if (follow) void done.then(() => client.close());
    try {
      for await (const batch of client.log({ all: true, instance: id, follow })) {
        for (const entry of batch) {
          if (entry.seq <= seq || entry.at < since) continue;
          seq = entry.seq;
          yield entry;
          if (entry.kind === 'end') return;
        }
      }
    } catch (error) {
      if (!follow || !isDisconnection(error)) throw error;
    } finally {
      client.close();
    }
  }
}

/**
 * Starts a program as a new instance, and resolves once it is admitted. Inside an instance it joins that one.
 * Rejects as `run` would fail: a held command, a locked task, a missing program.
 */
export async function supervise(argv: string[], options: SuperviseOptions = {}): Promise<Supervised> {
  return (await startInstance(argv, options)).supervised;
}

/** What `supervise` does. It also gives the parts, for embed.ts. `own` is absent when the caller's instance was joined. */
export async function startInstance(
  argv: string[],
  options: SuperviseOptions,
  launcher?: Launcher,
): Promise<{ supervised: Supervised; agent: Agent; own?: ReadyInstance }> {
  const stdio = stdioOf(options.stdio);
  const calledAt = new Date().toISOString();
  const instance = await launchInstance(argv, callerContext(options), options, launcher);
  const own = 'joined' in instance ? undefined : instance;
  const view = 'joined' in instance ? instance.joined : instance.launch.instance;
  let agent: Agent;
  try {
    agent = own ? own.backend.start(own.program, own.plan, stdio) : spawnChild(instance.program, stdio);
  } catch (error) {
    if (own) await abandon(own, error);
    throw error;
  }
  let isRunning = true;
  const done = agent.ended.then(async (ending) => {
    isRunning = false;
    const [finished] = await Promise.all([own?.finish(ending), agent.dismiss()]);
    return resultOf(ending, finished);
  });
  const stop = async (): Promise<RunResult> => {
    if (!isRunning) return done;
    // Through the daemon, so that the journal says who ended it.
    await own?.plan.link.request('stop', { cwd: view.cwd, id: view.id }, STOP_PATIENCE_MS).catch(messageOf);
    agent.end();
    return done;
  };
  const [stdin = null, output, errors] = agent.pipes ?? [];
  // Node drops what is unread when a child exits, which may be before the caller has these.
  const [stdout = null, stderr = null] = [output, errors].map((pipe) => pipe?.pipe(new PassThrough()));
  const events = { [Symbol.asyncIterator]: () => eventsOf(instance.home, view.id, own ? '' : calledAt, done) };
  const supervised = { id: view.id, events, done, stop, warnings: own?.warnings ?? [], stdin, stdout, stderr };
  return { supervised, agent, own };
}
