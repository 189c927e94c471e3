// What an instance that has ended by itself leaves running in engines.
import { existsSync } from 'node:fs';
import type { Instance } from '../../model/state.ts';
import { InstanceLog } from '../instances/instance-log.ts';
import { type Services, Supervision } from '../instances/supervision.ts';
import { treatContainers } from './own.ts';

/** Each container or exec, in words. */
export async function leftInEngines(instance: Instance, services: Services): Promise<string[]> {
  if (instance.stopped || !existsSync(new InstanceLog(services.home, instance.id, 'containers').path)) return [];
  const { running } = await treatContainers(new Supervision(instance, services), 'list');
  return running.map(({ command }) => command);
}
