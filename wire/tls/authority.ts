// An instance's authority, and the certificates that it signs (RFC 5280).
// Programs trust different roots, so the authority has one signer for each store of roots, and a program is given only the
// signers of its own stores. A server's likeness is signed by those whose stores trust that server.
import { createECDH, createHash, randomBytes, sign } from 'node:crypto';
import { element, partsOf, sequence, TAG } from './der.ts';

/** Roots that some program of the user's trusts: a file, OpenSSL's hashed folders, or those built into Node. */
export type Store = { file: string } | { folders: string[] } | { builtIn: 'node' };

/** A pair of P-256 keys, as a JSON Web Key. */
export type Keys = { kty: 'EC'; crv: 'P-256'; x: string; y: string; d: string };

export interface Signer {
  name: string;
  keys: Keys;
}

/** In the order of a chain. Plain JSON, for the pipe to the relay. It has the keys, so it must never be written to a file. */
export type Authority = (Signer & { store: Store })[];

const ID = {
  commonName: '550403',
  subjectKey: '551d0e',
  keyUsage: '551d0f',
  otherNames: '551d11',
  constraints: '551d13',
  authorityKey: '551d23',
  purposes: '551d25',
  serverPurpose: '2b06010505070301',
  ellipticKey: '2a8648ce3d0201',
  p256: '2a8648ce3d030107',
  ecdsaWithSha256: '2a8648ce3d040302',
};
const DAY_MS = 86_400_000;
const LIFE_DAYS = 3650;

const identifier = (id: string): Buffer => element(TAG.identifier, id);
const TRUE = element(TAG.boolean, 'ff');
const extension = (id: string, value: Buffer, isCritical = false): Buffer =>
  sequence(identifier(id), isCritical ? TRUE : '', element(TAG.octets, value));
const sha1 = (data: Buffer | string): Buffer => createHash('sha1').update(data).digest();
const commonName = (name: string): Buffer =>
  element(TAG.set, sequence(identifier(ID.commonName), element(TAG.text, Buffer.from(name))));

function timeIn(days: number): Buffer {
  const date = new Date(Date.now() + days * DAY_MS);
  const digits = `${date.toISOString().replace(/\D/g, '').slice(0, 14)}Z`;
  return date.getUTCFullYear() < 2050
    ? element(TAG.time, Buffer.from(digits.slice(2)))
    : element(TAG.longTime, Buffer.from(digits));
}

export function newKeys(): Keys {
  const pair = createECDH('prime256v1');
  const point = pair.generateKeys();
  const d = Buffer.from(pair.getPrivateKey('hex').padStart(64, '0'), 'hex').toString('base64url');
  return { kty: 'EC', crv: 'P-256', x: point.toString('base64url', 1, 33), y: point.toString('base64url', 33), d };
}

function publicKeyOf({ x, y }: Keys): Buffer {
  const point = element(TAG.bits, '0004', Buffer.from(x, 'base64url'), Buffer.from(y, 'base64url'));
  return sequence(sequence(identifier(ID.ellipticKey), identifier(ID.p256)), point);
}

/** Gives PEM. */
function certify(validity: Buffer, subject: Buffer, keys: Keys, extensions: Buffer[], issuer: Signer): string {
  const algorithm = sequence(identifier(ID.ecdsaWithSha256));
  const issuersKey = extension(ID.authorityKey, sequence(element(TAG.first, sha1(issuer.name))));
  const signed = sequence(
    element(TAG.version, element(TAG.integer, '02')),
    element(TAG.integer, '01', randomBytes(15)),
    algorithm,
    sequence(commonName(issuer.name)),
    validity,
    subject,
    publicKeyOf(keys),
    element(TAG.extensions, sequence(...extensions, issuersKey)),
  );
  const signature = sign('sha256', signed, { key: issuer.keys, format: 'jwk' });
  const whole = sequence(signed, algorithm, element(TAG.bits, '00', signature));
  const lines = whole.toString('base64').replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
}

/** A signer's certificate: a root, or one that another signer has issued. */
export function signerCertificate({ name, keys }: Signer, issuer: Signer = { name, keys }): string {
  const signsCertificatesAndLists = element(TAG.bits, '0106');
  const extensions = [
    extension(ID.constraints, sequence(TRUE), true),
    extension(ID.keyUsage, signsCertificatesAndLists, true),
    extension(ID.subjectKey, element(TAG.octets, sha1(name))),
  ];
  const validity = sequence(timeIn(-1), timeIn(LIFE_DAYS));
  return certify(validity, sequence(commonName(name)), keys, extensions, issuer);
}

/** A certificate for `keys` with the subject, the other names and the dates of the server's own. */
export function likenessOf(original: Buffer, keys: Keys, issuer: Signer): string {
  const fields = partsOf(original).slice(0, 1).flatMap(partsOf);
  const [, , , validity, subject] = fields.filter(([tag]) => tag !== TAG.version);
  if (!validity || !subject) throw new Error("the server's certificate has no subject");
  const otherNames = fields
    .filter(([tag]) => tag === TAG.extensions)
    .flatMap(partsOf)
    .flatMap(partsOf)
    .filter((each) => partsOf(each)[0]?.equals(identifier(ID.otherNames)));
  const extensions = [
    extension(ID.constraints, sequence(), true),
    extension(ID.keyUsage, element(TAG.bits, '0780'), true),
    extension(ID.purposes, sequence(identifier(ID.serverPurpose))),
    ...otherNames,
  ];
  return certify(validity, subject, keys, extensions, issuer);
}

/** The file in which OpenSSL looks for a root of this name, which must be in lower case with single spaces. */
export function hashedFileName(name: string): string {
  return `${sha1(commonName(name)).readUInt32LE().toString(16).padStart(8, '0')}.0`;
}
