// A browser's side of web push, by RFC 8291, with nothing from the library that sends.
import { createDecipheriv, createECDH, hkdfSync, randomBytes } from 'node:crypto';

export function subscriptionTo(endpoint) {
  const own = createECDH('prime256v1');
  const [publicKey, auth] = [own.generateKeys(), randomBytes(16)];
  const derive = (key, salt, info, length) => Buffer.from(hkdfSync('sha256', key, salt, info, length));
  return {
    subscription: { endpoint, keys: { p256dh: publicKey.toString('base64url'), auth: auth.toString('base64url') } },
    decrypt(body) {
      const [salt, sender, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
      const info = Buffer.concat([Buffer.from('WebPush: info\0'), publicKey, sender]);
      const key = derive(own.computeSecret(sender), auth, info, 32);
      const decipher = createDecipheriv(
        'aes-128-gcm',
        derive(key, salt, 'Content-Encoding: aes128gcm\0', 16),
        derive(key, salt, 'Content-Encoding: nonce\0', 12),
      ).setAuthTag(record.subarray(-16));
      const padded = Buffer.concat([decipher.update(record.subarray(0, -16)), decipher.final()]);
      return JSON.parse(String(padded.subarray(0, padded.lastIndexOf(2))));
    },
  };
}
