// `agency-hold hook HOST`. Hosts run the tool after any exit code but 2, so inside an instance every failure is a 2.
import { text as readAll } from 'node:stream/consumers';
import type { Notice } from '../client/views.ts';
import { messageOf } from '../platform/failure.ts';
import { fieldsOf, textOf } from './common/tool-calls.ts';
import { HOST_NAMES } from './detect.ts';
import { inTime, judge, notChecked } from './judge.ts';
import { hostProfile } from './profiles.ts';
import { currentSession, noticeText, paragraphs, type Session } from './session.ts';

const DENY = 2;
/** Events at which a host takes text for the model, and nothing is decided. */
const CONTEXT_EVENTS = ['SessionStart', 'UserPromptSubmit', 'BeforeAgent', 'AfterTool'];

function print(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.on('error', reject).write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
  });
}

async function contextAt(event: string, session: Session): Promise<{ text: string; notices: Notice[] }> {
  if (event === 'SessionStart') return { text: session.run.briefing ?? '', notices: [] };
  const { notices } = await session.ask('contact', {});
  const turn = event === 'AfterTool' ? undefined : await session.turnText();
  return { text: paragraphs(turn, noticeText(notices)), notices };
}

/** A denial here would swallow the person's prompt or a tool's result, so a failure is only a warning. */
async function addContext(hookEventName: string, session: Session): Promise<number> {
  try {
    const { text, notices } = await inTime(contextAt(hookEventName, session), 'the daemon does not answer');
    const reply = { hookSpecificOutput: { hookEventName, additionalContext: text } };
    if (text) await print(process.stdout, JSON.stringify(reply));
    await session.delivered(notices);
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
  const payload: unknown = JSON.parse(await input);
  const event = textOf(fieldsOf(payload).hook_event_name);
  if (event && CONTEXT_EVENTS.includes(event)) return addContext(event, session);

  const verdict = await judge(session, host, payload);
  if (!verdict.allowed) {
    await print(process.stderr, verdict.message);
    return DENY;
  }
  const context = verdict.notices.length > 0 && profile.hookContext(noticeText(verdict.notices));
  if (context) {
    await print(process.stdout, context);
    await inTime(session.delivered(verdict.notices), '').catch(() => {});
  }
  return 0;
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
