import type { Word } from '../../parser/types.ts';
import type { Action, Target } from '../grammar/action.ts';
import { addWords, defineGrammar, type Finish, withTargets } from '../grammar/engine.ts';
import { readIniValue } from '../grammar/inputs.ts';
import { type CommandLine, variable } from '../grammar/line.ts';
import { isOn, optionValue } from '../grammar/options.ts';
import type { Rule } from '../grammar/schema.ts';
import { treeTarget, unknownFact, unknownWord } from '../grammar/targets.ts';
import { inside } from '../grammar/transfer.ts';
import { known, spells, startOf, textOf, written } from '../grammar/words.ts';

const s3: Rule = {
  options: `--dryrun --recursive --delete --force --quiet --only-show-errors --no-progress --follow-symlinks --size-only
    --exact-timestamps --no-follow-symlinks --exclude= --include= --acl= --cache-control= --content-type= --metadata=
    --content-encoding= --metadata-directive= --storage-class= --expires= --sse=~ --source-region= --sse-kms-key-id=`,
  inert: '--dryrun',
};
const bucket: Rule = { options: '--bucket= --key= --body= --delete=' };

function objectTarget(word: Word | undefined, deep: boolean): Target[] {
  return word ? [treeTarget(word, deep)] : [];
}

function apiObject({ options }: CommandLine): Word | undefined {
  const [name, key] = [optionValue(options, '--bucket'), optionValue(options, '--key')];
  const hiding = [name, key].find((word) => word && !word.known);
  if (hiding && !hiding.known) return { ...hiding, prefix: name?.known ? `s3://${name.text}/` : '', suffix: '' };
  return name && known(`s3://${written(name)}/${key ? written(key) : ''}`);
}

/** What it does to objects, as `s3 cp`, `s3 rm` and `s3 rb` would say it. */
function readS3(line: CommandLine, action: Action): Action[] | undefined {
  const { verb, options } = line;
  const isHold = line.purpose === 'hold';
  const [first, second] = options.operands;
  const deep = isOn(options, '--recursive') || verb === 's3 sync';
  const as = (name: string, object: Target | Target[]): Action =>
    withTargets({ ...action, verb: `s3 ${name}` }, { object });
  if (verb === 's3api delete-object') return [as('rm', objectTarget(apiObject(line), false))];
  if (verb === 's3api put-object') return [as('cp', objectTarget(apiObject(line), false))];
  if (verb === 's3api delete-bucket') return [as('rb', objectTarget(apiObject(line), false))];
  if (verb === 's3api delete-objects') {
    const all = objectTarget(apiObject(line), true);
    return [as('rm', all.length > 0 || isHold ? all : unknownFact('its words do not say which objects it deletes'))];
  }
  if (verb === 's3 rm') return [as('rm', objectTarget(first, deep))];
  if (verb === 's3 rb') {
    const emptied = isOn(options, '--force') && first ? [as('rm', objectTarget(first, true))] : [];
    return [as('rb', objectTarget(first, false)), ...emptied];
  }
  if (!/^s3 (?:cp|mv|sync)$/.test(verb) || !first || !second) return undefined;
  const isInto = !deep && spells(second, /\/$|^s3:\/\/[^/]*$/);
  const to = isInto && second.known ? inside(known(second.text.replace(/\/$/, '')), first) : second;
  const copy = as('cp', objectTarget(to, deep));
  // A download's place is local, so the object that it reads tells it apart.
  if (startOf(first).startsWith('s3://')) copy.targets.source = objectTarget(first, deep);
  const removed = verb === 's3 mv' ? first : isOn(options, '--delete') ? second : undefined;
  const removal = removed ? [as('rm', objectTarget(removed, deep))] : [];
  // A hold on `sync --delete` leaves the plain one free.
  if (isHold) return verb === 's3 sync' && removed ? removal : [copy, ...removal];
  return [action, copy, ...removal];
}

const finish: Finish = (line, action) => {
  const { options } = line;
  action.abbreviates = true;
  action.inert ||= line.verb.split(' ').includes('help') || textOf(options.operands.at(-1)) === 'help';
  const input = optionValue(options, '--cli-input-json', '--cli-input-yaml');
  if (input) action.unknownOption ??= written(input);
  const actions = readS3(line, action);
  if (!actions) {
    if (line.listed) addWords(action, options.operands);
    return {};
  }
  const doubt = input && unknownWord(written(input));
  return { actions: actions.map((each) => withTargets(each, { object: each.targets.object ?? doubt })) };
};

function configuredRegion(line: CommandLine): string | undefined {
  const { AWS_CONFIG_FILE, HOME } = line.call.env;
  const profile = optionValue(line.options, '--profile') ?? variable(line, 'AWS_PROFILE') ?? known('default');
  const section = textOf(profile) === 'default' ? 'default' : `profile ${written(profile)}`;
  return readIniValue(line, AWS_CONFIG_FILE ?? `${HOME}/.aws/config`, section, 'region');
}

export const aws = defineGrammar({
  name: 'aws',
  syntax: { undeclared: 'values', negation: true, abbreviations: true },
  options: `--profile= --region= --endpoint-url= --output= --query= --color= --ca-bundle= --cli-read-timeout= --debug
    --cli-connect-timeout= --cli-binary-format= --paginate --verify-ssl --sign-request --cli-pager --cli-auto-prompt
    --dry-run --generate-cli-skeleton=~ --cli-input-json= --cli-input-yaml=`,
  keepOptions: true,
  targets: {
    profile: { option: '--profile', env: ['AWS_PROFILE', 'AWS_DEFAULT_PROFILE'], default: 'default' },
    region: { option: '--region', env: ['AWS_REGION', 'AWS_DEFAULT_REGION'], otherwise: 'unknown' },
  },
  inert: ['--dry-run', '--generate-cli-skeleton'],
  commands: {
    's3 rm': s3,
    's3 rb': s3,
    's3 cp': s3,
    's3 mv': s3,
    's3 sync': s3,
    's3api delete-object': bucket,
    's3api delete-objects': bucket,
    's3api delete-bucket': bucket,
    's3api put-object': bucket,
  },
  // A list may be given as JSON too.
  prepare: (call) => ({
    ...call,
    args: call.args.flatMap((word) => {
      const isList = word.known && /^\[\s*"[^{]*"\s*\]$/.test(word.text);
      return isList ? Array.from(word.text.matchAll(/"([^"]*)"/g), ([, item = '']) => known(item)) : word;
    }),
  }),
  findVerb: (verb, word) => (verb.includes(' ') ? undefined : `${verb} ${word}`.trim()),
  settings: { region: configuredRegion },
  finish,
  examples: [
    {
      hold: 'aws s3 rm s3://shop/data --recursive',
      matches: [
        'aws --profile live s3 rm --quiet s3://shop/data/a.csv',
        'aws s3 rb --force s3://shop',
        'aws --prof live s3 rm s3://shop --recur',
        'aws s3 sync empty s3://shop/data/ --delete',
        'aws s3 mv s3://shop/data/a.csv .',
        'aws s3api delete-object --key data/a.csv --bucket shop',
      ],
      differs: [
        'aws s3 rm s3://shop/data --recursive --dryrun',
        'aws s3 rm s3://shop/data-old --recursive',
        'aws s3 ls s3://shop/data',
        'aws s3 cp s3://shop/data . --recursive',
        'aws s3 sync build s3://shop/data',
        'aws s3 rm help',
      ],
      unknownWord: ['aws s3 rm "s3://shop/$KEY"'],
      unknownFact: ['aws --new x s3 rm s3://shop/data/a', 'aws s3 --new rm s3://shop/data/a'],
    },
    {
      hold: 'aws s3 sync build s3://site',
      matches: ['aws s3 cp NOTES.md s3://site/', 'aws s3api put-object --bucket site --key a --body NOTES.md'],
      differs: ['aws s3 sync s3://site build', 'aws s3 sync build s3://site-test'],
    },
    {
      hold: 'aws s3 sync build s3://site --delete',
      matches: ['aws s3 sync --delete src s3://site/'],
      differs: ['aws s3 sync build s3://site'],
    },
    {
      hold: 'aws ec2 terminate-instances --instance-ids i-1 --region eu-west-1',
      matches: [
        'aws --region=eu-west-1 ec2 --no-cli-pager terminate-instances --instance-ids i-2 i-1 --output json',
        'aws ec2 terminate-instances --instance-id i-1 --reg eu-west-1',
        'AWS_PROFILE=live aws ec2 terminate-instances --instance-ids=i-1 --no-dry-run',
        `aws ec2 terminate-instances --instance-ids '["i-1"]' --profile live`,
      ],
      differs: [
        'aws ec2 terminate-instances --instance-ids i-1',
        'aws ec2 terminate-instances --instance-ids i-2 --profile live',
        'aws ec2 terminate-instances --instance-ids i-1 --profile live --dry-run',
        'aws ec2 describe-instances --instance-ids i-1 --profile live',
      ],
      unknownWord: ['aws ec2 terminate-instances --cli-input-json file://ids.json --profile live'],
    },
    {
      hold: 'aws rds delete-db-instance --skip-final-snapshot',
      matches: ['aws rds delete-db-instance --skip-final'],
      differs: ['aws rds delete-db-instance'],
    },
    {
      hold: 'aws rds delete-db-instance',
      matches: ['aws rds delete-db-instance --db-instance-identifier a'],
      differs: ['aws rds delete-db-instance help'],
    },
  ],
});
