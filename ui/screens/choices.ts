// What a person can do about an item, and the request that does it.
import type { Client } from '../../client/connection.ts';
import type { InboxAction, InboxItem } from '../../client/views.ts';

export const OVERRIDE_WORD = 'OVERRIDE';

export interface Choice {
  key: string;
  label: string;
  action: InboxAction;
  /** An answer's text, or the typed word. A choice that needs one and has none must ask for it. */
  text?: string;
}

const KEYS: Record<InboxAction, [key: string, label: string]> = {
  answer: ['a', 'answer'],
  once: ['o', 'release once'],
  release: ['r', 'release'],
  uphold: ['u', 'uphold'],
  resume: ['c', 'resume'],
  unlock: ['l', 'unlock'],
  override: ['v', 'override'],
  stop: ['s', 'stop'],
};

const DONE: Record<InboxAction, string> = {
  answer: 'Answered.',
  once: 'Released for one action.',
  release: 'Released.',
  uphold: 'Upheld.',
  resume: 'Resumed.',
  unlock: 'Unlocked.',
  override: 'Overridden, and recorded.',
  stop: 'Stopped.',
};

/** The agent's own options, by number. */
export function optionsOf({ move, actions }: InboxItem): Choice[] {
  if (!actions.includes('answer')) return [];
  return (move?.options ?? []).map((text, index) => {
    return { key: String(index + 1), label: `option ${index + 1}`, action: 'answer', text };
  });
}

/** Everything else. A flag takes no free text. */
export function actionsOf({ move, actions }: InboxItem): Choice[] {
  const isFlag = move?.kind === 'flag';
  return actions
    .filter((action) => !(isFlag && action === 'answer'))
    .map((action) => {
      const [key, label] = KEYS[action];
      return { key, label: isFlag && action === 'resume' ? 'continue and record an override' : label, action };
    });
}

export function needsText({ action, text }: Choice): boolean {
  return (action === 'answer' || action === 'override') && text === undefined;
}

/** Returns what to tell the person. */
export async function carryOut(daemon: Pick<Client, 'request'>, item: InboxItem, choice: Choice): Promise<string> {
  const target = { cwd: item.project, id: item.id };
  const { action, text = '' } = choice;
  if (action === 'once' || action === 'release') {
    const { warnings } = await daemon.request('release', { ...target, once: action === 'once' });
    return [DONE[action], ...warnings].join(' ');
  }
  if (action === 'answer') await daemon.request('answer', { ...target, text });
  else if (action === 'override') await daemon.request('override', { ...target, word: text });
  else await daemon.request(action, target);
  return DONE[action];
}
