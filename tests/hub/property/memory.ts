// What people did in a sequence and what agents heard, kept apart from the product so that screens can be held to it.
import { holdOf } from './steps.ts';

const RUNS_GIVEN = { good: Infinity, hour: Infinity };

export class Memory {
  /** By hold: the machines known to have had it, whether a person may have freed it, and how often it may run. */
  #holds = new Map();
  #actedUnseen = new Set();
  #told = new Map();

  #holdNamed(name) {
    return this.#holds.get(name) ?? this.#holds.get(holdOf(name));
  }

  placed(name) {
    if (!this.#holds.has(name))
      this.#holds.set(name, { reached: new Set(), isFreed: false, isOver: false, passes: 0, runs: [0, 0, 0] });
  }

  /** `machines` are the screens from before the step. A step that failed may still have let something go. */
  took({ do: action, of, how, via }, machines, hasFailed) {
    const hold = this.#holdNamed(of);
    const isAway = machines.some(({ name, isInTouch }) => name === via && !isInTouch);
    if (isAway && action === 'release') this.#actedUnseen.add(via);
    if (!hold) return;
    if (action === 'release') {
      Object.assign(hold, { isFreed: true, isOver: hold.isOver || how === 'good' });
      hold.passes += RUNS_GIVEN[how] ?? 1;
    } else if (action === 'uphold' && !hasFailed) {
      // Only an uphold that every machine hears at once is sure to follow every release.
      if (!hold.isOver && machines.every(({ isInTouch }) => isInTouch))
        Object.assign(hold, { isFreed: false, passes: 0, runs: [0, 0, 0] });
    }
  }

  /** Confirming a claim gives the team what one machine had. */
  confirmed() {
    for (const hold of this.#holds.values()) hold.passes *= 2;
  }

  /** False when the step has now run more often than people allowed. */
  ran(name, step) {
    const hold = this.#holds.get(name);
    return ++hold.runs[step] <= hold.passes;
  }

  saw(machine, names) {
    if (machine.isInTouch) this.#actedUnseen.delete(machine.name);
    for (const name of names) this.#holds.get(name)?.reached.add(machine.name);
  }

  hasReached(name, machine) {
    return this.#holds.get(name).reached.has(machine.name);
  }

  mustHold(name, machine) {
    return this.hasReached(name, machine) && !this.#holds.get(name).isFreed;
  }

  hasActedUnseen(machine) {
    return this.#actedUnseen.has(machine.name);
  }

  heard({ id: agent, notices }) {
    for (const { id, text } of notices) this.#told.set(`${agent} ${id}`, text);
  }

  toldOf(agent, move) {
    return this.#told.get(`${agent.id} ${move}`);
  }
}
