// Simulated machines, in a process of their own. Each follows the project and confirms every change, as a daemon does.
import { globalAgent } from 'node:http';
import { HEARTBEAT_MS } from '../../client/hub/limits.ts';
import { SimulatedMachine } from '../../tests/hub/simulated.ts';

const [count, project = '', invitation = '', ...hubs] = process.argv.slice(2);
// Each real machine keeps its own connection for reports.
globalAgent.maxFreeSockets = Number(count);
process.on('disconnect', () => process.exit());

for (let index = 0; index < Number(count); index++) {
  const machine = await new SimulatedMachine(hubs[index % hubs.length] as string, project).join(invitation);
  const stream = machine.follow();
  let { position } = (await stream.next()).value;
  await (index % 50 === 0 ? machine.applied(position) : void machine.applied(position));
  setInterval(() => void machine.applied(position), HEARTBEAT_MS);
  void (async () => {
    for await (const message of stream) {
      position = message.position;
      await machine.applied(position);
    }
  })();
}
process.send?.('connected');
