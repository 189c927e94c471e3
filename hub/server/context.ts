import type { ServerResponse } from 'node:http';
import type { ROUTES, RouteName, RouteParams, RouteResponse, StreamName } from '../../client/hub/routes.ts';
import { Courier } from '../notices/courier.ts';
import { AccountCopy } from '../store/account-copy.ts';
import type { Db } from '../store/tables.ts';
import { Callers, type HubCaller } from './callers.ts';
import { createMetrics } from './metrics.ts';
import { ProgressQueue } from './progress.ts';
import { Streams } from './streams.ts';

/** The parts of one hub process. */
export class Hub {
  /** The address that people and machines are given, with no slash at its end. */
  url = '';
  /** False while the database is away. */
  isReady = false;
  readonly isBehindProxy: boolean;
  readonly db: Db;
  readonly accounts: AccountCopy;
  readonly callers: Callers;
  readonly streams: Streams;
  readonly progress: ProgressQueue;
  readonly courier: Courier;
  readonly metrics = createMetrics(() => ({ ...this.streams.sizes, isReady: this.isReady }));
  /** Never given a secret or anyone's text. */
  readonly log: (message: string) => void;

  constructor(db: Db, accountsFile: string, isBehindProxy: boolean, log: Hub['log']) {
    this.db = db;
    this.isBehindProxy = isBehindProxy;
    this.log = log;
    this.accounts = new AccountCopy(db, accountsFile);
    this.callers = new Callers(db);
    this.progress = new ProgressQueue(db);
    this.courier = new Courier(db, this);
    this.streams = new Streams(db, this.callers, this.progress);
  }
}

interface CallerBy {
  anyone: undefined;
  machine: Extract<HubCaller, { kind: 'machine' }>;
  reader: HubCaller;
  session: Extract<HubCaller, { endsAt: string }>;
  'sign-in': Extract<HubCaller, { endsAt: string }>;
  manager: HubCaller;
}

/** An empty reply need not be returned. */
type Reply<Body> = Body extends Record<string, never> ? unknown : Body;

/** By the time that a handler runs, its caller's access and role have been checked. */
export type Handlers<Names extends RouteName> = {
  [Name in Names]: (
    params: RouteParams<Name>,
    request: { hub: Hub; caller: CallerBy[(typeof ROUTES)[Name]['access']]; address: string; response: ServerResponse },
  ) => Promise<Name extends StreamName ? unknown : Reply<RouteResponse<Name>>>;
};
