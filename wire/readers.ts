import type { Protocol } from '../policy/messages/message.ts';
import type { Reader } from './connection.ts';
import { readHttp } from './http/index.ts';
import { readPostgres } from './postgres.ts';

export const READERS: Partial<Record<Protocol, Reader>> = {
  http: readHttp,
  postgres: readPostgres,
};
