// The gate refuses a program with EPERM, which `spawn` throws. opencode 2 then waits for its shell for ever, and the
// reason is lost with the child's stderr. It does handle an `error` event, as `spawn` gives for a missing program.
import { ChildProcess } from 'node:child_process';
import { errorCode } from '../../platform/failure.ts';
import { shellLine } from '../../platform/pure/quote.ts';
import { type AgentLink, paragraphs } from '../agent-link.ts';

interface Spawn {
  /** With the program's name first. */
  args: string[];
  cwd?: string;
}

const MOST_KEPT = 4;

/** Turns each refusal into an `error` event. The result gives the reasons for those since its last call. */
export function watchRefusedSpawns(link: AgentLink): () => Promise<string> {
  let refused: Spawn[] = [];
  const prototype = ChildProcess.prototype as ChildProcess & { spawn(options: Spawn): unknown };
  const { spawn } = prototype;
  prototype.spawn = function (this: ChildProcess, options: Spawn): unknown {
    try {
      return spawn.call(this, options);
    } catch (error) {
      if (errorCode(error) !== 'EPERM') throw error;
      refused = [...refused, options].slice(-MOST_KEPT);
      return process.nextTick(() => this.listenerCount('error') > 0 && this.emit('error', error));
    }
  };
  const reasonFor = async ({ args, cwd }: Spawn): Promise<string | undefined> => {
    const call = { tool_name: 'shell', tool_input: { command: shellLine(args) }, cwd };
    const verdict = await link.judge('opencode', call, () => true);
    return verdict.allowed ? undefined : verdict.message;
  };
  return async () => paragraphs(...(await Promise.all(refused.splice(0).map(reasonFor))));
}
