// An agent loop of Vercel's `ai` runs in its caller's process, which no gate sees. So a worker inside an instance makes
// its moves and starts its commands, and each of the caller's own tools asks the daemon before it runs.
import { jsonSchema, type Tool, type ToolExecutionOptions, type ToolSet } from 'ai';
import { callerContext } from '../../client/connection.ts';
import type { InstanceEvent } from '../../client/protocol.ts';
import { Failure, isFailure } from '../../platform/failure.ts';
import { distFile } from '../../platform/paths.ts';
import { turnText, withStanding } from '../../wellness/turn.ts';
import { paragraphs } from '../agent-link.ts';
import { fieldsOf, textOf } from '../common/tool-calls.ts';
import type { Embed, Embedded, EmbeddedEnd } from '../embedded.ts';
import { toolsFor } from '../tools.ts';
import { warn } from './warn.ts';
import { endFailure, type RunJob, workerIn } from './worker.ts';
import type { CommandResult } from './worker-protocol.ts';

/** What a call of one of your tools is about to do. A relative path starts at the instance's folder. */
export interface ToolEffects {
  /** Shell text. It is refused if it is held, and also if the text does not show whether it is. */
  command?: string;
  writes?: string | string[];
  reads?: string | string[];
}

type EffectsOf<Tools extends ToolSet> = {
  [Name in keyof Tools]?: (input: Tools[Name] extends Tool<infer Input> ? Input : never) => ToolEffects;
};

export interface SupervisedLoop {
  id: string;
  /** For the system prompt: the moves, the open holds, and any grant. Read it at each step, since a revocation changes it. */
  readonly instructions: string;
  /** A tool that runs shell text under the gate. Give it to the model under any name. */
  shell: Tool<{ command: string }, CommandResult>;
  /**
   * The moves, as `hold_clarify` and so on, with your own tools. Each of yours is refused while it is held by name, or
   * the task waits, is paused or is locked. `effects` says what else to judge; the default is a `command` in its input,
   * and the `path` of a tool whose name says that it reads.
   */
  tools<Tools extends ToolSet = Record<never, never>>(own?: Tools, effects?: EffectsOf<Tools>): Tools & ToolSet;
  /** Runs shell text under the gate, for use in your own tools. */
  exec(command: string, options?: { cwd?: string; signal?: AbortSignal }): Promise<CommandResult>;
  /** For `stopWhen`: whether the task is paused or locked, or the instance has ended. */
  stopped(): Promise<boolean>;
  /** Ends the instance and what it left running. Its holds and waits stay. */
  close(): Promise<EmbeddedEnd>;
}

type Execute = (input: unknown, options: ToolExecutionOptions) => unknown;

const STOPPED = ['paused', 'locked', 'archived', 'ended'];

class Loop implements SupervisedLoop {
  readonly id: string;
  readonly shell: SupervisedLoop['shell'] = {
    description: 'Run a shell command in the project. Each call starts a new shell.',
    inputSchema: jsonSchema({ type: 'object', properties: { command: { type: 'string' } }, required: ['command'] }),
    execute: ({ command }, { abortSignal }) => this.exec(command, { signal: abortSignal }),
  };
  readonly #instance: Embedded;
  readonly #runJob: RunJob;
  readonly #cwd: string;
  /** Aborts the caller's own tools where a move kills commands. */
  #work = new AbortController();
  #state: InstanceEvent['instance']['state'] = 'running';
  #end: EmbeddedEnd | undefined;
  /** What the grant adds to the instructions. */
  #turn: string | undefined;

  constructor(instance: Embedded, cwd: string, turn: string | undefined) {
    this.id = instance.id;
    this.#turn = turn;
    this.#instance = instance;
    this.#runJob = workerIn(instance);
    this.#cwd = cwd;
    instance.watch({
      update: ({ instance: { state }, pending }) => {
        const kills = pending.some(({ move }) => move?.kind === 'pause' && !move.freeze);
        this.#enter(state, state === 'paused' ? kills : STOPPED.includes(state));
        void this.#refreshTurn();
      },
      alert: ({ level, message }) => level === 'fault' && warn(message),
    });
    void instance.done.then((end) => {
      this.#end = end;
      this.#enter('ended', true);
    });
  }

  get instructions(): string {
    return paragraphs(this.#instance.briefing, this.#turn);
  }

  tools: SupervisedLoop['tools'] = (own, effects) => {
    const { arm, wellness } = this.#instance;
    const moves = toolsFor({ ...arm, wellness }).map(({ name, description, inputSchema }): [string, Tool] => [
      `hold_${name}`,
      {
        description,
        inputSchema: jsonSchema(inputSchema),
        execute: (input, { abortSignal }) => this.#move(name, input, abortSignal).finally(() => this.#refreshTurn()),
      },
    ]);
    const guarded = Object.entries(own ?? {}).map(([name, tool]): [string, Tool] => {
      if (moves.some(([move]) => move === name))
        throw new Failure(`${name} is the name of a move; rename your tool`, 'usage');
      return [name, this.#guard(name, tool, effects?.[name] as ((input: unknown) => ToolEffects) | undefined)];
    });
    return Object.fromEntries([...guarded, ...moves]) as NonNullable<typeof own> & ToolSet;
  };

  exec: SupervisedLoop['exec'] = async (command, { cwd, signal } = {}) => {
    if (typeof command !== 'string') throw new Failure('`command` must be shell text', 'usage');
    // The worker is frozen, and would run the command only after the resume.
    if (this.#state === 'paused') await this.#admit('exec', { command });
    return this.#runJob({ command, cwd }, signal);
  };

  stopped = async (): Promise<boolean> => {
    if (this.#end) return true;
    // The reply comes after any news of this instance. Only a caller inside an instance is told its state there.
    const { instance } = await this.#instance.ask('contact', {});
    return STOPPED.includes(instance?.state ?? this.#state);
  };

  close = (): Promise<EmbeddedEnd> => this.#instance.close();

  async #refreshTurn(): Promise<void> {
    if (!this.#end) this.#turn = await withStanding(this.#turn, this.#instance.ask, this.id);
  }

  #enter(state: InstanceEvent['instance']['state'], killsWork: boolean): void {
    this.#state = state;
    if (!killsWork) return;
    this.#work.abort(new Failure(`agency-hold: the tool was stopped, because this instance is ${state}`, 'refused'));
    this.#work = new AbortController();
  }

  /** A move that ends the instance has been made, though the worker did not live to say so. */
  async #move(tool: string, input: unknown, signal?: AbortSignal): Promise<string> {
    if (this.#end) throw endFailure(this.#end);
    return this.#runJob<string>({ tool, input }, signal).catch((error: unknown) => {
      if (isFailure(error) && error.code === 'ended-by-move') return error.message;
      throw error;
    });
  }

  /** Throws the refusal, which `ai` gives to the model as the tool's error. */
  async #admit(name: string, { command, writes = [], reads = [] }: ToolEffects): Promise<void> {
    if (this.#end) throw endFailure(this.#end);
    const call = { instance: this.id, cwd: this.#cwd, name, command, writes: [writes].flat(), reads: [reads].flat() };
    const verdict = await this.#instance.ask('ownTool', call);
    if (!verdict.allowed) throw new Failure(verdict.message, 'refused');
  }

  #guard(name: string, tool: Tool, effectsOf?: (input: unknown) => ToolEffects): Tool {
    const execute: Execute | undefined = tool.execute?.bind(tool);
    if (!execute) {
      warn(`the tool ${name} has no \`execute\`, so no hold, wait or lock binds it`);
      return tool;
    }
    // The gate judges the shell's text, and sees more than the text.
    const byDefault = (input: unknown): ToolEffects => {
      const { command, path, filePath, file_path } = fieldsOf(input);
      const reads = /read|view|open/i.test(name) ? textOf(path ?? filePath ?? file_path) : undefined;
      return tool.execute === this.shell.execute ? {} : { command: textOf(command), reads };
    };
    const admit = async (input: unknown, options: ToolExecutionOptions): Promise<unknown> => {
      const { signal } = this.#work;
      await this.#admit(name, (effectsOf ?? byDefault)(input));
      signal.throwIfAborted();
      // The call may have been given up while it waited for a person.
      options.abortSignal?.throwIfAborted();
      // A command reports by itself that it was killed.
      if (tool.execute === this.shell.execute) return execute(input, options);
      return execute(input, { ...options, abortSignal: AbortSignal.any([signal, options.abortSignal ?? signal]) });
    };
    // `ai` tells a tool that streams by what it returns at once, and takes each value of one as a result so far.
    if (Object.prototype.toString.call(tool.execute) === '[object AsyncGeneratorFunction]')
      return {
        ...tool,
        execute: async function* (input, options) {
          yield* (await admit(input, options)) as AsyncIterable<unknown>;
        },
      };
    return { ...tool, execute: async (input, options) => lastOf(await admit(input, options)) };
  }
}

async function lastOf(result: unknown): Promise<unknown> {
  if (typeof result !== 'object' || result === null || !(Symbol.asyncIterator in result)) return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>);
  return last;
}

export async function superviseLoop(embed: Embed, folder: string | undefined): Promise<SupervisedLoop> {
  const { cwd } = callerContext({ cwd: folder });
  const instance = await embed([process.execPath, distFile('ai-worker.cjs')], { cwd, asksAboutTools: true });
  const abandon = async (error: unknown): Promise<never> => {
    await instance.close();
    throw error;
  };
  const turn = instance.wellness ? await turnText(instance.ask, instance.id).catch(abandon) : undefined;
  const loop = new Loop(instance, cwd, turn);
  for (const warning of instance.warnings) warn(warning);
  if (instance.isOwn) await instance.ask('checkIn', { instance: instance.id, part: 'hook' }).catch(abandon);
  return loop;
}
