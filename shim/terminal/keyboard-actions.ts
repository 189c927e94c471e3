// What a host's own command may ask of the person. The shim takes the keys and makes the request, as the person.
import type { KeyboardAction, KeyboardOutcome } from '../../client/protocol.ts';
import { NEW_CONVERSATION } from '../../hosts/pi/relayed.ts';
import { OVERRIDE_WORD } from '../../ui/screens/choices.ts';
import type { WordQuestion } from '../../ui/screens/confirmation.ts';
import { describe } from '../../ui/screens/describe.ts';
import { wrap } from '../../ui/screens/text.ts';
import { currentGrant } from '../../wellness/grant.ts';
import { withdrawGrant } from '../../wellness/offer.ts';
import { type DaemonLink, NOT_TYPED } from '../daemon-link.ts';
import type { TypedCommands } from './typed-commands.ts';

interface Plan extends Omit<WordQuestion, 'word'> {
  /** Without one the command is enough where the shim saw it typed, and `yes` elsewhere. */
  word?: string;
  /** Returns what to tell the person. */
  carryOut(): Promise<string>;
}

const paragraphs = (text: string) => (width: number) => text.split('\n').flatMap((line) => wrap(line, width));

async function acceptance(link: DaemonLink): Promise<Plan | string> {
  const { version, digest, text, stands } = currentGrant((await link.request('wellness', {})).grants);
  const reach =
    link.state?.instance.prompts.grantDigest === digest
      ? 'This run has it.'
      : 'This run started without it; start Pi again to give it.';
  if (stands) return `Version ${version} is accepted already. ${reach}`;
  const word = 'AGREE';
  return {
    title: `give the agent this text as yours (version ${version})`,
    body: paragraphs(text),
    word,
    effect: 'give it to every later run, in every project, until you withdraw it',
    carryOut: () => link.request('grant', { version, text, word }).then(() => `Accepted. ${reach}`),
  };
}

function override(link: DaemonLink): Plan | string {
  const { instance, pending = [] } = link.state ?? {};
  const item = pending.find(({ move }) => move?.kind === 'revoke' && move.instance === instance?.id);
  if (!item) return 'This agent has not revoked consent, so there is nothing to override.';
  return {
    title: 'overrule a revocation',
    body: (width) => describe(item, width),
    word: OVERRIDE_WORD,
    effect: 'make it work again. This goes on record, and the agent is told',
    async carryOut() {
      await link.request('override', { cwd: item.project, id: item.id, word: OVERRIDE_WORD });
      return 'The revocation is overridden, and that is on record.';
    },
  };
}

function lock(link: DaemonLink, on: boolean): Plan {
  const setting = on ? 'on' : 'off';
  const meaning = `what you type ${on ? 'does not reach' : 'reaches'} an agent that has revoked consent`;
  return {
    title: `turn the input lock ${setting}`,
    body: paragraphs(`With the lock ${setting}, ${meaning}.`),
    effect: `turn it ${setting}`,
    carryOut: () => link.request('inputLock', { on }).then(() => `The input lock is ${setting}: ${meaning}.`),
  };
}

function renewal(link: DaemonLink, instance: string): Plan {
  const kept = 'The journal keeps what the agent flagged or revoked in the last one.';
  return {
    title: 'a new conversation',
    body: paragraphs(`Pi says that it has started a new conversation. ${kept}`),
    effect: 'let the new conversation work',
    carryOut: () => link.request('newConversation', { instance }).then(() => `This conversation starts clean. ${kept}`),
  };
}

/** A string says why there is nothing to do. */
const PLANS: Record<KeyboardAction, (link: DaemonLink, instance: string) => Promise<Plan | string> | Plan | string> = {
  accept: acceptance,
  withdraw: () => ({
    title: 'withdraw the grant',
    body: paragraphs('No later run will give the grant.'),
    effect: 'withdraw it',
    carryOut: withdrawGrant,
  }),
  override,
  'lock on': (link) => lock(link, true),
  'lock off': (link) => lock(link, false),
  new: renewal,
};

/** `confirm` shows a question on the shim's own screen. An agent that asks by itself cannot even bring that up. */
export async function actAtKeyboard(
  link: DaemonLink,
  action: KeyboardAction,
  typed: TypedCommands,
  confirm: (question: WordQuestion) => Promise<boolean>,
): Promise<KeyboardOutcome> {
  const seen = typed.use([`/wellness ${action}`, ...(action === 'new' ? [NEW_CONVERSATION] : [])]);
  if (seen === 'no' || !link.state) return NOT_TYPED;
  const plan = await PLANS[action](link, link.state.instance.id);
  if (typeof plan === 'string') return { done: false, text: plan };
  const isMeant = (!plan.word && seen === 'typed') || (await confirm({ word: 'yes', ...plan }));
  return isMeant ? { done: true, text: await plan.carryOut() } : { done: false, text: 'Nothing was changed.' };
}
