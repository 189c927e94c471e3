import type { ZodError } from 'zod';
import { type Envelope, envelope, type Op, requests } from '../../client/protocol.ts';
import { clocks, PROTOCOL_VERSION } from '../../client/wire.ts';
import { EXIT, Failure, factsOf, isFailure, messageOf } from '../../platform/failure.ts';
import { VERSION } from '../../platform/paths.ts';
import { learnSecrets } from '../../platform/pure/secrets/variables.ts';
import { faultOf, IN_PLAIN_WORDS } from '../../platform/schema-words.ts';
import type { Core } from '../core.ts';
import { inParts, paced } from '../pace.ts';
import { checkOps } from '../requests/check.ts';
import { contactOps } from '../requests/contact.ts';
import { type ClientLink, type Handlers, RequestContext } from '../requests/context.ts';
import { holdOps } from '../requests/holds.ts';
import { housekeepingOps } from '../requests/housekeeping.ts';
import { hubOps, meetTeam } from '../requests/hub.ts';
import { initOps } from '../requests/init.ts';
import { keyboardOps } from '../requests/keyboard.ts';
import { launchOps } from '../requests/launch.ts';
import { logOps } from '../requests/log.ts';
import { moveOps } from '../requests/moves.ts';
import { personOps } from '../requests/person.ts';
import { readingOps } from '../requests/reading.ts';
import { shimOps } from '../requests/shim.ts';
import { upholdAllOps } from '../requests/uphold-all.ts';
import { wellnessOps } from '../requests/wellness.ts';
import { brief } from '../words/phrases.ts';
import { type Door, doorFor, withMaskWarning } from './door.ts';

const handlers: Handlers<Op> = {
  ...checkOps,
  ...contactOps,
  ...holdOps,
  ...housekeepingOps,
  ...hubOps,
  ...initOps,
  ...launchOps,
  ...logOps,
  ...moveOps,
  ...personOps,
  ...readingOps,
  ...shimOps,
  ...upholdAllOps,
  ...wellnessOps,
  ...keyboardOps,
};

/** These stay the same in every version, so that any client can find and stop any daemon. */
const TIMELESS: ReadonlySet<string> = new Set(['ping', 'shutdown']);

/** These report what an instance has said or done, which is worth recording however late it is read. */
const REPORTS: ReadonlySet<string> = new Set<Op>(['move', 'spawned', 'covered', 'finish', 'delivered']);

const ITEMS_AT_ONCE = 32;

function outdated(what: string): Failure {
  return new Failure(
    `the running daemon (${VERSION}) is older than this command and does not know ${what}; restart it with \`agency-hold daemon stop\`, which keeps every hold and instance`,
    'outdated-daemon',
  );
}

function invalid(error: ZodError): Failure {
  const [issue] = error.issues;
  if (issue?.code === 'unrecognized_keys') return outdated(`'${brief(issue.keys.join(', '))}'`);
  return new Failure(brief(faultOf(error)), EXIT.usage);
}

async function handle(core: Core, peer: ClientLink, { v, op, params, pid, expires }: Envelope): Promise<unknown> {
  if (v > PROTOCOL_VERSION && !TIMELESS.has(op)) throw outdated(`protocol ${v}`);
  if (!Object.hasOwn(requests, op)) throw outdated(`'${brief(op, 40)}'`);
  const isExpired = clocks().every((ms, clock) => ms > (expires?.[clock] ?? ms));
  if (isExpired && op !== 'ping' && !REPORTS.has(op))
    throw new Failure('the daemon was too slow to read this request, so nothing was done; try again');
  const parsed = requests[op as Op].safeParse(params, IN_PLAIN_WORDS);
  if (!parsed.success) throw invalid(parsed.error);
  learnSecrets((parsed.data as { env?: Record<string, string> }).env ?? {});
  const handler = handlers[op as Op] as (params: unknown, call: RequestContext) => unknown;
  const call = new RequestContext(core, peer, op, pid);
  const meeting = meetTeam(call, op, parsed.data as object);
  if (meeting) await meeting;
  return withMaskWarning(op, parsed.data, (await handler(parsed.data, call)) ?? null);
}

/** A long list is put into words in slices, and written in one piece. */
async function reply({ socket, send }: ClientLink, door: Door, id: number, result: unknown): Promise<void> {
  if (!Array.isArray(result) || result.length <= ITEMS_AT_ONCE) return send({ id, ok: true, result });
  const pieces: Buffer[] = [];
  for await (const items of paced(inParts(result, ITEMS_AT_ONCE)))
    pieces.push(Buffer.from((pieces.length > 0 ? ',' : '') + JSON.stringify(door(items)).slice(1, -1)));
  if (!socket.writable) return;
  socket.cork();
  for (const piece of [`{"id":${id},"ok":true,"result":[`, ...pieces, ']}\n']) socket.write(piece);
  socket.uncork();
}

/** Throws at once when the line is no request at all. */
export function dispatch(core: Core, caller: ClientLink, line: string): Promise<void> {
  const request = envelope.safeParse(JSON.parse(line)).data;
  if (!request) throw new Error('it is not a request');
  const { id, op } = request;
  const door = doorFor(caller, request);
  const peer: ClientLink = { ...caller, send: (message) => caller.send(door(message)) };
  return handle(core, peer, request).then(
    (result) => reply(peer, door, id, result),
    (error: unknown) => {
      if (isFailure(error)) return peer.send({ id, ok: false, error: factsOf(error) });
      console.error(new Date().toISOString(), op, error);
      const message = `the daemon failed (${brief(messageOf(error))}), so it is unknown whether this took effect; see ${core.home}/daemon.log`;
      peer.send({ id, ok: false, error: factsOf(new Failure(message, 'internal')) });
    },
  );
}
