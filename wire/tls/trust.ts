// Which of the user's stores of roots trust a server.
import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { orElse } from '../../platform/system/facts.ts';
import type { Authority, Signer, Store } from './authority.ts';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g;
const HASHED_NAME = /^[\da-f]{8}\.\d+$/;

function textsOf(store: Store): readonly string[] {
  if ('builtIn' in store) return rootCertificates;
  const hashedIn = (folder: string): string[] =>
    orElse([], () => readdirSync(folder)).flatMap((name) => (HASHED_NAME.test(name) ? join(folder, name) : []));
  const files = 'file' in store ? [store.file] : store.folders.flatMap(hashedIn);
  return files.flatMap((file) => orElse([], () => [readFileSync(file, 'latin1')]));
}

const isCurrent = ({ validFrom, validTo }: X509Certificate): boolean =>
  Date.parse(validFrom) <= Date.now() && Date.now() <= Date.parse(validTo);

const hasIssued = (issuer: X509Certificate, subject: X509Certificate): boolean =>
  issuer.ca && subject.checkIssued(issuer) && isCurrent(issuer) && subject.verify(issuer.publicKey);

export class Trust {
  /** Trusts the roots of all the stores. */
  readonly context: SecureContext;
  /** Each root, with the signers of the stores that have it. */
  private readonly roots: { root: X509Certificate; signers: Set<Signer> }[];

  private readonly authority: Authority;

  constructor(authority: Authority) {
    this.authority = authority;
    const found = new Map<string, Set<Signer>>();
    for (const signer of authority)
      for (const [, lines = ''] of textsOf(signer.store).join('\n').matchAll(CERTIFICATE)) {
        const encoded = lines.replace(/\s/g, '');
        found.set(encoded, (found.get(encoded) ?? new Set<Signer>()).add(signer));
      }
    this.roots = [...found].flatMap(([encoded, signers]) =>
      orElse([], () => [{ root: new X509Certificate(Buffer.from(encoded, 'base64')), signers }]),
    );
    this.context = createSecureContext({ ca: this.roots.map(({ root }) => root.toString()) });
  }

  /**
   * The signers whose stores trust a server which OpenSSL has verified with `context`. `chain` starts with the server's
   * certificate. The server may have sent anything after it, so each link is checked.
   */
  signersFor(chain: X509Certificate[]): Signer[] {
    const reached = new Set(chain.slice(0, 1));
    for (const subject of reached) for (const issuer of chain) if (hasIssued(issuer, subject)) reached.add(issuer);
    const isAnchor = (root: X509Certificate): boolean =>
      [...reached].some((each) => each.raw.equals(root.raw) || hasIssued(root, each));
    const anchors = this.roots.filter(({ root }) => isAnchor(root));
    return this.authority.filter((signer) => anchors.some(({ signers }) => signers.has(signer)));
  }
}
