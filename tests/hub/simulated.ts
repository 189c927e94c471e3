// A machine that speaks the hub's protocol, with no daemon behind it.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import type { Fact, PortableHold, SignedEvent } from '../../client/hub/events.ts';
import { callHub, followHub, type HubAddress } from '../../client/hub/http.ts';
import type { RouteResponse } from '../../client/hub/routes.ts';
import { publicKeyText, signEvent } from '../../client/hub/signing.ts';
import type { SyncMessage } from '../../client/hub/views.ts';

export const randomId = (): string => randomBytes(10).toString('hex');
export const secretOf = (invitationUrl: string): string => new URL(invitationUrl).hash.slice(1);

export function holdOn(value: string, more: Partial<PortableHold> = {}): PortableHold {
  return {
    id: randomId(),
    kind: 'command',
    value,
    by: { kind: 'agent', name: 'pi' },
    at: new Date().toISOString(),
    ...more,
  };
}

export class SimulatedMachine {
  readonly address: HubAddress;
  readonly project: string;
  readonly key = generateKeyPairSync('ed25519').privateKey;
  id = '';
  seq = 0;

  constructor(url: string, project: string) {
    this.address = { url, token: randomBytes(32).toString('base64url') };
    this.project = project;
  }

  async join(invitationUrl: string): Promise<this> {
    const asked = {
      invitation: secretOf(invitationUrl),
      publicKey: publicKeyText(this.key),
      token: this.address.token ?? '',
    };
    this.id = (await callHub({ url: this.address.url }, 'POST /v1/join', asked)).machine;
    return this;
  }

  /** Its next event, signed and not yet sent. */
  event(fact: Fact, more: object = {}): SignedEvent {
    const prev = this.seq;
    this.seq += 3;
    return signEvent(
      {
        v: 1,
        project: this.project,
        machine: this.id,
        seq: this.seq,
        prev,
        at: new Date().toISOString(),
        fact,
        ...more,
      },
      this.key,
    );
  }

  send(...events: SignedEvent[]): Promise<RouteResponse<'POST /v1/events'>> {
    return callHub(this.address, 'POST /v1/events', { project: this.project, events });
  }

  report(...facts: Fact[]): Promise<RouteResponse<'POST /v1/events'>> {
    return this.send(...facts.map((fact) => this.event(fact)));
  }

  follow(known: { holds?: string[]; moves?: string[] } = {}, signal?: AbortSignal): AsyncGenerator<SyncMessage, never> {
    return followHub(this.address, 'POST /v1/sync', { project: this.project, holds: [], moves: [], ...known }, signal);
  }

  async applied(position: number, more: object = {}): Promise<void> {
    await callHub(this.address, 'POST /v1/applied', { project: this.project, position, ...more });
  }
}
