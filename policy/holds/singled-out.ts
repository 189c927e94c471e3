// Whether a wrapper or an option in a hold's name is what its author is worried about.

import type { Invocation } from '../../parser/types.ts';
import { programName, spells, textOf } from '../../parser/words.ts';
import type { ProgramCall, Reading, Target } from '../grammar/action.ts';
import { written } from '../grammar/words.ts';
import { RAISES_PRIVILEGE } from '../match/surroundings.ts';
import { isAnything } from './placeholders.ts';

/** Unlike a runner such as `uv run`, these change what running the command means. */
const CHANGES_THE_RUN = /^(?:su|nohup|setsid|watch|g?xargs|eval|exec|chroot)$/;

/** False for `sudo ...`, and for `su`, which starts a shell that its words do not name. */
export function namesItsCommand({ argv, children }: Invocation): boolean {
  const words = argv.slice(1).flatMap((word) => written(word).split(/[^\w.+-]+/));
  return children.some((child) => {
    const program = programName(child.argv[0]);
    if (isAnything(program)) return false;
    const isOnlyImplied = program !== undefined && /sh$|^echo$/.test(program) && !words.includes(program);
    return !isOnlyImplied || child.children.length > 0 || child.stdin.from === 'text';
  });
}

/** `sudo rm` is about sudo. `sudo systemctl restart app` names its target, and is about that. */
export function isThePoint({ argv, children }: Invocation, isRule: boolean | undefined): boolean {
  const program = programName(argv[0]);
  if (program === undefined || (!RAISES_PRIVILEGE.includes(program) && !CHANGES_THE_RUN.test(program))) return false;
  const [command, ...args] = children[0]?.argv ?? [];
  const operands = args.filter((word) => !spells(word, /^-/) && !isAnything(textOf(word)));
  const isGeneral =
    !spells(command, /\//) && operands.length <= 1 && operands.every((word) => spells(word, /^[a-z]+$/));
  return isRule || (isGeneral && (operands.length === 0 || RAISES_PRIVILEGE.includes(program)));
}

/** What tells a reading from that of the plain command. A target that covers many does not. */
function narrowness(reading: Reading | undefined): string {
  const isOne = (target: Target): boolean =>
    target.kind === 'path' || (target.kind === 'name' && !target.glob && !target.deep);
  const actions = reading?.actions.map(({ verb, qualifiers, inert, targets }) =>
    JSON.stringify([verb, qualifiers, inert, Object.values(targets).flat().filter(isOne)]),
  );
  return [...new Set(actions)].join();
}

/** The options of a host's rule without which the command would be held all the same. `words` are those that are needed. */
export function singledOut(
  call: ProgramCall,
  words: string[],
  reading: Reading | undefined,
  read: (call: ProgramCall) => Reading | undefined,
): string[] | undefined {
  const whole = reading && narrowness(read(call));
  const options = call.args.flatMap((word, at) => {
    if (!word.known || !/^--?[a-z]/i.test(word.text)) return [];
    const isLost = reading
      ? narrowness(read({ ...call, args: call.args.toSpliced(at, 1) })) === whole
      : !words.includes(word.text);
    return isLost ? word.text.replace(/=.*/s, '') : [];
  });
  return options.length > 0 ? options : undefined;
}
