import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that the whole app shares. */
export interface Cell<T> {
  value: T;
  set(value: T): void;
  readers: Set<(value: T) => void>;
}

export function cell<T>(initial: T): Cell<T> {
  const self: Cell<T> = {
    value: initial,
    readers: new Set(),
    set(value) {
      if (value === self.value) return;
      self.value = value;
      for (const reader of [...self.readers]) reader(value);
    },
  };
  return self;
}

export function useCell<T>(shared: Cell<T>): T {
  const [, show] = useState(shared.value);
  useLayoutEffect(() => {
    shared.readers.add(show);
    show(shared.value);
    return () => void shared.readers.delete(show);
  }, [shared]);
  return shared.value;
}
