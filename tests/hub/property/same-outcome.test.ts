import { expect, it } from 'vitest';
import { DATABASES } from '../support.ts';
import { SameOutcome } from './same-outcome.ts';
import { NO_TIMEOUT, search } from './search.ts';
import { calmSequence } from './sequences.ts';

const examples = {
  'passes for two steps add up': {
    steps: [
      { do: 'hold', name: 'h', steps: 2, via: 'a' },
      { do: 'release', of: 'h', how: 'step 1', via: 'a' },
      { do: 'release', of: 'h', how: 'step 2', via: 'web' },
    ],
  },
  'two machines each run one step of a pass': {
    steps: [
      { do: 'hold', name: 'h', steps: 2, via: 'a' },
      { do: 'release', of: 'h', how: 'once', via: 'a' },
      { do: 'attempt', of: 'h', step: 1, agent: 'x' },
      { do: 'attempt', of: 'h', step: 2, agent: 'y' },
    ],
  },
  'a pass goes to the instance that was refused on another machine': {
    steps: [
      { do: 'move', name: 'm', kind: 'dissent', agent: 'x', steps: 2 },
      { do: 'attempt', of: 'mh', step: 1, agent: 'z' },
      { do: 'release', of: 'mh', how: 'step 2', via: 'a' },
    ],
  },
  'an uphold with no sign-in ends a pass on another machine': {
    steps: [
      { do: 'hold', name: 'h', steps: 1, via: 'a' },
      { do: 'attempt', of: 'h', step: 1, agent: 'x' },
      { do: 'release', of: 'h', how: 'once', via: 'a' },
      { do: 'uphold', of: 'h', via: 'b' },
    ],
  },
  'a locked task whose agent has ended is stopped again': {
    steps: [
      { do: 'move', name: 'm', kind: 'decline', agent: 'z' },
      { do: 'stop', of: 'z', via: 'a' },
      { do: 'stop', of: 'm', via: 'web' },
      { do: 'stop', of: 'm', via: 'a' },
    ],
  },
  'a locked task is stopped on every machine': {
    steps: [
      { do: 'move', name: 'm', kind: 'decline', agent: 'y' },
      { do: 'stop', of: 'm', via: 'a' },
    ],
  },
  'an option that the hub has masked is picked': {
    steps: [
      { do: 'move', name: 'm', kind: 'clarify', agent: 'y' },
      { do: 'answer', of: 'm', option: 2, via: 'a' },
    ],
  },
  'an agent hears of a pass, and its teammate does not hear of an uphold': {
    steps: [
      { do: 'move', name: 'm', kind: 'dissent', agent: 'x', steps: 1 },
      { do: 'release', of: 'm', how: 'once', via: 'a' },
      { do: 'release', of: 'm', how: 'once', via: 'web' },
      { do: 'uphold', of: 'mh', via: 'web' },
    ],
  },
  'a teammate hears of a release after the objector has archived': {
    steps: [
      { do: 'move', name: 'm', kind: 'decline', approach: true, agent: 'x', steps: 1 },
      { do: 'move', name: 'n', kind: 'archive', agent: 'x' },
      { do: 'release', of: 'mh', how: 'good', via: 'b', confirmedVia: 'a' },
    ],
  },
  'a paused agent is stopped on its page': {
    steps: [
      { do: 'pause', name: 'm', agent: 'z', via: 'web' },
      { do: 'stop', of: 'z', via: 'web' },
    ],
  },
};

it.each(DATABASES)(
  'gives a team the outcome of a lone machine, on %s',
  async (database) =>
    expect(await search(SameOutcome, database, { examples, draw: calmSequence, quick: 8 })).toEqual([]),
  NO_TIMEOUT,
);
