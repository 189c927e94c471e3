// What a library or a tool asks of a server, apart from the bytes that carry it. Plain JSON: the relay sends it to the daemon.
import type { Dialect } from '../programs/sql/tokens.ts';

export type Protocol = 'postgres' | 'mysql' | 'redis' | 'http';

/** A server, as a client reached it. */
export interface Endpoint {
  /** An IP address, or the real path of a Unix socket. Behind a proxy, the host that the client named. */
  address: string;
  /** 0 for a Unix socket. */
  port: number;
  /** The host that the client named, in TLS or to a proxy. */
  serverName?: string;
}

/** Statements, as one query. With no `text`, the client is only entering `database`. */
export interface SqlMessage {
  kind: 'sql';
  dialect: Dialect;
  database?: string;
  text?: string;
  /** For PostgreSQL: whether `standard_conforming_strings` is off, so that a backslash escapes in every string. */
  isEscaping?: boolean;
  /** What the instance has made on this server, as far as the text may concern it. */
  made?: Made[];
}

/** A database, schema or table that an instance made itself. It is not what the holds that were open then are about. */
export interface Made {
  database: string;
  schema?: string;
  table?: string;
  /** Whether it is a temporary table, which hides a lasting one of the same name. */
  isTemporary?: boolean;
  holdIds: string[];
}

/** One command with its arguments, in the database of that number. */
export interface RedisMessage {
  kind: 'redis';
  database: number;
  words: string[];
}

export interface HttpMessage {
  kind: 'http';
  method: string;
  /** Absolute. Over a Unix socket its host is `localhost`. */
  url: string;
  /** In lower case, and only those that a service's table reads. Never credentials. */
  headers: Record<string, string>;
  /** As much of the decoded body as the service's table asked for. Bytes that are not UTF-8 are replaced. */
  body?: { text: string; isWhole: boolean };
  /** For a request that gives an engine an ID: the names that the engine has for it. The daemon adds them. */
  names?: string[];
}

export interface Mount {
  /** A path on this machine. Absent for storage of the engine's own. */
  source?: string;
  /** Absolute and normalised. */
  target: string;
  isReadOnly: boolean;
}

export interface Container {
  name: string;
  mounts: Mount[];
  /** Whether it may change its own mounts. */
  isPrivileged: boolean;
  /** What is to run in it, with the entry point. */
  command?: string[];
  /** Set when its mounts have been walked for these read holds. A find without `path` stands for a walk that ran out of time. */
  searched?: { holdIds: string[]; folders: string[]; finds: { holdId: string; folder: string; path?: string }[] };
}

/** A container that is to be made or put to work. The daemon makes this of a request and the engine's answers. */
export interface ContainerMessage {
  kind: 'container';
  use: 'create' | 'start' | 'exec' | 'copy' | 'copy-out';
  container: Container;
  stateFolder: string;
}

/** A call of a tool whose arguments name a repository. It comes from the hook, and never from the wire. */
interface ForgeToolMessage {
  kind: 'forge tool';
  name: string;
  input: unknown;
}

/** The client has named the server that it wants, in TLS or to a proxy, and has asked nothing of it yet. */
interface NamingMessage {
  kind: 'naming';
  /** What a plain request names, in its `Host` or its absolute URL. Without them, the endpoint tells. */
  host?: string;
  port?: number;
}

/** Something that cannot be read, and so may be any message of its protocol. */
interface UnreadMessage {
  kind: 'unread';
  /** Completes "It cannot be read, because …". */
  why: string;
  /** Whether the client has given up by itself, as it may have without the relay. Its own output is then left alone. */
  hasGivenUp?: boolean;
}

export type Message =
  SqlMessage | RedisMessage | HttpMessage | ContainerMessage | ForgeToolMessage | NamingMessage | UnreadMessage;
