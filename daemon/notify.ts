import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { messageOf } from '../platform/failure.ts';
import { plainJson } from '../platform/plain-text.ts';
import type { JournalRecord } from '../policy/state/records.ts';
import type { Ledger } from './journal/ledger.ts';
import { readSettings } from './settings.ts';
import { logEntry } from './words/log.ts';

const PATIENCE_MS = 10_000;
const LONGEST_QUEUE = 1000;
const BOOKKEEPING: ReadonlySet<string> = new Set(['start', 'check-in', 'delivered', 'self-mentioned']);

/** Resolves with what went wrong, if anything did. */
function deliver(command: string, event: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = spawn('/bin/sh', ['-c', command], {
      cwd: homedir(),
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    const timer = setTimeout(() => child.pid && process.kill(-child.pid, 'SIGKILL'), PATIENCE_MS);
    const done = (trouble: string | undefined): void => {
      clearTimeout(timer);
      resolve(trouble);
    };
    child.on('error', (error) => done(error.message));
    child.on('exit', (code, signal) => {
      if (signal) done(signal === 'SIGKILL' ? `it took over ${PATIENCE_MS / 1000} s` : `it died of ${signal}`);
      else done(code === 0 ? undefined : `it exited with ${code}`);
    });
    child.stdin?.on('error', () => {}).end(`${event}\n`);
  });
}

/** Hands each event to the person's command, in order. Nothing waits for it. */
export function startNotifying(home: string, ledger: Ledger): void {
  const queue: JournalRecord[] = [];

  async function drain(): Promise<void> {
    for (let record = queue[0]; record; queue.shift(), record = queue[0]) {
      try {
        const { notify } = readSettings(home);
        const trouble = notify && (await deliver(notify, plainJson(logEntry(ledger.state, record))));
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
