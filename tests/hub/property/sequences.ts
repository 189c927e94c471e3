// Draws sequences from a seed. A step names what an earlier step made, so most steps have something to act on.
import { hash } from 'node:crypto';
import { holdOf, OPTIONS, RELEASES } from './steps.ts';

const ENDINGS = { clarify: 'answer', pause: 'resume', decline: 'unlock' };

function diceOf(seed) {
  let throws = 0;
  const below = (limit) => hash('sha256', `${seed} ${throws++}`, 'buffer').readUInt32BE() % limit;
  const pick = (list) => list[below(list.length)];
  /** Calls one of `[weight, make]`. */
  function weighted(choices) {
    let left = below(choices.reduce((sum, [weight]) => sum + weight, 0));
    for (const [weight, make] of choices) {
      left -= weight;
      if (left < 0) return make();
    }
  }
  return { below, pick, weighted };
}

/** The steps of people and agents, as weighted choices. `cast` says who may act, and where. */
function workOf({ below, pick }, cast) {
  const holds = [];
  const waits = [];
  const ended = [];
  let made = 0;
  const name = (letter) => `${letter}${++made}`;
  const via = () => pick(cast.vias);
  const when = (list, weight) => (list.length > 0 ? weight : 0);
  const take = (list) => list.splice(below(list.length), 1)[0];
  const note = () => pick([undefined, `note ${++made}`]);

  function hold() {
    const step = { do: 'hold', name: name('h'), steps: 1 + below(2), via: via() };
    holds.push({ of: step.name, steps: step.steps, names: [step.name] });
    return step;
  }
  function object() {
    const kind = pick([{ kind: 'dissent' }, { kind: 'dissent' }, { kind: 'decline', approach: true }]);
    const step = { do: 'move', name: name('m'), ...kind, agent: pick(cast.agents), steps: 1 + below(2) };
    holds.push({ of: holdOf(step.name), steps: step.steps, names: [step.name, holdOf(step.name)] });
    return step;
  }
  function standStill() {
    const kind = pick(['clarify', 'clarify', 'pause', 'decline']);
    const step = { do: 'move', name: name('m'), kind, agent: pick(cast.agents) };
    waits.push(step);
    return kind === 'pause' && below(2) ? { do: 'pause', name: step.name, agent: step.agent, via: via() } : step;
  }
  function release() {
    const { of, steps, names } = pick(holds);
    const how = pick(steps > 1 ? [...Object.keys(RELEASES), 'step 1', 'step 2'] : Object.keys(RELEASES).slice(0, -2));
    return { do: 'release', of: RELEASES[how].step ? of : pick(names), how, via: via() };
  }
  function attempt() {
    const { of, steps } = pick(holds);
    return { do: 'attempt', of, step: 1 + below(steps), agent: pick(cast.agents) };
  }
  function endWait() {
    const { name: of, kind } = cast.repeats && below(2) ? pick(waits) : take(waits);
    const step = { do: ENDINGS[kind], of, via: via() };
    if (kind === 'decline') return cast.repeats && step.via === 'web' ? { ...step, text: note() } : step;
    if (kind === 'pause') return { ...step, text: note() };
    return below(2) ? { ...step, option: 1 + below(OPTIONS.length) } : { ...step, text: `words ${++made}` };
  }
  function endAgent() {
    const agent = pick(cast.agents);
    if (agent !== 'z') ended.push(agent);
    return below(3) ? { do: 'stop', of: agent, via: via() } : { do: 'move', name: name('m'), kind: 'archive', agent };
  }

  return () => [
    [holds.length > 0 ? 10 : 100, hold],
    [holds.length > 0 ? 10 : 100, object],
    [waits.length + holds.length > 0 ? 25 : 150, standStill],
    [when(holds, 200), release],
    [when(holds, 120), attempt],
    [
      when(holds, 70),
      () => ({ do: 'uphold', of: pick(pick(holds).names), via: pick(['a', 'b', 'web']), text: note() }),
    ],
    [when(waits, 250), endWait],
    [when(waits, 12), () => ({ do: 'stop', of: take(waits).name, via: via() })],
    [waits.length > 0 ? 12 : 3, endAgent],
    [when(ended, 100), () => ({ do: 'launch', agent: take(ended) })],
  ];
}

/**
 * Steps that must end the same on a lone machine and in a team. Without a sign-in a person acts for one machine, so
 * either a claim is confirmed at once, or all of the sequence is on that machine (`only`).
 */
export function calmSequence(seed) {
  const dice = diceOf(seed);
  const isLocal = dice.below(5) === 0;
  const work = workOf(
    dice,
    isLocal ? { agents: ['z'], vias: ['b'] } : { agents: ['x', 'y', 'z'], vias: ['a', 'b', 'web'] },
  );
  const steps = Array.from({ length: 3 + dice.below(4) }, () => dice.weighted(work()));
  if (isLocal) return { only: 'b', steps };
  const forTeam = (step) => {
    const signedIn = dice.pick(['a', 'web']);
    if (step.via !== 'b' || step.do === 'hold' || step.do === 'uphold') return step;
    const isClaim = step.how === 'good' || Object.values(ENDINGS).includes(step.do);
    return isClaim ? { ...step, confirmedVia: signedIn } : { ...step, via: signedIn };
  };
  return { steps: [...steps.map(forTeam), ...(dice.below(10) === 0 ? [{ do: 'read inbox' }] : [])] };
}

/** The same work among faults. One that costs a second or more comes in about one sequence of thirty. */
export function troubledSequence(seed) {
  const dice = diceOf(seed);
  const { below, pick, weighted } = dice;
  const cast = { agents: ['x', 'y', 'z'], vias: ['a', 'b', 'web'], repeats: true };
  const work = workOf(dice, cast);
  const machine = () => pick(['a', 'b']);
  const cuts = [];
  const cut = () => ({ do: 'cut', machine: cuts[cuts.push(machine()) - 1] });
  const steps = Array.from({ length: 3 + below(5) }, (_, index) =>
    weighted([
      ...work(),
      [60, cut],
      [cuts.length > 0 ? 90 : 0, () => ({ do: 'mend', machine: cuts.shift() })],
      [index > 1 ? 25 : 0, () => ({ do: 'confirm', via: pick(['a', 'web']) })],
    ]),
  );
  const insert = (...faults) => {
    let at = 0;
    for (const fault of faults) {
      at += 1 + below(steps.length - at);
      steps.splice(at, 0, fault);
    }
  };
  function copy() {
    insert({ do: 'copy', machine: 'b' });
    steps.push(
      { do: 'hold', name: 'ofOriginal', steps: 1, via: 'b' },
      { do: 'hold', name: 'ofCopy', steps: 1, via: 'c' },
    );
  }
  weighted([
    [580, () => {}],
    [8, () => insert({ do: 'crash', machine: machine() })],
    [4, () => insert({ do: 'restart hub' })],
    [4, () => insert({ do: 'back up' }, { do: 'restore' })],
    [2, () => insert({ do: 'revoke', machine: 'b' })],
    [2, copy],
  ]);
  return { steps: below(4) > 0 ? steps : [{ do: 'skew', minutes: pick([-4, -2, 2, 4]) }, ...steps] };
}
