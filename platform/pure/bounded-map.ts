// Caches that cannot grow without end.

/** Past `most` entries, it forgets the one that was set longest ago. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  readonly #most: number;

  constructor(most: number) {
    super();
    this.#most = most;
  }

  override set(key: Key, value: Value): this {
    this.delete(key);
    super.set(key, value);
    if (this.size > this.#most) this.delete(this.keys().next().value as Key);
    return this;
  }
}

/** It also forgets an entry `lifeMs` after that was set. */
export class ExpiringMap<Key, Value> {
  readonly #entries: BoundedMap<Key, { value: Value; until: number }>;
  readonly #lifeMs: number;

  constructor(most: number, lifeMs: number) {
    this.#entries = new BoundedMap(most);
    this.#lifeMs = lifeMs;
  }

  get(key: Key): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && performance.now() < entry.until ? entry.value : undefined;
  }

  set(key: Key, value: Value): Value {
    this.#entries.set(key, { value, until: performance.now() + this.#lifeMs });
    return value;
  }

  /** Gives the value only once. */
  take(key: Key): Value | undefined {
    const value = this.get(key);
    this.#entries.delete(key);
    return value;
  }
}
