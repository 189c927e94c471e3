import { createPublicKey, hash, type KeyObject, sign, verify } from 'node:crypto';
import type { SignedEvent } from './events.ts';

/** A public key travels as the base64url of its 32 Ed25519 bytes. */
export function publicKeyText(key: KeyObject): string {
  return String(createPublicKey(key).export({ format: 'jwk' }).x);
}

export function machineId(publicKey: string): string {
  return hash('sha256', publicKey).slice(0, 20);
}

export function signEvent(event: object, privateKey: KeyObject): SignedEvent {
  const body = JSON.stringify(event);
  return { body, signature: sign(null, Buffer.from(body), privateKey).toString('base64url') };
}

export function signatureCheck(publicKey: string): (event: SignedEvent) => boolean {
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: publicKey } });
  return ({ body, signature }) => verify(null, Buffer.from(body), key, Buffer.from(signature, 'base64url'));
}
