// What a command that is sent to a Redis server means: the same as redis-cli with those words.
import { completed, withTargets } from '../grammar/engine.ts';
import { named } from '../grammar/targets.ts';
import { known } from '../grammar/words.ts';
import { actionOf, FAMILY, operationsOf } from '../programs/redis-commands.ts';
import type { MessageTable, RedisMessage } from './message.ts';
import { serverTargets } from './servers.ts';

export { wordsThatMatter } from '../programs/redis-commands.ts';

const startsWithWords = (verb: string, start: string): boolean => start === '' || `${verb} `.startsWith(`${start} `);

export const redisTable: MessageTable<RedisMessage> = {
  mayConcern({ words }, { verbs }) {
    const held = verbs[FAMILY];
    if (!held) return false;
    return operationsOf(words.map(known), false).some(({ verb, unknownVerb }) =>
      held.some((each) => startsWithWords(verb, each) || (unknownVerb !== undefined && startsWithWords(each, verb))),
    );
  },

  describe({ database, words }, { endpoint }, world) {
    const blank = { family: FAMILY, verb: '', targets: {}, qualifiers: [], inert: false, summary: '' };
    const server = withTargets(blank, { ...serverTargets(endpoint, world), database: named(String(database)) });
    return operationsOf(words.map(known), false).map((operation) => completed(actionOf(operation, server), 'attempt'));
  },
};
