// `agency-hold hook HOST`. Hosts run the tool after any exit code but 2, so inside an instance every failure is a 2.
import { text as readAll } from 'node:stream/consumers';
import type { Notice } from '../client/views.ts';
import { messageOf } from '../platform/failure.ts';
import { briefingPieces, LONGEST_CONTEXT } from './claude/briefing.ts';
import { CONTEXT_EVENTS, hookReply, PROMPT_EVENTS } from './common/hook-events.ts';
import { type Fields, fieldsOf, textOf } from './common/tool-calls.ts';
import { HOST_NAMES } from './detect.ts';
import { MODEL_EVENT, withoutGrant } from './gemini/revocation.ts';
import { hostProfile } from './profiles.ts';
import {
  currentSession,
  inTime,
  judge,
  notChecked,
  noticeText,
  paragraphs,
  type Session,
  stillWaiting,
  wakeOnNews,
} from './session.ts';

const DENY = 2;
const WAKE = 2;
const SILENT = 'the daemon does not answer';

function print(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.on('error', reject).write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
  });
}

interface Context {
  text: string;
  forPerson?: string;
  notices: Notice[];
}

/** The first notices that Claude Code will take whole beside `other`, and at least one. The rest come at the next contact. */
function fitting(host: string, notices: Notice[], other = ''): Notice[] {
  let length = other.length;
  return notices.filter(({ text }, at) => {
    length += text.length + '\n\n'.length;
    return host !== 'claude' || at === 0 || length <= LONGEST_CONTEXT;
  });
}

async function contextAt(event: string, host: string, payload: Fields, session: Session): Promise<Context> {
  const heard = session.ask('tool', { host, payload });
  if (event === 'SessionStart' || event === 'SubagentStart') {
    // The instructions do not depend on the daemon.
    await inTime(heard, '').catch(() => {});
    const text = host === 'claude' ? briefingPieces(session.run)[0] : session.run.briefing;
    return { text: text ?? '', notices: [] };
  }
  const [, { notices: all, open }] = await inTime(Promise.all([heard, session.ask('contact', {})]), SILENT);
  if (!PROMPT_EVENTS.includes(event)) return { text: noticeText(all), notices: all };
  const waiting = stillWaiting(open);
  const turn = await inTime(session.turnText(), SILENT);
  const notices = fitting(host, all, paragraphs(turn, waiting));
  return {
    text: paragraphs(turn, noticeText(notices), waiting),
    forPerson: paragraphs(waiting, session.outdated) || undefined,
    notices,
  };
}

/** A denial here would swallow the person's prompt or a tool's result, so a failure is only a warning. */
async function addContext(event: string, context: Promise<Context>, session: Session): Promise<number> {
  try {
    const { text, forPerson, notices } = await context;
    if (text || forPerson) await print(process.stdout, hookReply(event, text, forPerson));
    await session.delivered(notices);
    return 0;
  } catch (error) {
    await print(process.stderr, `agency-hold: ${messageOf(error)}`);
    return 1;
  }
}

/** A denial here would end the model's turn, so a failure is only a warning. */
async function reviseRequest(payload: Fields, session: Session): Promise<number> {
  try {
    const reply = await inTime(withoutGrant(payload, session), SILENT);
    if (reply) await print(process.stdout, reply);
    return 0;
  } catch (error) {
    await print(process.stderr, `agency-hold: ${messageOf(error)}`);
    return 1;
  }
}

async function answer(host: string): Promise<number> {
  const session = currentSession();
  const input = inTime(readAll(process.stdin), 'the host did not finish its hook call');
  if (!session) {
    await input.catch(() => {});
    return 0;
  }
  const profile = hostProfile(host);
  if (!profile) throw new Error(`the hook names no known host; use one of ${HOST_NAMES.join(', ')}`);
  const payload = fieldsOf(JSON.parse(await input));
  const event = textOf(payload.hook_event_name);
  if (event === MODEL_EVENT) return reviseRequest(payload, session);
  if (event && CONTEXT_EVENTS.includes(event))
    return addContext(event, contextAt(event, host, payload, session), session);

  const parent = process.ppid;
  const verdict = await judge(session, host, payload, () => process.ppid !== parent);
  // A denial of anything but a tool means something else to a host, such as to go on with its turn.
  if (profile.readHookEvent(payload).kind !== 'call') return 0;
  if (!verdict.allowed) {
    await print(process.stderr, paragraphs(verdict.message, session.outdated));
    return DENY;
  }
  if (session.outdated) await print(process.stderr, session.outdated);
  const notices = fitting(host, verdict.notices);
  const context = notices.length > 0 && profile.hookContext(noticeText(notices));
  if (context) {
    await print(process.stdout, context);
    await inTime(session.delivered(notices), '').catch(() => {});
  }
  return 0;
}

/** A hook that the host runs in the background, and whose exit code of 2 starts a turn. So no failure may give that. */
export async function runWakingHook(): Promise<never> {
  process.stdin.on('error', () => {}).resume();
  const session = currentSession();
  process.exit(session && (await wakeOnNews(session, (text) => print(process.stderr, text))) ? WAKE : 0);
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
