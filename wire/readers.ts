import type { Protocol } from '../policy/messages/message.ts';
import type { Reader } from './connection.ts';
import { readHttp } from './http/index.ts';
import { readMysql } from './mysql.ts';
import { readPostgres } from './postgres.ts';
import { readRedis } from './redis.ts';

export const READERS: Record<Protocol, Reader> = {
  http: readHttp,
  mysql: readMysql,
  postgres: readPostgres,
  redis: readRedis,
};
