import type { HoldException } from '../../model/hold.ts';
import { replaceCommand } from '../../model/hold-command.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import type { Attempt, Decision } from '../../policy/attempt.ts';
import { offersFor } from '../../policy/exceptions/offers.ts';
import { readStoredHold } from '../../policy/holds/stored-hold.ts';
import type { Supervision } from '../instances/supervision.ts';

/** The exceptions that would let a refused attempt through, and the command that adds each. One that several holds refuse has none. */
export function offeredFor(
  { state, execs, roles, profile }: Supervision,
  attempt: Attempt,
  { refused, subject = 0 }: Decision,
): { exceptions: HoldException[]; offered: string[] } | undefined {
  const [[match], tried] = [refused, attempt.subjects()[subject]];
  const placed = match && state.holds.get(match.holdId)?.placed;
  if (!placed || !tried || refused.some(({ holdId }) => holdId !== placed.id)) return undefined;
  // The agent is no command of its own, and nor are a host's launchers and sandboxes.
  const others = (attempt.lineage?.() ?? []).flatMap(({ pid }) => {
    const exec = execs.get(pid);
    const isCommand = pid !== roles.agent?.pid && !(profile && exec && roles.roleOf(exec.caller) !== 'command');
    return isCommand && !exec?.wrapper ? [] : (exec?.started.map(({ argv }) => argv) ?? []);
  });
  const above = attempt.caller?.runsBelow().filter(({ argv }) => !others.includes(argv)) ?? [];
  const hold = { ...placed, compiled: readStoredHold(placed.id, placed.compiled) };
  const commandOf = (offer: HoldException): string =>
    replaceCommand(placed.id, { ...placed, except: [...(placed.except ?? []), offer] });
  const exceptions = offersFor(tried, match, hold, above).filter(
    (offer) => maskSecrets(commandOf(offer)) === commandOf(offer),
  );
  return exceptions.length > 0 ? { exceptions, offered: exceptions.map(commandOf) } : undefined;
}
