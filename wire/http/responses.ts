// The server's side of an HTTP/1 connection. Its bytes go to the client as they come, and are only followed, to know
// which requests have been answered and when the connection stops being HTTP.
import type { Legs } from '../connection.ts';
import { byName, type Head, Parser } from './parser.ts';

/** A request that has gone to the server. Whatever must see its response is given that here. */
interface Forwarded {
  method: string;
  /** Told the head of the final response. Gives true if the connection is no longer HTTP after it. */
  onResponse?(head: Head): boolean;
}

/** Docker's attach and exec take the connection over with such a response, also when no upgrade was asked for. */
function isHijack({ fields }: Head): boolean {
  const headers = byName(fields);
  const isRaw = headers.get('content-type')?.match(/^application\/vnd\.docker\.(?:raw|multiplexed)-stream/);
  return !!isRaw && !headers.has('content-length') && !headers.has('transfer-encoding');
}

export class Responses {
  /** `switched`: both sides now speak another protocol. `lost`: the server has sent something that is not HTTP. */
  state: 'following' | 'switched' | 'lost' = 'following';
  private readonly unanswered: Forwarded[] = [];
  private isFinal = false;
  private wake: (() => void) | undefined;
  private readonly legs: Legs;
  private readonly parser = new Parser('RESPONSE', {
    onHead: (head) => {
      const [request] = this.unanswered;
      this.isFinal = head.status >= 200 || head.status === 101;
      if (!request || !this.isFinal || this.state !== 'following') return false;
      if (request.onResponse?.(head) || (!head.keepsAlive && isHijack(head))) this.state = 'switched';
      return request.method === 'HEAD' || head.status === 204 || head.status === 304;
    },
    onEnd: () => this.isFinal && this.unanswered.shift(),
  });

  constructor(legs: Legs) {
    this.legs = legs;
    legs.server.pipe(legs.client);
    legs.server.on('data', this.follow);
  }

  private readonly follow = (bytes: Buffer): void => {
    if (this.state === 'following' && !this.parser.read(bytes) && this.state === 'following') this.state = 'lost';
    if (this.wake && this.isCaughtUp) {
      this.wake();
      this.wake = undefined;
    }
  };

  private get isCaughtUp(): boolean {
    return this.unanswered.length === 0 || this.state !== 'following';
  }

  expect(request: Forwarded): void {
    if (this.state === 'following') this.unanswered.push(request);
  }

  /** Resolves when the client has been given every response that is due, or none can be told apart any more. */
  caughtUp(): Promise<void> {
    return new Promise((resolve) => {
      if (this.isCaughtUp) resolve();
      else this.wake = resolve;
    });
  }

  /** Leaves the server's further bytes unread, for whoever takes the legs over. */
  detach(): void {
    this.legs.server.off('data', this.follow).unpipe(this.legs.client).pause();
  }
}
