// What keeps one project's events from its hub. It lasts through any number of connections.
import { HubFailure } from '../../client/hub/http.ts';
import { isOpenMove } from '../../model/move-rules.ts';
import { messageOf } from '../../platform/failure.ts';
import { count } from '../../platform/pure/text.ts';
import { orElse } from '../../platform/system/facts.ts';
import { brief } from '../words/phrases.ts';
import type { Keys, Refused } from './keys.ts';
import type { Rows } from './rows.ts';

/** After this long a refused event is given up, unless it is of a hold or move that is still open. */
const KEPT_MS = 86_400_000;

export class Queue {
  readonly #keys: Keys;
  readonly #rows: Rows;
  #refused: Refused[];
  #failure: { why: string; isLasting: boolean } | undefined;

  constructor(keys: Keys, rows: Rows) {
    this.#keys = keys;
    this.#rows = rows;
    this.#refused = orElse(undefined, () => keys.at(rows.hub).refused?.[rows.name]) ?? [];
  }

  /** The records whose events were set aside so that later ones could pass. The longest untried is first. */
  get refused(): Refused[] {
    const isOpen = (id: string): boolean =>
      this.#rows.holdsHere(id).some(({ released }) => !released) || this.#rows.movesHere(id).some(isOpenMove);
    return this.#refused.filter(({ since, ids }) => Date.now() - Date.parse(since) < KEPT_MS || ids.some(isOpen));
  }

  /** Why no event gets through, although the hub's stream does. */
  get stuck(): string | undefined {
    return this.#failure?.isLasting ? this.#failure.why : undefined;
  }

  get problems(): string[] {
    const { stuck, refused } = this;
    const last = refused.at(-1);
    return [
      ...(stuck ? [`the queue for the hub does not move, so the team lacks what is in it: ${stuck}`] : []),
      ...(last ? [`the team lacks ${count(refused.length, 'event')}, which will be tried again: ${last.why}`] : []),
    ];
  }

  moved(): void {
    this.#failure = undefined;
  }

  /** One lost connection is an outage like any other. A refusal, or a second failure in a row, is the queue's. */
  failed(error: unknown): void {
    const isRefusal = error instanceof HubFailure && error.status !== undefined;
    this.#failure = { why: brief(messageOf(error), 500), isLasting: isRefusal || this.#failure !== undefined };
  }

  setAside(seq: number, ids: string[], error: unknown): void {
    const since = this.refused.find((each) => each.seq === seq)?.since ?? new Date().toISOString();
    this.#replace(seq, [{ seq, ids, since, why: brief(messageOf(error), 500) }]);
  }

  forget(seq: number): void {
    this.#replace(seq, []);
  }

  #replace(seq: number, by: Refused[]): void {
    const { hub, name } = this.#rows;
    this.#refused = [...this.refused.filter((each) => each.seq !== seq), ...by];
    // If the disk takes nothing, this daemon still has the list.
    orElse(undefined, () =>
      this.#keys.change(hub, { refused: { ...this.#keys.at(hub).refused, [name]: this.#refused } }),
    );
  }
}
