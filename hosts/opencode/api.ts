// As much of opencode 2's plugin interface as our plugin uses.

type Hooks<Events> = <Name extends keyof Events>(
  name: Name,
  hook: (event: Events[Name]) => Promise<void>,
) => Promise<unknown>;

interface Call {
  tool: string;
  id: string;
  sessionID: string;
  agent: string;
  input: unknown;
}

interface Result {
  content?: string | { type: string; text?: string }[];
}

interface ToolDefinition {
  name: string;
  description: string;
  /** JSON Schema. */
  input: object;
  /** With `codemode` off, the model calls the tool itself and not from a script. */
  options: { codemode: boolean };
  execute(input: unknown, call: { signal: AbortSignal }): Promise<Result>;
}

export interface BusEvent {
  type: string;
  data: {
    sessionID?: string;
    action?: string;
    resources?: string[];
    form?: { title: string; fields: { title?: string; description?: string }[] };
  };
}

export interface Context {
  location: { directory: string };
  event: { subscribe(): AsyncIterable<BusEvent> };
  tool: {
    transform(edit: (tools: { add(tool: ToolDefinition): void }) => void): Promise<unknown>;
    /** A call that failed has an `error` in place of a `result`. */
    hook: Hooks<{ 'execute.before': Call; 'execute.after': Call & { result?: Result; error?: { message: string } } }>;
  };
  session: {
    get(session: { sessionID: string }): Promise<{ parentID?: string }>;
    prompt(prompt: { sessionID: string; text: string }): Promise<unknown>;
    hook: Hooks<{
      prompt: { sessionID: string; prompt: { text: string } };
      context: { sessionID: string; model: { id: string }; system: { type: 'text'; text: string }[] };
    }>;
  };
}
