// A real PostgreSQL, hub processes on it, and machines that reach them by links that can be cut. All on loopback.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { callHub, type HubAddress } from '../../client/hub/http.ts';
import { linesOf } from '../../platform/lines.ts';
import { databaseUrl, onServer, type Postgres, startPostgres } from '../../tests/hub/postgres.ts';
import { secretOf } from '../../tests/hub/simulated.ts';
import { CLI, type Shell, type Stage } from '../stage.ts';

export const PROJECT = 'example.com/bench/app';

/** A size, or the smaller one that `HUB_BENCH_SCALE` asks for. */
export const scaled = (size: number): number => Math.ceil(size * Math.min(1, Number(process.env.HUB_BENCH_SCALE) || 1));

export class HubProcess {
  /** Empty while it is down. */
  url = '';
  readonly #stage: Stage;
  readonly #options: string[];
  #child: ChildProcess | undefined;

  /** Without the address of a database, it has an embedded one. */
  constructor(stage: Stage, database?: string) {
    this.#stage = stage;
    this.#options = database ? ['--database', database] : [];
    stage.atEnd(() => this.stop('SIGKILL'));
  }

  get pid(): number {
    return Number(this.#child?.pid);
  }

  async start(): Promise<void> {
    const { cwd, env } = this.#stage;
    const args = [CLI, 'hub', 'serve', '--listen', '127.0.0.1:0', ...this.#options];
    const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
    this.#child = child;
    const { value = '' } = await linesOf(child.stdout).next();
    const port = /localhost:(\d+)/.exec(value)?.[1];
    if (!port) throw new Error('a hub did not start');
    this.url = `http://127.0.0.1:${port}`;
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    this.url = '';
    if (this.#child?.kill(signal)) await once(this.#child, 'exit');
  }

  async invite(kind: 'person' | 'machine', name: string, reusable?: true, projects?: string[]): Promise<string> {
    return (await this.#stage.ask('hubInvite', { cwd: this.#stage.cwd, kind, name, reusable, projects })).url;
  }

  /** Gives a person's sign-in. */
  async signUp(): Promise<string> {
    const invitation = secretOf(await this.invite('person', 'ada'));
    return (await callHub(this.as(), 'POST /v1/sign-up', { invitation, passphrase: 'for a benchmark' })).signIn;
  }

  as(token?: string): HubAddress {
    return { url: this.url, token };
  }
}

/** A load balancer for one machine: it leads to the first of its hubs that is up. */
export class Link {
  /** When `deaf`, requests arrive and replies are lost. */
  state: 'whole' | 'cut' | 'deaf' = 'whole';
  onBytes: ((bytes: Buffer, from: 'hub' | 'machine') => void) | undefined;
  readonly #sockets = new Set<Socket>();

  async open(stage: Stage, hubs: HubProcess[]): Promise<string> {
    const server = createServer({ noDelay: true }, (machine) => {
      const url = hubs.find((each) => each.url)?.url;
      if (this.state === 'cut' || !url) return void machine.destroy();
      const hub = connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true });
      this.#pass(machine, hub, 'machine');
      this.#pass(hub, machine, 'hub');
    });
    stage.atEnd(() => this.set('cut'));
    return `http://127.0.0.1:${await stage.listen(server)}`;
  }

  /** Ends every connection, but for `deaf`. */
  set(state: Link['state']): void {
    this.state = state;
    if (state !== 'deaf') for (const socket of this.#sockets) socket.destroy();
  }

  #pass(source: Socket, sink: Socket, from: 'hub' | 'machine'): void {
    this.#sockets.add(source);
    source.on('error', () => {}).on('close', () => this.#sockets.delete(source) && sink.destroy());
    source.on('data', (bytes) => {
      if (from === 'hub' && this.state === 'deaf') return;
      sink.write(bytes);
      this.onBytes?.(bytes, from);
    });
  }
}

/** A real daemon, with a supervised shell for an agent. */
export interface Member {
  stage: Stage;
  link: Link;
  agent: Shell;
}

export async function postgresFor(stage: Stage): Promise<Postgres> {
  const postgres = await startPostgres();
  stage.atEnd(() => postgres.remove());
  return postgres;
}

/** Makes a database, and starts this many hub processes on it. */
export async function startHubs(
  stage: Stage,
  { folder }: Postgres,
  name: string,
  count: number,
): Promise<HubProcess[]> {
  await onServer(folder, `create database ${name}`);
  const hubs = Array.from({ length: count }, () => new HubProcess(stage.another(), databaseUrl(folder, name)));
  for (const hub of hubs) await hub.start();
  return hubs;
}

/** Makes the stage a machine of the hubs' project. */
export async function joinHubs(stage: Stage, name: string, hubs: HubProcess[]): Promise<Member> {
  const link = new Link();
  const secret = secretOf(await (hubs[0] as HubProcess).invite('machine', name));
  stage.cli('daemon', 'start');
  await stage.ask('hubJoin', { cwd: stage.cwd, url: `${await link.open(stage, hubs)}/join#${secret}`, as: PROJECT });
  const agent = stage.supervisedShell();
  await agent.do('true');
  return { stage, link, agent };
}
