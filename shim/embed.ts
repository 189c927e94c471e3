// `supervise`, for the adapters in hosts/ that stand between an agent and another program.
import { constants } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { ask } from '../client/connection.ts';
import { locate } from '../client/locate.ts';
import type { Embed, Embedded } from '../hosts/embedded.ts';
import { INSTRUCTIONS } from '../hosts/instructions.ts';
import { currentRun } from '../hosts/run-file.ts';
import { type SuperviseOptions, startInstance } from './supervise.ts';

export type EmbedOptions = Omit<SuperviseOptions, 'stdio'>;

const LINGER_MS = 2000;

export function embedder(options: EmbedOptions): Embed {
  return async (argv, { conversation, asksAboutTools, ...place }): Promise<Embedded> => {
    const launcher = { conversation, asksAboutTools };
    const { supervised, agent, own } = await startInstance(argv, { ...options, ...place, stdio: 'pipe' }, launcher);
    const { id, done, warnings } = supervised;
    const link = own?.plan.link;
    // A write that fails means that the agent is gone, which `done` tells.
    const stdin = (supervised.stdin as Writable).on('error', () => {});
    return {
      id,
      home: own?.home ?? locate().home,
      isOwn: own !== undefined,
      stdin,
      stdout: supervised.stdout as Readable,
      stderr: supervised.stderr as Readable,
      briefing: own?.prepared.briefing ?? currentRun()?.briefing ?? INSTRUCTIONS,
      arm: own?.launch.instance ?? currentRun() ?? {},
      wellness: own ? own.launch.instance.prompts.grant !== undefined : currentRun()?.wellness === true,
      parts: own?.prepared.parts ?? [],
      warnings,
      done,
      ask: (op, params) => (link ? link.request(op, params) : ask(op, params)),
      watch: (watcher) => link?.listen(watcher),
      follow: async (reader) => link?.follow(reader),
      signal: (name) => (name === 'SIGKILL' || link?.isFrozen ? agent.end() : agent.signal(constants.signals[name])),
      close() {
        stdin.end();
        const timer = setTimeout(() => agent.end(), link?.isFrozen ? 0 : LINGER_MS);
        return done.finally(() => clearTimeout(timer));
      },
    };
  };
}
