// What a walk has found: matches, and doubts that each say which holds they concern and what will see the action later.

import type { Invocation, Place, UnknownText } from '../../parser/types.ts';
import { programName, showWords, textOf } from '../../parser/words.ts';
import { workOf } from '../grammar/running.ts';
import { written } from '../grammar/words.ts';
import type { Match, TracedDoubt } from '../types.ts';
import type { Finding } from './finding.ts';
import type { HoldSet } from './hold-set.ts';
import type { Reach } from './reach.ts';
import { isShell } from './runs.ts';
import { type TextAround, unseenHolds } from './unknown-text.ts';
import { isExcepted, stepOf, type Visit } from './visit.ts';

function movesWorktree({ argv }: Invocation): boolean {
  const file = programName(argv[0]);
  return file !== undefined && workOf([{ file, argv: argv.map(written) }]) === 'moves worktree';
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

  /** Doubt about every hold, which the next exec or effect will resolve. */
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

  reportUnknown(unknown: UnknownText, around: TextAround, place: Place | undefined): void {
    const { reason, within, elsewhere, kind } = unknown;
    this.leaveOpen(reason, place);
    const unseen = unseenHolds(unknown, around, this.#set);
    if (unseen.length === 0) return;
    const recognised = stepOf(showWords(((elsewhere && around.sender) || within)?.argv ?? [])).text || 'this line';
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
        const isFedShell = seenBy === 'nothing' && isShell(invocation);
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
