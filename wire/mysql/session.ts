// What a MySQL client's commands ask, given the database, character set and prepared statements of its session.
import { TextDecoder } from 'node:util';
import type { Message } from '../../policy/messages/message.ts';
import { databasesUsedIn } from '../../policy/messages/statements.ts';
import { type Login, readChangeUser, readLogin, startOfQuery } from './packets.ts';

export const COMMAND = {
  quit: 0x01,
  initDb: 0x02,
  query: 0x03,
  createDb: 0x05,
  dropDb: 0x06,
  shutdown: 0x08,
  changeUser: 0x11,
  prepare: 0x16,
  execute: 0x17,
  longData: 0x18,
  close: 0x19,
  bulkExecute: 0xfa,
} as const;
const { query, prepare, changeUser, initDb, createDb, dropDb } = COMMAND;
/** The commands whose whole payload is read. Of any other, five bytes are at most. */
export const HAVE_TEXT = new Set<number | undefined>([query, prepare, changeUser, initDb, createDb, dropDb]);
/** In MariaDB, the id of the statement that was prepared last. */
const LATEST = 0xffffffff;

/** The character sets that UTF-8 would misread: in all but latin1, a character's second byte may look like a backslash. */
const CHARACTER_SETS = [
  { name: 'latin1', label: 'latin1', collations: [5, 8, 15, 31, 47, 48, 49, 94] },
  { name: 'big5', label: 'big5', collations: [1, 84] },
  { name: 'sjis', label: 'shift_jis', collations: [13, 88] },
  { name: 'cp932', label: 'shift_jis', collations: [95, 96] },
  { name: 'gbk', label: 'gbk', collations: [28, 87] },
  { name: 'gb18030', label: 'gb18030', collations: [248, 249, 250] },
];
const SETS_CHARACTERS =
  /^(?:\s|\/\*!\d*)*set\s+(?:names|charset|character\s+set|(?:session\s+|@@(?:session\.)?)?character_set_client\s*=)\s*['"`]?(\w+)/i;

export interface Asked {
  messages: Message[];
  /** Called if it goes to the server. */
  sent?(): void;
  /** Called with the start of the first payload of the answer, if that is no error. */
  done?(payload: Buffer): void;
  /** Called for an error, which may follow the results of earlier statements. */
  failed?(isFirst: boolean): void;
}

export const unread = (why: string): Message => ({ kind: 'unread', why });

export class MysqlSession {
  can = 0;
  /** Several while it is not known whether the server has entered one. */
  private databases: (string | undefined)[] = [undefined];
  private decoder: TextDecoder | undefined;
  private readonly statements = new Map<number, Asked>();

  get isInDoubt(): boolean {
    return this.databases.length > 1;
  }

  /** For the client's answer to the greeting. */
  start(payload: Buffer, wishes: number, offered: number): Asked {
    this.can = wishes & offered;
    return this.login(readLogin(payload, wishes));
  }

  private login({ database, collation }: Login): Asked {
    const set = CHARACTER_SETS.find(({ collations }) => collation !== undefined && collations.includes(collation));
    const decoder = collation === undefined ? this.decoder : set && new TextDecoder(set.label);
    const name = this.decode(database, decoder) || undefined;
    const entry = this.entering([name], []);
    return {
      ...entry,
      done: (payload) => {
        entry.done?.(payload);
        this.decoder = decoder;
        this.statements.clear();
      },
    };
  }

  read(payload: Buffer): Asked {
    switch (payload[0]) {
      case COMMAND.query:
        return this.query(this.decode(payload.subarray(startOfQuery(payload, this.can))));
      case COMMAND.initDb:
        return this.entering([this.decode(payload.subarray(1))], []);
      case COMMAND.createDb:
      case COMMAND.dropDb: {
        const name = this.decode(payload.subarray(1)).replaceAll('`', '``');
        return this.query(`${payload[0] === COMMAND.dropDb ? 'DROP' : 'CREATE'} DATABASE \`${name}\``);
      }
      case COMMAND.shutdown:
        return this.query('SHUTDOWN');
      case COMMAND.changeUser:
        return this.login(readChangeUser(payload, this.can));
      case COMMAND.prepare: {
        // Preparing does nothing. Each execution is judged, by the holds of its own time.
        const statement = this.query(this.decode(payload.subarray(1)));
        return {
          messages: [],
          sent: () => this.statements.set(LATEST, statement),
          done: (answer) => this.statements.set(answer.readUInt32LE(1), statement),
        };
      }
      case COMMAND.execute:
      case COMMAND.bulkExecute:
        return (
          this.statements.get(payload.readUInt32LE(1)) ?? { messages: [unread('its statement was not seen prepared')] }
        );
      case COMMAND.close:
        return { messages: [], sent: () => this.statements.delete(payload.readUInt32LE(1)) };
      default:
        return { messages: [] };
    }
  }

  private decode(bytes: Buffer, decoder = this.decoder): string {
    return decoder ? decoder.decode(bytes) : bytes.toString();
  }

  private query(text: string): Asked {
    const messages = this.databases.map(
      (database): Message => ({ kind: 'sql', dialect: 'mysql', text, ...(database !== undefined && { database }) }),
    );
    const used = databasesUsedIn(text);
    if (used.length > 0) return this.entering(used, messages);
    const name = SETS_CHARACTERS.exec(text)?.[1]?.toLowerCase();
    if (name === undefined) return { messages };
    const set = CHARACTER_SETS.find((each) => each.name === name);
    return {
      messages,
      done: () => {
        this.decoder = set && new TextDecoder(set.label);
      },
    };
  }

  private entering(names: (string | undefined)[], messages: Message[]): Asked {
    const before = this.databases;
    const either = [...new Set([...before, ...names])];
    const become = (databases: typeof before) => (): void => {
      this.databases = databases;
    };
    const entries = names.flatMap((database): Message[] =>
      database === undefined ? [] : [{ kind: 'sql', dialect: 'mysql', database }],
    );
    return {
      // Whoever leaves a database does nothing in it.
      messages: messages.some((each) => each.kind === 'sql' && /^\s*use\s*[^;]*;?\s*$/i.test(String(each.text)))
        ? entries
        : [...entries, ...messages],
      sent: become(either),
      done: become(names.slice(-1)),
      failed: (isFirst) => become(isFirst ? before : either)(),
    };
  }
}
