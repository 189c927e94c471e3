export class Multimap<K, V> extends Map<K, V[]> {
  add(key: K, value: V): void {
    const list = super.get(key);
    if (list) list.push(value);
    else this.set(key, [value]);
  }

  /** An unknown key has nothing. */
  override get(key: K | undefined): V[] {
    return (key === undefined ? undefined : super.get(key)) ?? [];
  }
}
