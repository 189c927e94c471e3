// A host's own command, such as Pi's `/wellness override`, runs inside the instance. So it is only passed to the shim,
// which knows what the person typed and makes any request itself.
import type { KeyboardOutcome } from '../../client/protocol.ts';
import { isPersonal } from '../../model/move-rules.ts';
import { blockingMoves } from '../../model/standing.ts';
import { newId } from '../../platform/clock.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import type { Handlers } from './context.ts';
import { ownInstance } from './shim.ts';

const waiting = new Map<string, { instance: string; reply(outcome: KeyboardOutcome): void }>();

export const keyboardOps: Handlers<'askKeyboard' | 'keyboardOutcome' | 'newConversation'> = {
  async askKeyboard({ action }, call) {
    const supervision = call.agent();
    const id = newId();
    const { done, text, isUnasked } = await new Promise<KeyboardOutcome>((reply) => {
      waiting.set(id, { instance: supervision.instance.id, reply });
      call.onHangup(() => reply({ done: false, text: 'The caller has gone.' }));
      if (!supervision.tellShim({ event: 'keyboard', id, action }))
        reply({ done: false, text: "This run's terminal is not connected to the daemon just now; try again." });
    });
    waiting.delete(id);
    if (isUnasked) call.core.ledger.note({ kind: 'denied', ...supervision.where, request: `/wellness ${action}` });
    return { done, text };
  },

  keyboardOutcome({ id, ...outcome }, call) {
    const asked = waiting.get(id);
    if (asked && ownInstance(call, asked.instance)) asked.reply(outcome);
  },

  async newConversation({ instance: id }, call) {
    const by = call.person();
    const instance = ownInstance(call, id);
    const { ledger, fleet } = call.core;
    const moves = blockingMoves(call.state, instance)
      .filter(isPersonal)
      .map(({ made }) => made.id);
    if (moves.length === 0) return;
    ledger.requireIntact('nothing was changed');
    // They end as they would with their instance: nobody is overruled, and the next conversation is not told.
    const text = 'a new conversation was started';
    ledger.commit({ kind: 'resolve', project: instance.launch.project, instance: id, moves, how: 'stopped', text, by });
    const [trouble] = await fleet.reconcileAll(fleet.of([instance]));
    if (trouble) throw new Failure(`that is recorded, but ${trouble}`, EXIT.failed);
  },
};
