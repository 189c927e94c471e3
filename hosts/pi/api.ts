// The part of Pi's extension interface that our extension uses.
export interface PiContext {
  cwd: string;
  hasUI: boolean;
  /** Aborted when the person interrupts the turn. */
  signal?: AbortSignal;
  model?: { id: string };
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined };
  ui: {
    setStatus(key: string, text: string): void;
    notify(text: string, level: 'info' | 'warning' | 'error'): void;
    onTerminalInput(handler: (input: string) => { consume: boolean } | undefined): void;
  };
}

export interface PiCommandContext extends PiContext {
  newSession(): Promise<unknown>;
}

interface PiResult {
  content: { type: string; text?: string }[];
  details: object;
}

interface PiEvents {
  session_start: { reason: 'startup' | 'reload' | 'new' | 'resume' | 'fork'; previousSessionFile?: string };
  session_shutdown: unknown;
  agent_start: unknown;
  agent_settled: unknown;
  tool_execution_end: unknown;
  ui_prompt_start: { kind: string; title?: string };
  ui_prompt_end: unknown;
  tool_call: { toolName: string; toolCallId: string; input: unknown };
  tool_result: { toolCallId: string; parentToolCallId?: string; content: PiResult['content'] };
  context_with_system: { messages: { role: string }[] };
  before_agent_start: {
    prompt: string;
    systemPrompt: string;
    systemPromptOptions?: { sections?: Record<string, string>; forceSystemPrompt?: string };
  };
}

interface PiTool {
  name: string;
  label: string;
  description: string;
  parameters: object;
  annotations: Record<string, boolean>;
  executionMode: 'sequential';
  prepareArguments(input: unknown): unknown;
  execute(
    id: string,
    input: unknown,
    signal: AbortSignal | undefined,
    onUpdate: ((partial: PiResult) => void) | undefined,
    context: PiContext,
  ): Promise<PiResult>;
}

export interface Pi {
  on<Name extends keyof PiEvents>(name: Name, handler: (event: PiEvents[Name], context: PiContext) => unknown): void;
  sendMessage(
    message: { customType: string; content: string; display: boolean },
    options: { triggerTurn: boolean },
  ): void;
  /** With `expandPromptTemplates`, an extension's command is run, and not sent to the model. */
  sendUserMessage(text: string, options: { expandPromptTemplates: boolean }): void;
  registerTool(tool: PiTool): void;
  registerCommand(
    name: string,
    command: {
      description: string;
      getArgumentCompletions(prefix: string): { value: string; label: string; description: string }[] | null;
      handler(args: string, context: PiCommandContext): Promise<void>;
    },
  ): void;
  events: { on(name: string, handler: (data: unknown) => void): void; emit(name: string, data: unknown): void };
}
