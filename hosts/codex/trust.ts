import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { VERSION } from '../../platform/paths.ts';
import { PATIENCE_MS } from '../doctor/check.ts';
import { hookCommand } from '../hook-script.ts';
import { codexHooks } from './launch.ts';

interface Listing {
  id?: number;
  result?: { data?: { hooks: { command?: string; enabled: boolean; trustStatus: string }[] }[] };
}

/** Codex skips a hook that it does not trust without a word, so this asks it. */
export async function codexWouldRunHook(program: string): Promise<boolean> {
  const child = spawn(program, ['-c', codexHooks(), 'app-server'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: PATIENCE_MS,
  });
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`);
  for (const emitter of [child, child.stdin]) emitter.on('error', () => {});
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'agency-hold', version: VERSION } } });
  send({ method: 'initialized' });
  send({ id: 2, method: 'hooks/list', params: { cwds: [process.cwd()] } });
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      const { id, result }: Listing = line.startsWith('{') ? JSON.parse(line) : {};
      if (id !== 2) continue;
      const own = result?.data?.[0]?.hooks.find(({ command }) => command === hookCommand('codex', 'judge'));
      return own?.enabled === true && own.trustStatus === 'trusted';
    }
    return false;
  } finally {
    child.stdin.end();
    child.kill();
  }
}
