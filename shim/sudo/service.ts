// `run --sudo`: the socket on which the shim takes the instance's sudo commands. docs/gate-protocol.md has the steps.
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { instanceFolder } from '../../platform/paths.ts';
import { system } from '../../platform/system.ts';
import type { Agent } from '../agent.ts';
import type { InstancePlan, SudoService } from '../backends/backend.ts';
import { admit } from './caller.ts';
import { refuse, SudoCommand } from './command.ts';
import { gateForRoot, requireSudo } from './programs.ts';

const END_PATIENCE_MS = 10_000;

export async function offerSudo(plan: InstancePlan, isAttended: boolean): Promise<SudoService> {
  const sudo = requireSudo();
  const kernel = system.kernelCalls();
  const path = instanceFolder(plan.link.home, plan.id);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const folder = openSync(path, 'r');
  const server = createServer()
    .listen(`${system.pathOfDescriptor(folder)}/sudo.sock`)
    .unref();
  await once(server, 'listening');
  const commands = new Set<SudoCommand>();
  return {
    serve(gate: number, agent: Agent): void {
      server.on('connection', (relay) => {
        relay.on('error', () => {});
        const caller = admit(kernel?.peerOf(relay)?.pid, gate);
        if (typeof caller === 'string') return refuse(relay.resume(), `refused: ${caller}.`);
        const askPassword = isAttended ? agent.askPassword : undefined;
        const command = new SudoCommand({ ...plan, sudo, gate: gateForRoot(gate), askPassword }, caller, relay);
        commands.add(command);
        void command.gone.then(() => commands.delete(command));
      });
    },
    async close(): Promise<boolean> {
      server.close();
      closeSync(folder);
      for (const command of commands) command.end();
      const allGone = Promise.all([...commands].map(({ gone }) => gone)).then(() => true);
      return Promise.race([allGone, sleep(END_PATIENCE_MS, false, { ref: false })]);
    },
  };
}
