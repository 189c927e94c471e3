import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, connect, dial, isDisconnection } from '../client/connection.ts';
import type {
  DaemonEvent,
  InstanceEvent,
  KeyboardAction,
  KeyboardOutcome,
  Op,
  Params,
  Results,
} from '../client/protocol.ts';
import type { LogEntry } from '../client/views.ts';
import type { Listener } from '../hosts/embedded.ts';
import { messageOf } from '../platform/failure.ts';

const PING_PATIENCE_MS = 3_000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5_000;
const RECOVERY_PATIENCE_MS = 15_000;

export const NOT_TYPED: KeyboardOutcome = {
  done: false,
  text: "Only a person can do that, by typing the command at this run's terminal. Nothing was changed.",
  isUnasked: true,
};

export type Alert = Extract<DaemonEvent, { event: 'alert' }>;

/** The shim's connection to the daemon, which outlives any one daemon. */
export class DaemonLink {
  readonly home: string;
  /** The latest that the daemon said of this instance. */
  state?: InstanceEvent;
  onRelayNeeded?: () => void;
  /** Without a terminal there is no person to ask. */
  onKeyboardAction = async (_: KeyboardAction): Promise<KeyboardOutcome> => NOT_TYPED;
  private client: Client;
  private instance?: string;
  private readonly listeners: Listener[] = [];
  private readonly earlyAlerts: Alert[] = [];
  private recovery?: Promise<void>;
  private reader?: (entry: LogEntry) => void;
  private lastRead = 0;

  constructor(client: Client) {
    this.home = client.home;
    this.client = client;
    this.adopt(client);
  }

  get isFrozen(): boolean {
    return this.state?.instance.state === 'paused';
  }

  /** From here on a daemon that goes away is replaced. */
  keepAttached(instance: string): void {
    this.instance = instance;
    if (this.client.socket.destroyed) this.recover();
  }

  listen(listener: Listener): void {
    this.listeners.push(listener);
    if (listener.alert) for (const alert of this.earlyAlerts.splice(0)) listener.alert(alert);
    if (this.state) listener.update(this.state);
  }

  /** Passes on each of the instance's journal records once, in step with its other events. */
  async follow(reader: (entry: LogEntry) => void): Promise<void> {
    this.reader = reader;
    await this.askForRecords();
  }

  /** Waits out a restart that is under way. The request itself is sent once. */
  async request<O extends Op>(op: O, params: Params<O>, timeoutMs?: number): Promise<Results[O]> {
    if (this.client.socket.destroyed) this.recover();
    if (this.recovery) await Promise.race([this.recovery, sleep(RECOVERY_PATIENCE_MS, undefined, { ref: false })]);
    return this.client.request(op, params, timeoutMs);
  }

  /** For a request that is safe to repeat. */
  async insist<O extends Op>(op: O, params: Params<O>): Promise<Results[O]> {
    const watchdog = setTimeout(() => this.recover(), PING_PATIENCE_MS);
    try {
      return await this.request(op, params);
    } catch (error) {
      if (!isDisconnection(error)) throw error;
      return await this.request(op, params);
    } finally {
      clearTimeout(watchdog);
    }
  }

  /** Makes sure that a daemon answers and knows this shim. */
  recover(): void {
    if (!this.instance) return;
    this.recovery ??= this.reattach(this.instance).finally(() => {
      this.recovery = undefined;
      if (this.client.socket.destroyed) this.recover();
    });
  }

  close(): void {
    this.instance = undefined;
    this.client.close();
  }

  private async askForRecords(): Promise<void> {
    if (this.reader) await this.client.request('log', { cwd: '/', all: true, instance: this.instance, follow: true });
  }

  private adopt(client: Client): void {
    this.client = client;
    client.onEvent = (event) => this.receive(event);
    void client.closed.then(() => client === this.client && this.recover());
  }

  private receive(event: DaemonEvent): void {
    if (event.event === 'instance') {
      this.state = event;
      for (const listener of this.listeners) listener.update(event);
    } else if (event.event === 'log') {
      for (const entry of event.entries.filter(({ seq }) => seq > this.lastRead)) {
        this.lastRead = entry.seq;
        this.reader?.(entry);
      }
    } else if (event.event === 'relay') this.onRelayNeeded?.();
    else if (event.event === 'keyboard') void this.answerKeyboard(event.id, event.action);
    else if (event.event === 'alert') {
      if (!this.listeners.some((listener) => listener.alert)) this.earlyAlerts.push(event);
      for (const listener of this.listeners) listener.alert?.(event);
    }
  }

  private async answerKeyboard(id: string, action: KeyboardAction): Promise<void> {
    const outcome = await this.onKeyboardAction(action).catch((error) => ({ done: false, text: messageOf(error) }));
    await this.request('keyboardOutcome', { id, ...outcome }).catch(messageOf);
  }

  private fault(message: string): void {
    this.receive({ event: 'alert', level: 'fault', message });
  }

  /** Whether the daemon answers here, and the gate can reach it too. A hung one is ended. */
  private async isHealthy(): Promise<boolean> {
    try {
      await this.client.request('ping', {}, PING_PATIENCE_MS);
      const socket = await dial(this.home);
      socket?.destroy();
      return socket !== undefined;
    } catch (error) {
      if (isDisconnection(error)) return false;
      this.fault('the daemon does not answer, so it is being replaced; held work stays held');
      await (await import('../client/stop-daemon.ts')).endHungDaemon(this.home);
      return false;
    }
  }

  private async reattach(instance: string): Promise<void> {
    let complaint: string | undefined;
    for (let wait = FIRST_RETRY_MS; this.instance; wait = Math.min(wait * 2, LONGEST_RETRY_MS)) {
      try {
        if (await this.isHealthy()) return;
        this.client.close();
        this.adopt(await connect({ home: this.home }));
        this.receive(await this.client.request('attach', { instance }));
        await this.askForRecords();
        this.fault('the daemon went away and was started again; held work stayed held');
        return;
      } catch (error) {
        this.client.close();
        if (messageOf(error) !== complaint && !isDisconnection(error)) {
          complaint = messageOf(error);
          this.fault(`the daemon is gone, and what needs its verdict is refused until it is back: ${complaint}`);
        }
        await sleep(wait);
      }
    }
  }
}
