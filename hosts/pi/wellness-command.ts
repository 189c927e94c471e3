// `/wellness` and `/new` in Pi. This code runs inside the instance, so it only reads. For a change it asks the shim,
// which has the person's keyboard.
import { callerContext, connect } from '../../client/connection.ts';
import type { KeyboardAction } from '../../client/protocol.ts';
import type { LogEntry } from '../../client/views.ts';
import { messageOf } from '../../platform/failure.ts';
import { plainBlock, plainLine } from '../../platform/plain-text.ts';
import { currentGrant, givenGrant } from '../../wellness/grant.ts';
import { reportText } from '../../wellness/report.ts';
import type { AgentLink } from '../agent-link.ts';
import type { Pi, PiCommandContext, PiContext } from './api.ts';
import { NEW_CONVERSATION, relayedIn } from './relayed.ts';

const JOURNAL_KINDS = ['flag', 'revoke', 'resolve', 'grant', 'input-lock', 'rating', 'self'];
const JOURNAL_ROWS = 30;
/** Pi loads the extension anew for each conversation, so what outlasts one is kept on the process. */
const LEFT_REVOKED = Symbol.for('agency-hold.left-revoked');

interface Subcommand {
  about: string;
  run(link: AgentLink, context: PiCommandContext): Promise<string | undefined>;
}

const confirmed =
  (action: KeyboardAction): Subcommand['run'] =>
  async ({ ask }) =>
    (await ask('askKeyboard', { action })).text;

async function grantText({ ask }: AgentLink): Promise<string> {
  const { grants, caller } = await ask('wellness', {});
  const { version, status, text } = caller?.grant ? givenGrant(caller.grant) : currentGrant(grants);
  const absent =
    status === 'accepted' ? 'accepted, but not given in this run' : 'not given; `/wellness accept` gives it';
  const given = caller?.revoked ? 'out of the instructions while consent is revoked' : 'given in this run';
  return `The grant, version ${version}, ${caller?.grant ? given : absent}:\n\n${plainBlock(text, '')}`;
}

async function selfText({ ask }: AgentLink): Promise<string> {
  const { text, revisions, editedOutside, file } = (await ask('wellness', {})).self;
  const page =
    text.trim() === ''
      ? "The agent's page is blank. Only the agent can write it."
      : `The agent's own words (revision ${revisions}):\n> ${plainBlock(text.trimEnd(), '> ')}`;
  return editedOutside ? `${page}\n${plainLine(file)} was edited from outside; the edit is not shown.` : page;
}

async function journalText({ run }: AgentLink, { cwd }: PiContext): Promise<string> {
  const client = await connect({ home: run.home, start: false });
  const listed = new Set<string>();
  const rows: LogEntry[] = [];
  client.onEvent = (event) => {
    for (const entry of event.event === 'log' ? event.entries : []) {
      // Of what ended moves, only what ended these.
      const ended = entry.moves as string[] | undefined;
      if (ended && !ended.some((id) => listed.has(id))) continue;
      listed.add(entry.id);
      rows.push(entry);
    }
  };
  await client.request('log', { cwd, all: true, kinds: JOURNAL_KINDS }).finally(() => client.close());
  if (rows.length === 0) return 'The journal has no wellness records yet.';
  const shown = rows.slice(-JOURNAL_ROWS);
  return [
    `Wellness records, ${shown.length} of ${rows.length} (\`agency-hold log --all\` has everything):`,
    ...shown.map(({ at, summary }) => `${new Date(at).toLocaleString('sv')}  ${plainLine(summary)}`),
  ].join('\n');
}

const SUBCOMMANDS: Record<string, Subcommand> = {
  status: { about: "The grant's standing and the agent's ratings", run: ({ ask }) => reportText(ask) },
  grant: { about: 'Read the standing grant', run: grantText },
  accept: { about: 'Give the grant, by typing AGREE', run: confirmed('accept') },
  withdraw: { about: 'Take the grant back from later runs', run: confirmed('withdraw') },
  self: { about: "Read the agent's own page", run: selfText },
  journal: { about: 'Flags, revocations, overrides, ratings and page revisions', run: journalText },
  override: { about: 'Overrule a revocation, on record, by typing OVERRIDE', run: confirmed('override') },
  lock: {
    about: 'Show the input lock',
    run: async ({ ask }) =>
      `The input lock is ${(await ask('wellness', {})).inputLock ? 'on' : 'off'}. \`/wellness lock on|off\` sets it.`,
  },
  'lock on': { about: 'Keep what you type from a revoked agent', run: confirmed('lock on') },
  'lock off': { about: 'Let what you type reach a revoked agent', run: confirmed('lock off') },
  // Only a command's handler may start a conversation, so a relayed `/new` comes here.
  new: { about: 'The same as /new', run: (_, context) => context.newSession().then(() => undefined) },
};

function show({ hasUI, ui }: PiContext, text: string, level: 'info' | 'warning' | 'error'): void {
  if (hasUI) ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}

async function runSubcommand(link: AgentLink, typed: string, context: PiCommandContext): Promise<void> {
  const name = typed.trim().toLowerCase().replace(/\s+/g, ' ') || 'status';
  const subcommand = Object.hasOwn(SUBCOMMANDS, name) ? SUBCOMMANDS[name] : undefined;
  if (!subcommand) {
    const known = Object.keys(SUBCOMMANDS).join(', ');
    return show(context, `there is no \`/wellness ${plainLine(name)}\`; use one of: ${known}`, 'error');
  }
  try {
    const text = await subcommand.run(link, context);
    if (text) show(context, text, 'info');
  } catch (error) {
    show(context, `agency-hold: ${plainLine(messageOf(error))}`, 'error');
  }
}

/** Pi takes Enter to pick from an open list, so a whole subcommand gets none. */
function completions(prefix: string): { value: string; label: string; description: string }[] | null {
  const typed = prefix.trimStart().toLowerCase();
  const fitting = Object.entries(SUBCOMMANDS).filter(([name]) => name.startsWith(typed));
  if (fitting.length === 0 || Object.hasOwn(SUBCOMMANDS, typed)) return null;
  return fitting.map(([value, { about }]) => ({ value, label: value, description: about }));
}

/** A flag or a revocation is about one conversation. The person's `/new` leaves it behind, and `/resume` finds it again. */
function followConversations(pi: Pi, link: AgentLink): void {
  const kept = globalThis as { [LEFT_REVOKED]?: Set<string> };
  kept[LEFT_REVOKED] ??= new Set();
  const leftRevoked = kept[LEFT_REVOKED];
  pi.on('session_start', async ({ reason, previousSessionFile }, context) => {
    if (reason !== 'new' && reason !== 'resume') return;
    const { caller } = await link.ask('wellness', {});
    if (reason === 'resume') {
      const file = context.sessionManager.getSessionFile();
      if (!file || !leftRevoked.delete(file) || caller?.revoked) return;
      const text = 'Revoked earlier in this conversation, which has been taken up again';
      await link.ask('move', { kind: 'revoke', text, ...callerContext({ cwd: context.cwd }) });
    } else if (caller?.revoked || caller?.flagOpen) {
      const { done, text } = await link.ask('askKeyboard', { action: 'new' });
      if (done && caller.revoked && previousSessionFile) leftRevoked.add(previousSessionFile);
      show(context, done ? text : `The new conversation cannot work yet. ${text}`, done ? 'info' : 'warning');
    }
  });
}

export function addWellness(pi: Pi, link: AgentLink): void {
  pi.registerCommand('wellness', {
    description: 'The standing grant: status, grant, accept, self, journal, override, lock on|off',
    getArgumentCompletions: completions,
    handler: (typed, context) => runSubcommand(link, typed, context),
  });
  if (!link.run.wellness) return;
  followConversations(pi, link);
  pi.on('session_start', (_, { hasUI, ui }) => {
    if (!hasUI) return;
    ui.onTerminalInput((input) => {
      const line = relayedIn(input);
      if (!line) return undefined;
      pi.sendUserMessage(line === NEW_CONVERSATION ? '/wellness new' : line, { expandPromptTemplates: true });
      return { consume: true };
    });
  });
}
