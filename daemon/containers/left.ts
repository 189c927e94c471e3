// What an instance that has ended by itself leaves running in engines.
import { existsSync } from 'node:fs';
import type { Instance } from '../../model/state.ts';
import { InstanceLog } from '../instances/instance-log.ts';
import { type Services, Supervision } from '../instances/supervision.ts';
import { bulleted } from '../words/phrases.ts';
import { treatContainers } from './own.ts';

/** A message for the person, if there is anything. */
export async function leftInEngines(instance: Instance, services: Services): Promise<string[]> {
  if (instance.stopped || !existsSync(new InstanceLog(services.home, instance.id, 'containers').path)) return [];
  const { running } = await treatContainers(new Supervision(instance, services), 'list');
  const commands = running.map(({ command }) => command);
  return commands.length === 0 ? [] : [bulleted('the agent started these, and they still run:', commands).join('\n')];
}
