// One session of the editor, which is one instance: its turns, and what the person reads there of moves and refusals.
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENT_METHODS, CLIENT_METHODS, type PromptResponse, type SessionNotification } from '@agentclientprotocol/sdk';
import type { InstanceEvent } from '../../client/protocol.ts';
import type { InboxItem, LogEntry } from '../../client/views.ts';
import { messageOf } from '../../platform/failure.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { shortId } from '../../platform/short-id.ts';
import { turnText, withStanding } from '../../wellness/turn.ts';
import { paragraphs } from '../agent-link.ts';
import { fieldsOf, textOf } from '../common/tool-calls.ts';
import type { EmbeddedEnd } from '../embedded.ts';
import { type AcpAgent, endingText } from './agent.ts';
import { type Call, errorReply, type Peer, type Reply, withParams } from './peer.ts';

const CANCELLED: Reply = { result: { stopReason: 'cancelled' } satisfies PromptResponse };
/** How long an agent has to end a turn that it was told to cancel. */
const CANCEL_PATIENCE_MS = 3000;
/** A retry loop repeats its refusal, and the journal has them all. */
const MOST_REFUSALS_A_TURN = 10;
const MARKDOWN = /[\\`*_[\]<>&~]/g;

export interface SessionFacts {
  /** As the editor knows it. */
  id: string;
  agentsId: string;
  cwd: string;
  editor: Peer;
  /** A waiting item in one line, with the command that deals with it. */
  describe(item: InboxItem): string;
  /** Whether work stands still until a person deals with it. */
  blocks(item: InboxItem): boolean;
}

function wasChosen({ endedBy }: EmbeddedEnd): boolean {
  return endedBy !== undefined && endedBy !== 'fault';
}

export class AcpSession {
  readonly agent: AcpAgent;
  readonly facts: SessionFacts;
  /** The editor's calls wait for this, in order. */
  private ready: Promise<unknown> = Promise.resolve();
  /** Each open turn, as the function that cancels it. */
  private readonly turns = new Set<() => void>();
  /** A cancelled turn that the agent may not have ended yet. */
  private unfinished: Promise<Reply> | undefined;
  private pending: InboxItem[] = [];
  private readonly refusals = new Set<string>();
  /** Goes to the model with the next prompt. */
  private untold: string[];
  /** What the model was last told of the grant. */
  private turn: string | undefined;

  constructor(agent: AcpAgent, facts: SessionFacts) {
    this.agent = agent;
    this.facts = facts;
    const { parts, briefing } = agent.instance;
    this.untold = parts.includes('instructions') ? [] : [briefing];
  }

  /** Call it once the editor knows of the session. */
  begin(): void {
    const { instance, ended } = this.agent;
    for (const warning of instance.warnings) this.say(warning);
    instance.watch({
      update: (state) => this.update(state),
      alert: ({ level, message }) => level === 'fault' && this.say(message),
    });
    const conversation = this.facts.agentsId;
    this.ready = Promise.all([
      instance.isOwn && instance.ask('checkIn', { instance: instance.id, part: 'editor', conversation }),
      instance.follow((entry) => this.read(entry)),
    ]).catch((error: unknown) => this.say(`this session's moves may not be shown or kept: ${messageOf(error)}`));
    void ended.then((end) => this.turns.size === 0 && wasChosen(end) && this.say(this.endNote(end)));
  }

  async notify(call: Call): Promise<void> {
    await this.ready;
    this.agent.peer.send(this.forAgent(call));
  }

  async request(call: Call): Promise<Reply> {
    const isPrompt = call.method === AGENT_METHODS.session_prompt;
    if (isPrompt && this.unfinished && this.agent.canAnswer) {
      this.ready = Promise.race([this.unfinished, sleep(CANCEL_PATIENCE_MS, undefined, { ref: false })]);
      this.unfinished = undefined;
    }
    if (isPrompt) this.ready = this.ready.then(() => this.noteGrant());
    await this.ready;
    if (isPrompt) return this.prompt(call);
    if (this.agent.isFrozen) return errorReply(this.waits().join('; '));
    return this.agent.peer.request(this.forAgent(call));
  }

  /** For an agent whose launch could give it no instructions. */
  private async noteGrant(): Promise<void> {
    const { wellness, parts, ask, id } = this.agent.instance;
    if (!wellness || parts.includes('instructions') || this.agent.end) return;
    const turn = await (this.turn ? withStanding(this.turn, ask, id) : turnText(ask, id)).catch((error: unknown) =>
      this.say(`the agent is not given the grant in this turn: ${messageOf(error)}`),
    );
    if (!turn || turn === this.turn) return;
    this.turn = turn;
    this.untold.push(turn);
  }

  private waits(): string[] {
    const { blocks, describe } = this.facts;
    return this.pending.filter(blocks).map((item) => describe(item));
  }

  private forAgent(call: Call): Call {
    const { id, agentsId } = this.facts;
    return fieldsOf(call.params).sessionId === id ? withParams(call, { sessionId: agentsId }) : call;
  }

  private async prompt(call: Call): Promise<Reply> {
    const { agent } = this;
    if (agent.end) return errorReply(this.endNote(agent.end));
    this.refusals.clear();
    for (const wait of this.waits()) this.say(`a message here does not end this wait: ${wait}`);
    if (agent.isFrozen) {
      this.say('your message was not sent, because the agent is paused');
      return CANCELLED;
    }
    const answered = agent.peer.request(this.forAgent(this.withNews(call)));
    let isCancelled = false;
    let cancel = (): void => {};
    const givenUp = new Promise<Reply>((resolve) => {
      cancel = () => {
        isCancelled = true;
        this.unfinished = answered;
        setTimeout(resolve, agent.isFrozen ? 0 : CANCEL_PATIENCE_MS, CANCELLED).unref();
      };
    });
    this.turns.add(cancel);
    const reply = await Promise.race([answered, givenUp]);
    // One connection keeps order, so once this is answered, the daemon's events about this turn have arrived.
    if (!agent.end) await agent.instance.ask('ping', {}).catch(() => {});
    this.turns.delete(cancel);
    const { end } = agent as AcpAgent;
    if (end && wasChosen(end)) this.say(this.endNote(end));
    return isCancelled || (end && wasChosen(end)) ? CANCELLED : reply;
  }

  /** After the person's own words, and never as the argument of a slash command. */
  private withNews(call: Call): Call {
    const { prompt } = fieldsOf(call.params);
    if (this.untold.length === 0 || !Array.isArray(prompt)) return call;
    if (textOf(fieldsOf(prompt[0]).text)?.startsWith('/')) return call;
    const text = paragraphs('\n\nFrom agency-hold, which supervises this session:', ...this.untold.splice(0));
    return withParams(call, { prompt: [...prompt, { type: 'text', text }] });
  }

  private update({ pending }: InstanceEvent): void {
    const fresh = pending.filter(({ id }) => !this.pending.some((known) => known.id === id));
    this.pending = pending;
    for (const item of fresh) this.say(this.facts.describe(item));
    // An agent kills the commands of a cancelled turn, which `pause --freeze` must not.
    const cancels = ({ move }: InboxItem): boolean => move?.kind !== 'clarify' && !move?.freeze;
    if (this.turns.size === 0 || !fresh.filter(this.facts.blocks).some(cancels)) return;
    // A frozen agent reads this first when it is resumed.
    this.agent.peer.send({ method: AGENT_METHODS.session_cancel, params: { sessionId: this.facts.agentsId } });
    this.agent.withdrawRequests();
    for (const cancel of this.turns) cancel();
  }

  private read({ kind, summary, move }: LogEntry): void {
    if (kind === 'resolve' || (kind === 'move' && move === 'archive')) this.say(summary);
    if (kind === 'resolve' && this.turns.size === 0 && !this.agent.instance.parts.includes('hook'))
      this.untold.push(`${summary}. The status tool has the details.`);
    if (kind !== 'refusal' || this.refusals.has(summary) || this.refusals.size > MOST_REFUSALS_A_TURN) return;
    this.refusals.add(summary);
    this.say(this.refusals.size > MOST_REFUSALS_A_TURN ? 'more was refused; see `agency-hold log`' : summary);
  }

  private endNote(end: EmbeddedEnd): string {
    const record = `\`agency-hold show ${shortId(this.agent.instance.id)}\` has the record`;
    return `${endingText(end)}; ${record}. To go on, open this session again, or a new one`;
  }

  /** Editors render Markdown, and the line may quote anyone. */
  private say(line: string): void {
    const text = `\n\n**agency-hold:** ${plainLine(line).replace(MARKDOWN, '\\$&')}\n\n`;
    const params: SessionNotification = {
      sessionId: this.facts.id,
      update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } },
    };
    this.facts.editor.send({ method: CLIENT_METHODS.session_update, params });
  }
}
