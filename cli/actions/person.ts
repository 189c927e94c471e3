import { ask } from '../../client/connection.ts';
import type { Params } from '../../client/protocol.ts';
import type { MoveView } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { type JsonOption, type Line, print, printAs } from '../output.ts';
import { holdOutcome } from '../render/holds.ts';
import { moveTitle, processField } from '../render/moves.ts';
import { count, field, prose, shortId } from '../render/words.ts';
import { parseDuration } from '../times.ts';
import { idAndText, joined } from './id-or-text.ts';
import { target, tell, withDaemon } from './session.ts';

/** Repeats the person's words, which shows how an argument was read. */
function resolved(move: MoveView, outcome: string): Line[] {
  return [`${moveTitle(move)} is ${outcome}.`, ...prose('you said', move.resolution?.text)];
}

export async function release(id: string | undefined, options: { once?: boolean; for?: string }): Promise<void> {
  const forMs = options.for === undefined ? undefined : parseDuration('--for', options.for);
  if (forMs === 0) throw new Failure('--for needs some time; give a duration such as 10m', EXIT.usage);
  const { holds, warnings } = await ask('release', { ...target(id), once: options.once, forMs });
  await print(holds.map(holdOutcome));
  for (const warning of warnings) await tell(warning);
}

export function uphold(words: string[]): Promise<void> {
  return withDaemon(async (client) => {
    const { id, text } = await idAndText(client, words);
    const { move, holds } = await client.request('uphold', { ...target(id), text });
    await print([
      ...(move ? [`${moveTitle(move)} is upheld.`] : []),
      ...holds.map(holdOutcome),
      ...prose('you said', text),
    ]);
  });
}

export function answer(words: string[]): Promise<void> {
  return withDaemon(async (client) => {
    const { id, text = '' } = await idAndText(client, words, true);
    if (text.trim() === '' && !(await client.request('contact', {})).instance) {
      throw new Failure(`the answer is missing; use \`agency-hold answer ${id || '[ID]'} TEXT\``, EXIT.usage);
    }
    await print(resolved((await client.request('answer', { ...target(id), text })).move, 'answered'));
  });
}

export function resume(words: string[]): Promise<void> {
  return withDaemon(async (client) => {
    const { id, text } = await idAndText(client, words);
    await print(resolved((await client.request('resume', { ...target(id), text })).move, 'over, and work goes on'));
  });
}

export async function unlock(id: string | undefined): Promise<void> {
  await print(resolved((await ask('unlock', target(id))).move, 'lifted, and its task is unlocked'));
}

export async function stop(id: string | undefined): Promise<void> {
  const { instances } = await ask('stop', target(id));
  const lines = instances.flatMap((instance) => [
    `Instance ${shortId(instance.id)} is stopped.`,
    ...processField('ended too', instance.leftovers),
  ]);
  await print(lines.length > 0 ? lines : ['Stopped. No instance was still running.']);
}

export async function prune(options: JsonOption & { olderThan: string; dryRun?: boolean }): Promise<void> {
  const { dryRun } = options;
  const pruned = await ask('prune', { olderThanMs: parseDuration('--older-than', options.olderThan), dryRun });
  await printAs(options, pruned, ({ instances, bytes }) => {
    if (instances.length === 0) return [`Nothing to prune that is older than ${plainLine(options.olderThan)}.`];
    const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
    const what = `the transcripts and command lists of ${count(instances.length, 'instance')} (${size})`;
    return [`${dryRun ? 'Would delete' : 'Deleted'} ${what}:`, `  ${instances.map(shortId).join(' ')}`];
  });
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

export async function config(words: string[], options: JsonOption & { unset?: string }): Promise<void> {
  await printAs(options, await ask('settings', settingChange(words, options.unset)), ({ notify, transcripts }) => [
    'Settings',
    ...field('notify', notify ?? '(none)'),
    ...field('transcripts', transcripts ? 'on (they are not masked)' : 'off'),
  ]);
}
