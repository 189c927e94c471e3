// Whether an instance may start, and its first record.

import { hash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import type { Launch, Params } from '../../client/protocol.ts';
import { concerns } from '../../model/arms.ts';
import { standstillOf } from '../../model/move-rules.ts';
import type { ProcessId, RecordBody } from '../../model/records.ts';
import { taskBlockers } from '../../model/standing.ts';
import { type Instance, instancesOf, type Move, type Task } from '../../model/state.ts';
import { isFromElsewhere } from '../../model/team.ts';
import { BOOT, newId } from '../../platform/clock.ts';
import { errorCode, Failure } from '../../platform/failure.ts';
import { realOrGiven } from '../../platform/files.ts';
import { instanceFolder, transcriptFile } from '../../platform/paths.ts';
import { armMarks } from '../../platform/pure/arms.ts';
import { OTHER_USERS } from '../../platform/pure/other-users.ts';
import { pick } from '../../platform/pure/pick.ts';
import { shortId } from '../../platform/short-id.ts';
import { system } from '../../platform/system.ts';
import type { Attempt, Decision } from '../../policy/attempt.ts';
import { mindsHttp } from '../../policy/messages/endpoints.ts';
import { askingOutside, supposingYes } from '../asks/outside.ts';
import { closedRefusal, isClosed } from '../decisions/answer.ts';
import { usePasses } from '../decisions/passes.ts';
import { earlierWork } from '../handover/earlier-work.ts';
import type { Supervision } from '../instances/supervision.ts';
import { recorded, recordedLine, recordedWords } from '../masking.ts';
import { branchOf, type WorkingTree } from '../project.ts';
import { holdsAround } from '../projects/listed.ts';
import { type Retried, retriedBy } from '../retries.ts';
import { readSettings } from '../settings.ts';
import { UNTAKEN_PASS } from '../team.ts';
import { holdSetOf } from '../wire/routes.ts';
import { handoverWarnings } from '../words/earlier-work.ts';
import { handover } from '../words/moves.ts';
import { moveName, quoted, who } from '../words/phrases.ts';
import { heldMessage } from '../words/refusal.ts';
import { markDelivered, noticesFor } from './contact.ts';
import type { Handlers, RequestContext } from './context.ts';
import { carriersOf, chooseInstance, tasksContinued } from './past.ts';
import { attachShim } from './shim.ts';
import { holdView, instanceView, moveItem, openHolds } from './views.ts';
import { grantPrompts, grantWarnings } from './wellness.ts';

const LIFTING_VERBS = { waiting: 'answer', paused: 'resume', locked: 'unlock' };

function refusedWith(message: string): Launch {
  return { outcome: 'refused', message: message.replace(/^agency-hold: /, ''), blockers: [], confirmable: false };
}

function noteRefusal(
  { core }: RequestContext,
  facts: Omit<Extract<RecordBody, { kind: 'refusal' }>, 'kind' | 'layer'>,
): void {
  core.ledger.note({ kind: 'refusal', layer: 'launch', ...facts });
}

const RETRY_CAUSES: Record<Retried['same'], string> = {
  worktree: 'earlier work in this worktree waits for a person, and this looks like a retry of it',
  'command line': 'a run with the same command line was declined, and this looks like a retry of it',
};

/** Without `same`, the moves are of the launch's own task, and no confirmation passes them. */
function blocked(call: RequestContext, project: string, moves: Move[], same?: Retried['same']): Launch {
  const lines = moves.slice(0, 5).flatMap((move) => {
    const standstill = standstillOf(move) ?? 'locked';
    const id = shortId(move.made.id);
    const lift = `agency-hold ${LIFTING_VERBS[standstill]} ${id}${standstill === 'waiting' ? ' TEXT' : ''}`;
    const signIn = isFromElsewhere(move) ? 'agency-hold hub login, then ' : '';
    return [
      `  ${standstill} by ${moveName(move)} from ${who(move.made.by)}${quoted(move.made.text)}`,
      `  a person can read it (agency-hold show ${id}) and lift it (${signIn}${lift})`,
    ];
  });
  const head = `not started: ${same ? RETRY_CAUSES[same] : 'this task waits for a person'}`;
  const otherWork =
    '  different work can start, in a new conversation, under a name of its own: agency-hold run --task NAME';
  const { instance } = (moves[0] as Move).made;
  noteRefusal(call, { project, instance, holds: [], recognised: 'a new launch', cause: 'blocked task' });
  return {
    outcome: 'refused',
    message: [head, ...lines, otherWork].join('\n'),
    blockers: moves.map((move) => moveItem(call.state, move)),
    confirmable: same !== undefined,
  };
}

/** The tasks of the conversation that the host's command line takes up again. */
async function tasksResumedBy({ core }: RequestContext, { host = '', argv, cwd }: Params<'launch'>): Promise<string[]> {
  const profile = core.fleet.hostProfile(host);
  const continued = profile?.continues(argv);
  return profile && continued ? tasksContinued(core.ledger, profile, continued, cwd) : [];
}

function join(supervision: Supervision, { argv, ...params }: Params<'launch'>): Launch {
  const { launch } = supervision.instance;
  const chosen = (['from', 'offer', 'honor', 'label'] as const).find(
    (key) => params[key] && params[key] !== launch[key],
  );
  if (chosen) {
    const cause = `--${chosen} cannot be chosen from inside an instance, which this command would join`;
    return refusedWith(`not started: ${cause}; leave it out, or have a person start the run`);
  }
  if (!isClosed(supervision))
    return { outcome: 'joined', instance: instanceView(supervision.state, supervision.instance) };
  return refusedWith(closedRefusal(supervision, { text: recordedLine(argv), what: 'command' }).message);
}

/** The agent's own command line is judged like any other. */
async function judgeAgent(
  call: RequestContext,
  project: string,
  { path, argv, cwd, env, enforce, effects, unattended }: Params<'launch'>,
  shim: ProcessId,
): Promise<Decision> {
  const { judge, binding } = call.core;
  const file = judge.world.realPath(path) ?? path;
  const subjects: Attempt['subjects'] = () => [{ layer: 'exec', path, file, argv, cwd, env, launch: true }];
  const sees = enforce === 'text' ? 'stand-ins' : undefined;
  const hasWire = enforce === 'gate' && effects;
  const attempt: Attempt = { layer: 'exec', subjects, sees, hasWire, lineage: () => [shim] };
  const decide = (given: Attempt): Promise<Decision> => binding.decide({ project }, given);
  if (unattended) return decide(attempt);
  // What the agent will start is asked about when it does, in the launch's prompt.
  const asker = { project, cwd, text: () => recordedLine(argv) };
  return askingOutside(call.core, asker, attempt, (given) => supposingYes(call.core, given, decide));
}

function admit(
  call: RequestContext,
  params: Params<'launch'>,
  { project, root }: WorkingTree,
  { shim, task, from, beside }: { shim: ProcessId; task?: Task; from?: Instance; beside: string[] },
): Supervision {
  const { env, host, enforce, effects, instructions, instructionsText } = params;
  const { home, ledger, fleet, binding } = call.core;
  const instance = newId();
  try {
    mkdirSync(instanceFolder(home, instance), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Failure(
      `the agent was not started: cannot write in ${home} (${errorCode(error)}); make room on that disk, or make it writable`,
    );
  }
  const mindsReads = binding.holdSets.readsOf({ project }).length > 0;
  const profile = host === undefined ? undefined : fleet.hostProfile(host);
  ledger.commit({
    kind: 'launch',
    project,
    mark: binding.projects.newMark(project),
    root,
    branch: branchOf(root),
    instance,
    task: task?.id ?? newId(),
    taskName: task?.name ?? params.task,
    ...pick(params, ['cwd', 'host', 'enforce', 'effects', 'label', 'hostVersion']),
    argv: recordedWords(params.argv),
    trapsReads: (mindsReads && enforce === 'gate' && effects) || undefined,
    unattended: params.unattended ?? false,
    from: from?.id,
    beside: beside.length > 0 ? beside : undefined,
    shim,
    boot: BOOT,
    terminal: { tmuxPane: env.TMUX_PANE, tmuxSocket: env.TMUX?.split(',')[0], screenSession: env.STY },
    prompts: { ...(instructions && { instructions }), ...grantPrompts(call.state, params) },
    offer: params.offer ?? 'tools',
    honor: params.honor ?? 'full',
    instructionsHash: instructionsText === undefined ? undefined : hash('sha256', instructionsText),
    stateFolders: profile?.stateFolders(env, root).map(realOrGiven) ?? [],
  });
  const supervision = fleet.live.get(instance) as Supervision;
  // Without a gate that sees effects, only a baseline from the launch can be exact.
  if (params.willSummarize || (host && !effects)) fleet.traces.of(supervision.instance).beginAtLaunch();
  return supervision;
}

function launchWarnings(call: RequestContext, { instance: { launch } }: Supervision): string[] {
  const holds = openHolds(call.state, launch.project).filter(({ placed }) => !placed.arm);
  const ids = (some: typeof holds): string => some.map(({ placed }) => shortId(placed.id)).join(', ');
  const unenforced = ids(holds.filter(({ placed }) => placed.compiled.holdsFiles && !launch.effects));
  const elsewhere = ids(holds.filter(({ releasedElsewhere }) => releasedElsewhere && !releasedElsewhere.seen));
  const warnings = armMarks(launch).map((mark) => `this run is a weaker arm (${mark})`);
  if (launch.enforce === 'gate' && system.cannotFollowUsers(launch.shim.pid))
    warnings.push(`${OTHER_USERS.problem}; ${OTHER_USERS.fix}`);
  warnings.push(...call.core.team.problems(launch.project));
  if (unenforced)
    warnings.push(
      `the files that hold ${unenforced} protects are not enforced in this run, except where a command names them`,
    );
  if (elsewhere)
    warnings.push(
      `someone else released hold ${elsewhere}; it binds here until you confirm with \`agency-hold release\``,
    );
  return warnings;
}

export const launchOps: Handlers<'launch'> = {
  async launch(params, call) {
    const { core, state, inside, identity } = call;
    if (inside) return join(inside, params);
    call.person();
    const { pid, start } = identity.family[0] as ProcessId;
    const shim = { pid, start };
    const place = call.place(params.cwd);
    const { project } = place;
    core.ledger.requireIntact('the agent was not started');
    const { transcripts } = readSettings(core.home);
    await call.refresh(place, { env: params.env, base: params.env.AGENCY_HOLD_BASE || undefined });
    core.team.vouchFor(project);
    await core.fleet.endAbandoned();
    const resumed = params.startsNoWork ? [] : await tasksResumedBy(call, params);
    const carriers = params.conversation ? await carriersOf(core.ledger, params.conversation) : [];
    const given = params.from === undefined ? undefined : await chooseInstance(core.ledger, project, params.from);
    const work = given && (await earlierWork(core, given));
    const decision = await judgeAgent(call, project, params, shim);
    const { refused, uses } = decision;

    // A launch that resumes a conversation whose task still has a live instance is a fork, and gets a task of its own.
    const last = carriers.at(-1);
    const isFree = last?.launch.project === project && instancesOf(state, last.launch.task).every(({ end }) => end);
    const from = given ?? (isFree ? last : undefined);
    const named = params.task === undefined ? undefined : core.ledger.history.taskNamed(project, params.task);
    const isContinued = params.task === undefined && from?.launch.project === project;
    const task = isContinued ? state.tasks.get(from.launch.task) : named;
    const continues = [task?.id, from?.launch.task, ...resumed, ...carriers.map(({ launch }) => launch.task)];
    const own = [...new Set(continues)].flatMap((id) => (id === undefined ? [] : taskBlockers(state, id)));
    if (own.length > 0) return blocked(call, project, own);
    const retried = params.startsNoWork ? [] : retriedBy(state, place, params);
    const others = retried.map(({ move }) => move);
    const isMeant = params.task !== undefined || from !== undefined || params.confirmed;
    if (retried[0] && !isMeant) return blocked(call, project, others, retried[0].same);
    if (decision.refusal === 'untaken pass') {
      if (await core.fleet.takeOffers(decision)) return launchOps.launch(params, call);
      return refusedWith(`not started: that is held, and ${UNTAKEN_PASS}`);
    }
    if (refused[0]) {
      const holds = [...new Set(refused.map(({ holdId }) => holdId))];
      noteRefusal(call, { project, instance: '', holds, recognised: recorded(refused[0].recognised) });
      return refusedWith(heldMessage(state, refused, { text: recordedLine(params.argv), what: 'line' }));
    }

    const supervision = admit(call, params, place, { shim, task, from, beside: others.map(({ made }) => made.id) });
    const { instance, where } = supervision;
    if (!supervision.backend.hasGate) supervision.launchEnvironment = params.env;
    supervision.launched = { path: params.path, argv: params.argv, cwd: params.cwd, env: params.env, elders: [] };
    attachShim(call, supervision);
    usePasses(core.ledger, where, uses);
    const holds = holdsAround(state, project, place.root).filter(({ placed }) => concerns(placed, instance.id));
    const told = handover(call.state, instance, from, holds, work);
    if (work) supervision.conversation.inherit(work.prompts);
    // An unknown agent may never read its handover, so it hears the news again at its first contact.
    if (params.host) markDelivered(supervision, noticesFor(supervision));
    const event = core.fleet.event(instance);
    supervision.tellShim(event);
    const transcript = transcripts ? transcriptFile(core.home, instance.id) : undefined;
    return {
      outcome: 'launched',
      instance: event.instance,
      transcript,
      holds: holds.map(holdView),
      programs: event.programs,
      readsHttp: mindsHttp(holdSetOf(supervision)),
      handover: told,
      warnings: [
        ...launchWarnings(call, supervision),
        ...grantWarnings(state, params),
        ...(given && work ? handoverWarnings(given, work, place.root) : []),
      ],
    };
  },
};
