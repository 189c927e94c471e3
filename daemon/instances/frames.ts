// The framing of docs/gate-protocol.md.
import { readProcess } from '../../platform/processes.ts';
import type { TreeProcess } from '../../policy/callers/conversation.ts';
import type { Caller } from '../../policy/callers/roles.ts';
import { inParts } from '../pace.ts';
import type { Peer } from './enforcer.ts';

const HEADER_BYTES = 4;
const LARGEST_FRAME = 256 << 20;

export const CALLER_FIELDS = 5;

export function encodeFrame(fields: (string | number)[]): Buffer {
  const frame = Buffer.from(`....${fields.map((field) => `${String(field).replaceAll('\0', '')}\0`).join('')}`);
  frame.writeUInt32LE(frame.length - HEADER_BYTES);
  return frame;
}

/** Returns a function to feed with bytes. It throws on a length that no gate would send. */
export function frameReader(receive: (fields: string[]) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let size = 0;
  let needed = HEADER_BYTES;
  return (chunk) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size < needed) return;
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    for (;;) {
      needed = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : rest.readUInt32LE());
      if (needed > LARGEST_FRAME) throw new Error('a frame is too large');
      if (rest.length < needed) break;
      receive(rest.toString('utf8', HEADER_BYTES, needed - 1).split('\0'));
      rest = rest.subarray(needed);
    }
    chunks = rest.length > 0 ? [rest] : [];
    size = rest.length;
  };
}

/** The start time is 0 for a caller of a listed exec that has ended since. */
export function readCaller(fields: string[], from: number): Caller {
  const [pid = 0, start = 0, ppid = 0, sid = 0, parentSid = 0] = fields.slice(from, from + CALLER_FIELDS).map(Number);
  if (start >= 0) return { pid, start, ppid, sid, parentSid };
  // The gate has not looked. A process with this pid that began after the call is another one.
  const found = readProcess(pid);
  return found && found.start <= -start ? { ...found, sid, parentSid } : { pid, start: 0, ppid, sid, parentSid };
}

/** The whole records, each of `size` fields, that start at `from`. */
export function recordsOf<Fields extends string[]>(fields: string[], size: Fields['length'], from = 0): Fields[] {
  return [...inParts(fields.slice(from), size)].filter((record): record is Fields => record.length === size);
}

export function readProcesses(fields: string[], from: number): TreeProcess[] {
  type Fields = [pid: string, start: string, ppid: string, sid: string, state: string, words: string];
  return recordsOf<Fields>(fields, 6, from).map(([pid, start, ppid, sid, state, words]) => {
    const argv = words.split('\x1f');
    while (argv.length > 1 && argv.at(-1) === '') argv.pop();
    return { pid: Number(pid), start: Number(start), ppid: Number(ppid), sid: Number(sid), state, argv };
  });
}

export function readPeers(reply: string[]): Peer[] {
  const peers = recordsOf<[string, string, string]>(reply, 3, 2);
  return peers.map(([socket, address, port]) => ({
    pid: Number.parseInt(socket, 10),
    socket,
    address,
    port: Number(port),
  }));
}

export function readEnvironment(entries: string[]): Record<string, string> {
  const env: Record<string, string> = Object.create(null);
  for (const entry of entries) {
    const equals = entry.indexOf('=');
    if (equals > 0) env[entry.slice(0, equals)] ??= entry.slice(equals + 1);
  }
  return env;
}
