// A tool's name and arguments, apart from how each server spells them.

/** Each key is in lower case and has only its letters, so that `pullNumber` is `pull_number`. */
export type ToolFields = ReadonlyMap<string, unknown>;

export function fieldsIn(value: unknown): ToolFields {
  return new Map(Object.entries(value ?? {}).map(([key, each]) => [key.toLowerCase().replace(/[^a-z]/g, ''), each]));
}

/** The value of the first of these keys that has one. */
export function pick(fields: ToolFields, ...keys: string[]): unknown {
  return keys.map((key) => fields.get(key)).find((value) => value !== undefined && value !== null && value !== '');
}

export function textAt(fields: ToolFields, ...keys: string[]): string | undefined {
  const value = pick(fields, ...keys);
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** `mcp__db__executeSql` is `mcp db execute sql`. */
export function wordsOfName(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();
}
