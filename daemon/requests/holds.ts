import type { Params, Placed, Results } from '../../client/protocol.ts';
import { underArm } from '../../model/arms.ts';
import type { HoldSpec } from '../../model/hold.ts';
import { withSecretsMasked } from '../../model/hold-terms.ts';
import { later } from '../../model/moment.ts';
import { isObjection, isUpheldWithItsHold } from '../../model/move-rules.ts';
import { waitingInstances } from '../../model/own-pass.ts';
import { holdStanding, shownStanding, stepTexts } from '../../model/pass.ts';
import type { PlacedHold } from '../../model/records.ts';
import { type Hold, lookUp, type Move, moveOfHold, openMoves } from '../../model/state.ts';
import { newId, now } from '../../platform/clock.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { shortId } from '../../platform/short-id.ts';
import { system } from '../../platform/system.ts';
import { endpointsOf, showEndpoints } from '../../policy/messages/endpoints.ts';
import type { Environment } from '../../policy/types.ts';
import { resolveConflict } from '../holds-file/resolve.ts';
import { unsupervisedHosts } from '../instances/unsupervised.ts';
import { repositoryAt, type WorkingTree } from '../project.ts';
import { compileEverywhere } from '../projects/everywhere.ts';
import { landed } from '../projects/landing.ts';
import { allOpenHolds } from '../projects/listed.ts';
import { answerAsk, chooseAsk } from './asks.ts';
import { type Candidate, choose, ofHold, ofMoveItself } from './choose.ts';
import type { Handlers, RequestContext } from './context.ts';
import { recentCommands } from './dormant.ts';
import { holderAtTerminal, namedHolder, refusedHolder } from './pass-holder.ts';
import { readGaps } from './read-gaps.ts';
import { dormancyOf, holdsOfMove, holdView, moveView, openHolds } from './views.ts';

const LONGEST_LIFT_MS = 100 * 365 * 86_400_000;

/** Throws before anything is recorded if one of them is no hold. */
export async function compileHolds(
  call: RequestContext,
  specs: HoldSpec[],
  origin: WorkingTree & { cwd: string; env: Record<string, string>; everywhere?: boolean },
  reason?: string,
): Promise<PlacedHold[]> {
  const { judge, binding } = call.core;
  const { cwd, env, everywhere } = origin;
  // An agent may have gone into another repository.
  const { root } = (!everywhere && repositoryAt(cwd)) || origin;
  if (specs.length > 0) judge.refreshGrammars();
  const holds: PlacedHold[] = [];
  const recent = call.inside && recentCommands(call.inside);
  const options = { recent, answers: new Map(), exceptionsRead: new Map() };
  for (const spec of specs) {
    const compiled = await (everywhere
      ? compileEverywhere(call.core, spec, env)
      : judge.compile(spec, { cwd, root, env }, options));
    const hold = { id: newId(), ...spec, cwd, root, reason, compiled };
    holds.push(
      withSecretsMasked(everywhere ? { ...hold, everywhere } : landed(hold, env, origin.project, binding.projects)),
    );
  }
  return holds;
}

function gaps(call: RequestContext, project: string, holds: PlacedHold[], needsWire: boolean): string[] {
  const { fleet, judge } = call.core;
  const kinds = holds.flatMap((hold) => hold.compiled.readAs ?? hold).map(({ kind }) => kind);
  const needsFiles = holds.some(({ compiled }) => compiled.holdsFiles);
  const needsHosts = kinds.includes('host');
  const needsHooks = kinds.includes('tool');
  const projects = new Set([project, ...holds.flatMap((hold) => hold.projects ?? [])]);
  const isEverywhere = holds.some(({ everywhere }) => everywhere);
  const bound = isEverywhere ? fleet.all : [...projects].flatMap((each) => fleet.inProject(each));
  const inInstances = bound.flatMap(({ backend, host, instance: { id, launch } }) => {
    const there = `is not enforced in instance ${shortId(id)}`;
    if (needsHooks && host.lacksHook) return `a hold on a tool ${there}, whose agent has no hook`;
    if (!backend.seesEffects && (needsFiles || needsHosts))
      return `a hold on files or connections ${there} (--enforce text), except where a command names them`;
    if (needsWire && !needsFiles && !(backend.seesEffects && launch.effects))
      return `instance ${shortId(id)} (${backend.seesEffects ? '--no-effects' : '--enforce text'}) reads no connections, so a library there can still do what is held`;
    return needsFiles && !launch.effects
      ? `a hold on files ${there} (--no-effects), except where a command names them`
      : [];
  });
  const unresolved = holds
    .flatMap(({ compiled }) => compiled.hostnames)
    .filter((name) => judge.world.addresses(name).length === 0);
  return [
    ...inInstances,
    ...readGaps(judge, holds, bound),
    ...unresolved.map((name) => `${name} has no address now; it is looked up again at each connection`),
  ];
}

/** Where these holds have connections read, going by the settings of whoever placed them. */
function endpointsRead({ core: { judge } }: RequestContext, holds: PlacedHold[], env: Environment): string[] {
  const [first] = holds;
  if (!first || !system.supportsGate) return [];
  return showEndpoints(
    endpointsOf(judge.index(holds).set, { root: first.root, cwd: first.cwd, env, world: judge.world }),
  );
}

/** For holds that are journaled: returns once every gate has them. */
export async function putInForce(
  call: RequestContext,
  project: string,
  holds: PlacedHold[],
  env: Environment = {},
): Promise<Required<Placed> & { reads: string[] }> {
  const { report, warnings } = await call.core.fleet.enforce(holds, call.inside ? call.callers : []);
  const placed = holds.flatMap(({ id }) => call.state.holds.get(id) ?? []).map(holdView);
  const binding = holds.filter(({ arm }) => !arm);
  const isEverywhere = binding.some(({ everywhere }) => everywhere);
  const unbound = binding.length > 0 ? unsupervisedHosts(call.core, isEverywhere ? undefined : project) : [];
  const reads = endpointsRead(call, binding, env);
  warnings.push(...gaps(call, project, binding, reads.length > 0), ...unbound);
  return { holds: placed, report, reads, warnings };
}

/** A hold that was released on this machine alone is still open to a person who is signed in at the hub. */
function isOpen({ core }: RequestContext, hold: Hold): boolean {
  return !hold.released || core.team.awaitsChoice(hold);
}

function unreleased(call: RequestContext): Hold[] {
  const claimed = call.core.team.awaitingChoice().holds;
  const open = allOpenHolds(call.state);
  return [...open, ...claimed].sort((a, b) => a.order - b.order);
}

/** An objection's ID stands for all its holds. With no ID, holds that came with an objection count as that one. */
function chooseHolds(
  call: RequestContext,
  project: string,
  id: string | undefined,
  what: string,
  moves: Move[],
): { move?: Move; holds: Hold[] } {
  const { state } = call;
  const listed = openHolds(state, project);
  // A hold that is listed here counts as this project's, wherever it was placed.
  const here = (thing: Hold | Move): { project?: string } =>
    listed.some((hold) => hold === thing || moveOfHold(state, hold) === thing) ? { project } : {};
  const holds = unreleased(call).filter(
    ({ move }) => id !== undefined || !move || !moves.some(({ made }) => made.id === move),
  );
  const candidates: Candidate<Hold | Move>[] = [
    ...holds.map((hold) => ({ ...ofHold(hold), ...here(hold) })),
    ...moves.map((move) => ({ ...ofMoveItself(move), ...here(move) })),
  ];
  const [chosen] = choose(candidates, project, id, { what, lister: 'list' });
  return 'placed' in chosen
    ? { holds: [chosen] }
    : { move: chosen, holds: holdsOfMove(state, chosen).filter((hold) => isOpen(call, hold)) };
}

function movesWithHolds(call: RequestContext): Move[] {
  const ids = new Set(unreleased(call).flatMap(({ move }) => move ?? []));
  return lookUp(call.state.moves, ids).sort((a, b) => a.made.seq - b.made.seq);
}

/** Each objection has a hold of its own, so one thing may be held twice. */
function twinWarnings({ state }: RequestContext, project: string, released: Hold[]): string[] {
  const meaning = ({ placed }: Hold): string => placed.compiled.summary.join('\n');
  const meanings = new Set(released.map(meaning));
  return openHolds(state, project)
    .filter((hold) => !hold.placed.arm && meanings.has(meaning(hold)) && shownStanding(hold, now()) === 'held')
    .map(({ placed }) => `hold ${shortId(placed.id)} still holds the same thing; release it too`);
}

/** For releases that are journaled: tells the gates, and the holds file of those that are for good. Gives warnings. */
async function letGo(call: RequestContext, place: WorkingTree, holds: Hold[]): Promise<string[]> {
  const { fleet, holdsFiles } = call.core;
  const { project, placed } = holds[0] as Hold;
  const warnings = await fleet.reconcileAll(fleet.all.filter(({ enforcer }) => enforcer));
  const root =
    project === place.project ? place.root : repositoryAt(placed.root)?.project === project ? placed.root : project;
  const ids = holds.map((hold) => hold.placed.id);
  return [...warnings, ...(await holdsFiles.recordRelease(project, root, ids))];
}

/** The new holds are journaled before the old one is released, so no moment and no crash leaves neither. */
async function replace(params: Params<'hold'>, call: RequestContext): Promise<Results['hold']> {
  const { cwd, env, holds: specs, replace: id } = params;
  const { ledger, team } = call.core;
  const by = call.person();
  ledger.requireIntact('nothing was replaced');
  const place = call.place(cwd);
  await call.refreshIfReadable(place);
  const chosen = chooseHolds(call, place.project, id, 'open hold', movesWithHolds(call)).holds;
  const [old, other] = chosen.length > 1 ? chosen.filter(dormancyOf) : chosen;
  if (!old || other) {
    const ids = chosen.map(({ placed }) => shortId(placed.id)).join(', ');
    throw new Failure(`${id} has several holds; name the one to replace: ${ids}`, EXIT.usage);
  }
  const { project, placed } = old;
  // The inbox shows every project's holds, and a name means something only in its own.
  const origin = project === place.project ? { ...place, cwd } : { project, root: placed.root, cwd: placed.cwd };
  const { everywhere = placed.everywhere, reason = placed.reason } = params;
  const holds = await compileHolds(call, specs, { ...origin, env, everywhere }, reason);
  if (old.released) throw new Failure(`hold ${shortId(placed.id)} was released meanwhile; place a new hold`);
  const dormancy = holds.find(({ compiled }) => compiled.dormancy)?.compiled.dormancy;
  if (dormancy && !dormancyOf(old)) {
    const problem = `the new hold would stop nothing yet (${dormancy.why}), so hold ${shortId(placed.id)} stays`;
    throw new Failure(`${problem}; name it again`, EXIT.usage);
  }
  ledger.commit({ kind: 'hold', project, holds, by, replaces: placed.id });
  ledger.commit({ kind: 'release', project, hold: placed.id, by });
  const inForce = await putInForce(call, project, holds, env);
  inForce.warnings.push(...(await team.announce(project, holds)));
  inForce.warnings.push(...(await letGo(call, place, [old])), ...(await team.replace(old, holds)));
  return { ...inForce, replaced: holdView(old) };
}

function chooseReleased(call: RequestContext, project: string, { id, ids, all }: Params<'release'>): Hold[] {
  if ([id !== undefined, ids, all].filter(Boolean).length > 1)
    throw new Failure('nothing was released; give IDs or --all, not both', EXIT.usage);
  if (all) return openHolds(call.state, project).filter(({ placed }) => !placed.everywhere);
  const moves = id === undefined && !ids ? [] : movesWithHolds(call);
  return [...new Set((ids ?? [id]).flatMap((each) => chooseHolds(call, project, each, 'open hold', moves).holds))];
}

function everywhereWarnings({ state }: RequestContext, project: string): string[] {
  return openHolds(state, project)
    .filter(({ placed }) => placed.everywhere)
    .map(({ placed }) => `hold ${shortId(placed.id)} binds every project, so it stays; release it by its ID`);
}

function requireStep([hold, other]: Hold[], step: number): void {
  if (!hold || other) throw new Failure("--step is about one hold; give just that hold's ID", 'usage');
  const steps = stepTexts(hold).map((text, index) => `${index + 1} (${maskSecrets(text)})`);
  if (step > steps.length)
    throw new Failure(`hold ${shortId(hold.placed.id)} has no step ${step}; give ${steps.join(' or ')}`, 'usage');
}

export const holdOps: Handlers<'hold' | 'release' | 'uphold' | 'export'> = {
  async hold(params, call) {
    if (params.replace !== undefined) return replace(params, call);
    const { cwd, env, holds: specs, reason } = params;
    const by = call.author();
    const { project, root } = call.place(cwd);
    const named = await compileHolds(call, specs, { project, root, cwd, env, everywhere: params.everywhere }, reason);
    const holds = underArm(named, call.inside?.instance.launch, by);
    call.core.ledger.commit({ kind: 'hold', project, holds, by, mark: call.core.binding.projects.newMark(project) });
    const inForce = await putInForce(call, project, holds, env);
    inForce.warnings.push(...(await call.core.team.announce(project, holds)));
    return inForce;
  },

  async release(params, call) {
    const { cwd, once: isOnce, step, forMs } = params;
    const by = call.person();
    const { ledger } = call.core;
    if (forMs !== undefined && forMs > LONGEST_LIFT_MS)
      throw new Failure('--for is too long; leave it out to release the hold for good', EXIT.usage);
    if (params.instance !== undefined && !isOnce && step === undefined)
      throw new Failure('nothing was released: only a pass is for one instance; add --once', EXIT.usage);
    ledger.requireIntact('nothing was released');
    const place = call.place(cwd);
    const isOfHolds =
      params.all || params.ids || params.instance !== undefined || step !== undefined || forMs !== undefined;
    const ask = isOfHolds ? undefined : chooseAsk(call, place.project, params.id);
    if (ask) return answerAsk(call, ask, 'released');
    await call.refreshIfReadable(place);
    if (isOnce || step !== undefined) await call.core.fleet.endAbandoned();
    const holds = chooseReleased(call, place.project, params);
    if (step !== undefined) requireStep(holds, step);
    const once = isOnce || step !== undefined || undefined;
    const until = forMs === undefined ? undefined : later(now(), forMs);
    const { state, core } = call;
    const chosenHolder = (mayBeElsewhere: boolean): string | undefined =>
      params.instance === undefined
        ? holds.map((hold) => holderAtTerminal(state, hold, once && params.terminalOf)).find(Boolean)
        : namedHolder(state, place.project, params.instance, mayBeElsewhere);
    const instance = chosenHolder(holds.every((hold) => core.team.awaitsChoice(hold)));
    const action = once ? 'once' : 'release';
    const { left, warnings } = await core.team.submit(holds, { action, forMs, step, instance });
    ledger.commitAll(
      left.map((hold) => {
        const holder = once && (chosenHolder(false) ?? refusedHolder(state, hold));
        return { kind: 'release', project: hold.project, hold: hold.placed.id, by, once, step, until, holder };
      }),
    );
    const isContested = (hold: Hold): boolean =>
      holdStanding(hold, now()) === 'once' && waitingInstances(hold).length > 1;
    if (once && instance === undefined && holds.some(isContested))
      warnings.push(
        'several instances were refused, so the first attempt gets the pass; `--instance ID` gives it to one',
      );
    if (params.all) warnings.push(...everywhereWarnings(call, place.project));
    for (const project of new Set(holds.map((hold) => hold.project))) {
      const ofProject = holds.filter((hold) => hold.project === project);
      warnings.push(...(await letGo(call, place, ofProject)), ...twinWarnings(call, project, ofProject));
    }
    return { holds: holds.map(holdView), warnings };
  },

  async uphold({ cwd, id, text }, call) {
    const by = call.person();
    const ask = chooseAsk(call, call.place(cwd).project, id);
    if (ask) return answerAsk(call, ask, 'upheld', text);
    await call.refreshIfReadable(call.place(cwd));
    const objections = openMoves(call.state).filter(isObjection);
    const chosen = chooseHolds(call, call.place(cwd).project, id, 'open objection or hold', objections);
    const { holds } = chosen;
    const placer = holds[0] && moveOfHold(call.state, holds[0]);
    const move = chosen.move ?? (placer && isUpheldWithItsHold(placer.holds) ? placer : undefined);
    const project = move?.made.project ?? (holds[0] as Hold).project;
    const upheld = move && !move.resolution ? [move] : holds;
    const { left, warnings } = await call.core.team.submit<Hold | Move>(upheld, { action: 'uphold', text });
    const ids = holds.map(({ placed }) => placed.id);
    if (left.length > 0 || holds.some((hold) => !hold.upheld))
      call.core.ledger.commit({ kind: 'uphold', project, holds: ids, move: move?.made.id, text, by });
    return { move: move && moveView(call.state, move), holds: holds.map(holdView), warnings };
  },

  async export({ cwd, resolve }, call) {
    call.person();
    call.core.ledger.requireIntact('nothing was exported');
    const { project, root } = call.place(cwd);
    if (resolve) resolveConflict(root);
    return call.core.holdsFiles.export(project, root);
  },
};
