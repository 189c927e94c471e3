// What the relay shows a client in the place of a server's certificate.
import { createPrivateKey, createPublicKey, X509Certificate } from 'node:crypto';
import { createSecureContext, type DetailedPeerCertificate, type SecureContext, type TLSSocket } from 'node:tls';
import { type Authority, authorityCertificate, type Keys, likenessOf, newKeys } from './authority.ts';
import { Recent } from './recent.ts';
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

export class Likenesses {
  readonly trust: Trust;
  private readonly authority: Keys;
  private readonly leaf = newKeys();
  private readonly made = new Recent<Likeness>();

  constructor({ key, stores }: Authority) {
    const privateKey = createPrivateKey(key);
    this.authority = { privateKey, publicKey: createPublicKey(privateKey).export({ type: 'spki', format: 'der' }) };
    this.trust = new Trust(stores);
  }

  /** For a server that has just finished a full handshake. */
  of(server: TLSSocket): Likeness {
    const chain = chainOf(server);
    const key = `${server.authorized} ${Buffer.concat(chain).toString('latin1')}`;
    return this.made.get(key) ?? this.made.set(key, this.make(chain, server.authorized));
  }

  /** Each name certifies the one before it, so a client needs to know only one of them. */
  private make(chain: Buffer[], isVerified: boolean): Likeness {
    if (!chain[0]) throw new Error('the server showed no certificate');
    const names = isVerified ? this.trust.storesOf(chain.map((raw) => new X509Certificate(raw))) : [];
    const [first = NOBODY, ...others] = names;
    const leaf = likenessOf(chain[0], this.leaf.publicKey, first, this.authority.privateKey);
    const links = others.map((issuer, at) => authorityCertificate(this.authority, others[at - 1] ?? first, issuer));
    const key = this.leaf.privateKey.export({ type: 'pkcs8', format: 'pem' });
    const context = createSecureContext({
      key,
      cert: [leaf, ...links].join(''),
      ca: [],
      sessionIdContext: 'agency-hold',
    });
    return { context, isTrusted: names.length > 0 };
  }
}
