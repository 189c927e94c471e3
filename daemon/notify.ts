import { type ChildProcess, spawn } from 'node:child_process';
import { homedir } from 'node:os';
import type { LogEntry } from '../client/views.ts';
import type { JournalRecord } from '../model/records.ts';
import type { State } from '../model/state.ts';
import { whoIs, whoMoved, whoName } from '../model/who.ts';
import { messageOf } from '../platform/failure.ts';
import { plainJson } from '../platform/plain-text.ts';
import { maskAll } from '../platform/pure/secrets/mask.ts';
import { orElse } from '../platform/system/facts.ts';
import type { Ledger } from './journal/ledger.ts';
import { readSettings } from './settings.ts';
import { logEntry } from './words/log.ts';
import { brief } from './words/phrases.ts';

const PATIENCE_S = 10;
const LONGEST_QUEUE = 1000;
const BOOKKEEPING: ReadonlySet<string> = new Set([
  'start',
  'check-in',
  'attempt',
  'delivered',
  'self-mentioned',
  'hub-share',
]);

/** The command starts at the first line of its input, which is sent once its watchdog runs. */
const RUN_WHEN_TOLD = 'read -r _ && exec /bin/sh -c "$1"';
const WATCHDOG = `PATH=$PATH:/bin:/usr/bin; sleep ${PATIENCE_S} && kill -s KILL -- "-$1"`;

/** Whether the process group has a member. */
function signalGroup(leader: number | undefined, signal: NodeJS.Signals | 0): boolean {
  return leader !== undefined && orElse(false, () => process.kill(-leader, signal));
}

/** Resolves with what went wrong, if anything did. The time limit is kept by a process that can outlive the daemon. */
function deliver(command: string, event: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const start = (script: string, argument: string, stdin: 'pipe' | 'ignore'): ChildProcess =>
      spawn('/bin/sh', ['-c', script, 'sh', argument], {
        cwd: homedir(),
        stdio: [stdin, 'ignore', 'ignore'],
        detached: true,
      }).on('error', (error) => resolve(error.message));
    const child = start(RUN_WHEN_TOLD, command, 'pipe');
    if (child.pid === undefined) return;
    const watchdog = start(WATCHDOG, String(child.pid), 'ignore');
    child.on('exit', (code, signal) => {
      // What the command left in the background has the same time limit.
      if (!signalGroup(child.pid, 0) && watchdog.exitCode === null) signalGroup(watchdog.pid, 'SIGKILL');
      if (signal) resolve(signal === 'SIGKILL' ? `it took over ${PATIENCE_S} s` : `it died of ${signal}`);
      else resolve(code === 0 ? undefined : `it exited with ${code}`);
    });
    child.stdin?.on('error', () => {}).end(watchdog.pid === undefined ? '' : `\n${event}\n`);
  });
}

/** A notice is read apart from the log, so it names the agent that it is about. */
function eventOf(state: State, record: JournalRecord): LogEntry {
  const entry = logEntry(state, record);
  const instance = entry.instance === undefined ? undefined : state.instances.get(entry.instance);
  if (!instance) return entry;
  const move = state.moves.get(record.id);
  const who = move ? whoMoved(state, move) : whoIs(instance, 'worktree' in record ? record : undefined);
  return { ...entry, who, summary: `${entry.summary}; from ${brief(whoName(who), 1000)}` };
}

/** Hands each event to the person's command, in order. Nothing waits for it. */
export function startNotifying(home: string, ledger: Ledger): void {
  const queue: JournalRecord[] = [];

  async function drain(): Promise<void> {
    for (let record = queue[0]; record; queue.shift(), record = queue[0]) {
      try {
        const { notify } = readSettings(home);
        const trouble = notify && (await deliver(notify, plainJson(maskAll(eventOf(ledger.state, record)))));
        if (trouble) ledger.fault(`the notify command failed: ${trouble}; correct it with \`agency-hold config\``);
      } catch (error) {
        ledger.fault(`no notice was sent: ${messageOf(error)}`);
      }
    }
  }

  ledger.subscribe((record) => {
    if (BOOKKEEPING.has(record.kind) || (record.kind === 'refusal' && queue.length >= LONGEST_QUEUE)) return;
    if (queue.push(record) === 1) setImmediate(drain);
  });
}
