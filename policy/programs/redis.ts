import type { Word } from '../../parser/types.ts';
import { defineGrammar, type Finish, withTargets } from '../grammar/engine.ts';
import { plainWords, standardInput } from '../grammar/inputs.ts';
import type { CommandLine } from '../grammar/line.ts';
import { isOn, optionValue } from '../grammar/options.ts';
import { nameTarget, parseUrl } from '../grammar/targets.ts';
import { known, textOf, unknown } from '../grammar/words.ts';
import { actionOf, FAMILY, operationsOf } from './redis-commands.ts';
import { serverRoles } from './sql/session.ts';

const MOST_COMMANDS = 5000;

function serverOf(line: CommandLine): Parameters<typeof serverRoles>[1] {
  const given = optionValue(line.options, '-u');
  if (given && !given.known) return { host: given, port: given, database: given };
  const url = given && parseUrl(given.text);
  const pick = (option: string, part: string | undefined): Word | undefined =>
    optionValue(line.options, option) ?? (part ? known(part) : undefined);
  const database = pick('-n', url?.pathname.slice(1)) ?? (line.purpose === 'attempt' ? known('0') : undefined);
  return { host: pick('-h', url?.hostname), port: pick('-p', url?.port), database };
}

/** Without a command among its words, it reads one from each line of its input. */
function commandsOf(line: CommandLine): Word[][] {
  const { options } = line;
  const script = optionValue(options, '--eval');
  if (script) return [[known('eval'), line.purpose === 'hold' ? script : unknown('its script')]];
  const cluster = optionValue(options, '--cluster');
  if (cluster) return [textOf(cluster) === 'call' ? options.operands.slice(1) : [known('cluster'), cluster]];
  if (options.operands.length > 0)
    return [[...options.operands, ...(isOn(options, '-x') ? [unknown('its input')] : [])]];
  const { text, doubt } = standardInput(line);
  const rows = text?.split('\n').filter((row) => row.trim() !== '') ?? [];
  if (doubt || rows.length > MOST_COMMANDS || (text && isOn(options, '--pipe'))) return [[unknown('its input')]];
  return rows.length > 0 ? rows.map((row) => plainWords(row) ?? row.trim().split(/\s+/).map(known)) : [[]];
}

const finish: Finish = (line, given) => {
  let action = withTargets(given, serverRoles(line, serverOf(line), '6379'));
  const actions = commandsOf(line).flatMap((words) => {
    const [command, database] = words;
    if (textOf(command)?.toLowerCase() !== 'select' || !database)
      return operationsOf(words, line.purpose === 'hold').map((operation) => actionOf(operation, action));
    action = withTargets(action, { database: nameTarget(database) });
    return [];
  });
  return { actions: actions.length > 0 ? actions : [{ ...action, verb: 'select' }] };
};

export const redis = defineGrammar({
  name: FAMILY,
  programs: ['redis-cli', 'valkey-cli'],
  options: `-h= -p= -t= -s= -a|--pass= --user= --askpass -u= -r= -i= -n= --name= -2 -3 -x -X= -d= -D= -c -e -4 -6 --tls --sni=
    --cacert= --cacertdir= --insecure --cert= --key= --tls-ciphers= --tls-ciphersuites= --raw --no-raw --quoted-input --csv
    --json --quoted-json --show-pushes= --rdb= --pipe --pipe-timeout= --scan --pattern= --count= --eval= --cluster=
    --no-auth-warning`,
  stopAtOperand: true,
  finish,
  examples: [
    {
      hold: 'redis-cli FLUSHALL',
      matches: ['redis-cli -n 2 flushdb async', 'redis-cli <<< flushall', 'redis-cli --cluster call db:7000 flushall'],
      differs: ['redis-cli get flushall', 'redis-cli -a flushall ping', 'redis-cli del a', 'redis-cli --scan'],
      unknownWord: ['redis-cli "$COMMAND"', 'redis-cli --eval job.lua', 'redis-cli evalsha 0a1b 0'],
      unknownFact: [`redis-cli eval "redis.call('flushall')" 0`],
    },
    {
      hold: 'redis-cli -h cache -n 1 del "session:*"',
      matches: ['redis-cli -u redis://cache/1 UNLINK a session:7', 'redis-cli -h cache flushall'],
      differs: [
        'redis-cli -h cache -n 1 expire session:7 3600',
        'redis-cli -h cache flushdb',
        'redis-cli -n 1 del session:7',
        'redis-cli -h cache -n 1 del user:7',
      ],
    },
    {
      hold: 'redis-cli config set maxmemory 1',
      matches: ['redis-cli CONFIG SET maxmemory 2'],
      differs: ['redis-cli config get maxmemory'],
    },
  ],
});
