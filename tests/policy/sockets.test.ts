import { expect, test } from 'vitest';
import { examine } from '../../policy/examine.ts';
import { createProject } from './project.ts';

const on = (port, address = '127.0.0.1') => [{ address, port }];
const certain = (listeners) => ({ isCertain: true, listeners });
const ofOwner = (listeners) => ({ isCertain: false, listeners });

/** The hold, the socket, what the machine says of its server, and the verdict. */
const CASES = [
  ['localhost:5432', '/run/postgresql/.s.PGSQL.5432', undefined, 'held'],
  ['[::1]:5432', '@.s.PGSQL.5432', undefined, 'held'],
  ['localhost', '/tmp/.s.PGSQL.6000', undefined, 'held'],
  ['localhost:5432', '/run/postgresql/.s.PGSQL.5433', ofOwner([...on(5432), ...on(5433)]), 'clear'],
  ['localhost:5432', '/tmp/.s.PGSQL.54321', undefined, 'clear'],
  ['192.0.2.1:5432', '/tmp/.s.PGSQL.5432', undefined, 'clear'],
  ['192.0.2.1:5432', '/tmp/.s.PGSQL.5432', certain(on(5432, '192.0.2.1')), 'held'],
  ['localhost:3306', '/run/mysqld/mysqld.sock', undefined, 'held'],
  ['localhost:3306', '/tmp/mysql.sock', certain([]), 'held'],
  ['localhost:3306', '/run/mysqld/mysqld.sock', certain(on(3307)), 'clear'],
  ['localhost:3307', '/srv/any', certain(on(3307, '::')), 'held'],
  ['localhost:3306', '/srv/mysql.sock', certain([]), 'clear'],
  ['localhost', '/srv/mysql.sock', certain([]), 'held'],
  ['localhost:6379', '/run/redis/redis-server.sock', ofOwner(on(6379)), 'held'],
  ['localhost:6379', '/run/user/1000/bus', ofOwner(on(6379)), 'clear'],
  ['localhost', '/run/docker.sock', undefined, 'clear'],
];

test("a host hold covers its server's Unix socket, and no other", () => {
  const project = createProject();
  const judged = CASES.map(([value, address, server]) => {
    const { set } = project.hold({ kind: 'host', value });
    const world = { ...project.world, socketServer: () => server };
    return [value, address, server, examine({ layer: 'connect', address, port: 0 }, set, world).verdict];
  });
  expect(judged).toEqual(CASES);
});
