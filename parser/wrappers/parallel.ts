// GNU parallel joins its command into shell text, and puts each input into it quoted.

import { singleQuote } from '../../platform/pure/quote.ts';
import type { Word } from '../types.ts';
import { joined, mayVary, requoted, spelling, splitAt, UNKNOWN } from '../values.ts';
import type { Launch, Wrapper, WrapperCall } from './wrapper.ts';
import { knownInput, MAX_ITEMS, NO_INPUT, splitRecords } from './xargs.ts';

const SEPARATOR = /^::::?\+?$/;
const PLACEHOLDER = /\{(\d*)(\/\/?|\/?\.|[#%]|=[^{}]*=)?\}/g;
/** These change how the input is cut into jobs. */
const REGROUPING =
  '-a --arg-file -n --max-args -N --max-replace-args -L -l -m -X --xargs -C --colsep -d --delimiter -0 --null --link --xapply --header';

/** The inputs of each job, or undefined when they are not known. */
function jobsOf(sources: Word[], { line, stdin }: WrapperCall): string[][] | undefined {
  if (line.has(REGROUPING) || sources.some((word) => mayVary(word) || !word.known || /^:::[:+]/.test(word.text)))
    return undefined;
  const text = knownInput(stdin);
  const fromInput = text === undefined ? [] : [splitRecords(text, '\n')];
  const lists = sources.length === 0 ? fromInput : splitAt(sources.map(spelling), ':::').slice(1);
  if (lists.length === 0 || lists.reduce((count, list) => count * list.length, 1) > MAX_ITEMS) return undefined;
  return lists.reduce<string[][]>((jobs, list) => jobs.flatMap((job) => list.map((item) => [...job, item])), [[]]);
}

function launches(call: WrapperCall): Launch[] {
  const { line } = call;
  const split = line.rest.findIndex((word) => SEPARATOR.test(spelling(word)));
  const command = split < 0 ? line.rest : line.rest.slice(0, split);
  const jobs = jobsOf(split < 0 ? [] : line.rest.slice(split), call);
  const quotes = line.has('-q --quote');
  const custom = line.value('-I -i --replace');
  const written = quotes ? requoted(command) : joined(command);
  const template = custom ? written.replaceAll(spelling(custom), '{}') : written;
  const host = line.value('-S --sshlogin');
  const shared: Launch = {
    branch: !jobs,
    repeats: !jobs || line.has('--retries --pipe --pipepart'),
    ...(host && { elsewhere: { service: 'parallel', target: spelling(host), sameFiles: false } }),
  };
  if (line.has('--pipe --pipepart')) return [{ ...shared, text: template, stdin: { from: 'pipe' } }];
  return (jobs ?? [undefined]).map((job) => {
    call.budget.check();
    if (command.length === 0) return { ...shared, text: job?.join(' ') ?? UNKNOWN, stdin: NO_INPUT };
    const fill = (_whole?: string, position?: string, change?: string): string => {
      const items = position ? job?.slice(Number(position) - 1, Number(position)) : job;
      // An input that is not known is still quoted, so it stands as a variable and not as unknown text.
      return items && !change ? items.map(singleQuote).join(' ') : '${PARALLEL_INPUT}';
    };
    const filled = template.replace(PLACEHOLDER, (whole: string, position?: string, change?: string) =>
      quotes ? `'${fill(whole, position, change)}'` : fill(whole, position, change),
    );
    return { ...shared, text: filled === template ? `${template} ${fill()}` : filled, stdin: NO_INPUT };
  });
}

export const PARALLEL: Wrapper = {
  values:
    '-j --jobs -P --max-procs -a --arg-file -n --max-args -N --max-replace-args -L -C --colsep -d --delimiter -I -E -s ' +
    '-S --sshlogin --sshloginfile --slf --joblog --results --retries --timeout --delay --halt --load --memfree --nice ' +
    '--tagstring --tmpdir --block --header --env --basefile --return --recstart --recend',
  flags:
    '--tag --tty -0 --null -k --keep-order -m -X --xargs -q --quote --pipe --pipepart --link --xapply --replace -u --ungroup --line-buffer --lb --bar --eta --progress -v -t -r --no-run-if-empty --gnu --will-cite --no-notice',
  attached: '-i -l -e',
  chdir: '--workdir --wd',
  inert: '--dry-run --dryrun --citation -V',
  launches,
};
