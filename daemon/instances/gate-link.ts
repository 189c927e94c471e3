import type { Socket } from 'node:net';
import { encodeFrame } from './frames.ts';

const PATIENCE_MS = 10_000;

/** The daemon's requests to one gate, over one connection. */
export class GateLink {
  private readonly socket: Socket;
  private readonly pending = new Map<string, (reply: string[] | Error) => void>();
  private sequence = 0;

  constructor(socket: Socket) {
    this.socket = socket;
    socket.once('close', () => this.finishAll(new Error('its gate went away')));
  }

  send(...fields: (string | number)[]): void {
    if (!this.socket.destroyed) this.socket.write(encodeFrame(fields));
  }

  /** Takes an `ack`, a `tree` or `ended`. */
  receive(fields: string[]): void {
    const [type, id] = fields;
    // Once the tree has ended, whatever was asked about it has an empty answer.
    if (type === 'ended') this.finishAll([]);
    else if (id !== undefined) this.pending.get(id)?.(fields);
  }

  /** Resolves with the fields of the reply. */
  request(type: string, fields: string[] = []): Promise<string[]> {
    const sequence = String(++this.sequence);
    return new Promise((resolve, reject) => {
      const finish = (reply: string[] | Error): void => {
        clearTimeout(timer);
        this.pending.delete(sequence);
        if (Array.isArray(reply)) resolve(reply);
        else reject(reply);
      };
      const timer = setTimeout(finish, PATIENCE_MS, new Error('its gate does not answer'));
      this.pending.set(sequence, finish);
      if (this.socket.destroyed) finish(new Error('its gate went away'));
      else this.socket.write(encodeFrame(type === 'end' ? [type] : [type, sequence, ...fields]));
    });
  }

  private finishAll(reply: string[] | Error): void {
    for (const finish of [...this.pending.values()]) finish(reply);
  }
}
