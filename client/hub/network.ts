// How a machine's requests get to a hub: through which proxy, and trusting which authorities.
import type { RequestOptions } from 'node:http';
import { Agent } from 'node:https';
import { checkServerIdentity, createSecureContext, type PeerCertificate, rootCertificates } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';

export interface Network {
  /** An HTTP proxy's URL, which may have a password. Only `proxyName` of it is ever shown. */
  proxy?: string;
  /** Certificates that are trusted beside Node's own, as PEM. */
  authorities?: string;
}

/** As for Node's global agent. */
const IDLE_MS = 5000;
const trusting = new Map<string, Agent>();

export const proxyName = (proxy: string): string => new URL(proxy).origin;
export const bareHost = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** Parsing the roots is slow, so it is done once for each set of authorities. */
function agentTrusting(authorities: string): Agent {
  const agent =
    trusting.get(authorities) ??
    new Agent({
      keepAlive: true,
      timeout: IDLE_MS,
      secureContext: createSecureContext({ ca: [...rootCertificates, authorities] }),
    });
  trusting.set(authorities, agent);
  return agent;
}

/** For one request. `signal` ends its connection to a proxy, which the request itself cannot do until that is open. */
export function requestOptions(url: URL, { proxy, authorities }: Network, signal: AbortSignal): RequestOptions {
  const isSecure = url.protocol === 'https:';
  const direct = authorities ? agentTrusting(authorities) : undefined;
  if (!proxy) return { agent: isSecure ? direct : undefined };
  const trust = { secureContext: direct?.options.secureContext };
  if (!isSecure) return { agent: new HttpProxyAgent(proxy, { ...trust, signal }) };
  // In a tunnel to a hub that goes by an IP address, Node would check the certificate against the proxy's name.
  const identity = {
    checkServerIdentity: (_: string, its: PeerCertificate) => checkServerIdentity(bareHost(url), its),
  };
  return { agent: new HttpsProxyAgent(proxy, { ...trust, signal }), ...trust, ...identity };
}

/** What to do about a failure of TLS with this code. Undefined for any other failure. */
export function tlsFix(code: string, hub: string): string | undefined {
  if (/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_UNTRUSTED|CERT_SIGNATURE_FAILURE/.test(code))
    return `this machine does not trust its certificate; run \`NODE_EXTRA_CA_CERTS=AUTHORITY.pem agency-hold hub join ${hub}\`, or set that for the command that failed`;
  if (/CERT_(HAS_EXPIRED|NOT_YET_VALID)/.test(code)) return "renew its certificate, or set this machine's clock";
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return 'give the hub a certificate for that name';
  if (/^(EPROTO$|ERR_(SSL|TLS)_)|CERT|INVALID_(CA|PURPOSE)/.test(code))
    return 'check that it serves TLS on that port, with a valid certificate';
  return undefined;
}
