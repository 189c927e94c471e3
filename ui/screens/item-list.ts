// Waiting items with one key for each thing to do. A key acts only on an item that the person has had time to see.
import type { Client } from '../../client/connection.ts';
import type { InboxItem } from '../../client/views.ts';
import { messageOf } from '../../platform/failure.ts';
import { type Input, isKey } from '../terminal/keys.ts';
import type { Outer } from '../terminal/outer.ts';
import { actionsOf, type Choice, carryOut, OVERRIDE_WORD, optionsOf, textWanted, typedOption } from './choices.ts';
import { describe, summarize } from './describe.ts';
import { Field } from './field.ts';
import { Guard } from './guard.ts';
import { keyHint, PAGE_KEYS } from './page.ts';
import { Screen } from './screen.ts';
import { bold, clip, dim, flow, wrap } from './text.ts';

export const OFFER_KEY = 'i';

const QUIET_MS = 600;
const MOST_DIGIT_KEYS = 9;
const STEPS: Record<string, number> = { up: -1, k: -1, down: 1, j: 1 };

export interface ListPlan {
  /** By default, how many wait. */
  title?: string;
  /** Keys that leave the list, with what they mean. */
  exits: Record<string, string>;
  /** The person expected something else, and may be typing ahead for it. */
  isUnasked?: boolean;
  /** The task whose newest item is chosen at first: one that blocks it, if there is one. */
  task?: string;
  /** The instance in whose terminal the list is. */
  instance?: string;
  /** A line for the agent's input. While there is one, the list exits with `OFFER_KEY` too. */
  offer?(): string | undefined;
  /** Lists only these items, and exits with `cleared` when none of them waits any more, or `unlisted` if none ever did. */
  only?: string[];
  /** About a key that whoever opened the list takes itself. */
  hint?: string;
}

export abstract class ItemList extends Screen {
  protected abstract readonly daemon: Pick<Client, 'request'>;
  protected readonly plan: ListPlan;
  protected readonly onExit: (key: string) => void;
  protected hasListed = false;
  private readonly guard = new Guard(() => this.draw());
  private items: InboxItem[] = [];
  private selected?: string;
  /** The item that this list has acted on, whose going is no surprise. */
  private actedOn?: string;
  private asking?: { choice: Choice; field: Field };
  private isBusy = false;

  constructor(outer: Outer, plan: ListPlan, onExit: (key: string) => void) {
    super(outer);
    this.plan = plan;
    this.onExit = onExit;
  }

  private get own(): InboxItem | undefined {
    const ofTask = this.items.filter(({ move }) => move && move.task === this.plan.task);
    return ofTask.findLast(({ blocked }) => blocked) ?? ofTask.at(-1);
  }

  protected update(items: InboxItem[]): void {
    const place = this.place;
    const wasEmpty = this.items.length === 0;
    this.items = items;
    const hasGone = this.selected !== undefined && this.place < 0;
    if (hasGone && this.selected !== this.actedOn) {
      this.select(undefined);
      this.message = 'That one was dealt with elsewhere.';
    } else if (hasGone || (wasEmpty && items.length > 0)) {
      const own = wasEmpty ? this.own : undefined;
      this.select(own ?? this.items[Math.max(0, Math.min(place, items.length - 1))]);
      if (this.hasListed || this.plan.isUnasked) this.guard.raise(QUIET_MS);
    }
    this.hasListed = true;
    this.draw();
  }

  take(input: Input): void {
    const name = input.kind === 'key' ? input.name : input.kind === 'text' && !input.inBurst ? input.text : '';
    if (input.kind === 'reply') return;
    if (isKey(input, ...PAGE_KEYS)) this.page.scroll(input);
    else if (this.asking) this.type(input, this.asking.choice, this.asking.field);
    else if (name === 'q' || name === 'ctrl-d') this.onExit('q');
    else if (this.guard.isUp && input.kind !== 'key') this.guard.raise(QUIET_MS);
    else if (Object.hasOwn(STEPS, name)) this.step(STEPS[name] ?? 0);
    else if (Object.hasOwn(this.plan.exits, name) || (name === OFFER_KEY && this.plan.offer?.())) this.onExit(name);
    else if (this.item) this.press(name, this.item);
    this.draw();
  }

  override close(): void {
    this.guard.lift();
    super.close();
  }

  draw(): void {
    const { page, item, items } = this;
    const listed = Math.max(1, Math.floor(page.rows / 4));
    const first = Math.max(0, Math.min(this.place - Math.floor(listed / 2), items.length - listed));
    const rows = items.slice(first, first + listed).map((each) => {
      const line = summarize(each, page.width - 2);
      return each === item ? bold(`> ${line}`) : `  ${line}`;
    });
    const place = items.length > listed ? `── ${first + 1}-${first + rows.length} of ${items.length} ` : '';
    const none = this.hasListed ? 'Nothing waits for you.' : 'Asking the daemon…';
    const empty = items.length > 0 ? 'Choose an item with the arrow keys.' : none;
    page.draw({
      title: this.plan.title ?? (items.length === 0 ? 'inbox' : `inbox, ${items.length} waiting`),
      top: rows.length > 0 ? [...rows, dim(place.padEnd(page.width, '─'))] : [],
      body: item ? describe(item, page.width) : [empty],
      bottom: [
        ...this.hints().flatMap((hints) => flow(hints, page.width)),
        ...wrap(this.message, page.width),
        ...this.offerLines(),
      ],
      field: this.asking?.field,
    });
  }

  private get place(): number {
    return this.items.findIndex(({ id }) => id === this.selected);
  }

  private get item(): InboxItem | undefined {
    return this.items[this.place];
  }

  private offerLines(): string[] {
    const offer = this.plan.offer?.();
    if (!offer || this.asking) return [];
    const { width } = this.page;
    const hint = this.guard.isUp ? [] : [keyHint(OFFER_KEY, 'put this in its input, for you to send:')];
    return [
      ...flow(['The agent has not been told yet.', ...hint], width),
      ...wrap(clip(offer, width * 2), width, '  '),
    ];
  }

  private hints(): string[][] {
    if (this.asking) return [[`Type ${textWanted(this.asking.choice)}, then Enter.`, keyHint('Esc', 'go back')]];
    const exits = Object.entries(this.plan.exits).map(([key, meaning]) =>
      keyHint(key === 'escape' ? 'Esc' : key, meaning),
    );
    const moving = [
      ...(this.items.length > 0 ? [keyHint('↑↓', 'choose')] : []),
      ...exits,
      ...(this.plan.hint ? [this.plan.hint] : []),
    ];
    if (!this.item || this.guard.isUp) return [[''], moving];
    const count = optionsOf(this.item).length;
    const range =
      count > MOST_DIGIT_KEYS ? keyHint('#', 'an option') : keyHint(`1-${count}`.replace('1-1', '1'), 'an option');
    return [
      [...(count > 0 ? [range] : []), ...actionsOf(this.item).map(({ key, label }) => keyHint(key, label))],
      moving,
    ];
  }

  private select(item: InboxItem | undefined): void {
    // The rest of an answer that was being typed must not be read as commands.
    if (this.asking) this.guard.raise(QUIET_MS);
    this.selected = item?.id;
    this.actedOn = undefined;
    this.asking = undefined;
    this.page.rewind();
  }

  private step(by: number): void {
    this.select(this.items[Math.max(0, Math.min(this.place + by, this.items.length - 1))]);
    this.guard.lift();
    this.message = '';
  }

  private press(key: string, item: InboxItem): void {
    const options = optionsOf(item);
    // With ten options or more, one digit cannot tell 1 from 12.
    const isManyDigits = options.length > MOST_DIGIT_KEYS;
    const byNumber: Choice[] = isManyDigits ? [{ key: '#', label: 'an option', action: 'answer' }] : options;
    const choice = [...byNumber, ...actionsOf(item)].find((each) => each.key === key);
    if (!choice) return;
    this.message = '';
    if (textWanted(choice)) this.asking = { choice, field: new Field() };
    else void this.act(item, choice);
  }

  private type(input: Input, choice: Choice, field: Field): void {
    if (isKey(input, 'escape')) this.asking = undefined;
    else if (!isKey(input, 'enter')) field.take(input);
    else if (this.item && field.text !== '') {
      const option = choice.action === 'answer' ? typedOption(this.item, field.text) : undefined;
      const isValid = choice.action === 'override' ? field.text === OVERRIDE_WORD : option || choice.key !== '#';
      if (isValid) void this.act(this.item, option ?? { ...choice, text: field.text });
      else this.message = 'That is not it; nothing was done.';
    }
  }

  private async act(item: InboxItem, choice: Choice): Promise<void> {
    if (this.isBusy) return;
    this.isBusy = true;
    this.actedOn = item.id;
    try {
      this.message = await carryOut(this.daemon, item, choice, this.plan.instance);
      this.asking = undefined;
    } catch (error) {
      this.actedOn = undefined;
      this.message = messageOf(error);
    }
    this.isBusy = false;
    this.draw();
  }
}
