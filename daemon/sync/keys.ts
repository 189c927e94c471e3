// This machine's key and token at each hub. An agent can read them, which is why they let nothing go.
import { createPrivateKey, generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { machineId, publicKeyText } from '../../client/hub/signing.ts';
import { errorCode, Failure } from '../../platform/failure.ts';
import { syncPath } from '../../platform/files.ts';

const VERSION = 1;

interface Entry {
  /** PKCS #8, as PEM. */
  key?: string;
  token?: string;
  /** The hub's name for this machine, and the projects that it admits it to. */
  machine?: string;
  projects?: string[];
  /** Who signed in last. */
  person?: string;
}

export interface Credentials {
  url: string;
  token: string;
  key: KeyObject;
  id: string;
}

export class Keys {
  readonly #home: string;
  readonly #file: string;

  constructor(home: string) {
    this.#home = home;
    this.#file = join(home, 'hubs.json');
  }

  /** By the hub's address. */
  read(): Record<string, Entry> {
    let stored: { version?: number; hubs?: Record<string, Entry> } | null;
    try {
      stored = JSON.parse(readFileSync(this.#file, 'utf8'));
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return {};
      const fix = 'restore it, or delete it and join with a new invitation';
      throw new Failure(`cannot read ${this.#file} (${errorCode(error) ?? 'it is no JSON'}); ${fix}`);
    }
    if (stored?.version === VERSION && stored.hubs) return stored.hubs;
    throw new Failure(`${this.#file} has a format that this release cannot read; upgrade agency-hold`);
  }

  change(url: string, change: Entry): void {
    const hubs = this.read();
    hubs[url] = { ...hubs[url], ...change };
    const draft = `${this.#file}.new`;
    try {
      writeFileSync(draft, `${JSON.stringify({ version: VERSION, hubs })}\n`, { mode: 0o600, flush: true });
      renameSync(draft, this.#file);
      syncPath(this.#home);
    } catch (error) {
      throw new Failure(
        `cannot write ${this.#file} (${errorCode(error)}); make room on that disk, or make it writable`,
      );
    }
  }

  /** On disk before the hub sees them, so that a join whose reply is lost can be repeated. */
  make(url: string): Credentials {
    if (!this.read()[url]?.key) {
      const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
      this.change(url, { key, token: randomBytes(32).toString('base64url') });
    }
    return this.credentials(url);
  }

  credentials(url: string): Credentials {
    const { key: pem, token } = this.read()[url] ?? {};
    if (!pem || !token)
      throw new Failure(`this machine has no key for ${url}; run \`agency-hold hub join\` with a new invitation`);
    const key = createPrivateKey(pem);
    return { url, token, key, id: machineId(publicKeyText(key)) };
  }
}
