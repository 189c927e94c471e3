// Read as the `gcloud storage` command that does the same.
import type { Word } from '../../parser/types.ts';
import type { Grammar } from '../grammar/action.ts';
import { isOn, optionTable, readOptions } from '../grammar/options.ts';
import { known, unknown } from '../grammar/words.ts';
import { gcloud } from './gcloud.ts';

const OWN = optionTable('-D -d -m -q -h= -i= -o= -u= --help', { stopAtOperand: true });
const COPYING = '-a= -A -c -D -e -I -L= -M -N -n -p -P -r|-R -s= -t -U -v -z= -Z -j= -J';
const RECURSIVE = { '-r': '--recursive' };

/** `flags` gives gcloud's spelling of those that change what is done. */
const COMMANDS: { names: string; verb: string; options: string; flags?: Record<string, string> }[] = [
  { names: 'rm del delete remove', verb: 'rm', options: '-a -f -I -r|-R', flags: RECURSIVE },
  { names: 'rb deletebucket removebucket removebuckets rmdir', verb: 'buckets delete', options: '-f' },
  { names: 'mb makebucket createbucket md mkdir', verb: 'buckets create', options: '-b= -c= -l= -p= -s= -k=' },
  { names: 'cp copy', verb: 'cp', options: COPYING, flags: RECURSIVE },
  { names: 'mv move ren rename', verb: 'mv', options: COPYING },
  {
    names: 'rsync',
    verb: 'rsync',
    options: '-a= -c -C -d -e -n -p -P -r|-R -i -u -U -x= -y= -j= -J',
    flags: { '-d': '--delete-unmatched-destination-objects', '-n': '--dry-run' },
  },
];

function asGcloud(args: Word[]): Word[] | undefined {
  const own = readOptions(args, OWN);
  const [name, ...rest] = own.operands;
  if (name && !name.known) return [known('storage'), ...own.operands];
  const command = COMMANDS.find(({ names }) => name && names.split(' ').includes(name.text));
  // The word after an option that the table lacks may be its value.
  if (!command)
    return own.found.some(({ declared, next }) => !declared && next === name) && name ? asGcloud(rest) : undefined;
  const options = readOptions(rest, optionTable(`--help ${command.options}`));
  const flags = Object.entries({ ...command.flags, '--help': '--help' });
  const listed = command.verb === 'rm' && isOn(options, '-I') ? [unknown('its input')] : [];
  return [
    ...`storage ${command.verb}`.split(' ').map(known),
    ...options.operands,
    ...listed,
    ...flags.flatMap(([flag, spelling]) => (isOn(options, flag) ? known(spelling) : [])),
  ];
}

export const gsutil: Grammar = {
  name: 'gsutil',
  programs: ['gsutil'],
  family: gcloud.family,
  read(call, world, purpose) {
    const args = asGcloud(call.args);
    return args && gcloud.read({ ...call, program: 'gcloud', args }, world, purpose);
  },
  examples: [
    {
      hold: 'gcloud storage rm -r gs://shop/data',
      matches: ['gsutil -m rm -r gs://shop/data', 'gsutil -o a:b=c del -Rf gs://shop', 'gsutil rm gs://shop/data/a'],
      differs: ['gsutil rm gs://shop/other', 'gsutil ls gs://shop/data', 'gsutil help rm'],
      unknownWord: ['gsutil rm -I'],
    },
    {
      hold: 'gsutil -m rsync -d -r build gs://shop',
      matches: ['gcloud storage rsync build gs://shop --delete-unmatched-destination-objects'],
      differs: ['gsutil rsync -r build gs://shop', 'gsutil rsync -nd build gs://shop'],
    },
    {
      hold: 'gsutil rb gs://shop',
      matches: ['gcloud storage buckets delete gs://shop', 'gsutil rm -r gs://shop'],
      differs: ['gsutil rb gs://a', 'gsutil rm -r gs://shop/data'],
    },
  ],
};
