// What gives a message its meaning. kinds.ts has the messages themselves, apart so that a subject can name one.
import type { Action } from '../grammar/action.ts';
import type { Environment, World } from '../types.ts';
import type { Endpoint, HttpMessage, Message } from './kinds.ts';

export type * from './kinds.ts';

/** What the relay knows of the open holds: enough to tell, without the daemon, that most messages concern none. */
export interface Interest {
  /** The held actions' families, each with its held verbs. */
  verbs: Record<string, string[]>;
  /** Whether a host or a whole database is held. */
  hasHosts: boolean;
  /** The held actions of the families `psql` and `mysql`. Without them, such a hold may concern every statement. */
  statements?: Action[];
  /** The holds that those actions are from. */
  statementHoldIds?: string[];
  /** The targets of each held action of the family `http`. Without them, such a hold may concern every request. */
  requests?: Action['targets'][];
}

/** Where a message comes from and goes to. A tool's arguments have no endpoint. */
export interface Origin {
  endpoint?: Endpoint;
  /** Those of the instance. */
  cwd: string;
  env: Environment;
}

/** What one kind of message means. */
export interface MessageTable<Kind extends Message> {
  /** Runs in the relay for every message, so it must be quick. False only if no hold of that interest could match. */
  mayConcern(message: Kind, interest: Interest): boolean;
  /** The actions that a command would have if it did the same. */
  describe(message: Kind, origin: Origin, world: World): Action[];
}

export type HttpRefusal = { status: number; type: string; body: string };

/** One service that is reached over HTTP. A library's request and curl's words both come here. */
export interface HttpService extends MessageTable<HttpMessage> {
  /** The request headers that `describe` reads. */
  headers?: string[];
  /** How many bytes of the body `describe` needs, if any. It is asked only about a request that `mayConcern` a hold. */
  bodyBytes?(message: HttpMessage): number;
  /** The response by which this service's clients show a reason, if a 403 in plain text will not do. */
  refusal?(message: HttpMessage, reason: string): HttpRefusal | undefined;
}

/** A request that gives a container engine work. */
export interface EngineRequest {
  /** `create` and `exec` make a container and an exec, which run nothing until `start` and `exec-start`. */
  kind: 'create' | 'exec' | 'start' | 'restart' | 'exec-start' | 'copy' | 'copy-out';
  /** Whether it is in Podman's own API, whose bodies differ from Docker's. */
  isLibpod: boolean;
  /** The container or exec that the path names. */
  name?: string;
  /** For a `copy`: the folder in the container into which it unpacks an archive. For a `copy-out`: what it packs. */
  path?: string;
}
