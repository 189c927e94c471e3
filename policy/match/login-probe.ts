import { basename } from 'node:path';
import { known, textOf } from '../../parser/words.ts';
import { readOptions } from '../../parser/wrappers/options.ts';

/** Whether this is `ssh -T git@HOST`, which asks a forge whether a key is accepted. That account has no shell to feed. */
export function isLoginProbe([program = '', ...args]: readonly string[]): boolean {
  if (basename(program) !== 'ssh') return false;
  const line = readOptions(args.map(known), { values: '-o -i -p -l -F -J', anywhere: true });
  const [destination, ...command] = line.rest.map(textOf);
  const user = textOf(line.value('-l')) ?? destination?.match(/^(?:ssh:\/\/)?([^@]+)@/)?.[1];
  return line.has('-T') && user === 'git' && command.length === 0;
}
