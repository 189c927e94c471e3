// Each state folder has one daemon, which holds a lock on a file in it. The folder can be deleted, lock and all, under
// a daemon that still has instances, so on Linux the daemon also listens on an abstract socket named after the folder.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { createConnection, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, Failure } from '../../platform/failure.ts';
import { takeLock } from '../../platform/lock.ts';
import { PID_NAME, SOCKET_NAME } from '../../platform/paths.ts';
import { readProcess } from '../../platform/processes.ts';
import { orElse } from '../../platform/system/facts.ts';
import { system } from '../../platform/system.ts';

const LOCK_NAME = 'daemon.lock';
const HANDOVER_MS = 1000;
const RETRY_MS = 10;
/** Versions of Node differ in whether they pad a shorter name. */
const BEACON_LENGTH = 108;
const BACKLOG = 4096;

function listen(server: Server, path: string): Promise<void> {
  return new Promise((resolve, reject) => server.once('error', reject).listen({ path, backlog: BACKLOG }, resolve));
}

function inodeOf(path: string): number | undefined {
  return orElse(undefined, () => fs.statSync(path).ino);
}

/** Any user can take an abstract name, so only this user's listener counts. Connecting makes it restore its folder. */
function isOursAt(name: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createConnection(name, () => {
      resolve(system.kernelCalls()?.peerOf(socket)?.uid === process.getuid?.());
      socket.destroy();
    }).on('error', () => resolve(false));
  });
}

export class StateFolder {
  onConnection: (socket: Socket) => void = (socket) => socket.destroy();
  onKnock: () => void = () => {};
  private readonly home: string;
  private server: Server | undefined;
  private lock: number | undefined;
  private hasBeacon = false;
  private socketInode: number | undefined;

  constructor(home: string) {
    this.home = home;
  }

  get isWhole(): boolean {
    const isLocked = this.lock !== undefined && inodeOf(join(this.home, LOCK_NAME)) === fs.fstatSync(this.lock).ino;
    return isLocked && inodeOf(join(this.home, SOCKET_NAME)) === this.socketInode;
  }

  /** Claims the folder from a daemon that was told to end. A dead process's last threads keep its lock a while longer. */
  async claimFrom(pid: number): Promise<boolean> {
    for (let waited = 0; waited < HANDOVER_MS && readProcess(pid); waited += RETRY_MS) {
      if (await this.claim()) return true;
      await sleep(RETRY_MS);
    }
    return this.claim();
  }

  /** False when another daemon has the folder. */
  async claim(): Promise<boolean> {
    if (system.kernelCalls() && !this.hasBeacon) {
      const name = `\0agency-hold ${process.getuid?.()} ${hash('sha256', this.home)}`.padEnd(BEACON_LENGTH, '.');
      const beacon = createServer((socket) => {
        socket.on('error', () => {}).resume();
        this.onKnock();
      });
      const isTaken = await listen(beacon, name).then(
        () => false,
        () => isOursAt(name),
      );
      if (isTaken) return false;
      this.hasBeacon = true;
    }
    return this.occupy();
  }

  /** Makes the folder and takes its lock, if that is not done. False when another daemon has. */
  occupy(): boolean {
    const { home } = this;
    try {
      fs.mkdirSync(home, { recursive: true, mode: 0o700 });
      const stats = fs.statSync(home);
      if (stats.uid !== process.getuid?.())
        throw new Failure(`${home} belongs to another user; set AGENCY_HOLD_HOME to a folder of your own`);
      if (stats.mode & 0o077) fs.chmodSync(home, 0o700);
      // A socket's path is short, so the socket is named from inside its folder.
      process.chdir(home);
      if (this.lock !== undefined && inodeOf(LOCK_NAME) === fs.fstatSync(this.lock).ino) return true;
      const lock = takeLock(join(home, LOCK_NAME));
      if (lock === undefined) return false;
      this.lock = lock;
      this.writePid();
      return true;
    } catch (error) {
      if (error instanceof Failure) throw error;
      throw new Failure(
        `cannot use ${home} as the state folder (${errorCode(error)}); make it writable, or set AGENCY_HOLD_HOME to another`,
      );
    }
  }

  async listen(): Promise<void> {
    // Closing removes the old socket's name, so it comes before the new one is made.
    this.server?.close();
    this.server = createServer({ allowHalfOpen: true }, (socket) => this.onConnection(socket));
    this.writePid();
    try {
      fs.rmSync(SOCKET_NAME, { force: true });
      const umask = process.umask(0o177);
      const listening = listen(this.server, SOCKET_NAME);
      process.umask(umask);
      await listening;
    } catch (error) {
      throw new Failure(
        `cannot listen in ${this.home} (${errorCode(error)}); make room on that disk, or make it writable`,
      );
    }
    this.server.on('error', (error) => console.error(error));
    this.socketInode = inodeOf(SOCKET_NAME);
  }

  leave(): void {
    if (!this.isWhole) return;
    for (const name of [SOCKET_NAME, PID_NAME]) fs.rmSync(join(this.home, name), { force: true });
  }

  private writePid(): void {
    // A full disk must not keep the daemon from refusing things.
    orElse(undefined, () => fs.writeFileSync(PID_NAME, `${process.pid}\n`));
  }
}
