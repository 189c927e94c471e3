// The part of Pi's extension interface that our extension uses.
export interface PiContext {
  cwd: string;
  hasUI: boolean;
  /** Aborted when the person interrupts the turn. */
  signal?: AbortSignal;
  model?: { id: string };
  sessionManager: { getSessionId(): string };
  ui: { setStatus(key: string, text: string): void; notify(text: string, level: 'info' | 'warning'): void };
}

interface PiResult {
  content: { type: string; text?: string }[];
  details: object;
}

interface PiEvents {
  session_start: unknown;
  session_shutdown: unknown;
  agent_start: unknown;
  agent_settled: unknown;
  tool_execution_end: unknown;
  ui_prompt_start: { kind: string; title?: string };
  ui_prompt_end: unknown;
  tool_call: { toolName: string; toolCallId: string; input: unknown };
  tool_result: { toolCallId: string; parentToolCallId?: string; content: PiResult['content'] };
  before_agent_start: {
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
  registerTool(tool: PiTool): void;
  registerCommand(
    name: string,
    command: { description: string; handler(args: string, context: PiContext): Promise<void> },
  ): void;
  events: { on(name: string, handler: (data: unknown) => void): void; emit(name: string, data: unknown): void };
}
