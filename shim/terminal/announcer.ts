// What the person at the agent's terminal is told of the instance, short of a screen of our own.

import type { InstanceEvent } from '../../client/protocol.ts';
import type { InboxItem } from '../../client/views.ts';
import { AUTHORS, moveDid } from '../../model/phrases.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { shortId } from '../../platform/short-id.ts';
import { ATTEMPT_WAITS, endsRun, KEY_HINT, newItems, noticeOf, prompts } from '../../ui/notices.ts';
import { canDraw } from '../../ui/terminal/foreground.ts';
import type { Display } from './display.ts';

/** An agent at work hears by itself at its next step. */
const OFFER_AFTER_MS = 2_000;
const REFUSAL_TITLE_MS = 30_000;
/** A full-screen agent keeps lines back until it exits. */
const KEPT_REFUSALS = 5;
const INPUT_LOCKED =
  'the agent has revoked consent and the input lock is on, so what you type is not passed to it; Ctrl-] shows your choices';

export class Announcer {
  private readonly display: Display;
  private readonly seen = new Set<string>();
  /** The lines that have been put in the agent's input. */
  private readonly used = new Set<string>();
  private refusals = 0;
  private isClosed = false;
  private state?: InstanceEvent;
  private offerTimer?: NodeJS.Timeout;

  constructor(display: Display) {
    this.display = display;
  }

  /** A line with which the person can tell the agent what it has not heard yet. */
  get offer(): string | undefined {
    const lines = (this.state?.untold ?? []).filter((line) => !this.used.has(line));
    return lines.length > 0 ? plainLine(`${lines.join(' ')} Please go on.`) : undefined;
  }

  useOffer(): void {
    for (const line of this.state?.untold ?? []) this.used.add(line);
    this.display.review();
  }

  /** Returns whether something new stops the work. */
  update(state: InstanceEvent): boolean {
    const { instance, pending, inputLocked, untold = [] } = state;
    const [wasLocked, offered] = [this.state?.inputLocked, this.offer];
    this.state = state;
    for (const line of this.used) if (!untold.includes(line)) this.used.delete(line);
    const fresh = newItems(this.seen, pending).filter((item) => !endsRun(item, instance));
    for (const item of fresh) this.announce(item);
    if (inputLocked && !wasLocked)
      this.display.note({ text: INPUT_LOCKED, title: 'input is locked', isCurrent: () => !!this.state?.inputLocked });
    if (this.offer !== offered) this.scheduleOffer();
    this.display.review();
    return fresh.some(prompts);
  }

  refuse(message: string): void {
    const number = ++this.refusals;
    let isRecent = true;
    this.display.note({ text: message, isCurrent: () => this.refusals - number < KEPT_REFUSALS });
    this.display.note({ title: 'a step was refused; `agency-hold log` says why', isCurrent: () => isRecent });
    setTimeout(() => {
      isRecent = false;
      if (!this.isClosed) this.display.review();
    }, REFUSAL_TITLE_MS).unref();
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.offerTimer);
    if (this.state) this.state = { ...this.state, untold: [] };
  }

  private announce(item: InboxItem): void {
    const what = item.move ? `${AUTHORS[item.move.by.kind]} ${moveDid(item.move)}` : ATTEMPT_WAITS;
    const hasPrompt = prompts(item) && canDraw();
    this.display.note({
      text: hasPrompt ? undefined : noticeOf(item, canDraw()),
      title: `${what} (${shortId(item.id)}); ${KEY_HINT}`,
      isQuiet: hasPrompt,
      isCurrent: () => this.state?.pending.some(({ id }) => id === item.id) ?? false,
    });
  }

  private scheduleOffer(): void {
    clearTimeout(this.offerTimer);
    const { offer } = this;
    if (!offer) return;
    const how = canDraw() ? 'Ctrl-] and then i puts this in its input' : 'you can send it this';
    const note = {
      text: `the agent has not been told yet; ${how}: ${offer}`,
      title: 'the agent has not been told yet; Ctrl-] has a line to send',
      isQuiet: true,
      isCurrent: (): boolean => this.offer === offer,
    };
    this.offerTimer = setTimeout(() => this.display.note(note), OFFER_AFTER_MS);
  }
}
