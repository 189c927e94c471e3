export interface Lookup<Thing> {
  get(id: string): Thing | undefined;
}

/** Things by id. One that is over may be put away on disk, and is then found all the same. */
export class Table<Thing> implements Lookup<Thing> {
  /** What is in memory: all that is not over, and perhaps more. */
  readonly kept = new Map<string, Thing>();
  /** Reads one that was put away. Two calls may give two copies. */
  recall: (id: string) => Thing | undefined = () => undefined;

  get(id: string): Thing | undefined {
    return this.kept.get(id) ?? this.recall(id);
  }

  has(id: string): boolean {
    return this.get(id) !== undefined;
  }

  /** For a change: it is kept from now on. */
  edit(id: string): Thing | undefined {
    const thing = this.get(id);
    if (thing) this.kept.set(id, thing);
    return thing;
  }
}
