// What a person can do about an item, and the request that does it.

import type { Client } from '../../client/connection.ts';
import type { InboxItem } from '../../client/views.ts';
import { actionLabel, takesOwnWords } from '../../model/choices.ts';
import { optionNamed } from '../../model/move-rules.ts';
import { ACTIONS, type ChoiceKind, holderNames } from '../../model/phrases.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { capital } from '../../platform/pure/text.ts';
import { readDuration } from '../times.ts';

export const OVERRIDE_WORD = 'OVERRIDE';

/** A hold is replaced by a command, never by a key. */
type Keyed = Exclude<ChoiceKind, 'replace'>;

export interface Choice {
  key: string;
  label: string;
  action: Keyed;
  /** An answer's text, a duration, or the typed word. A choice that needs one and has none must ask for it. */
  text?: string;
}

const KEYS: Record<Keyed, string> = {
  answer: 'a',
  once: 'o',
  lift: 't',
  release: 'r',
  uphold: 'u',
  resume: 'c',
  unlock: 'l',
  override: 'v',
  stop: 's',
};

const ABOUT_AN_ATTEMPT: Choice[] = [
  { key: 'y', label: 'let this attempt run', action: 'release' },
  { key: 'n', label: 'refuse it', action: 'uphold' },
];

const WANTED: Partial<Record<Keyed, string>> = {
  answer: 'a number or an answer',
  lift: 'how long, such as 10m or 2h',
  override: OVERRIDE_WORD,
};

/** The agent's own options, by number. */
export function optionsOf({ move, actions }: InboxItem): Choice[] {
  if (!actions.includes('answer')) return [];
  return (move?.options ?? []).map((text, index) => {
    return { key: String(index + 1), label: `option ${index + 1}`, action: 'answer', text };
  });
}

/** The option that a typed line names, as `agency-hold answer` would read it. */
export function typedOption(item: InboxItem, line: string): Choice | undefined {
  const number = optionNamed(item.move?.options ?? [], line);
  return number === undefined ? undefined : optionsOf(item)[number - 1];
}

/** The item's choices other than those options. */
export function actionsOf({ move, actions, ask }: InboxItem): Choice[] {
  if (ask) return ABOUT_AN_ATTEMPT;
  return actions
    .filter((action) => action !== 'answer' || takesOwnWords(move))
    .flatMap((action): Keyed[] => (action === 'release' ? ['lift', action] : [action]))
    .map((action) => ({ key: KEYS[action], label: actionLabel(action, move), action }));
}

/** What the person must still type for it, if anything. */
export function textWanted({ action, text }: Choice): string | undefined {
  return text === undefined ? WANTED[action] : undefined;
}

/** Returns what to tell the person. `terminalOf` is the instance in whose terminal they chose. */
export async function carryOut(
  daemon: Pick<Client, 'request'>,
  item: InboxItem,
  choice: Choice,
  terminalOf?: string,
): Promise<string> {
  const target = { cwd: item.project, id: item.id };
  const { action, text = '' } = choice;
  const ofAttempt = action === 'release' ? 'It goes on, and the hold stays.' : 'Refused.';
  const done = item.ask ? ofAttempt : `${capital(ACTIONS[action].done)}.`;
  if (action === 'once' || action === 'lift' || action === 'release') {
    const forMs = action === 'lift' ? readDuration(text) : undefined;
    if (action === 'lift' && !forMs) throw new Failure('That is no length of time; nothing was released.', EXIT.usage);
    const once = action === 'once';
    const { holds, warnings } = await daemon.request('release', {
      ...target,
      once,
      forMs,
      ...(once && { terminalOf }),
    });
    const passes = once ? holds.flatMap(({ ownPasses = [] }) => ownPasses) : [];
    return [done, ...(passes.length > 0 ? [`There is a pass for ${holderNames(passes)}.`] : []), ...warnings].join(' ');
  }
  if (action === 'override')
    return daemon.request('override', { ...target, word: text }).then(() => `${done} That is on record.`);
  const { warnings = [] } = await (action === 'answer'
    ? daemon.request(action, { ...target, text })
    : daemon.request(action, target));
  return [done, ...warnings].join(' ');
}
