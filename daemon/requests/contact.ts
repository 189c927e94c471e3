// What an agent's tools, hooks and stand-ins ask.

import { realpathSync } from 'node:fs';
import type { Notice } from '../../client/views.ts';
import { concerns } from '../../model/arms.ts';
import { untoldMoves } from '../../model/standing.ts';
import { movesOf } from '../../model/state.ts';
import { Failure } from '../../platform/failure.ts';
import { lineage, readArgv, sameProcess } from '../../platform/processes.ts';
import { judgeExec } from '../decisions/calls.ts';
import { judgeToolCall } from '../decisions/tool-calls.ts';
import type { Supervision } from '../instances/supervision.ts';
import { holdsAround } from '../projects/listed.ts';
import { resolutionNotices } from '../words/moves.ts';
import type { Handlers, RequestContext } from './context.ts';
import { holdView, instanceView, moveView } from './views.ts';

export function noticesFor(supervision: Supervision): Notice[] {
  return [
    ...resolutionNotices(supervision.state, supervision.instance),
    ...supervision.host.news.notices(),
    ...supervision.notices.map(({ id, text }) => ({ id, text })),
  ];
}

export function markDelivered(supervision: Supervision, notices: Pick<Notice, 'id'>[]): void {
  const ids = notices.map(({ id }) => id);
  supervision.notices = supervision.notices.filter(({ id }) => !ids.includes(id));
  const moves = untoldMoves(supervision.state, supervision.instance)
    .map(({ made }) => made.id)
    .filter((id) => ids.includes(id));
  if (moves.length > 0) supervision.services.ledger.note({ kind: 'delivered', ...supervision.where, moves });
  supervision.host.news.forget(ids);
  supervision.tellShim(supervision.services.event(supervision.instance));
}

/** Resolves with nothing when the caller hangs up, or a later one takes its place. */
function awaitNews(call: RequestContext, supervision: Supervision): Promise<Notice[]> {
  const { news } = supervision.host;
  return new Promise((resolve) => {
    let isOver = false;
    const finish = (notices: Notice[] = []): void => {
      isOver = true;
      unsubscribe();
      resolve(notices);
    };
    const look = (): void => {
      if (isOver || news.untold().length === 0) return;
      const notices = noticesFor(supervision);
      news.claim(notices.map(({ id }) => id));
      finish(notices);
    };
    // One command may leave several records, which make one message.
    const unsubscribe = call.core.ledger.subscribe(({ kind }) => {
      if (kind === 'release' || kind === 'resolve') queueMicrotask(look);
    });
    news.dismissListener?.();
    news.dismissListener = finish;
    call.onHangup(() => finish());
    look();
  });
}

export const contactOps: Handlers<'contact' | 'news' | 'delivered' | 'tool' | 'exec'> = {
  contact(_, call) {
    const supervision = call.core.fleet.live.size > 0 ? call.inside : undefined;
    if (!supervision) return { holds: [], open: [], notices: [] };
    const { instance, where } = supervision;
    return {
      instance: instanceView(call.state, instance),
      holds: holdsAround(call.state, where.project, instance.launch.root)
        .filter(({ placed }) => concerns(placed, instance.id))
        .map(holdView),
      open: movesOf(call.state, instance.launch.task)
        .filter(({ made }) => call.state.openMoves.has(made.id) && (!made.honor || made.instance === instance.id))
        .map((move) => moveView(call.state, move)),
      notices: noticesFor(supervision),
    };
  },

  news(_, call) {
    const supervision = call.agent();
    return supervision.host.isInteractive ? awaitNews(call, supervision) : [];
  },

  delivered({ notices }, { inside }) {
    const told = notices.map((id) => ({ id }));
    if (inside) markDelivered(inside, told);
  },

  async tool({ host, payload, env }, call) {
    const supervision = call.agent();
    const message = await judgeToolCall(supervision, host, payload, env);
    return message ? { allowed: false, message } : { allowed: true, notices: noticesFor(supervision) };
  },

  async exec({ cwd, env, path, argv }, call) {
    const supervision = call.agent();
    // The asker runs in a command substitution of the stand-in, whose own process becomes the program.
    const [, first, second, third] = call.identity.family;
    const isSubshell = first && second && readArgv(first.pid).join() === readArgv(second.pid).join();
    const [standIn, parent] = isSubshell ? [second, third] : [first, second];
    // An asker whose stand-in was killed has been adopted by an ancestor of the shim, such as pid 1. Taken for a member
    // of the instance, that process would have all its later children frozen and killed with the agent.
    const { shim } = supervision.instance.launch;
    if (!standIn || standIn.start < shim.start || lineage(shim.pid)?.some((each) => sameProcess(each, standIn)))
      throw new Failure('the stand-in that asked has ended');
    const caller = { ...standIn, parentSid: parent?.sid ?? 0 };
    const answer = await judgeExec(supervision, { caller, cwd, path, file: realpathSync.native(path), argv, env });
    return answer.allowed
      ? { allowed: true }
      : { allowed: false, message: answer.message.replace(/^agency-hold: /, '') };
  },
};
