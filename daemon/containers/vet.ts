// What becomes of a request that gives an engine work, once no held command has been found in it.
// A new container gets read-only mounts over held paths, and masks over those that it may not read.
// Whether those suffice is judged again from the engine's own account each time that the container is put to work, so
// it does not matter who made it, or when.

import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import type { EngineAnswer, EngineQuestion } from '../../client/relay-channel.ts';
import { orElse } from '../../platform/system/facts.ts';
import { dockerCreation, execRequest, requested, wordsIn } from '../../policy/containers/api.ts';
import { coversOf, exposuresOf, reachOfCopy, withCovers } from '../../policy/containers/covers.ts';
import { keptPaths } from '../../policy/containers/findings.ts';
import { libpodCreation } from '../../policy/containers/libpod.ts';
import { masksIn, readExposuresOf, unmasked, withMasks } from '../../policy/containers/masks.ts';
import type { Container, ContainerMessage } from '../../policy/messages/message.ts';
import type { Layer } from '../../policy/types.ts';
import type { Supervision } from '../instances/supervision.ts';
import { judgeMessage } from '../wire/judge-message.ts';
import { allHoldsOn, holdSetOf } from '../wire/routes.ts';
import { messageSubject } from '../wire/senders.ts';
import { described } from './engine.ts';
import { marked } from './execs.ts';
import { containerNow, containerSubject, withSearch } from './held.ts';
import { watchCovers } from './new-holds.ts';

/** The note is a comment in most formats of settings. Any user of a container may read it. */
function makeMasks(stateFolder: string): void {
  const { folder, file } = masksIn(stateFolder);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, '# agency-hold: reading this is held, so the container has this note in its place.\n');
  chmodSync(folder, 0o755);
  chmodSync(file, 0o644);
}

/** A request that cannot be read here goes on as it is, since its container is judged when it starts. */
async function vetCreate(supervision: Supervision, asked: EngineQuestion): Promise<EngineAnswer> {
  const { route, request, body } = asked;
  const read = request.isLibpod ? libpodCreation : dockerCreation;
  const given = orElse(undefined, () => read(JSON.parse(body as string)));
  if (!given) return {};
  const { services, where } = supervision;
  const engine = route.endpoint.address;
  const subjectOf = (what: Container): Layer<'message'> => containerSubject(supervision, engine, 'create', what);
  // A pass is only looked at here. The start uses it.
  const refusing = async (container: Container): Promise<string[]> => {
    const [subject, lineage] = [subjectOf(container), () => route.sender.family];
    const attempt = { layer: 'foresight', instance: where.instance, subjects: () => [subject], lineage } as const;
    return (await services.binding.decide(where, attempt)).refused.map(({ holdId }) => holdId);
  };
  const container = await withSearch(supervision, await requested(given.request, (path) => described(engine, path)));
  const holdIds = await refusing(container);
  if (holdIds.length === 0) return {};
  const [sets, { world }] = [allHoldsOn(supervision).map(({ set }) => set), services.judge];
  const paths = keptPaths(sets, services.home, world).filter(({ holdId }) => holdIds.includes(holdId));
  const masking = readExposuresOf(container, paths, services.home, world);
  if (masking.length > 0) makeMasks(services.home);
  const covers = withMasks(coversOf([...exposuresOf(container, paths, world), ...masking]), masking);
  const covered = withCovers(container, covers);
  if ((await refusing(covered)).length > 0) return judgeMessage(supervision, route.sender, subjectOf(covered));
  return { body: JSON.stringify(given.bodyWith(covers)) };
}

export async function vet(supervision: Supervision, asked: EngineQuestion): Promise<EngineAnswer> {
  const { route, request, body } = asked;
  if (request.kind === 'create') return vetCreate(supervision, asked);
  if (request.kind === 'exec-start') return {};
  if (request.kind === 'copy-out' && supervision.services.binding.holdSets.readsOf(supervision.where).length === 0)
    return {};
  const engine = route.endpoint.address;
  const found = await containerNow(engine, request.name as string);
  if (!found) return {};
  const { container, isRunning } = found;
  const judge = async (use: ContainerMessage['use'], what: Container): Promise<EngineAnswer> => {
    const judged = use === 'copy' ? what : await withSearch(supervision, what);
    return judgeMessage(supervision, route.sender, containerSubject(supervision, engine, use, judged));
  };
  if (request.kind === 'copy') return judge('copy', reachOfCopy(container, request.path ?? '/', isRunning));
  if (request.kind === 'copy-out') {
    const seen = isRunning ? container : unmasked(container, supervision.services.home);
    return judge('copy-out', reachOfCopy(seen, request.path ?? '/', true));
  }
  if (request.kind !== 'exec') {
    watchCovers(supervision, container);
    // Starting what runs already does nothing.
    return request.kind === 'start' && isRunning ? {} : judge('start', container);
  }

  const exec = orElse(undefined, () => execRequest.parse(JSON.parse(body as string)));
  const isPrivileged = container.isPrivileged || exec === undefined || !!exec.privileged;
  const answer = await judge('exec', { ...container, isPrivileged, command: wordsIn(exec?.cmd) });
  if (answer.refusal !== undefined) return answer;
  if (exec) return { body: marked(supervision, body as string) };
  const unread = { kind: 'unread', why: 'its command is too long, or is not in JSON' } as const;
  const doubted = holdSetOf(supervision).holdIds;
  return judgeMessage(supervision, route.sender, { ...messageSubject(supervision, unread, route.endpoint), doubted });
}
