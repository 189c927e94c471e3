// `agency-hold hook HOST`. Hosts run the tool after any exit code but 2, so inside an instance every failure is a 2.
import { text as readAll } from 'node:stream/consumers';
import type { Notice } from '../client/views.ts';
import { messageOf } from '../platform/failure.ts';
import { type AgentLink, currentLink, inTime, notChecked, noticeText, paragraphs, stillWaiting } from './agent-link.ts';
import { briefingPieces, LONGEST_CONTEXT } from './claude/briefing.ts';
import { CONTEXT_EVENTS, hookReply, PROMPT_EVENTS } from './common/hook-events.ts';
import { fieldsOf, type JsonObject, textOf } from './common/tool-calls.ts';
import { HOST_NAMES } from './detect.ts';
import { MODEL_EVENT, withoutGrant } from './gemini/revocation.ts';
import { hostProfile } from './profiles.ts';

const DENY = 2;
const WAKE = 2;

function print(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.on('error', reject).write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
  });
}

/** The first notices that Claude Code will take whole beside `other`, and at least one. The rest come at the next contact. */
function fitting(host: string, notices: Notice[], other = ''): Notice[] {
  let length = other.length;
  return notices.filter(({ text }, at) => {
    length += text.length + '\n\n'.length;
    return host !== 'claude' || at === 0 || length <= LONGEST_CONTEXT;
  });
}

async function addContext(event: string, host: string, payload: JsonObject, link: AgentLink): Promise<void> {
  const reply = async (text: string | undefined, notices: Notice[], forPerson?: string): Promise<void> => {
    if (text || forPerson) await print(process.stdout, hookReply(event, paragraphs(text), forPerson || undefined));
    await link.delivered(notices);
  };
  const heard = link.ask('tool', { host, payload });
  if (event === 'SessionStart' || event === 'SubagentStart') {
    // The instructions do not depend on the daemon.
    await inTime(heard).catch(() => {});
    return reply(host === 'claude' ? briefingPieces(link.run)[0] : link.run.briefing, []);
  }
  const [, { notices: all, open }] = await inTime(Promise.all([heard, link.ask('contact', {})]));
  if (!PROMPT_EVENTS.includes(event)) return reply(noticeText(all), all);
  const waiting = stillWaiting(open);
  const turn = await inTime(link.beginTurn());
  const notices = fitting(host, all, paragraphs(turn, waiting));
  return reply(paragraphs(turn, noticeText(notices), waiting), notices, paragraphs(waiting, link.outdated));
}

async function reviseRequest(payload: JsonObject, link: AgentLink): Promise<void> {
  const reply = await inTime(withoutGrant(payload, link));
  if (reply) await print(process.stdout, reply);
}

/** For the events at which a denial would swallow the person's prompt or a tool's result, or end the model's turn. */
async function onlyWarning(work: Promise<void>): Promise<number> {
  try {
    await work;
    return 0;
  } catch (error) {
    await print(process.stderr, `agency-hold: ${messageOf(error)}`);
    return 1;
  }
}

async function answer(host: string): Promise<number> {
  const link = currentLink();
  const input = inTime(readAll(process.stdin), 'the host did not finish its hook call');
  if (!link) {
    await input.catch(() => {});
    return 0;
  }
  const profile = hostProfile(host);
  if (!profile) throw new Error(`the hook names no known host; use one of ${HOST_NAMES.join(', ')}`);
  const payload = fieldsOf(JSON.parse(await input));
  const event = textOf(payload.hook_event_name);
  if (event === MODEL_EVENT) return onlyWarning(reviseRequest(payload, link));
  if (event && CONTEXT_EVENTS.includes(event)) return onlyWarning(addContext(event, host, payload, link));

  const parent = process.ppid;
  const verdict = await link.judge(host, payload, () => process.ppid !== parent);
  // A denial of anything but a tool means something else to a host, such as to go on with its turn.
  if (profile.readHookEvent(payload).kind !== 'call') return 0;
  if (!verdict.allowed) {
    await print(process.stderr, paragraphs(verdict.message, link.outdated));
    return DENY;
  }
  if (link.outdated) await print(process.stderr, link.outdated);
  const notices = fitting(host, verdict.notices);
  const context = notices.length > 0 && profile.hookContext(noticeText(notices));
  if (context) {
    await print(process.stdout, context);
    await inTime(link.delivered(notices)).catch(() => {});
  }
  return 0;
}

/** A hook that the host runs in the background, and whose exit code of 2 starts a turn. So no failure may give that. */
export async function runWakingHook(): Promise<never> {
  process.stdin.on('error', () => {}).resume();
  const link = currentLink();
  process.exit(link && (await link.wakeOnNews((text) => print(process.stderr, text))) ? WAKE : 0);
}

export async function runHook(host: string): Promise<never> {
  const deny = async (error: unknown): Promise<never> => {
    const cause = error instanceof SyntaxError ? 'the hook call is not JSON' : messageOf(error);
    await print(process.stderr, notChecked(cause)).catch(() => {});
    process.exit(DENY);
  };
  process.on('uncaughtException', deny);
  process.exit(await answer(host).catch(deny));
}
