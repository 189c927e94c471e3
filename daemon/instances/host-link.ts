// What a host has reported about itself, and what follows when it has not. A launch can only predict from settings
// whether the host will call our hook and list the moves; this is where it is observed.

import { heldTools } from '../../client/views.ts';
import type { HostPart, MoveKind } from '../../model/records.ts';
import type { Instance } from '../../model/state.ts';
import { system } from '../../platform/system.ts';
import type { HookEvent, HostProfile } from '../../policy/callers/host-profile.ts';
import type { ExecRole, Roles } from '../../policy/callers/roles.ts';
import type { Ledger } from '../journal/ledger.ts';
import { recorded } from '../masking.ts';
import { holdView, openHolds } from '../requests/views.ts';
import type { Enforcer } from './enforcer.ts';
import { News } from './news.ts';
import { whereaboutsOf } from './whereabouts.ts';

/** A host may send its first prompt while its MCP servers are still starting. */
const TOOLS_PATIENCE_MS = 10_000;
const KEPT_CALLS = 32;
const LONGEST_QUESTION = 1000;
const LONGEST_NAME = 200;

interface SeenCall {
  subagent: string | undefined;
  tool: string;
  input: HookEvent['input'];
}

/** The part of an instance's supervision that this needs. */
interface Watched {
  instance: Instance;
  where: { project: string; instance: string };
  profile: HostProfile | undefined;
  roles: Roles;
  services: { ledger: Ledger };
  fault(message: string): void;
  changed(): void;
  until(condition: () => unknown, patienceMs: number): Promise<boolean>;
  exclusively(work: (enforcer: Enforcer) => Promise<unknown>): Promise<unknown>;
}

export class HostLink {
  readonly news: News;
  /** Whether the host has passed on a prompt, and so is past its start. */
  hasPrompt = false;
  private readonly supervision: Watched;
  /** Whether the model has run a command yet. */
  private hasWorked: boolean;
  private hasModel = false;
  /** The subagent that put the open question. */
  private asker: string | undefined;
  /** The latest calls that may be about to make a move. */
  private calls: SeenCall[] = [];

  /** `hadCommands` is for an instance that an earlier daemon has watched, and has said what there was to say. */
  constructor(supervision: Watched, hadCommands: boolean) {
    this.supervision = supervision;
    this.hasWorked = hadCommands;
    this.news = new News(supervision.services.ledger.state, supervision.instance);
  }

  /** Whether it is known that nothing sees this instance's tool calls. */
  get lacksHook(): boolean {
    return this.skipsHook() || (!this.has('hook') && (this.hasWorked || !this.supervision.profile));
  }

  /** Whether the host stays for another turn once the model has ended one. */
  get isInteractive(): boolean {
    return this.hasTerminal() && this.hasTerminal(1);
  }

  hear({ kind, conversation: given, subagent, question, model: named }: HookEvent): void {
    const { instance, where, services } = this.supervision;
    this.hasPrompt ||= kind === 'prompt';
    const part = kind === 'tools' ? 'tools' : 'hook';
    const conversation = given?.slice(0, LONGEST_NAME);
    const isNew = conversation !== undefined && !instance.host.conversations.includes(conversation);
    const model = this.hasModel ? undefined : named?.slice(0, LONGEST_NAME);
    if (isNew || model || !this.has(part)) {
      this.hasModel ||= model !== undefined;
      services.ledger.note({ kind: 'check-in', ...where, part, conversation, model });
      this.supervision.changed();
    }
    // Without a terminal a host answers its own questions.
    if (question !== undefined && this.hasTerminal()) {
      this.asker = subagent;
      const text = recorded(question, LONGEST_QUESTION);
      services.ledger.note({ kind: 'question', ...where, ...whereaboutsOf(instance), text });
    } else if (kind === 'prompt' || (kind !== 'tools' && subagent === this.asker)) this.closeQuestion();
  }

  /** Only the hook knows who is acting, so a move is matched with the call that announced it. */
  sawCall(tool: string, isMove: boolean, { subagent, input }: HookEvent): void {
    if (!isMove && !(typeof input.command === 'string' && input.command.includes('agency-hold'))) return;
    const call = { subagent: subagent?.slice(0, LONGEST_NAME), tool, input };
    this.calls = [...this.calls, call].slice(-KEPT_CALLS);
  }

  subagentBehind(kind: MoveKind, text: string | undefined): string | undefined {
    const commandOf = ({ input }: SeenCall): string => (typeof input.command === 'string' ? input.command : '');
    const ofKind = this.calls.filter((call) => call.tool.includes(kind) || commandOf(call).includes(kind));
    const quotes = (call: SeenCall): boolean =>
      !!text && (Object.values(call.input).includes(text) || commandOf(call).includes(text));
    const call = ofKind.findLast(quotes) ?? ofKind.at(-1);
    this.calls = this.calls.filter((each) => each !== call);
    return call?.subagent;
  }

  /** A command line has reached its shell. */
  sawLine({ text = '', viaHelper }: ExecRole): void {
    const { profile, instance } = this.supervision;
    // No hook says that a permission was given until the command has ended.
    if (instance.host.question?.text.includes(recorded(text, LONGEST_QUESTION))) this.closeQuestion();
    if (this.hasWorked || !profile?.startsAgent(instance.launch.argv)) return;
    if (profile.checksInLate && !viaHelper && this.hasTerminal()) return;
    this.hasWorked = true;
    if (!this.has('hook') && !this.skipsHook()) this.missHook(profile.name);
    if ((instance.launch.offer ?? 'tools') === 'tools') void this.awaitTools(profile.name);
  }

  /** A held tool could not be refused, so the run ends while one is held. */
  private missHook(host: string): void {
    const { services, where } = this.supervision;
    const tools = heldTools(openHolds(services.ledger.state, where.project).map(holdView));
    const outcome = tools ? `it was ended, because a tool is held (${tools})` : 'a hold on a tool would not bind it';
    const message = `${host} runs commands without calling the hook, so ${outcome}; see \`agency-hold doctor\``;
    this.supervision.fault(message);
    if (!tools) return;
    this.supervision
      .exclusively((enforcer) => enforcer.end())
      .catch(() => this.supervision.fault(`${host} could not be ended; end it with \`agency-hold stop\``));
  }

  private async awaitTools(host: string): Promise<void> {
    const { instance } = this.supervision;
    await this.supervision.until(() => this.has('tools') || instance.end, TOOLS_PATIENCE_MS);
    if (this.has('tools')) return;
    const outcome = 'so its model has the moves only as shell commands';
    this.supervision.fault(`${host} has not listed our tools, ${outcome}; see \`agency-hold doctor\``);
  }

  private closeQuestion(): void {
    const { instance, where, services } = this.supervision;
    this.asker = undefined;
    if (instance.host.question) services.ledger.note({ kind: 'question', ...where });
  }

  /** Whether the command line turns the hook off. The launch has warned of that already. */
  private skipsHook(): boolean {
    const { profile, instance } = this.supervision;
    return profile?.skipsToolHook?.(instance.launch.argv) === true;
  }

  private has(part: HostPart): boolean {
    return this.supervision.instance.host.parts.includes(part);
  }

  private hasTerminal(fd = 0): boolean {
    const { agent } = this.supervision.roles;
    return agent !== undefined && /^\/dev\/(pts\/|tty)/.test(system.streamOf(agent.pid, fd));
  }
}
