// What a walk has found: matches, and doubts that each say which holds they concern and what will see the action later.
import type { Invocation, Place, UnknownText } from '../../parser/types.ts';
import { programName, showWords, textOf } from '../../parser/words.ts';
import { isShellName } from '../../platform/pure/shell-argv.ts';
import { workOf } from '../grammar/running.ts';
import type { Environment, Match, Step, TracedDoubt } from '../types.ts';
import type { Finding } from './finding.ts';
import type { HoldSet } from './hold-set.ts';
import type { Reach } from './reach.ts';
import { type Setting, unseenHolds } from './unknown-text.ts';

const MAX_SHOWN_LENGTH = 2000;

export interface Scope {
  env: Environment;
  /** Whether the command is on a branch that may not be taken. */
  branch: boolean;
  /** Whether the command may run any number of times. */
  repeats?: boolean;
  /** The holds that the commands which lead here have matched. */
  partOf?: string[];
  /** The holds that except one of the commands which lead here. */
  exceptedFrom?: string[];
  /** Whether the gate will see this command again, whole, in a later exec. */
  later: boolean;
  /** The invocation that is the exec being judged, if any. */
  root?: Invocation;
  /** The root's program as its caller wrote it. */
  shownAs?: string;
  elsewhere?: Invocation['elsewhere'];
  /** The last command on the way here that runs in the instance. */
  sender?: Invocation;
  /** Why what is on disk now may not be what runs. */
  unknownBecause?: string;
  /** The place to report for text that is in no file, such as an alias. */
  place?: Place;
  /** The package scripts and aliases that led here. */
  trail: string[];
}

/** One invocation while it is judged. */
export interface Visit {
  invocation: Invocation;
  scope: Scope;
  step: Step;
  place: Place | undefined;
}

export function stepOf(text: string): Step {
  return { text: text.slice(0, MAX_SHOWN_LENGTH), notes: [], actions: [], matches: [], children: [] };
}

/** The scope of what a visited command runs in its turn. */
export function below(outer: Scope, { matches, exceptedFrom }: Step): Scope {
  const scope = exceptedFrom ? { ...outer, exceptedFrom: [...(outer.exceptedFrom ?? []), ...exceptedFrom] } : outer;
  if (matches.length === 0) return scope;
  return { ...scope, partOf: [...(scope.partOf ?? []), ...matches.map(({ holdId }) => holdId)] };
}

const isExcepted = (holdId: string, ...where: Pick<Step, 'exceptedFrom'>[]): boolean =>
  where.some(({ exceptedFrom }) => exceptedFrom?.includes(holdId));

function movesWorktree({ argv }: Invocation): boolean {
  const file = programName(argv[0]);
  const words = argv.map((word) => (word.known ? word.text : word.source));
  return file !== undefined && workOf([{ file, argv: words }]) === 'moves worktree';
}

export class Evidence {
  readonly matches: Match[] = [];
  readonly doubts: TracedDoubt[] = [];
  /** What is no match yet, since it may not be reached and the gate would see it. */
  readonly deferred: Finding[] = [];
  readonly #set: HoldSet;
  readonly #reach: Reach;
  readonly #gated: boolean;

  constructor(set: HoldSet, reach: Reach, gated: boolean) {
    this.#set = set;
    this.#reach = reach;
    this.#gated = gated;
  }

  /** From here on, these holds do not concern the step or what it runs. */
  noteExcepted(holdIds: string[], step: Step): void {
    step.exceptedFrom = [...(step.exceptedFrom ?? []), ...holdIds];
    step.notes.push(`excepted by ${holdIds.join(', ')}, with all that it runs`);
  }

  /** Doubt about every hold, which the next exec or effect will settle. */
  leaveOpen(reason: string, place: Place | undefined): void {
    if (!this.#set.isEmpty && this.#reach.binds)
      this.doubts.push({ reason, place, holdIds: this.#set.holdIds, seenBy: 'later layer' });
  }

  /** Doubt about these holds. */
  doubt(about: readonly { holdId: string }[], doubt: Omit<TracedDoubt, 'holdIds'>): void {
    if (about.length === 0 || !this.#reach.binds) return;
    const refusal =
      doubt.refusal && about === this.#set.commands.all ? { ...doubt.refusal, isGeneral: true } : doubt.refusal;
    this.doubts.push({ ...doubt, refusal, holdIds: [...new Set(about.map(({ holdId }) => holdId))] });
  }

  /** A question to the world has failed. `about` are the holds that only its answer could have matched. */
  reportFailure(reason: string, about: readonly { holdId: string }[], { scope, step, place }: Visit): void {
    this.leaveOpen(reason, place);
    const refusal = { recognised: step.text, why: reason, doubt: 'failure' } as const;
    this.doubt(about, { reason, place, seenBy: scope.later ? 'later layer' : 'nothing', refusal });
  }

  reportUnknown(unknown: UnknownText, setting: Setting, place: Place | undefined): void {
    const { reason, within, elsewhere, kind } = unknown;
    this.leaveOpen(reason, place);
    const unseen = unseenHolds(unknown, setting, this.#set);
    if (unseen.length === 0) return;
    const recognised = stepOf(showWords(((elsewhere && setting.sender) || within)?.argv ?? [])).text || 'this line';
    const doubt = elsewhere ? 'remote' : kind === 'sourced' ? 'sourced' : 'words';
    this.doubt(unseen, { reason, place, seenBy: 'nothing', refusal: { recognised, why: reason, doubt } });
  }

  /** A program that is handed a held command may run it here, where its exec is seen, or pass it to a service. */
  reportCarried({ matches, doubts }: Evidence, program: string, { scope, step, place }: Visit): void {
    const named = doubts.flatMap(({ holdIds, refusal }) => {
      if (!refusal) return [];
      const mentioned = this.#set.mentions.commandsIn(refusal.recognised);
      return mentioned.flatMap(({ holdId }) => (holdIds.includes(holdId) ? { ...refusal, holdId } : []));
    });
    for (const { holdId, recognised } of [...matches, ...named]) {
      if (isExcepted(holdId, scope, step)) continue;
      const why = `${program} is given \`${recognised}\`, and may run it`;
      this.doubt([{ holdId }], {
        reason: `${why}; that may be held by ${holdId}`,
        place,
        seenBy: scope.later ? 'later layer' : scope.elsewhere ? 'nothing' : 'watching',
        refusal: { recognised: step.text, why: `${why} outside the instance`, doubt: 'carried' },
      });
    }
  }

  /** `part` is what was recognised, when that is not the command itself. */
  report(findings: Finding[], { invocation, scope, step, place }: Visit, part?: string): void {
    if (!this.#reach.binds) return;
    const recognised = part ?? step.text;
    for (const finding of findings) {
      const { holdId, result, why, seenBy, isUnfounded } = finding;
      const isKnown = (match: Match): boolean => match.holdId === holdId && (finding.step ?? match.step) === match.step;
      if (step.matches.some(isKnown) || isExcepted(holdId, scope, part === undefined ? step : scope)) continue;
      const laterExec = scope.later && seenBy !== 'nothing';
      const isSeenAgain = laterExec || (seenBy === 'kernel' && !scope.elsewhere);
      if (scope.unknownBecause !== undefined || result === 'unknown word') {
        const cause = scope.unknownBecause ?? why;
        this.doubt([finding], {
          reason: `\`${recognised}\` may be held by ${holdId}: ${cause}`,
          place,
          seenBy: isSeenAgain || isUnfounded ? 'later layer' : 'nothing',
          refusal: { recognised, why: cause, doubt: 'words' },
        });
      } else if (scope.branch && this.#gated && isSeenAgain) {
        step.notes.push(`held by ${holdId} if it is reached`);
        if (!scope.partOf?.includes(holdId)) this.deferred.push(finding);
      } else {
        const certain = result === 'same';
        const retriable = (invocation.argv === scope.root?.argv && finding.retriable) || undefined;
        // A script that a shell reads from its input never comes to the gate as an exec.
        const program = programName(invocation.argv[0]);
        const isFedShell = seenBy === 'nothing' && program !== undefined && isShellName(program);
        const kind = !scope.elsewhere && (invocation.inProcess || isFedShell) ? 'shell' : 'program';
        const match: Match = {
          holdId,
          recognised,
          why: certain ? why : `it may be the held action: ${why}`,
          certain,
          laterExec,
          place,
          step: finding.step,
          retriable,
          movesWorktree: (part === undefined && movesWorktree(invocation)) || undefined,
          onLine: scope.root && scope.sender === scope.root ? undefined : kind,
          repeats: scope.repeats || finding.repeats || undefined,
          isPart: scope.partOf?.includes(holdId) || undefined,
          byPath: textOf(invocation.argv[0])?.includes('/') || undefined,
        };
        step.matches.push(match);
        this.matches.push(match);
      }
    }
  }
}
