// Notes what a piece of work learns of the machine, as facts that the gate can check again.
import fs from 'node:fs';
import type { FileFacts, World } from '../../policy/types.ts';

/** Its kind, its path and its value, as docs/gate-protocol.md defines them. */
export type Fact = [kind: string, path: string, value: string];
type Look = 'stat' | 'lstat';

const MOST_FACTS = 100;
/** A file changed this recently may change again without its times moving. Some file systems keep only even seconds. */
const [FINE_GRAIN_MS, COARSE_GRAIN_MS] = [50, 2050];
const BILLION = 1_000_000_000n;
/** These mean something else to each process, change with no trace in their status, or do not survive a frame. */
const UNCHECKABLE = /^(?!\/)|^\/(proc|sys|dev(?!\/null$))\/|[\0\ufffd\p{Cs}]/u;
/** The questions whose answer lasts as long as the file's whole status does. */
const OF_CONTENT: Partial<Record<keyof World, Look>> = {
  readLink: 'lstat',
  readText: 'stat',
  readStart: 'stat',
  readFolder: 'stat',
  readEntries: 'stat',
  digest: 'stat',
};

/** A file's status as a fact's value. Undefined when a later change to the file might leave it the same. */
function wholeStatus(look: Look, path: string): string | undefined {
  try {
    const found = fs[`${look}Sync`](path, { bigint: true, throwIfNoEntry: false });
    if (!found) return '';
    const { mode, nlink, dev, ino, size, ctimeNs, ctimeMs } = found;
    const grain = ctimeNs % BILLION === 0n ? COARSE_GRAIN_MS : FINE_GRAIN_MS;
    if (Date.now() - Number(ctimeMs) < grain) return undefined;
    return `${[mode, nlink, dev, ino, size, ctimeNs / BILLION, ctimeNs % BILLION].join(':')}:`;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOTDIR' ? '' : undefined;
  }
}

export class Witness<Watched extends World> {
  /** Hold sets keep the world that they were made with, so they must be made with this one. */
  readonly world: Watched;
  #facts: Map<string, Fact> | undefined;
  #isSpoiled = false;

  constructor(world: Watched) {
    const watched = Object.entries(world).map(([name, ask]) => [
      name,
      typeof ask === 'function'
        ? (...question: unknown[]): unknown =>
            this.#facts ? this.#observe(name as keyof World, question[0], () => ask(...question)) : ask(...question)
        : ask,
    ]);
    this.world = Object.fromEntries(watched);
  }

  /**
   * The facts on which `holds` has come out true. Undefined if it has not, or has asked what the gate cannot check, such
   * as git or the clock. It must not wait.
   */
  factsBehind(holds: () => boolean): Fact[] | undefined {
    const facts = new Map<string, Fact>();
    [this.#facts, this.#isSpoiled] = [facts, false];
    try {
      return holds() && !this.#isSpoiled ? [...facts.values()] : undefined;
    } catch {
      return undefined;
    } finally {
      this.#facts = undefined;
    }
  }

  #note(kind: string, path: string, value: string | undefined): void {
    const key = `${kind} ${path}`;
    const earlier = this.#facts?.get(key)?.[2];
    if (value === undefined || this.#facts?.size === MOST_FACTS) this.#isSpoiled = true;
    else if (earlier === undefined || earlier === value || isMoreOf(kind, value, earlier))
      this.#facts?.set(key, [kind, path, value]);
    else if (!isMoreOf(kind, earlier, value)) this.#isSpoiled = true;
  }

  #observe(name: keyof World, path: unknown, ask: () => unknown): unknown {
    const look = name === 'stat' || name === 'lstat' ? name : OF_CONTENT[name];
    const wasSpoiled = this.#isSpoiled;
    // The facts stay spoiled if the question throws.
    this.#isSpoiled = true;
    if (name === 'git' || name === 'tmuxPane') throw new Error('no program is asked for a fact');
    if (wasSpoiled || (!look && name !== 'realPath') || typeof path !== 'string' || UNCHECKABLE.test(path))
      return ask();
    // The status is read first, so that a change during the question makes the fact false.
    const whole = look && wholeStatus(look, path);
    const answer = ask();
    this.#isSpoiled = false;
    if (!look) this.#note('real', path, (answer as string | undefined) ?? '');
    else if (look !== name) this.#note(look, path, whole);
    else if (!answer) this.#note(look, path, '');
    else return this.#watchStatus(look, path, answer as FileFacts, whole);
    return answer;
  }

  /** Work that has asked only what kind of file is there holds for the next such file too. */
  #watchStatus(look: Look, path: string, status: FileFacts, whole: string | undefined): FileFacts {
    this.#note(look, path, `${status.mode}:${status.links}:`);
    return new Proxy(status, {
      get: (target, field: keyof FileFacts) => {
        if (this.#facts && field !== 'kind' && field !== 'mode' && field !== 'links') this.#note(look, path, whole);
        return target[field];
      },
    });
  }
}

/** Whether one status says all that another does. */
function isMoreOf(kind: string, status: string, other: string): boolean {
  return kind !== 'real' && other !== '' && status.startsWith(other);
}
