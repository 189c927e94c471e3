// What the relay shows a client in the place of a server's certificate.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { createSecureContext, type DetailedPeerCertificate, type SecureContext, type TLSSocket } from 'node:tls';
import { ExpiringMap } from '../../platform/pure/bounded-map.ts';
import { type Authority, likenessOf, newKeys, signerCertificate } from './authority.ts';
import { Trust } from './trust.ts';

export interface Likeness {
  context: SecureContext;
  /** Whether any store of the user's trusts the server. */
  isTrusted: boolean;
}

/** No program is given a root of this name. A client shows it in its error. */
const NOBODY = 'agency-hold, for a server that is not trusted';

function chainOf(server: TLSSocket): Buffer[] {
  const chain = new Set<DetailedPeerCertificate>();
  for (let each = server.getPeerCertificate(true); each?.raw && !chain.has(each); each = each.issuerCertificate)
    chain.add(each);
  return [...chain].map(({ raw }) => raw);
}

/** A cache for what was learnt of the servers that were reached lately. */
export const recentServers = <Value>(): ExpiringMap<string, Value> => new ExpiringMap(256, 10 * 60_000);

export class Likenesses {
  readonly trust: Trust;
  private readonly leaf = newKeys();
  private readonly made = recentServers<Likeness>();

  constructor(authority: Authority) {
    this.trust = new Trust(authority);
  }

  /** For a server that has just finished a full handshake. */
  of(server: TLSSocket): Likeness {
    const chain = chainOf(server);
    const key = `${server.authorized} ${Buffer.concat(chain).toString('latin1')}`;
    return this.made.get(key) ?? this.made.set(key, this.make(chain, server.authorized));
  }

  /** Each signer certifies the one before it, so a client needs to know only one of them. */
  private make(chain: Buffer[], isVerified: boolean): Likeness {
    if (!chain[0]) throw new Error('the server showed no certificate');
    const signers = isVerified ? this.trust.signersFor(chain.map((raw) => new X509Certificate(raw))) : [];
    const [first = { name: NOBODY, keys: newKeys() }, ...others] = signers;
    const links = others.map((issuer, at) => signerCertificate(others[at - 1] ?? first, issuer));
    const cert = [likenessOf(chain[0], this.leaf, first), ...links].join('');
    const key = createPrivateKey({ key: this.leaf, format: 'jwk' }).export({ type: 'pkcs8', format: 'pem' });
    const context = createSecureContext({ key, cert, ca: [], sessionIdContext: 'agency-hold' });
    return { context, isTrusted: signers.length > 0 };
  }
}
