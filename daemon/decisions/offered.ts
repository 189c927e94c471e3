import { replaceCommand } from '../../model/hold-command.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import type { Attempt, Decision } from '../../policy/attempt.ts';
import { offersFor } from '../../policy/exceptions/offers.ts';
import { readStoredHold } from '../../policy/holds/stored-hold.ts';
import type { Supervision } from '../instances/supervision.ts';

/** The commands that would make a refused attempt an exception. One that several holds refuse has none. */
export function offeredFor(
  { state, execs, roles, profile }: Supervision,
  attempt: Attempt,
  { refused, subject = 0 }: Decision,
): string[] | undefined {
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
  const commands = offersFor(tried, match, hold, above)
    .map((offer) => replaceCommand(placed.id, { ...placed, except: [...(placed.except ?? []), offer] }))
    .filter((command) => maskSecrets(command) === command);
  return commands.length > 0 ? commands : undefined;
}
