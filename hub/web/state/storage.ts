// What this browser keeps: the session and half-typed text. Where it keeps nothing, both last until a reload.
import { useState } from 'preact/hooks';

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

export function useDraft(name: string): [string, (text: string) => void] {
  const key = `draft ${name}`;
  const [typed, setTyped] = useState<{ key: string; text: string }>();
  const write = (text: string): void => {
    store(key, text);
    setTyped({ key, text });
  };
  return [typed?.key === key ? typed.text : (stored(key) ?? ''), write];
}
