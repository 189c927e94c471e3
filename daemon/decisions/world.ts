// The real machine, as policy sees it. Nothing here waits on a FIFO or device, or runs the agent's code.

import { createHash } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import fs from 'node:fs';
import { isIP } from 'node:net';
import { errorCode } from '../../platform/failure.ts';
import { onDisk } from '../../platform/files.ts';
import { BoundedMap } from '../../platform/pure/bounded-map.ts';
import { system } from '../../platform/system.ts';
import type { FileFacts, World } from '../../policy/types.ts';
import { WorldFailure } from '../../policy/world-failure.ts';
import { within } from '../pace.ts';
import { createQueries } from './world-queries.ts';

const MAX_TEXT_BYTES = 8 << 20;
/** Longer files that agree this far count as copies. */
const MAX_DIGEST_BYTES = 512 << 20;
const MAX_CACHED_DIGESTS = 4096;
const START_BYTES = 256;
const MAX_COMMAND_LENGTH = 4096;
const LOOKUP_TIMEOUT_MS = 3000;
/** A file changed this recently may change again without its times moving. */
const CLOCK_GRAIN_MS = 50;

/** In a caller's words these mean the caller's own things, and to us they would be the daemon's. */
const OF_THIS_PROCESS = /^\/(dev\/(fd|std(in|out|err))|proc\/(thread-)?self)(\/|$)/;

const NOTHING_THERE = ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'EINVAL', 'ERR_INVALID_ARG_VALUE'];
/** The daemon is the agent's user, so what it may not reach is not there for the agent either. */
const OUT_OF_REACH = [...NOTHING_THERE, 'EACCES', 'EPERM'];

function lookAt<T>(path: string, read: () => T, absent = OUT_OF_REACH): T | undefined {
  try {
    return OF_THIS_PROCESS.test(path) ? undefined : read();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code && absent.includes(code)) return undefined;
    throw new WorldFailure(`${path} cannot be read (${code ?? message})`);
  }
}

function factsOf(stats: fs.BigIntStats | undefined): FileFacts | undefined {
  if (!stats) return undefined;
  return {
    kind: stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'other',
    identity: `${stats.dev}:${stats.ino}`,
    size: Number(stats.size),
    mode: Number(stats.mode),
    links: Number(stats.nlink),
    modifiedMs: Number(stats.mtimeNs / 1000n) / 1000,
    bornMs: Number(stats.birthtimeNs / 1000n) / 1000,
  };
}

/** Opening a device can have effects, so the kind is checked before the open as well as after it. */
function withRegularFile<T>(path: string, read: (fd: number, stats: fs.Stats) => T, absent?: string[]): T | undefined {
  if (!lookAt(path, () => fs.statSync(path, { throwIfNoEntry: false }))?.isFile()) return undefined;
  const open = (): T | undefined => {
    const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOCTTY);
    try {
      const stats = fs.fstatSync(fd);
      return stats.isFile() ? read(fd, stats) : undefined;
    } finally {
      fs.closeSync(fd);
    }
  };
  return lookAt(path, open, absent);
}

function readBytes(fd: number, length: number, position = 0): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, length === 0 ? 0 : fs.readSync(fd, buffer, 0, length, position));
}

function readWhole(fd: number, { size }: fs.Stats): string {
  if (size > MAX_TEXT_BYTES) throw new Error('it is over 8 MB');
  return readBytes(fd, size).toString();
}

function hashFile(fd: number, size: number): string {
  const hash = createHash('sha256');
  const chunk = 1 << 20;
  for (let position = 0; position < size; position += chunk) {
    hash.update(readBytes(fd, Math.min(chunk, size - position), position));
  }
  return hash.digest('hex');
}

function createDigester(): World['digest'] {
  const digests = new BoundedMap<string, string>(MAX_CACHED_DIGESTS);
  return (path) =>
    withRegularFile(path, (fd, { dev, ino, size, mtimeMs, ctimeMs }) => {
      const key = [dev, ino, size, mtimeMs, ctimeMs].join(':');
      const digest = digests.get(key) ?? hashFile(fd, Math.min(size, MAX_DIGEST_BYTES));
      if (Date.now() - ctimeMs > CLOCK_GRAIN_MS) digests.set(key, digest);
      return digest;
    });
}

function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function describeProcess(pid: number): ReturnType<World['process']> {
  const name = system.nameOf(pid);
  if (name !== undefined) return { name, command: system.readArgv(pid).join(' ').slice(0, MAX_COMMAND_LENGTH) };
  if (exists(pid)) throw new WorldFailure(`process ${pid} cannot be looked at`);
  return undefined;
}

function fixedAddresses(hostname: string): string[] | undefined {
  if (isIP(hostname)) return [hostname];
  return /(^|\.)localhost\.?$/i.test(hostname) ? ['127.0.0.1', '::1'] : undefined;
}

export function createWorld(): World & { resolveNames(hostnames: string[]): Promise<void> } {
  // Earlier answers stay, since a program may still be using one.
  const learned = new Map<string, Set<string>>();
  const unanswered = new Set<string>();

  async function learn(hostname: string): Promise<void> {
    if (!learned.has(hostname)) unanswered.add(hostname);
    const answers = await lookup(hostname, { all: true }).catch(({ code }: NodeJS.ErrnoException) =>
      code === 'ENOTFOUND' ? [] : undefined,
    );
    if (answers) unanswered.delete(hostname);
    else unanswered.add(hostname);
    const addresses = learned.get(hostname) ?? new Set();
    for (const { address } of answers ?? []) addresses.add(address);
    learned.set(hostname, addresses);
  }

  return {
    foldsNames: system.foldsNames,
    stat: (path) => factsOf(lookAt(path, () => fs.statSync(path, { bigint: true, throwIfNoEntry: false }))),
    lstat: (path) => factsOf(lookAt(path, () => fs.lstatSync(onDisk(path), { bigint: true, throwIfNoEntry: false }))),
    // An error is slow to make, and most paths that are asked about do not exist.
    realPath: (path) =>
      lookAt(path, () => fs.statSync(path, { throwIfNoEntry: false }) && fs.realpathSync.native(path)),
    readLink: (path) => lookAt(path, () => fs.readlinkSync(path)),
    readText: (path) => withRegularFile(path, readWhole, NOTHING_THERE),
    readStart: (path) => withRegularFile(path, (fd) => readBytes(fd, START_BYTES).toString('latin1')),
    readFolder: (path) => lookAt(path, () => fs.readdirSync(onDisk(path))),
    readEntries: (path) => lookAt(path, () => fs.readdirSync(onDisk(path), { withFileTypes: true })),
    digest: createDigester(),
    ...createQueries(),
    process: describeProcess,
    socketServer: system.socketServer,
    now: () => Date.now(),
    addresses: (hostname) => fixedAddresses(hostname) ?? [...(learned.get(hostname.toLowerCase()) ?? [])],
    lookupFailed: (hostname) => unanswered.has(hostname.toLowerCase()),
    async resolveNames(hostnames) {
      const names = new Set(hostnames.filter((name) => !fixedAddresses(name)).map((name) => name.toLowerCase()));
      // A slow answer is still learned when it comes.
      await within(LOOKUP_TIMEOUT_MS, Promise.all([...names].map(learn)));
    },
  };
}
