import { expect, onTestFinished, test, vi } from 'vitest';
import { BoundedMap, ExpiringMap } from '../../platform/pure/bounded-map.ts';

test('a full map forgets the entry that was set longest ago', () => {
  const map = new BoundedMap(2).set('a', 1).set('b', 2).set('a', 3).set('c', 4);
  expect(Object.fromEntries(map)).toEqual({ a: 3, c: 4 });
});

test('an entry goes when it is taken, or when its time is over', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const map = new ExpiringMap(2, 100);
  map.set('a', 1);
  map.set('b', 2);
  vi.advanceTimersByTime(99);
  expect([map.take('a'), map.take('a'), map.get('b')]).toEqual([1, undefined, 2]);
  vi.advanceTimersByTime(1);
  expect(map.get('b')).toBeUndefined();
});
