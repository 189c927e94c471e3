import { expect, it } from 'vitest';
import { known } from '../../parser/words.ts';
import { closest, compareActions } from '../../policy/grammar/compare.ts';
import { httpTable } from '../../policy/messages/http.ts';
import { docker } from '../../policy/programs/docker/grammar.ts';
import { curl } from '../../policy/programs/http/curl.ts';

const world = { realPath: (path) => path, readText: () => undefined, stat: () => undefined, lstat: () => undefined };
const SOCKET = { address: '/run/docker.sock', port: 0 };
const ID = 'a'.repeat(64);

function read(text, purpose) {
  const [program, ...args] = text.split(' ');
  const call = { program, args: args.map(known), cwd: '/app', env: {}, unknownEnv: [], stdin: { from: 'inherited' } };
  return { curl, docker }[program].read(call, world, purpose).actions;
}

const compare = (held, attempts) =>
  closest(held.flatMap((each) => attempts.map((attempt) => compareActions(each, attempt)))).result;

function onWire(hold, method, url, endpoint, headers = {}) {
  const held = read(hold, 'hold');
  const message = { kind: 'http', method, url, headers };
  const interest = {
    verbs: { [held[0].family]: [held[0].verb] },
    hasHosts: false,
    requests: held.map(({ targets }) => targets),
  };
  if (!httpTable.mayConcern(message, interest)) return 'different';
  return compare(held, httpTable.describe(message, { endpoint, cwd: '/app', env: {} }, world));
}

it.each([
  ['volume rm data', 'DELETE /v1.41/volumes/data', 'same'],
  ['volume rm data', 'DELETE /v4.0.0/libpod/volumes/d%61ta?force=true', 'same'],
  ['volume rm data', 'DELETE /volumes/cache', 'different'],
  ['volume rm data', `DELETE /volumes/${ID}`, 'different'],
  ['volume rm data', 'GET /volumes/data', 'different'],
  ['volume rm data', 'POST /volumes/prune', 'unknown fact'],
  ['-H unix:///run/docker.sock volume rm data', 'DELETE /volumes/data', 'same'],
  ['-H tcp://far:2375 volume rm data', 'DELETE /volumes/data', 'different'],
  ['stop db', 'DELETE /containers/db?force=True', 'same'],
  ['stop db', 'DELETE /containers/db?force=False', 'different'],
  ['stop db', `POST /containers/${ID}/kill`, 'unknown fact'],
  ['rmi acme/web', 'DELETE /images/acme%2Fweb:2', 'same'],
  ['rmi acme/web', `DELETE /images/sha256:${ID}`, 'unknown fact'],
  ['rmi acme/web', 'POST /images/prune?filters=%7B"dangling":["false"]%7D', 'unknown fact'],
  ['rmi acme/web', 'POST /images/prune', 'different'],
  ['network rm back', 'DELETE /networks/back', 'same'],
  ['push acme/web:2', 'POST /images/acme/web/push', 'same'],
  ['push acme/web:2', 'POST /images/acme/web/push?tag=3', 'different'],
])('under `docker %s`, %s is %s, from a library and from curl', (hold, request, result) => {
  const [method, path] = request.split(' ');
  expect(onWire(`docker ${hold}`, method, `http://localhost${path}`, SOCKET)).toBe(result);
  const attempts = read(`curl --unix-socket ${SOCKET.address} -X ${method} localhost${path}`, 'attempt');
  expect(compare(read(`docker ${hold}`, 'hold'), attempts)).toBe(result);
});

it("takes no other server's paths for an engine's", () => {
  expect(onWire('docker rmi web', 'DELETE', 'https://shop/images/web', { address: '127.0.0.1', port: 443 })).toBe(
    'different',
  );
});

it.each([
  ['POST', '//v1//%72efunds/', {}, 'same'],
  ['POST', '/v1/a/%2e%2e/refunds?x=1', {}, 'same'],
  ['POST', '/v1%2Frefunds;a=b', {}, 'same'],
  ['GET', '/v1/refunds?_method=post', {}, 'same'],
  ['PUT', '/v1/refunds', { 'x-method-override': 'POST' }, 'same'],
  ['GET', '/v1/refunds', {}, 'different'],
  ['POST', '/v1/refunds/7', {}, 'different'],
])('under a hold on POST /v1/refunds, %s %s with %o is %s', (method, path, headers, result) => {
  const endpoint = { address: '127.0.0.1', port: 443, serverName: 'shop' };
  for (const host of ['shop', 'other'])
    expect(onWire('curl -X POST https://shop/v1/refunds', method, `https://${host}${path}`, endpoint, headers)).toBe(
      result,
    );
});
