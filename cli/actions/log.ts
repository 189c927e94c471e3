import { ask } from '../../client/connection.ts';
import type { CommandView, LogEntry } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainJson, plainLine } from '../../platform/plain-text.ts';
import { type JsonOption, type Line, print, printAs, write } from '../output.ts';
import { commandText } from '../render/instances.ts';
import { count, localTime, shortId } from '../render/words.ts';
import { parseMoment } from '../times.ts';
import { target, withDaemon } from './session.ts';

export interface LogOptions extends JsonOption {
  follow?: boolean;
  verify?: boolean;
  acceptDamage?: boolean;
  instance?: string;
  kind?: string[];
  since?: string;
  until?: string;
  all?: boolean;
  commands?: boolean;
  housekeeping?: boolean;
}

const KIND_WIDTH = 9;

function entryLine({ at, kind, summary, instance }: LogEntry): Line {
  const where = instance && !summary.includes(shortId(instance)) ? ` [instance ${shortId(instance)}]` : '';
  return [`${localTime(at)}  ${plainLine(kind).padEnd(KIND_WIDTH)} `, plainLine(summary) + where];
}

function commandLine(command: CommandView): Line {
  return [`${localTime(command.at)}  ${shortId(command.instance)}  `, commandText(command)];
}

function problemLines(problems: string[]): Line[] {
  return problems.map((problem) => ['  - ', plainLine(problem)]);
}

async function verify(options: JsonOption): Promise<void> {
  const result = await ask('verify', {});
  if (!result.ok) process.exitCode = EXIT.failed;
  await printAs(options, result, ({ ok, records, problems }) => [
    `The journal is ${ok ? 'intact' : 'damaged'}: ${count(records, 'record')} read.`,
    ...problemLines(problems),
  ]);
}

async function acceptDamage(options: JsonOption): Promise<void> {
  await printAs(options, await ask('acceptDamage', {}), ({ accepted }) =>
    accepted.length === 0
      ? ['The journal has no damage to accept.']
      : ['What is readable in the journal now counts as the state. Accepted:', ...problemLines(accepted)],
  );
}

function stream(options: LogOptions): Promise<void> {
  const { all, housekeeping, follow, since, until } = options;
  const { cwd, id: instance } = target(options.instance);
  const filter = {
    cwd,
    all,
    follow,
    instance,
    housekeeping,
    commands: options.commands || housekeeping,
    kinds: options.kind?.flatMap((kinds) => kinds.split(',')),
    since: since === undefined ? undefined : parseMoment('--since', since),
    until: until === undefined ? undefined : parseMoment('--until', until),
  };
  return withDaemon(async (client) => {
    let printed = Promise.resolve();
    const emit = <T>(records: T[], render: (record: T) => Line): void => {
      // A slow reader holds the daemon back, so that a long log never piles up here.
      client.socket.pause();
      printed = printed.then(async () => {
        if (options.json) await write(records.map((record) => `${plainJson(record)}\n`).join(''));
        else await print(records.map(render));
        client.socket.resume();
      });
    };
    client.onEvent = (event): void => {
      if (event.event === 'log') emit(event.entries, entryLine);
      if (event.event === 'commands') emit(event.commands, commandLine);
    };
    await client.request('log', filter);
    if (follow) await client.closed;
    await printed;
    if (follow)
      throw new Failure('the daemon stopped, so the log ends here; run the command again to follow a new one');
  });
}

export function log(options: LogOptions): Promise<void> {
  if (options.acceptDamage) return acceptDamage(options);
  return options.verify ? verify(options) : stream(options);
}
