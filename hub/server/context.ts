import type { ServerResponse } from 'node:http';
import type { ROUTES, RouteName, RouteParams, RouteResponse, StreamName } from '../../client/hub/routes.ts';
import type { Courier } from '../notices/courier.ts';
import type { AccountCopy } from '../store/account-copy.ts';
import type { Db } from '../store/tables.ts';
import type { Callers, HubCaller } from './callers.ts';
import type { Metrics } from './metrics.ts';
import type { ProgressQueue } from './progress.ts';
import type { Streams } from './streams.ts';

/** The parts of one hub process. */
export interface Hub {
  /** The address that people and machines are given, with no slash at its end. */
  url: string;
  isBehindProxy: boolean;
  /** False while the database is away. */
  isReady: boolean;
  db: Db;
  accounts: AccountCopy;
  callers: Callers;
  streams: Streams;
  progress: ProgressQueue;
  courier: Courier;
  metrics: Metrics;
  /** Never given a secret or anyone's text. */
  log(message: string): void;
}

interface CallerBy {
  anyone: undefined;
  machine: Extract<HubCaller, { kind: 'machine' }>;
  reader: HubCaller;
  session: Extract<HubCaller, { endsAt: string }>;
  'sign-in': Extract<HubCaller, { endsAt: string }>;
  manager: HubCaller;
}

/** By the time that a handler runs, its caller's access and role have been checked. */
export type Handlers<Names extends RouteName> = {
  [Name in Names]: (
    params: RouteParams<Name>,
    request: { hub: Hub; caller: CallerBy[(typeof ROUTES)[Name]['access']]; address: string; response: ServerResponse },
  ) => Promise<Name extends StreamName ? unknown : RouteResponse<Name>>;
};
