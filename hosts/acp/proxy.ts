// `agency-hold acp`: to the editor this is one agent. Behind it each session has an agent process of its own, in an
// instance of its own, so that holds and moves go by that session's project and a Pause freezes no other.
import { randomBytes } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENT_METHODS, RequestError } from '@agentclientprotocol/sdk';
import { Failure } from '../../platform/failure.ts';
import { shortId } from '../../platform/short-id.ts';
import { fieldsOf, textOf } from '../common/tool-calls.ts';
import type { Embed } from '../embedded.ts';
import { AcpAgent } from './agent.ts';
import { offered, withMoves, withWholePaths } from './launch.ts';
import { type Call, errorReply, Peer, type Reply, sessionIdIn, withParams } from './peer.ts';
import { AcpSession, type SessionFacts } from './session.ts';

const { initialize, authenticate, logout, session_new, session_load, session_resume, session_prompt } = AGENT_METHODS;
const REOPENING: string[] = [session_load, session_resume];
const OPENING = [session_new, 'session/fork', ...REOPENING];
const CLOSING: string[] = [AGENT_METHODS.session_close, AGENT_METHODS.session_delete];
/** These set up a whole connection, so every agent process gets them. */
const SETTING_UP = [initialize, authenticate, logout, 'providers/set', 'providers/disable'];
const FLUSH_PATIENCE_MS = 1000;

export interface ProxyParts extends Pick<SessionFacts, 'describe' | 'blocks'> {
  embed: Embed;
}

class AcpProxy {
  readonly editor = new Peer(process.stdin, process.stdout, (call) => void this.receive(call));
  private readonly argv: string[];
  private readonly parts: ProxyParts;
  private readonly agents = new Set<AcpAgent>();
  private readonly starting = new Set<Promise<unknown>>();
  private readonly sessions = new Map<string, AcpSession>();
  /** The sessions that are being opened again, so that two requests for one start one agent. */
  private readonly reopening = new Map<string, Promise<unknown>>();
  private setUp: Call[] = [];
  /** A session waits for `initialize`, in case the editor has not. */
  private greeted: Promise<unknown> = Promise.resolve();
  /** An agent with no session. It answers `initialize`, sign-in and the like, until a session's agent can. */
  private lobby: Promise<AcpAgent> | undefined;

  constructor(argv: string[], parts: ProxyParts) {
    this.argv = withWholePaths(argv);
    this.parts = parts;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.starting);
    await Promise.all([...this.agents].map(({ instance }) => instance.close()));
  }

  private async receive(call: Call): Promise<void> {
    const { id } = call;
    if (id === undefined) return this.notify(call);
    const reply = (answer: Reply): void => this.editor.send({ ...answer, id });
    try {
      if (OPENING.includes(call.method)) await this.greeted.then(() => this.openInTurn(call, reply));
      else {
        const answered = this.answer(call);
        if (call.method === initialize) this.greeted = answered.catch(() => {});
        reply(await answered);
      }
    } catch (error) {
      reply(errorReply(error));
    }
    await this.dismissLobby();
  }

  private sessionOf({ params }: Call): AcpSession | undefined {
    const id = sessionIdIn(params);
    if (id === undefined) return undefined;
    return this.sessions.get(id) ?? [...this.sessions.values()].find(({ agent }) => agent.mentioned.has(id));
  }

  private async notify(call: Call): Promise<void> {
    if (sessionIdIn(call.params) !== undefined) return this.sessionOf(call)?.notify(call);
    for (const { peer } of this.agents) peer.send(call);
  }

  private async answer(call: Call): Promise<Reply> {
    const { method } = call;
    const session = this.sessionOf(call);
    if (session && session.facts.id === sessionIdIn(call.params) && CLOSING.includes(method))
      return this.closeSession(session, call);
    if (session && (!session.agent.end || method === session_prompt)) return session.request(call);
    // Any other agent would do the work in the wrong project.
    if (method === session_prompt)
      return errorReply('this session is not open; open it again, or a new one', RequestError.resourceNotFound());
    const sent = method === initialize ? offered(call) : call;
    const agent = await this.anyAgent();
    const reply = await agent.peer.request(sent);
    if (SETTING_UP.includes(method) && 'result' in reply) this.spread({ method, params: sent.params }, agent);
    return reply;
  }

  private spread(call: Call, from: AcpAgent): void {
    if (call.method === initialize) this.setUp = [];
    if (call.method === authenticate || call.method === logout)
      this.setUp = this.setUp.filter(({ method }) => method !== authenticate);
    if (call.method !== logout) this.setUp.push(call);
    for (const agent of this.agents) if (agent !== from) void agent.peer.request(call);
  }

  private async closeSession(session: AcpSession, call: Call): Promise<Reply> {
    const { agent, facts } = session;
    const isUp = agent.canAnswer;
    const reply = isUp ? await session.request(call) : { result: {} };
    if ('error' in reply) return reply;
    this.sessions.delete(facts.id);
    await agent.instance.close();
    const isUndeleted = !isUp && call.method === AGENT_METHODS.session_delete;
    return isUndeleted ? this.answer(withParams(call, { sessionId: facts.agentsId })) : reply;
  }

  private async openInTurn(call: Call, reply: (answer: Reply) => void): Promise<void> {
    const id = sessionIdIn(call.params);
    if (id === undefined) return this.open(call, reply);
    const opened = Promise.resolve(this.reopening.get(id)).then(() => this.open(call, reply));
    this.reopening.set(id, Promise.allSettled([opened]));
    return opened;
  }

  private async open(call: Call, reply: (answer: Reply) => void): Promise<void> {
    const cwd = textOf(fieldsOf(call.params).cwd);
    if (cwd === undefined || !isAbsolute(cwd))
      return reply(
        errorReply('a session needs an absolute `cwd`, which names its project', RequestError.invalidParams()),
      );
    const named = sessionIdIn(call.params);
    const earlier = named === undefined ? undefined : this.sessions.get(named);
    const isReopened = REOPENING.includes(call.method);
    if (earlier && isReopened) {
      if (!earlier.agent.end && earlier.facts.cwd === cwd)
        return reply(await earlier.request(withMoves(call, earlier.agent.instance)));
      await earlier.agent.instance.close();
    }
    const conversation = earlier?.facts.agentsId ?? named;
    const agent = await this.start({ cwd, conversation });
    if (isReopened && conversation && named) agent.aliases.set(conversation, named);
    const sent = conversation === undefined ? call : withParams(call, { sessionId: conversation });
    const answer = await agent.peer.request(withMoves(sent, agent.instance));
    const result = 'result' in answer ? fieldsOf(answer.result) : undefined;
    const agentsId = result && (isReopened ? conversation : sessionIdIn(result));
    if (agentsId === undefined) {
      await agent.instance.close();
      return reply(answer);
    }
    // Two processes of an agent that counts its sessions give the same id.
    const unique = this.sessions.has(agentsId) ? `${agentsId}-${shortId(agent.instance.id)}` : agentsId;
    const id = (isReopened && named) || unique;
    agent.aliases.set(agentsId, id);
    const session = new AcpSession(agent, { id, agentsId, cwd, editor: this.editor, ...this.parts });
    this.sessions.set(id, session);
    reply(isReopened ? answer : { result: { ...result, sessionId: id } });
    session.begin();
  }

  private async start(place: Parameters<Embed>[1]): Promise<AcpAgent> {
    const launched = this.parts.embed(this.argv, place).then((instance) => {
      const agent = new AcpAgent(instance, this.editor);
      this.agents.add(agent);
      void agent.ended.then(() => this.agents.delete(agent));
      return agent;
    });
    this.starting.add(launched);
    const agent = await launched.finally(() => this.starting.delete(launched));
    for (const call of this.setUp) {
      const reply = await agent.peer.request(call);
      // A sign-in that fails now shows when the agent is asked for something, and the editor then asks for another.
      if (call.method === authenticate || 'result' in reply) continue;
      await agent.instance.close();
      throw new Failure(`the agent was not started, since it failed ${call.method}: ${reply.error.message}`);
    }
    return agent;
  }

  private sessionAgent(): AcpAgent | undefined {
    return [...this.sessions.values()].findLast(({ agent }) => agent.canAnswer)?.agent;
  }

  private async anyAgent(): Promise<AcpAgent> {
    const ready = this.sessionAgent();
    if (ready) return ready;
    // Its task has a name, so that work which waits in the editor's own folder does not keep the editor out.
    this.lobby ??= this.start({ task: `editor-${randomBytes(4).toString('hex')}` });
    const { lobby } = this;
    const forget = (): void => {
      if (this.lobby === lobby) this.lobby = undefined;
    };
    lobby.then(({ ended }) => ended).then(forget, forget);
    return lobby;
  }

  private async dismissLobby(): Promise<void> {
    const { lobby } = this;
    const agent = await lobby?.catch(() => undefined);
    if (!agent?.peer.isIdle || !this.sessionAgent() || lobby !== this.lobby) return;
    this.lobby = undefined;
    await agent.instance.close();
  }
}

/** Serves the editor on stdin and stdout until it goes away, and then ends every agent. */
export async function serveEditor(argv: string[], parts: ProxyParts): Promise<void> {
  const proxy = new AcpProxy(argv, parts);
  process.stderr.on('error', () => {});
  const gone = new Promise<undefined>((resolve) => {
    for (const name of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(name, () => resolve(undefined));
    process.stdout.on('error', () => resolve(undefined));
  });
  const broken = await Promise.race([proxy.editor.closed, gone]);
  await proxy.close();
  await Promise.race([proxy.editor.written, sleep(FLUSH_PATIENCE_MS)]);
  if (broken) throw new Failure(`the editor's messages could not be read (${broken}), so its agents were ended`);
}
