// What becomes of a request that gives an engine work, once no held command has been found in it.
import type { EngineAnswer, EngineQuestion } from '../../client/relay-channel.ts';
import type { Supervision } from '../instances/supervision.ts';
import { marked } from './execs.ts';

export async function vet(supervision: Supervision, { request, body }: EngineQuestion): Promise<EngineAnswer> {
  return request.kind === 'exec' && body !== undefined ? { body: marked(supervision, body) } : {};
}
