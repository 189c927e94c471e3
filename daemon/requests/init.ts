// What the holds that `init` proposes would mean here. Nothing is placed.
import type { Params, Preview } from '../../client/protocol.ts';
import type { CompiledHold, HoldSpec } from '../../model/hold.ts';
import type { PlacedHold } from '../../model/records.ts';
import { EXIT, isFailure, messageOf } from '../../platform/failure.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { HoldError } from '../../policy/holds/compile-hold.ts';
import { readHostRules } from '../../policy/holds/host-rules.ts';
import type { Examination, HoldOrigin, TreeNode } from '../../policy/types.ts';
import { readHoldsFile } from '../holds-file/store.ts';
import { paced } from '../pace.ts';
import type { WorkingTree } from '../project.ts';
import { openHolds } from '../projects/listed.ts';
import type { Handlers, RequestContext } from './context.ts';
import { commandBatches } from './log.ts';
import { holdsEverIn, instancesWithFolders } from './past.ts';

const REPLAY_PATIENCE_MS = 4000;
const MOST_SHOWN = 5;

const nameOf = ({ kind, value }: HoldSpec): string => `${kind} ${maskSecrets(value)}`;

type Compile = (spec: HoldSpec) => Promise<CompiledHold>;

const isNoHold = (error: unknown): boolean =>
  error instanceof HoldError || (isFailure(error) && error.exit === EXIT.usage);

/** The places of the exceptions that `hold` would refuse, since they free nothing of this hold, or all of it. */
async function unfitExceptions({ except = [], ...spec }: HoldSpec, compile: Compile): Promise<number[]> {
  const unfit: number[] = [];
  for (const [at, exception] of except.entries())
    await compile({ ...spec, except: [exception] }).catch((error: unknown) => {
      if (!isNoHold(error)) throw error;
      unfit.push(at);
    });
  return unfit;
}

/** The names that are held here, and those that a person has released, here or in another clone. */
async function standings(
  { core, state }: RequestContext,
  place: WorkingTree,
): Promise<Map<string, Preview['standing']>> {
  const past = await holdsEverIn(core.ledger, [place.project], ({ placed, project, released, by }) => {
    const isHere = project === place.project || placed.everywhere;
    return isHere && released && by.kind !== 'agent' ? nameOf(placed) : false;
  });
  const inFile = readHoldsFile(place.root)?.document.holds.filter(({ released }) => released) ?? [];
  // An agent's objection is released once a person has dealt with it, which must not leave the step unheld.
  const open = openHolds(state, place.project).filter(({ by }) => by.kind !== 'agent');
  return new Map([
    ...[...past, ...inFile.map(nameOf)].map((name) => [name, 'released'] as const),
    ...open.map(({ placed }) => [nameOf(placed), 'held'] as const),
  ]);
}

/** Each step that runs below an excepted command, as the hold's id and the step's text. */
function exceptedSteps(steps: TreeNode[], holdIds: string[] = []): string[] {
  return steps.flatMap(({ text, exceptedFrom = [], children }) => [
    ...holdIds.map((id) => `${id} ${text}`),
    ...exceptedSteps(children, [...holdIds, ...exceptedFrom]),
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
  const examined = new Map<string, Examination>();
  const replies = new Map();
  let commands = 0;
  for (const instance of holds.size > 0 ? instances.reverse() : []) {
    // The list does not say what started a command, so one that an excepted script has in it is taken for that script's.
    const freed = new Set<string>();
    for (const batch of commandBatches(core, instance))
      for await (const { command, cwd } of paced(batch.filter((row) => !row.housekeeping))) {
        if (performance.now() > deadline) return { commands, isAll: false };
        commands++;
        const key = `${cwd}\0${command}`;
        const subject = { layer: 'text', text: command, cwd, env, mode: 'gate' } as const;
        const found = examined.get(key) ?? (await core.judge.examine(indexed, subject, { explain: true }, replies));
        examined.set(key, found);
        for (const step of exceptedSteps(found.tree)) freed.add(step);
        const binding = found.matches.filter(({ holdId, recognised }) => !freed.has(`${holdId} ${recognised}`));
        for (const id of new Set(binding.map(({ holdId }) => holdId))) {
          const refused = holds.get(id)?.preview.wouldRefuse;
          if (!refused) continue;
          refused.count++;
          if (refused.commands.length < MOST_SHOWN && !refused.commands.includes(command))
            refused.commands.push(command);
        }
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
    const options = { answers: new Map(), exceptionsRead: new Map(), isProposed: true };
    const compile: Compile = (spec) => judge.compile(spec, origin, options);
    const tried = new Map<string, { placed: PlacedHold; preview: Preview }>();
    const previews: Preview[] = [];
    for await (const { isRule, ...spec } of paced(holds)) {
      const standing = known.get(nameOf(spec)) ?? 'new';
      const preview: Preview = { standing, summary: [], wouldRefuse: { count: 0, commands: [] } };
      previews.push(preview);
      if (standing === 'held') continue;
      try {
        if (isRule && readHostRules(spec.value).length === 0) throw new HoldError('no hold can say this');
        const compiled = await compile(spec).catch(async (error: unknown) => {
          if (!isNoHold(error)) throw error;
          await compile({ ...spec, except: undefined });
          preview.unfit = await unfitExceptions(spec, compile);
          return compile({ ...spec, except: spec.except?.filter((_, at) => !preview.unfit?.includes(at)) });
        });
        preview.summary = compiled.summary;
        preview.whyDormant = compiled.dormancy?.why;
        const id = String(previews.length);
        tried.set(id, { placed: { id, ...spec, cwd, root: place.root, compiled }, preview });
      } catch (error) {
        if (!isNoHold(error)) throw error;
        preview.problem = messageOf(error);
      }
    }
    return { previews, earlier: await replay(call, place.project, origin, tried) };
  },
};
