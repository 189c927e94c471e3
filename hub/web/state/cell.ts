import { useState } from 'preact/hooks';

/** A value that the whole app shares. A change redraws the app, so a component just reads `value`. */
export interface Cell<T> {
  value: T;
  set(value: T): void;
  readers: Set<(value: T) => void>;
}

let redraw = (): void => {};

export function cell<T>(initial: T): Cell<T> {
  const self: Cell<T> = {
    value: initial,
    readers: new Set(),
    set(value) {
      if (value === self.value) return;
      self.value = value;
      for (const reader of [...self.readers]) reader(value);
      redraw();
    },
  };
  return self;
}

/** For the app's root. */
export function useCells(): void {
  const [, show] = useState({});
  redraw = () => show({});
}
