import type { VNode } from 'preact';

const RING = 'M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18z';
const PATHS = {
  inbox: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5',
  hold: 'M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3M12 15v1',
  agent: 'M3 5h18v14H3zM7 10l3 2.5L7 15M13 15h4',
  history: `${RING}M12 7v5l3 2`,
  settings:
    'M4 7h9M19 7h1M4 17h1M11 17h9M16 4.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5zM8 14.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5z',
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.5-1.2.9-1.2 1.8M12 16.8v.1`,
  flag: 'M5 21V4M5 4h13l-3 4.5l3 4.5H5',
  pause: `${RING}M10 9v6M14 9v6`,
  ban: `${RING}M5.7 5.7l12.6 12.6`,
  check: 'M5 12.5l4.5 4.5L19 7.5',
  alert: 'M12 4l9 16H3zM12 10v4M12 17v.1',
  project: 'M3 6h6l2 2h10v11H3z',
  machine: 'M5 6h14v10H5zM2 19h20',
  key: 'M8 11a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9zM11.2 12.3L20 3.5M16.5 7l3 3',
  person: 'M12 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8zM4.5 20c1-6 14-6 15 0',
  back: 'M14.5 5.5L8 12l6.5 6.5',
  plus: 'M12 5v14M5 12h14',
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20',
  wait: 'M12 3a9 9 0 1 1-9 9',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
