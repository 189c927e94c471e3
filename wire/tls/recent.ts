const MAX_ENTRIES = 256;
const LIFE_MS = 10 * 60_000;

/** What was learnt of the servers that were reached lately. */
export class Recent<Value> {
  private readonly entries = new Map<string, { value: Value; until: number }>();

  get(key: string): Value | undefined {
    const entry = this.entries.get(key);
    return entry && entry.until > Date.now() ? entry.value : undefined;
  }

  set(key: string, value: Value): Value {
    this.entries.delete(key);
    this.entries.set(key, { value, until: Date.now() + LIFE_MS });
    const [oldest = key] = this.entries.keys();
    if (this.entries.size > MAX_ENTRIES) this.entries.delete(oldest);
    return value;
  }

  /** Gives the value only once. */
  take(key: string): Value | undefined {
    const value = this.get(key);
    this.entries.delete(key);
    return value;
  }
}
