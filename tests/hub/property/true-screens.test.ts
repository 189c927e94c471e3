import { expect, it } from 'vitest';
import { DATABASES } from '../support.ts';
import { NO_TIMEOUT, search } from './search.ts';
import { troubledSequence } from './sequences.ts';
import { TrueScreens } from './true-screens.ts';

const hold = { do: 'hold', name: 'h', steps: 1, via: 'a' };
const lift = { do: 'release', of: 'h', how: 'hour', via: 'a' };
const ownPass = { do: 'release', of: 'h', how: 'once', via: 'b' };
const attempt = { do: 'attempt', of: 'h', step: 1, agent: 'z' };
const lock = { do: 'move', name: 'm', kind: 'decline', agent: 'x' };
const unlockAfterCut = [
  { do: 'cut', machine: 'a' },
  { do: 'unlock', of: 'm', via: 'web' },
];
const question = { do: 'move', name: 'm', kind: 'clarify', agent: 'z' };

// A quick run would seldom draw the costly faults, so each has an example.
const examples = {
  'a machine is freed without a sign-in': { steps: [hold, { ...lift, via: 'b' }] },
  "a machine's own step is used during the team's pass": {
    steps: [
      { ...hold, steps: 2, via: 'b' },
      { ...lift, how: 'once within an hour' },
      { ...ownPass, how: 'step 1' },
      attempt,
      attempt,
      attempt,
    ],
  },
  "a machine's own pass is used, and then the team's": {
    steps: [{ ...hold, via: 'b' }, { ...lift, how: 'once' }, ownPass, attempt, attempt, attempt],
  },
  "a machine's own pass is used during the team's hour": {
    steps: [{ ...hold, via: 'web' }, lift, ownPass, attempt, attempt],
  },
  "an uphold ends the team's hour behind a machine's own pass": {
    steps: [hold, lift, ownPass, { do: 'uphold', of: 'h', via: 'b' }, attempt],
  },
  'a machine that is cut off cannot use a pass that another has taken': {
    steps: [hold, { ...lift, how: 'once' }, { do: 'cut', machine: 'a' }, attempt, { ...attempt, agent: 'x' }],
  },
  'an agent is unlocked while another machine is cut off': { steps: [{ ...lock, agent: 'z' }, ...unlockAfterCut] },
  'a task is unlocked while the machine that locked it is cut off': { steps: [lock, ...unlockAfterCut] },
  'two people answer at once': {
    steps: [
      question,
      { do: 'cut', machine: 'b' },
      { do: 'answer', of: 'm', option: 1, via: 'web' },
      { do: 'answer', of: 'm', option: 3, via: 'b' },
    ],
  },
  'a slow clock upholds': { steps: [{ do: 'skew', minutes: 2 }, hold, lift, { do: 'uphold', of: 'h', via: 'b' }] },
  'an agent that waits is stopped': { steps: [question, { do: 'stop', of: 'm', via: 'web' }] },
  'a backup has a release that was taken back': {
    steps: [
      hold,
      lift,
      { do: 'back up' },
      { do: 'uphold', of: 'h', via: 'a' },
      { do: 'restore' },
      { do: 'crash', machine: 'a' },
    ],
  },
  "a backup has an instance's pass that was taken back": {
    steps: [
      { do: 'move', name: 'm', kind: 'dissent', agent: 'z', steps: 1 },
      { do: 'uphold', of: 'm', via: 'web' },
      { do: 'release', of: 'mh', how: 'once', via: 'web', holder: 'z' },
      { do: 'back up' },
      { do: 'uphold', of: 'mh', via: 'web' },
      { do: 'restore' },
    ],
  },
  'a state folder is copied, and then revoked': {
    steps: [
      { do: 'copy', machine: 'b' },
      { ...hold, via: 'b' },
      { ...hold, name: 'i', via: 'c' },
      { do: 'revoke', machine: 'b' },
      lift,
    ],
  },
};

it.each(DATABASES)(
  'shows only what is in force, whatever goes wrong, on %s',
  async (database) =>
    expect(await search(TrueScreens, database, { examples, draw: troubledSequence, quick: 8 })).toEqual([]),
  NO_TIMEOUT,
);
