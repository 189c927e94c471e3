// What the holds that `init` proposes would mean here. Nothing is placed.
import type { Params, Preview } from '../../client/protocol.ts';
import type { HoldSpec } from '../../model/hold.ts';
import type { PlacedHold } from '../../model/records.ts';
import { EXIT, isFailure, messageOf } from '../../platform/failure.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { HoldError } from '../../policy/holds/compile-hold.ts';
import { readHostRules } from '../../policy/holds/host-rules.ts';
import type { HoldOrigin } from '../../policy/types.ts';
import { readHoldsFile } from '../holds-file/store.ts';
import { paced } from '../pace.ts';
import type { Place } from '../project.ts';
import { openHolds } from '../projects/listed.ts';
import type { Handlers, RequestContext } from './context.ts';
import { commandBatches } from './log.ts';
import { holdsEverIn, instancesWithFolders } from './past.ts';

const REPLAY_PATIENCE_MS = 4000;
const MOST_SHOWN = 5;

const nameOf = ({ kind, value }: HoldSpec): string => `${kind} ${maskSecrets(value)}`;

/** The names that are held here, and those that a person has released, here or in another clone. */
async function standings({ core, state }: RequestContext, place: Place): Promise<Map<string, Preview['standing']>> {
  const past = await holdsEverIn(core.ledger, [place.project], ({ placed, project, released, by }) => {
    const isHere = project === place.project || placed.everywhere;
    return isHere && released && by.kind !== 'agent' ? nameOf(placed) : false;
  });
  const inFile = readHoldsFile(place.root)?.document.holds.filter(({ released }) => released) ?? [];
  // An agent's objection is released when it is settled, which must not leave the step unheld.
  const open = openHolds(state, place.project).filter(({ by }) => by.kind !== 'agent');
  return new Map([
    ...[...past, ...inFile.map(nameOf)].map((name) => [name, 'released'] as const),
    ...open.map(({ placed }) => [nameOf(placed), 'held'] as const),
  ]);
}

/** Counts, in each hold's preview, the commands of earlier runs that it matches. The latest runs come first. */
async function replay(
  { core }: RequestContext,
  project: string,
  { env }: HoldOrigin,
  holds: Map<string, { placed: PlacedHold; preview: Preview }>,
): Promise<{ commands: number; isAll: boolean }> {
  const instances = await instancesWithFolders(core, ({ launch }) => launch.project === project);
  // A host that is only proposed is not looked up.
  const indexed = { ...core.judge.index([...holds.values()].map(({ placed }) => placed)), hostnames: [] };
  const deadline = performance.now() + REPLAY_PATIENCE_MS;
  const matched = new Map<string, Set<string>>();
  const replies = new Map();
  let commands = 0;
  for (const instance of holds.size > 0 ? instances.reverse() : [])
    for (const batch of commandBatches(core, instance))
      for await (const { command, cwd } of paced(batch.filter((row) => !row.housekeeping))) {
        if (performance.now() > deadline) return { commands, isAll: false };
        commands++;
        const key = `${cwd}\0${command}`;
        if (!matched.has(key)) {
          const subject = { layer: 'text', text: command, cwd, env, mode: 'gate' } as const;
          const { matches } = await core.judge.examine(indexed, subject, {}, replies);
          matched.set(key, new Set(matches.map(({ holdId }) => holdId)));
        }
        for (const id of matched.get(key) ?? []) {
          const refused = holds.get(id)?.preview.wouldRefuse;
          if (!refused) continue;
          refused.count++;
          if (refused.commands.length < MOST_SHOWN && !refused.commands.includes(command))
            refused.commands.push(command);
        }
      }
  return { commands, isAll: true };
}

export const initOps: Handlers<'init'> = {
  async init({ cwd, env, holds }: Params<'init'>, call) {
    call.person();
    const { judge, ledger } = call.core;
    ledger.requireIntact('nothing was placed');
    const place = call.place(cwd);
    await call.refresh(place);
    const known = await standings(call, place);
    const origin = { cwd, root: place.root, env };
    const answers = new Map();
    const tried = new Map<string, { placed: PlacedHold; preview: Preview }>();
    const previews: Preview[] = [];
    for await (const { isRule, ...spec } of paced(holds)) {
      const standing = known.get(nameOf(spec)) ?? 'new';
      const preview: Preview = { standing, summary: [], wouldRefuse: { count: 0, commands: [] } };
      previews.push(preview);
      if (standing === 'held') continue;
      try {
        if (isRule && readHostRules(spec.value).length === 0) throw new HoldError('no hold can say this');
        const compiled = await judge.compile(spec, origin, { answers, isProposed: true, withoutExamples: true });
        preview.summary = compiled.summary;
        preview.whyDormant = compiled.dormancy?.why;
        const id = String(previews.length);
        tried.set(id, { placed: { id, ...spec, cwd, root: place.root, compiled }, preview });
      } catch (error) {
        if (!(error instanceof HoldError || (isFailure(error) && error.exit === EXIT.usage))) throw error;
        preview.problem = messageOf(error);
      }
    }
    return { previews, earlier: await replay(call, place.project, origin, tried) };
  },
};
