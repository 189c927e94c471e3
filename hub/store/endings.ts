// How a move ends at a hub. A person's choice is only a request: the machine that has the instance applies the first
// ending that reaches it, and the row then says which that was.
import { sql } from 'kysely';
import type { PortableMove } from '../../client/hub/events.ts';
import type { Choice, TeamInstance, TeamMove } from '../../client/hub/views.ts';
import { bindsTeam, isOpenMove, isSameResolution, isTeamsToEnd } from '../../model/move-rules.ts';
import { withClaims } from './claims.ts';
import { counted } from './members.ts';
import { type ProjectChange, rowsWhere } from './project.ts';

type Ending = NonNullable<TeamMove['applied']>;

/** The instances that run on machines which still follow the project. */
export async function liveInstancesOf({ db, project }: Pick<ProjectChange, 'db' | 'project'>): Promise<TeamInstance[]> {
  const following = new Set((await counted(db, [project]).select('machine').execute()).map(({ machine }) => machine));
  const live = await rowsWhere(db, 'instances', sql`project = ${project} and is_live`);
  return live.filter(({ machine }) => following.has(machine.id));
}

export function boundBy(move: Omit<PortableMove, 'by'>, instances: TeamInstance[]): TeamInstance[] {
  return instances.filter(({ id, task }) => id === move.instance || (bindsTeam(move, task) && task === move.task));
}

/** The open moves that bind a named task on every machine. */
export async function blockersOf(change: ProjectChange, task: string | undefined): Promise<TeamMove[]> {
  if (task === undefined) return [];
  return (await change.where('moves', sql`is_open`)).filter((move) => move.task === task && bindsTeam(move, task));
}

/** Saves an ended move, and its open holds again, since each may now be an inbox item of its own. */
async function close(change: ProjectChange, move: TeamMove, weight: 'binding' | 'news', flags: object): Promise<void> {
  await change.saveMove(withClaims(move, []), weight, flags);
  for (const hold of await change.all('holds', move.holds)) if (!hold.released) await change.saveHold(hold, 'quiet');
}

/** A signed-in person's choice. It is pending until the move's own machine has applied it. */
export async function endForTeam(
  change: ProjectChange,
  move: TeamMove,
  how: Ending['how'],
  choice: Choice,
): Promise<void> {
  const { by, at, text, option } = choice;
  const resolution = { how, by, at, text, option, isTeams: true };
  const lost = move.applied && !isSameResolution(move.applied, resolution) ? choice : undefined;
  const hasEnded = (await change.one('instances', move.instance))?.end !== undefined;
  const isAbandoned = isTeamsToEnd(move, move) && hasEnded;
  const machine = change.db.selectFrom('machines').select('isRunner').where('id', '=', move.machine.id);
  // A runner is destroyed when its instance ends, and would never confirm.
  const isDestroyed = hasEnded && (await machine.executeTakeFirst())?.isRunner;
  // Once the agent that objected has ended, an uphold changes nothing on its machine.
  const isMoot = hasEnded && how === 'upheld';
  await close(change, { ...move, resolution, choice, lost }, 'binding', {
    isPending: !isMoot && !move.applied && !isDestroyed,
    isUntold: isAbandoned && move.task !== undefined && how !== 'stopped',
  });
}

/** A machine's own word, for a move that stops no other machine. */
export function endOnItsMachine(change: ProjectChange, move: TeamMove, ending: Ending): Promise<void> {
  return close(change, { ...move, resolution: { ...ending, isTeams: false } }, 'news', { isPending: false });
}

/** The machine that has the instance ended the move by itself. A different choice of the team's has then lost. */
export async function takeApplied(change: ProjectChange, move: TeamMove, applied: Ending): Promise<void> {
  const { resolution, choice } = move;
  if (move.applied || resolution?.isTeams === false) return;
  const lost = resolution && !isSameResolution(applied, resolution) ? choice : undefined;
  const ended = { ...move, applied, lost };
  // Other machines that it binds follow only the team's resolution.
  if (!isTeamsToEnd(move, move) && (lost || isOpenMove(move))) await endOnItsMachine(change, ended, applied);
  else await change.saveMove(ended, 'news', { isPending: false });
}
