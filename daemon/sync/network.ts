// What a person's or a runner's environment says of the way to a hub. A variable that is unset changes nothing.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { BlockList, connect, isIP } from 'node:net';
import { resolve } from 'node:path';
import { callHub, HubFailure } from '../../client/hub/http.ts';
import { bareHost, type Network } from '../../client/hub/network.ts';
import { Failure } from '../../platform/failure.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Keys } from './keys.ts';

export interface Shell {
  cwd: string;
  env?: Record<string, string>;
}

const CERTIFICATE = /-----BEGIN (?:TRUSTED )?CERTIFICATE-----[^-]+-----END (?:TRUSTED )?CERTIFICATE-----/g;

const portOf = ({ port, protocol }: URL): number => Number(port) || (protocol === 'https:' ? 443 : 80);

/** Whether an entry of `NO_PROXY` names the hub: `*`, a domain with all below it, an address, or a range of them. */
function spares(entry: string, hub: URL): boolean {
  const host = bareHost(hub);
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(hub)) return false;
  const domain = name.replace(/^\*?\.|[[\]]/g, '');
  const [address = domain, bits] = domain.split('/');
  if (!bits) return entry === '*' || host === domain || (!isIP(host) && host.endsWith(`.${domain}`));
  return orElse(false, () => {
    const [range, family] = [new BlockList(), isIP(address) === 6 ? ('ipv6' as const) : ('ipv4' as const)];
    range.addSubnet(address, Number(bits), family);
    return range.check(host, family);
  });
}

/** A proxy would read the tokens for a plain hub on this machine, and could not reach it. */
async function listensHere(hub: URL): Promise<boolean> {
  if (hub.protocol !== 'http:' || !/^(localhost|127(\.\d+){3}|::1)$/.test(bareHost(hub))) return false;
  const socket = connect(portOf(hub), bareHost(hub));
  return once(socket, 'connect')
    .then(Boolean, () => false)
    .finally(() => socket.destroy());
}

async function proxyFor(hub: URL, env: Record<string, string>, kept: string | undefined): Promise<string | undefined> {
  const entries = (env.no_proxy || env.NO_PROXY)?.toLowerCase().match(/[^\s,]+/g);
  if (entries?.some((entry) => spares(entry, hub))) return undefined;
  const lower = `${hub.protocol.slice(0, -1)}_proxy`;
  const names = [lower, lower.toUpperCase()];
  const name = names.find((each) => env[each]?.trim());
  if (name === undefined) return names.some((each) => each in env) ? undefined : kept;
  if (await listensHere(hub)) return undefined;
  const given = (env[name] as string).trim();
  const proxy = URL.parse(given.includes('://') ? given : `http://${given}`);
  // An unescaped / ? or # in a password ends the host early, and part of the password would be shown as the host.
  const isWhole = proxy?.pathname === '/' && !proxy.search && !proxy.hash;
  if (isWhole && /^https?:$/.test(proxy.protocol) && orElse(false, () => Boolean(decodeURIComponent(proxy.href))))
    return proxy.href;
  const fix = `write it as http://USER:PASSWORD@HOST:PORT with the password percent-encoded, or add ${hub.hostname} to NO_PROXY`;
  throw new Failure(`${name} is no HTTP proxy's URL; ${fix}`, 'usage');
}

/** The certificates themselves are kept, since the file may not last. Node has warned of a file that cannot be read. */
function authoritiesFor({ cwd, env }: Shell, kept: string | undefined): string | undefined {
  const file = env?.NODE_EXTRA_CA_CERTS ?? (kept ? undefined : process.env.NODE_EXTRA_CA_CERTS);
  if (file === '') return undefined;
  const found = file && orElse(null, () => readFileSync(resolve(cwd, file), 'utf8').match(CERTIFICATE));
  return found ? found.join('\n') : kept;
}

/** The way to the hub by this shell's variables. Undefined if it is the one that is kept. */
export async function changedNetwork(keys: Keys, url: string, shell: Shell): Promise<Network | undefined> {
  const kept = keys.address(url).network;
  const proxy = await proxyFor(new URL(url), shell.env ?? {}, kept?.proxy);
  const usesTls = [url, proxy].some((each) => each?.startsWith('https:'));
  const authorities = usesTls ? authoritiesFor(shell, kept?.authorities) : undefined;
  return proxy === kept?.proxy && authorities === kept?.authorities ? undefined : { proxy, authorities };
}

/** Keeps a changed way only once the hub has answered by it, so that a slip cuts no machine off. Says whether it did. */
export async function adoptNetwork(keys: Keys, url: string, shell: Shell): Promise<boolean> {
  const network = await changedNetwork(keys, url, shell);
  if (!network) return false;
  await callHub({ url, network }, 'GET /v1/me', {}).catch((error: unknown) => {
    if (!(error instanceof HubFailure)) throw error;
    if (error.code === 'unreachable') throw new Failure(`nothing was changed: ${error.message}`);
  });
  keys.change(url, { network });
  return true;
}
