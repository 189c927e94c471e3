// This machine's key and token at each hub. An agent can read them, which is why they let nothing go.
import { createPrivateKey, generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HubAddress } from '../../client/hub/http.ts';
import type { Network } from '../../client/hub/network.ts';
import { machineId, publicKeyText } from '../../client/hub/signing.ts';
import { errorCode, Failure } from '../../platform/failure.ts';
import { syncPath } from '../../platform/files.ts';
import { learnSecrets } from '../../platform/pure/secrets/variables.ts';

const VERSION = 1;

const inodeOf = (file: string): string => String(statSync(file, { bigint: true }).ino);

interface Secrets {
  /** PKCS #8, as PEM. */
  key: string;
  token: string;
}

/** A journal record whose event the hub, or something in front of it, would not take. */
export interface Refused {
  seq: number;
  /** The hold or move that the team lacks for it. */
  ids: string[];
  since: string;
  why: string;
}

interface Entry extends Partial<Secrets> {
  /** The hub's name for this machine, and the projects that it admits it to. */
  machine?: string;
  projects?: string[];
  /** Who signed in last. */
  person?: string;
  /** Whether a reusable invitation admitted it, and the digest of each invitation that has. */
  isRunner?: boolean;
  invitations?: string[];
  /** Whether the hub's last answer was that it does not know this key. */
  isRevoked?: boolean;
  /** Whether another state folder may have this key too. This one then takes a `successor` before it speaks again. */
  isCopy?: boolean;
  successor?: Secrets;
  /** By project, the last journal record that was sent under the key before this one. */
  sentBefore?: Record<string, number>;
  network?: Network;
  /** By project. */
  refused?: Record<string, Refused[]>;
}

export interface Credentials extends HubAddress {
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

  /** By the hub's address. The file names its own inode, which a copy of it does not have. */
  read(): Record<string, Entry> {
    let stored: { version?: number; inode?: string; hubs?: Record<string, Entry> } | null;
    try {
      stored = JSON.parse(readFileSync(this.#file, 'utf8'));
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return {};
      const fix = 'restore it, or delete it and join with a new invitation';
      throw new Failure(`cannot read ${this.#file} (${errorCode(error) ?? 'it is no JSON'}); ${fix}`);
    }
    if (stored?.version !== VERSION || !stored.hubs)
      throw new Failure(`${this.#file} has a format that this release cannot read; upgrade agency-hold`);
    if (stored.inode !== undefined && stored.inode !== inodeOf(this.#file))
      for (const entry of Object.values(stored.hubs)) Object.assign(entry, { isCopy: true, successor: undefined });
    return stored.hubs;
  }

  at(url: string): Entry {
    return this.read()[url] ?? {};
  }

  change(url: string, change: Entry): void {
    const hubs = this.read();
    hubs[url] = { ...hubs[url], ...change };
    const draft = `${this.#file}.new`;
    try {
      writeFileSync(draft, '', { mode: 0o600 });
      writeFileSync(draft, `${JSON.stringify({ version: VERSION, inode: inodeOf(draft), hubs })}\n`, { flush: true });
      renameSync(draft, this.#file);
      syncPath(this.#home);
    } catch (error) {
      throw new Failure(
        `cannot write ${this.#file} (${errorCode(error)}); make room on that disk, or make it writable`,
      );
    }
  }

  /**
   * Has the hub admit this machine's key, or a new one if it has none of its own. A new key is on disk before the hub
   * sees it, so that a request whose reply is lost can be repeated. `admit` gives what else is to be stored.
   */
  async register(url: string, admit: (as: { publicKey: string; token: string }) => Promise<Entry>): Promise<void> {
    const { key, token, isCopy, successor } = this.at(url);
    const secrets = (key && token && !isCopy ? { key, token } : successor) ?? {
      key: generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
      token: randomBytes(32).toString('base64url'),
    };
    this.change(url, { successor: secrets.key === key ? undefined : secrets });
    const admitted = await admit({ publicKey: publicKeyText(createPrivateKey(secrets.key)), token: secrets.token });
    this.change(url, { ...admitted, ...secrets, successor: undefined, isCopy: undefined, isRevoked: undefined });
  }

  address(url: string): HubAddress {
    const { network } = this.at(url);
    learnSecrets({ proxy: network?.proxy });
    return { url, network };
  }

  credentials(url: string): Credentials {
    const { key: pem, token } = this.at(url);
    if (!pem || !token)
      throw new Failure(`this machine has no key for ${url}; run \`agency-hold hub join\` with a new invitation`);
    const key = createPrivateKey(pem);
    return { ...this.address(url), token, key, id: machineId(publicKeyText(key)) };
  }
}
