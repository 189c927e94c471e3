// What a command's words say about held reads. A gate that traps reads sees the truth later, so there only a command
// that does nothing but read held files is refused early. Where nothing traps reads, the words are all that there is.

import type { Word } from '../../parser/types.ts';
import { pathTarget } from '../grammar/targets.ts';
import { absolute, destination } from '../locations.ts';
import type { Evidence } from '../match/evidence.ts';
import { doubtAbout, type Finding } from '../match/finding.ts';
import { expandGlobs } from '../match/globs.ts';
import { isExcepted, type TriedCommand, type Visit } from '../match/visit.ts';
import { readsOf } from './programs.ts';
import { heldInSweep } from './sweep.ts';

/** What will see a read when it happens: the gate's `trap`, `nothing`, or for a `check`, either. */
export type ReadWatch = 'trap' | 'nothing' | 'check';

const LONGEST_NAME = 4096;
const STRING_IN_CODE = /(["'`])([^"'`\n]{1,4096})\1/g;

function heldReads(path: string, { set, world }: Visit): Finding[] {
  return set.paths.hits({ operation: 'read', path: destination(path, world) });
}

function fileFindings(word: Word, visit: Visit, watch: ReadWatch): Finding[] {
  const { invocation, set, world } = visit;
  const path = word.known ? absolute(word.text, invocation.cwd) : undefined;
  if (path === undefined) {
    const target = pathTarget({ cwd: invocation.cwd, world }, word);
    if (target.kind !== 'unknown word') return [];
    const holdId = set.paths.mayForbid('read', target.prefix, word.known ? word.text : target.suffix);
    return doubtAbout(holdId, `${target.source} may be a file whose reading is held`, { isUnfounded: true });
  }
  // A program that looks for a file which is not there reads nothing.
  if (watch !== 'check' && !world.stat(path)) return [];
  return heldReads(path, visit).map((hit) => (watch === 'nothing' ? { ...hit, seenBy: undefined } : hit));
}

/** The files that the shell itself opens: a redirect, and a script that it sources. */
export function reportShellReads(visit: Visit, watch: ReadWatch, evidence: Evidence): void {
  const { redirects, script, inProcess, cwd } = visit.invocation;
  const inputs = redirects.flatMap(({ mode, target }) => (mode === 'read' ? target : []));
  const seenBy = watch === 'nothing' ? 'nothing' : 'kernel';
  for (const word of expandGlobs([...inputs, ...(script && inProcess ? [script.file] : [])], cwd, visit.world)) {
    const findings = fileFindings(word, visit, watch).map((finding): Finding => ({ ...finding, seenBy }));
    evidence.report(findings, visit, word.known && !script ? `${visit.step.text} < ${word.text}`.trim() : undefined);
  }
}

export function reportProgramReads(tried: TriedCommand, watch: ReadWatch, evidence: Evidence): void {
  const { invocation, scope, step, place, world } = tried;
  const { call, word, interpreted, text } = tried.run;
  const [child] = invocation.children;
  // The words of a wrapper's command are judged in their own turn.
  const wrapped = child && (invocation.role === 'wrapper' || child.elsewhere) ? child.argv.length : 0;
  const args = call.args.slice(0, Math.max(0, call.args.length - wrapped));
  const { files = [], named = [], sweeps = [] } = readsOf({ ...call, args }, world);
  const found = files.map((file) => fileFindings(file, tried, watch));
  const isThere = (file: Word): boolean => !file.known || !!world.stat(absolute(file.text, call.cwd) ?? '/');
  const isAllHeld = files.every((file, at) => found[at]?.some(({ result }) => result === 'same') || !isThere(file));
  if (watch !== 'trap' || isAllHeld) evidence.report(found.flat(), tried);
  if (interpreted && word?.known) evidence.report(fileFindings(word, tried, watch), tried);
  if (watch === 'trap') return;

  const doubt = (holdId: string, why: string, isGeneral?: boolean): void =>
    evidence.doubt(isExcepted(holdId, scope, step) ? [] : [{ holdId }], {
      reason: `\`${step.text}\` may be held by ${holdId}: ${why}`,
      place,
      seenBy: watch === 'check' || (scope.later && scope.branch) ? 'later layer' : 'nothing',
      refusal: { recognised: step.text, why, doubt: 'read', isGeneral },
    });
  const strings = [...(text?.matchAll(STRING_IN_CODE) ?? [])].flatMap(([, , string]) => string ?? []);
  for (const name of new Set([...named, ...strings])) {
    const path = name.length <= LONGEST_NAME && !name.includes('\0') ? absolute(name, call.cwd) : undefined;
    if (path === undefined || world.stat(path)?.kind !== 'file') continue;
    for (const { holdId } of heldReads(path, tried)) doubt(holdId, `it names ${name}, whose reading is held`);
  }
  // A sweep is no attempt on the hold, so its doubt is general.
  for (const sweep of sweeps)
    for (const { holdId, why } of heldInSweep(sweep, call.env, tried)) doubt(holdId, why, true);
}
