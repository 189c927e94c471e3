import type { Socket } from 'node:net';
import type { ProcessId } from '../../model/records.ts';
import type { TreeProcess } from '../../policy/callers/conversation.ts';
import type { Enforcer, Peer } from './enforcer.ts';
import { encodeFrame, readProcesses } from './frames.ts';

const PATIENCE_MS = 10_000;

/** The daemon's requests to one gate, over one connection. */
export class GateLink implements Enforcer {
  private readonly socket: Socket;
  private readonly pending = new Map<string, (reply: string[] | Error) => void>();
  private sequence = 0;

  constructor(socket: Socket) {
    this.socket = socket;
    socket.once('close', () => {
      for (const finish of [...this.pending.values()]) finish(new Error('its gate went away'));
    });
  }

  send(...fields: (string | number)[]): void {
    if (!this.socket.destroyed) this.socket.write(encodeFrame(fields));
  }

  /** Takes an `ack`, a `tree` or `ended`. */
  receive(fields: string[]): void {
    const [type, id] = fields;
    // Once the tree has ended, whatever was asked about it has an empty answer.
    if (type === 'ended') for (const finish of [...this.pending.values()]) finish([]);
    else if (id !== undefined) this.pending.get(id)?.(fields);
  }

  async apply(policy: string[]): Promise<void> {
    await this.request('policy', policy);
  }

  async scan(): Promise<TreeProcess[]> {
    return readProcesses(await this.request('scan'), 2);
  }

  async freeze(): Promise<TreeProcess[]> {
    return readProcesses(await this.request('freeze'), 2);
  }

  async kill(processes: ProcessId[]): Promise<TreeProcess[]> {
    return readProcesses(
      await this.request(
        'kill',
        processes.map(({ pid, start }) => `${pid}:${start}`),
      ),
      2,
    );
  }

  async cut(choose: (peers: Peer[]) => Promise<Peer[]>): Promise<void> {
    const pids = (await this.scan()).map(({ pid }) => String(pid));
    const fields = pids.length > 0 ? await this.request('peers', pids) : [];
    const peers: Peer[] = [];
    for (let at = 2; at + 3 <= fields.length; at += 3) {
      const [socket, address, port] = fields.slice(at, at + 3) as [string, string, string];
      peers.push({ pid: Number.parseInt(socket, 10), socket, address, port: Number(port) });
    }
    const sockets = (await choose(peers)).map(({ socket }) => socket);
    if (sockets.length > 0) await this.request('cut', sockets);
  }

  async thaw(): Promise<void> {
    await this.request('thaw');
  }

  async end(): Promise<void> {
    await this.request('end');
  }

  /** The reply to a later request shows that it has been written. */
  async tell(pid: number, message: string): Promise<void> {
    this.send('tell', pid, `${message.replaceAll('\0', '')}\n`);
    await this.request('kill');
  }

  private request(type: string, fields: string[] = []): Promise<string[]> {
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
}
