// Holds a push, supervises a script that keeps trying it, and releases the hold at the first refusal.
import { writeFileSync } from 'node:fs';
import { connect, supervise } from 'agency-hold';

const client = await connect();
const { holds } = await client.hold('git push origin main', { reason: 'the review is not done' });

writeFileSync('agent.sh', 'for try in 1 2 3 4 5 6 7 8 9; do git push -q origin main && exit; sleep 1; done; exit 1');
const agent = await supervise(['sh', 'agent.sh'], { task: 'ship', stdio: 'ignore' });

for await (const event of agent.events) {
  if (event.kind !== 'refusal') continue;
  console.log(`refused: ${event.recognised}`);
  await client.release(holds[0]?.id);
  break;
}
const { exitCode } = await agent.done;
console.log(`the script exited with ${exitCode}, and ${(await client.list()).length} holds are open`);
client.close();
