// The database's tables. A `data` column is `json`, which unlike `jsonb` takes any text, and SQL never looks into it.
import type { ColumnType, Generated, Kysely } from 'kysely';
import type { KeptHold } from '../../client/hub/events.ts';
import type { NoticeTarget, Order, Roles, TeamHold, TeamInstance, TeamMove } from '../../client/hub/views.ts';

type Json<T> = ColumnType<T, string, string>;

/** Times in accounts are ISO 8601 text, so that a row survives JSON. */
interface Account {
  id: string;
  name: string;
  roles: Json<Roles>;
  createdAt: string;
  revokedAt: string | null;
  /** Of two copies of a row, the later one wins. */
  changedAt: string;
}

export interface Passkey {
  id: string;
  label: string;
  site: string;
  publicKey: string;
  counter: number;
  createdAt: string;
}

export interface Tables {
  people: Account & { passphrase: string | null; passkeys: Json<Passkey[]>; signInsFrom: string };
  machines: Account & { publicKey: string; tokenHash: string; invitation: string; isRunner: boolean };
  invitations: Account & {
    kind: 'person' | 'machine';
    secretHash: string;
    reusable: boolean;
    by: string;
    expiresAt: string | null;
    usedAt: string | null;
  };
  tokens: { hash: string; person: string; letsGo: boolean; createdAt: string; endsAt: string };
  challenges: { id: string; endsAt: string };
  signInTries: { key: string; count: number; endsAt: string };

  /** `head` is the position of its last event. Every change to a project locks this row, so positions commit in order. */
  projects: { name: string; head: Generated<number>; prunedBefore: string | null };
  members: {
    project: string;
    machine: string;
    acked: Generated<number>;
    applied: Generated<number>;
    unplaced: Json<Record<string, string>>;
    kept: ColumnType<KeptHold[], never, string>;
    connected: boolean;
    seenAt: string;
    leftAt: string | null;
    /** A person has put away what it left behind. That lasts until it connects again. */
    isPutAway: Generated<boolean>;
    /** The newest format of holds that it enforces, as it said when it last connected. */
    holdFormat: Generated<number>;
  };
  /** Only a prune deletes one. `body` is as it was signed. A person's choice has no machine. */
  events: {
    cursor: Generated<number>;
    project: string;
    position: number;
    machine: string | null;
    seq: number | null;
    body: string;
    signature: string | null;
    at: string;
    kind: string;
    who: string;
    instance: string | null;
    items: string[];
    /** For an event about an account, whose `project` is `*`: the project that it concerns, or `*` for all. */
    reach: string | null;
    summary: string;
  };

  /** `changed` is the position of a row's last change, and `binding` that of the last one that machines must confirm. */
  holds: Derived<TeamHold> & {
    binding: number;
    state: 'open' | 'dormant' | 'released';
    waits: boolean;
    words: string;
    /** The machines that may still be free after an uphold. It is pending until they have applied `binding`. */
    awaited: Generated<string[]>;
  };
  moves: Derived<TeamMove> & {
    binding: number;
    machine: string;
    instance: string;
    task: string | null;
    isOpen: boolean;
    isPending: boolean;
    isUntold: boolean;
    /** Whether an agent or its task stands still while it is open. */
    blocks: boolean;
  };
  instances: Derived<TeamInstance> & { machine: string | null; isLive: boolean; waits: boolean };
  orders: Derived<Order> & { machine: string; isOpen: boolean };

  /** One row: the key that signs web pushes. */
  pushKeys: { id: number; publicKey: string; privateKey: string };
  /** Sending takes `url` and `keys` as they are, so unlike other secrets they cannot be hashed. */
  targets: {
    id: string;
    kind: NoticeTarget['kind'];
    label: string;
    person: string;
    projects: string[];
    url: string;
    keys: ColumnType<{ p256dh: string; auth: string } | null, string | null, string | null>;
    createdAt: string;
    sentAt: string | null;
    failure: ColumnType<NonNullable<NoticeTarget['failure']> | null, never, string | null>;
    hasEnded: Generated<boolean>;
    /** How many notices were given up since a test last arrived. */
    dropped: Generated<number>;
    /** Its service has asked to be left alone until then. */
    quietUntil: string | null;
  };
  /** Notices that are still to be sent. One without an `item` stands for many. */
  outbox: {
    id: Generated<number>;
    target: string;
    project: string;
    item: string | null;
    title: string;
    body: string;
    tries: Generated<number>;
    dueAt: string;
  };
}

interface Derived<Data> {
  cursor: Generated<number>;
  project: string;
  id: string;
  at: string;
  changed: number;
  data: Json<Data>;
}

export type Db = Kysely<Tables>;
