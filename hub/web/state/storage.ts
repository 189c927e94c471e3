// What this browser keeps: the session and half-typed text. Where it keeps nothing, both last until a reload.
import { useRef, useState } from 'preact/hooks';

/** Gives undefined where storage is turned off or full. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export const stored = (key: string): string | undefined => withStorage((all) => all.getItem(key)) ?? undefined;

export const store = (key: string, value: string | undefined): void =>
  withStorage((all) => (value ? all.setItem(key, value) : all.removeItem(key)));

export const forgetAll = (): void => withStorage((all) => all.clear());

/** Those whose names begin so. A field that stays on the screen keeps its text. */
export function forgetDrafts(prefix: string): void {
  for (const key of withStorage(Object.keys) ?? []) if (key.startsWith(`draft ${prefix}`)) store(key, undefined);
}

/** Drafts outlast a session, but another person who signs in here never sees them. */
export function keepDraftsOf(person: string): void {
  if (stored('draft author') === person) return;
  forgetDrafts('');
  store('draft author', person);
}

/** The text, how to change it, and a `ref` for its field. */
export type Draft = [string, (text: string) => void, ((field: Element | null) => void)?];

const [arrival] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
/** The draft that was typed last before a reload, until its field has been brought back on the screen. */
let interrupted = arrival?.type === 'reload' ? stored('draft typed last') : undefined;

export function useDraft(name: string): Draft {
  const key = `draft ${name}`;
  const [typed, setTyped] = useState<{ key: string; text: string }>();
  const hasField = useRef(false);
  const write = (text: string): void => {
    store(key, text);
    if (hasField.current) store('draft typed last', key);
    setTyped({ key, text });
  };
  const show = (field: Element | null): void => {
    hasField.current = field !== null;
    if (!field || key !== interrupted || !stored(key)) return;
    interrupted = undefined;
    field.scrollIntoView({ block: 'center' });
  };
  return [typed?.key === key ? typed.text : (stored(key) ?? ''), write, show];
}
