// A blocking move, shown in the agent's own terminal. It appears unasked, so nothing acts without Enter, but for the
// one key that answers a waiting attempt, once the keyboard has been quiet.

import type { Client } from '../../client/connection.ts';
import type { InstanceEvent } from '../../client/protocol.ts';
import type { InboxItem } from '../../client/views.ts';
import { messageOf } from '../../platform/failure.ts';
import { prompts } from '../notices.ts';
import { type Input, isKey } from '../terminal/keys.ts';
import type { Outer } from '../terminal/outer.ts';
import { actionsOf, type Choice, carryOut, OVERRIDE_WORD, optionsOf, textWanted, typedOption } from './choices.ts';
import { describe } from './describe.ts';
import { Field } from './field.ts';
import { Guard } from './guard.ts';
import { keyHint, SCROLL_KEYS } from './page.ts';
import { Screen } from './screen.ts';
import { dim, flow, wrap } from './text.ts';

const QUIET_MS = 500;
const QUIET_AFTER_TYPING_MS = 1_500;
const MID_SENTENCE_MS = 3_000;

function takesFreeText(item: InboxItem): boolean {
  return actionsOf(item).some(({ action }) => action === 'answer');
}

/** What a typed line means. Where any text is an answer, only a number is anything else. */
function choiceFor(item: InboxItem, line: string): Choice | undefined {
  const option = typedOption(item, line);
  if (option || line === '') return option;
  if (takesFreeText(item)) return { key: '', label: 'send this answer', action: 'answer', text: line };
  const actions = actionsOf(item);
  const override = actions.find(({ action }) => action === 'override');
  if (override && line === OVERRIDE_WORD) return { ...override, text: line };
  return actions.find((choice) => !textWanted(choice) && [choice.key, choice.action].includes(line.toLowerCase()));
}

function hintsFor(item: InboxItem): string[] {
  const count = optionsOf(item).length;
  const numbers = count === 0 ? [] : [keyHint(count === 1 ? '1' : `1-${count}`, 'an option')];
  if (takesFreeText(item))
    return [count === 0 ? 'Type an answer, then Enter.' : 'Type a number or an answer, then Enter.'];
  const actions = actionsOf(item).map((choice) =>
    keyHint(textWanted(choice) ? OVERRIDE_WORD : choice.key, choice.label),
  );
  return item.ask ? actions : ['Type one, then Enter:', ...numbers, ...actions];
}

/** What the prompt needs of the shim's connection. */
export interface PromptLink extends Pick<Client, 'request'> {
  readonly state?: InstanceEvent;
  readonly isFrozen: boolean;
}

export class Prompt extends Screen {
  /** The host's own commands that work here, each with its meaning. */
  hostKeys: [string, string][] = [];
  private readonly link: PromptLink;
  private readonly putAway: () => void;
  private readonly field = new Field();
  private readonly guard = new Guard(() => this.draw());
  private item?: InboxItem;
  private isBusy = false;

  constructor(outer: Outer, link: PromptLink, putAway: () => void) {
    super(outer);
    this.link = link;
    this.putAway = putAway;
  }

  /** `typedAt` is when the person last typed part of a line that is meant for the agent. */
  open(typedAt: number): void {
    this.page.open();
    this.message = '';
    this.select();
    if (performance.now() - typedAt < MID_SENTENCE_MS) this.guard.raise(QUIET_AFTER_TYPING_MS);
    else if (this.item?.ask) this.guard.raise(QUIET_MS);
    else this.guard.lift();
    this.draw();
  }

  override close(): void {
    this.guard.lift();
    super.close();
  }

  refresh(): void {
    this.select();
    this.draw();
  }

  take(input: Input): void {
    if (isKey(input, 'escape')) this.putAway();
    else if (isKey(input, ...SCROLL_KEYS)) this.page.scroll(input);
    else if (this.guard.isUp) this.guard.raise(QUIET_AFTER_TYPING_MS);
    else if (this.item?.ask) this.press(input, this.item);
    else if (isKey(input, 'enter')) this.submit();
    else if (!this.isBusy) {
      this.message = '';
      this.field.take(input);
    }
    this.draw();
  }

  draw(): void {
    const { item, page } = this;
    if (!item) return;
    const others = this.waiting.length - 1;
    const choice = choiceFor(item, this.field.text);
    const controls = [
      ...this.hostKeys.map((each) => keyHint(...each)),
      keyHint('Esc', 'hide until Ctrl-]'),
      keyHint('Ctrl-]', 'the whole inbox'),
      keyHint('Ctrl-C', this.link.isFrozen ? 'stop the agent' : 'interrupt the agent'),
    ];
    const locked = this.link.state?.inputLocked ? 'The input lock is on: typing does not reach the agent.' : '';
    const status = this.message || (choice ? `Enter: ${choice.label}` : locked);
    const hints = this.guard.isUp ? [dim('Keys are ignored until the keyboard is quiet.')] : hintsFor(item);
    page.draw({
      title: `the work waits for you${others > 0 ? ` (${others} more after this)` : ''}`,
      top: [''],
      body: describe(item, page.width),
      bottom: [...flow(hints, page.width), ...flow(controls, page.width), ...wrap(status, page.width)],
      field: this.guard.isUp || item.ask ? undefined : this.field,
    });
  }

  private get waiting(): InboxItem[] {
    return this.link.state?.pending.filter(prompts) ?? [];
  }

  /** Stays on its item. What was typed for one that has gone must not reach the next. */
  private select(): void {
    const same = this.waiting.find(({ id }) => id === this.item?.id);
    this.item = same ?? this.waiting[0];
    if (same) return;
    const wasTyping = this.field.text !== '' && !this.isBusy;
    this.field.clear();
    this.page.rewind();
    this.guard.raise(wasTyping ? QUIET_AFTER_TYPING_MS : QUIET_MS);
  }

  /** Any other text means that the person is typing for the agent. */
  private press(input: Input, item: InboxItem): void {
    if (input.kind === 'key' || this.isBusy) return;
    const key = input.kind === 'text' && !input.inBurst ? input.text.toLowerCase() : undefined;
    const choice = actionsOf(item).find((each) => each.key === key);
    if (choice) void this.act(item, choice);
    else this.guard.raise(QUIET_AFTER_TYPING_MS);
  }

  private submit(): void {
    if (!this.item || this.isBusy || this.field.text === '') return;
    const choice = choiceFor(this.item, this.field.text);
    if (choice) return void this.act(this.item, choice);
    this.field.clear();
    this.message = 'That is not one of the choices.';
  }

  private async act(item: InboxItem, choice: Choice): Promise<void> {
    this.isBusy = true;
    try {
      await carryOut(this.link, item, choice, this.link.state?.instance.id);
      this.field.clear();
    } catch (error) {
      this.message = messageOf(error);
    }
    this.isBusy = false;
    this.draw();
  }
}
