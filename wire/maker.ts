// Remembers the databases, schemas and tables that this instance makes, once their server has shown that they are new.
import { getOrMake } from '../platform/pure/memo.ts';
import { changesIn, isDatabase, mayBeOther } from '../policy/messages/made.ts';
import type { Made, SqlMessage } from '../policy/messages/message.ts';
import { serverKey } from '../policy/messages/servers.ts';
import type { Connection } from './connection.ts';

const MAY_CHANGE = /\b(?:create|drop|alter|rename|rollback|abort|prepare|do|call|discard|(?:re)?set)\b/i;
const OTHER_PATH = /search_path|\bset\s+(?:\w+\s+)?(?:role|schema|authorization)\b/i;
/** For one server. Past this the oldest are forgotten, and are then held like any other. */
const MOST_REMEMBERED = 5000;

/** By server. A relay serves one instance. */
const servers = new Map<string, { made: Made[] }>();

const dependsOnPath = ({ schema, table, isTemporary }: Omit<Made, 'holdIds'>): boolean =>
  schema === undefined && table !== undefined && !isTemporary;

/** Follows one connection. Whatever is in doubt is forgotten, so that it stays held. */
export class Maker {
  readonly #connection: Connection;
  readonly #server: { made: Made[] };
  /** Temporary tables, and tables whose names depend on this connection's search path. */
  #private: Made[] = [];
  /** Asked for, and not yet committed. */
  #pending: Made[] = [];
  /** What the only statement under way takes away, unless it fails. */
  #taken: Made[] = [];
  #unanswered = 0;
  #hasOtherPath = false;
  /** Whether the search path may change back by itself, at the end of a transaction. */
  #isPathPassing = false;

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#server = getOrMake(servers, serverKey(connection.endpoint), () => ({ made: [] }));
  }

  /** For the next message. */
  get made(): Made[] {
    const shared = this.#server.made;
    if (!this.#hasOtherPath && this.#private.length + this.#pending.length === 0) return shared;
    const visible = this.#hasOtherPath ? shared.filter((made) => !dependsOnPath(made)) : shared;
    return [...visible, ...this.#private, ...(this.#unanswered === 0 ? this.#pending : [])];
  }

  /** For settings that may change what a table's bare name stands for. */
  noteSettings(text: string): void {
    if (!OTHER_PATH.test(text) && !(this.#hasOtherPath && /\breset\b/i.test(text))) return;
    this.#isPathPassing ||= /\b(?:local|set_config)\b/i.test(text);
    const stays = (made: Made): boolean => !dependsOnPath(made);
    this.#hasOtherPath = true;
    this.#private = this.#private.filter(stays);
    this.#pending = this.#pending.filter(stays);
  }

  /** The server is told to run the message. */
  sent(message: SqlMessage): void {
    const { text } = message;
    const isAlone = this.#unanswered++ === 0;
    if (this.#taken.length > 0) this.#taken = [];
    if (text === undefined || !(MAY_CHANGE.test(text) || text.includes('search_path'))) return;
    const before = this.#server.made;
    const changes = changesIn(message);
    for (const change of changes) {
      if (change.makes) this.#expect(change.makes);
      if (change.undoes) this.#pending = [];
      if (!change.frees) continue;
      const stays = (made: Made): boolean => !mayBeOther(made, change, message);
      this.#server.made = this.#server.made.filter(stays);
      this.#private = this.#private.filter(stays);
      this.#pending = this.#pending.filter(stays);
    }
    this.noteSettings(text);
    if (isAlone && changes.length === 1 && before.length > this.#server.made.length) {
      const left = new Set(this.#server.made);
      this.#taken = before.filter((made) => isDatabase(made) && !left.has(made));
    }
  }

  /** The server has reported an error. */
  failed(): void {
    this.#pending = [];
    this.#server.made.push(...this.#taken.splice(0));
  }

  /** The server has answered all that was sent. */
  answered(isInTransaction: boolean): void {
    this.#unanswered = 0;
    if (this.#taken.length > 0) this.#taken = [];
    if (isInTransaction || this.#pending.length === 0) return;
    for (const made of this.#pending.splice(0)) {
      const list = made.isTemporary || (dependsOnPath(made) && this.#hasOtherPath) ? this.#private : this.#server.made;
      if (list.push(made) > MOST_REMEMBERED) list.shift();
    }
  }

  #expect(thing: Omit<Made, 'holdIds'>): void {
    if (this.#isPathPassing && dependsOnPath(thing)) return;
    const holdIds = this.#connection.interest.statementHoldIds ?? [];
    const isCovered = this.#server.made.some(
      (made) =>
        isDatabase(made) && made.database === thing.database && holdIds.every((id) => made.holdIds.includes(id)),
    );
    if (!isCovered && this.#pending.length < MOST_REMEMBERED) this.#pending.push({ ...thing, holdIds });
  }
}
