// What a command's words say about held reads. A gate that traps reads sees the truth later, so there only a command
// that does nothing but read held files is refused early. Where nothing traps reads, the words are all that there is.
import type { Word } from '../../parser/types.ts';
import { pathTarget } from '../grammar/targets.ts';
import { absolute, destination } from '../locations.ts';
import type { Evidence, Visit } from '../match/evidence.ts';
import type { Finding } from '../match/finding.ts';
import { expandGlobs } from '../match/globs.ts';
import type { HoldSet } from '../match/hold-set.ts';
import type { Run } from '../match/runs.ts';
import type { World } from '../types.ts';
import { readsOf } from './programs.ts';
import { heldInSweep, sweepReason } from './sweep.ts';

/** What will see a read when it happens: the gate's `trap`, `nothing`, or for a `check`, either. */
export type ReadWatch = 'trap' | 'nothing' | 'check';

const LONGEST_NAME = 4096;
const STRING_IN_CODE = /(["'`])([^"'`\n]{1,4096})\1/g;

export class ReadFindings {
  readonly #set: HoldSet;
  readonly #world: World;
  readonly #evidence: Evidence;
  readonly #watch: ReadWatch;

  constructor(set: HoldSet, world: World, evidence: Evidence, watch: ReadWatch) {
    this.#set = set;
    this.#world = world;
    this.#evidence = evidence;
    this.#watch = watch;
  }

  /** The files that the shell itself opens: a redirect, and a script that it sources. */
  ofShell(visit: Visit): void {
    const { redirects, script, inProcess, cwd } = visit.invocation;
    const inputs = redirects.flatMap(({ mode, target }) => (mode === 'read' ? target : []));
    const seenBy = this.#watch === 'nothing' ? 'nothing' : 'kernel';
    for (const word of expandGlobs([...inputs, ...(script && inProcess ? [script.file] : [])], cwd, this.#world)) {
      const findings = this.#ofFile(word, cwd).map((finding): Finding => ({ ...finding, seenBy }));
      const isRedirect = word.known && word !== script?.file && !script;
      this.#evidence.report(findings, visit, isRedirect ? `${visit.step.text} < ${word.text}`.trim() : undefined);
    }
  }

  ofRun({ call, word, interpreted, text }: Run, visit: Visit): void {
    const { role, children } = visit.invocation;
    // The words of a wrapper's command are judged in their own turn.
    const wrapped = role === 'wrapper' || children[0]?.elsewhere ? (children[0]?.argv.length ?? 0) : 0;
    const args = call.args.slice(0, Math.max(0, call.args.length - wrapped));
    const { files, named, sweeps } = readsOf({ ...call, args }, this.#world);
    const found = files.map((file) => this.#ofFile(file, call.cwd));
    const isThere = (file: Word): boolean => !file.known || !!this.#world.stat(absolute(file.text, call.cwd) ?? '/');
    const isHeld = (at: number): boolean => found[at]?.some(({ result }) => result === 'same') ?? false;
    const isAllHeld = files.every((file, at) => isHeld(at) || !isThere(file));
    if (this.#watch !== 'trap' || isAllHeld) this.#evidence.report(found.flat(), visit);
    if (interpreted && word?.known) this.#evidence.report(this.#ofFile(word, call.cwd), visit);
    if (this.#watch === 'trap') return;

    const strings = [...(text?.matchAll(STRING_IN_CODE) ?? [])].flatMap(([, , string]) => string ?? []);
    for (const name of new Set([...named, ...strings])) {
      const path = name.length <= LONGEST_NAME && !name.includes('\0') ? absolute(name, call.cwd) : undefined;
      if (path === undefined || this.#world.stat(path)?.kind !== 'file') continue;
      for (const { holdId } of this.#hits(path)) this.#doubt(holdId, `it names ${name}, whose reading is held`, visit);
    }
    for (const sweep of sweeps)
      for (const { holdId, path } of heldInSweep(sweep, call.env, this.#set, this.#world))
        this.#doubt(holdId, sweepReason(sweep, path), visit, true);
  }

  #hits(path: string): ReturnType<HoldSet['paths']['hits']> {
    return this.#set.paths.hits({ operation: 'read', path: destination(path, this.#world), deep: false });
  }

  #ofFile(word: Word, cwd: string | undefined): Finding[] {
    const path = word.known ? absolute(word.text, cwd) : undefined;
    if (path === undefined) {
      const target = pathTarget({ cwd, world: this.#world }, word);
      if (target.kind !== 'unknown word') return [];
      const holdId = this.#set.paths.mayForbid('read', target.prefix, word.known ? word.text : target.suffix);
      const why = `${target.source} may be a file whose reading is held`;
      return holdId === undefined ? [] : [{ holdId, result: 'unknown word', why, isUnfounded: true }];
    }
    // A program that looks for a file which is not there reads nothing.
    if (this.#watch !== 'check' && !this.#world.stat(path)) return [];
    const seenBy = this.#watch === 'nothing' ? undefined : 'kernel';
    return this.#hits(path).map(({ certain, ...hit }) => ({
      ...hit,
      result: certain ? 'same' : 'unknown word',
      seenBy,
    }));
  }

  /** A sweep `isGeneral`: it is no attempt on the hold. */
  #doubt(holdId: string, why: string, { scope, step, place }: Visit, isGeneral?: boolean): void {
    if (scope.exceptedFrom?.includes(holdId) || step.exceptedFrom?.includes(holdId)) return;
    this.#evidence.doubt([{ holdId }], {
      reason: `\`${step.text}\` may be held by ${holdId}: ${why}`,
      place,
      seenBy: this.#watch === 'check' || (scope.later && scope.branch) ? 'later layer' : 'nothing',
      refusal: { recognised: step.text, why, doubt: 'read', isGeneral },
    });
  }
}
