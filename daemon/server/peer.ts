import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { gateBinary } from '../../platform/paths.ts';

export const HAS_GATE: boolean = process.platform === 'linux' && existsSync(gateBinary());

/** Who is at the other end, as the kernel recorded it at connect. Node cannot ask, so the gate binary does. */
export function peerOf(socket: Socket): { pid: number; uid: number } | undefined {
  const fd = (socket as unknown as { _handle?: { fd: number } })._handle?.fd;
  if (fd === undefined || fd < 0) return undefined;
  const { stdout } = spawnSync(gateBinary(), ['peer'], {
    stdio: ['ignore', 'pipe', 'ignore', fd],
    env: {},
    encoding: 'latin1',
  });
  const [, pid, uid] = /^(\d+) (\d+)/.exec(stdout ?? '') ?? [];
  return pid === undefined ? undefined : { pid: Number(pid), uid: Number(uid) };
}
