// A hook call that the gate binary carries, as docs/gate-protocol.md defines it.

import { isWaiting, messageOf } from '../../platform/failure.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { judgeToolCall } from '../decisions/tool-calls.ts';
import type { Fleet } from '../instances/fleet.ts';
import { markDelivered, noticesFor } from '../requests/contact.ts';
import { faultMessage } from '../words/refusal.ts';

/** The reply: an exit code, then what to print, or `?` for a call that waits for a person and is to be sent again. */
export async function answerHook(fleet: Fleet, instance: string, host: string, payload: string): Promise<string> {
  try {
    const supervision = fleet.live.get(instance);
    if (!supervision) throw new Error('this instance has ended; start the agent again with `agency-hold run`');
    const call: unknown = JSON.parse(payload);
    const refusal = await judgeToolCall(supervision, host, call);
    if (refusal) return `2${maskSecrets(refusal)}\n`;
    const profile = fleet.hostProfile(host);
    // What a report prints is not shown to the model.
    const notices = profile?.readHookEvent(call).kind === 'call' ? noticesFor(supervision) : [];
    const context =
      notices.length > 0 && profile?.hookContext(notices.map(({ text }) => maskSecrets(text)).join('\n\n'));
    if (context) markDelivered(supervision, notices);
    return `0${context || ''}`;
  } catch (error) {
    if (isWaiting(error)) return '?';
    return `2${faultMessage(messageOf(error), { text: 'a tool call', what: 'tool' })}\n`;
  }
}
