// What this browser keeps: the session and half-typed text. Where it keeps nothing, both last until a reload.
import { useState } from 'preact/hooks';

export function stored(key: string): string | undefined {
  try {
    return localStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function store(key: string, value: string | undefined): void {
  try {
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
  } catch {
    // Storage is turned off or full.
  }
}

export function forgetAll(): void {
  try {
    localStorage.clear();
  } catch {
    // Storage is turned off.
  }
}

export function useDraft(name: string): [string, (text: string) => void] {
  const key = `draft ${name}`;
  const [typed, setTyped] = useState<{ key: string; text: string }>();
  const write = (text: string): void => {
    store(key, text);
    setTyped({ key, text });
  };
  return [typed?.key === key ? typed.text : (stored(key) ?? ''), write];
}
