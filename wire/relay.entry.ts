// The relay of one instance. Its arguments are the state folder and the instance's id. Its input has the instance's
// authority, as one line of JSON, and ends when the instance has.
import { setTimeout as sleep } from 'node:timers/promises';
import { byLines } from '../platform/lines.ts';
import { Passages } from './passages.ts';
import { Tls } from './tls/index.ts';
import { Verdicts } from './verdicts.ts';

/** What a client sent just before it ended may still be on its way. */
const DRAIN_PATIENCE_MS = 2000;

const [home, instance] = process.argv.slice(2);
let passages: Passages | undefined;

function start(line: string): void {
  if (home === undefined || instance === undefined) process.exit(1);
  const verdicts = new Verdicts();
  passages = new Passages(verdicts, new Tls(JSON.parse(line)));
  void verdicts.keepConnected(home, instance, passages.answers);
}

function end(): void {
  void Promise.race([passages?.drained(), sleep(DRAIN_PATIENCE_MS)]).then(() => process.exit(0));
}

// Without a listener, this signal would open a debugger, and with it the authority's key, to any local user.
process.on('SIGUSR1', () => {});
// An exit removes the folder of the relay's socket.
process.on('SIGTERM', () => process.exit(1));
process.stdin.on('data', byLines(start)).on('error', end).on('end', end);
