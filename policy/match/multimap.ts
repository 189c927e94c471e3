export class Multimap<K, V> {
  readonly #lists = new Map<K, V[]>();

  add(key: K, value: V): void {
    const list = this.#lists.get(key);
    if (list) list.push(value);
    else this.#lists.set(key, [value]);
  }

  /** An unknown key has nothing. */
  get(key: K | undefined): readonly V[] {
    return (key === undefined ? undefined : this.#lists.get(key)) ?? [];
  }

  has(key: K): boolean {
    return this.#lists.has(key);
  }

  keys(): K[] {
    return [...this.#lists.keys()];
  }
}
