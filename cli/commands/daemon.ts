// The daemon and its settings.

import type { Command } from 'commander';
import { ask } from '../../client/connection.ts';
import { locate } from '../../client/locate.ts';
import type { Params } from '../../client/protocol.ts';
import { askIfRunning, endHungDaemon, endsInTime } from '../../client/stop-daemon.ts';
import { EXIT, Failure, isFailure } from '../../platform/failure.ts';
import { count } from '../../platform/pure/text.ts';
import { daemonLine } from '../../ui/instances.ts';
import type { JsonOption } from '../../ui/output.ts';
import { print, printAs, tell } from '../../ui/output.ts';
import { field } from '../../ui/words.ts';
import { joined } from '../id-or-text.ts';
import { JSON_FLAG } from '../options.ts';

const NOT_RUNNING = 'The daemon is not running.';

async function start(): Promise<void> {
  await print([daemonLine(await ask('ping', {}))]);
}

async function status(options: JsonOption): Promise<void> {
  const facts = await askIfRunning(locate().home, 'ping', {});
  if (!facts) process.exitCode = EXIT.failed;
  await printAs(options, { running: facts !== undefined, ...facts }, () => [facts ? daemonLine(facts) : NOT_RUNNING]);
}

async function stop(): Promise<void> {
  const { home, instance } = locate();
  let trouble: unknown;
  const reply = await askIfRunning(home, 'shutdown', {}).catch((error: unknown) => {
    if (instance || (isFailure(error) && error.exit === EXIT.refused)) throw error;
    trouble = error;
  });
  if (reply && (await endsInTime(reply.pid))) {
    await print([`The daemon (pid ${reply.pid}) is stopped.`]);
    const supervised = count(reply.instances, 'running instance');
    if (reply.instances > 0) await tell(`holds stay in force, and ${supervised} will start it again`);
    return;
  }
  if (instance) throw new Failure('only a person can stop the daemon; ask one', EXIT.refused);
  if (await endHungDaemon(home)) return print(['The daemon did not answer, and was killed. Holds stay in force.']);
  if (trouble) throw trouble;
  if (reply) throw new Failure(`the daemon (pid ${reply.pid}) is still stopping; run this again in a moment`);
  await print([NOT_RUNNING]);
}

function settingChange([name, ...words]: string[], unset: string | undefined): Params<'settings'> {
  const value = joined(words);
  if (unset === 'notify' && name === undefined) return { notify: null };
  if (unset === undefined) {
    if (value === undefined && [undefined, 'notify', 'transcripts'].includes(name)) return {};
    if (name === 'notify' && value?.trim()) return { notify: value };
    if (name === 'transcripts' && (value === 'on' || value === 'off')) return { transcripts: value === 'on' };
  }
  const given = [...(unset === undefined ? [] : ['--unset', unset]), name, value].filter(Boolean).join(' ');
  const fix = 'use `notify COMMAND`, `--unset notify` or `transcripts on|off`';
  throw new Failure(`config cannot use '${given}'; ${fix}`, EXIT.usage);
}

async function config(words: string[], options: JsonOption & { unset?: string }): Promise<void> {
  await printAs(options, await ask('settings', settingChange(words, options.unset)), ({ notify, transcripts }) => [
    'Settings',
    ...field('notify', notify ?? '(none)'),
    ...field('transcripts', transcripts ? 'on' : 'off'),
  ]);
}

export function declare(program: Command): void {
  program
    .command('config')
    .summary('Show or change the settings')
    .description(
      'Show or change the settings. `notify` is a shell command, in quotes, that gets each event as JSON on stdin. ' +
        '`transcripts` says whether terminal sessions are recorded, with secrets masked.',
    )
    .usage('[notify <command> | --unset notify | transcripts on|off]')
    .argument('[setting...]')
    .addOption(program.createOption('--unset <setting>', 'Remove a setting').choices(['notify']))
    .option(...JSON_FLAG)
    .action(config);
  const group = program.command('daemon').description('Start, stop or ask about the daemon, which starts on demand');
  group.command('start').description('Start the daemon, unless it is running').action(start);
  group.command('stop').description('Stop the daemon, even if it hangs; holds stay in force').action(stop);
  group
    .command('status')
    .description('Say whether the daemon is running; exit 1 if not')
    .option(...JSON_FLAG)
    .action(status);
}
