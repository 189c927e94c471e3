// One supervised agent process, and what it sends to the editor.

import { CLIENT_METHODS, type JsonRpcId, PROTOCOL_METHODS, RequestError } from '@agentclientprotocol/sdk';
import { exitStatus, MOVES } from '../../model/phrases.ts';
import { fieldsOf } from '../common/tool-calls.ts';
import type { Embedded, EmbeddedEnd } from '../embedded.ts';
import { type Call, errorReply, Peer, type Reply, sessionIdIn, withParams } from './peer.ts';

/** The editor would carry these out itself, where no gate sees them. */
const OUTSIDE_THE_GATE = /^(terminal|fs)\//;
const WITHDRAWN: Reply = { error: RequestError.requestCancelled().toErrorResponse() };
const NOT_CHOSEN: Reply = { result: { outcome: { outcome: 'cancelled' } } };

export function endingText({ exitCode, signal, endedBy, problem }: EmbeddedEnd): string {
  if (problem) return `the agent has ended: ${problem}`;
  if (endedBy === 'archive') return `the agent ${MOVES.archive.did}`;
  if (endedBy === 'stop') return 'a person stopped the agent';
  return `the agent has ended (${endedBy ?? exitStatus({ code: exitCode, signal })})`;
}

export class AcpAgent {
  readonly instance: Embedded;
  readonly peer: Peer;
  /** Resolves once all that the agent wrote has been passed on. */
  readonly ended: Promise<EmbeddedEnd>;
  /** The sessions that the agent has spoken of. Its subagents may have their own. */
  readonly mentioned = new Set<string>();
  /** The editor's id of a session, where that is not the agent's. */
  readonly aliases = new Map<string, string>();
  end: EmbeddedEnd | undefined;
  isFrozen = false;
  private readonly editor: Peer;
  /** The agent's open requests, by its own id. Each has another at the editor, which serves several agents. */
  private readonly asked = new Map<JsonRpcId, { id: string; method: string }>();

  constructor(instance: Embedded, editor: Peer) {
    this.instance = instance;
    this.editor = editor;
    this.peer = new Peer(instance.stdout, instance.stdin, (call) => this.receive(call));
    instance.stderr.on('data', (text) => process.stderr.write(text));
    instance.watch({
      update: ({ instance: { state } }) => {
        this.isFrozen = state === 'paused';
      },
    });
    this.ended = this.peer.closed.then(async (broken) => {
      const end = await instance.close();
      this.end = { ...end, problem: end.problem ?? broken };
      this.withdrawRequests();
      this.peer.fail(errorReply(endingText(this.end)));
      return this.end;
    });
  }

  get canAnswer(): boolean {
    return !this.end && !this.isFrozen;
  }

  /** Closes what the editor is still asking the person on the agent's behalf. */
  withdrawRequests(): void {
    for (const { id, method } of this.asked.values()) {
      this.editor.send({ method: PROTOCOL_METHODS.cancel_request, params: { requestId: id } });
      this.editor.replyFor(id, method === CLIENT_METHODS.session_request_permission ? NOT_CHOSEN : WITHDRAWN);
    }
    this.asked.clear();
  }

  private receive(given: Call): void {
    const sessionId = sessionIdIn(given.params);
    if (sessionId !== undefined) this.mentioned.add(sessionId);
    const alias = sessionId === undefined ? undefined : this.aliases.get(sessionId);
    const call = alias ? withParams(given, { sessionId: alias }) : given;
    const { id, method } = call;
    if (OUTSIDE_THE_GATE.test(method)) {
      const why = `${method} is not offered, because the editor would run it unsupervised; use your own tools`;
      if (id !== undefined) this.peer.send({ id, ...errorReply(why, RequestError.methodNotFound(method)) });
    } else if (id !== undefined) void this.ask(id, call);
    else if (method !== PROTOCOL_METHODS.cancel_request) this.editor.send(call);
    else {
      const open = this.asked.get(fieldsOf(call.params).requestId as JsonRpcId);
      if (open) this.editor.send(withParams(call, { requestId: open.id }));
    }
  }

  /** An editor's "allow" only passes through here. The gate judges what the agent then does. */
  private async ask(id: JsonRpcId, call: Call): Promise<void> {
    const open = { id: this.editor.newId(), method: call.method };
    this.asked.set(id, open);
    const reply = await this.editor.request({ ...call, id: open.id });
    this.asked.delete(id);
    this.peer.send({ ...reply, id });
  }
}
