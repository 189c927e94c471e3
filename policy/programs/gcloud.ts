import { defineGrammar, type Finish, withTargets } from '../grammar/engine.ts';
import { readIniValue } from '../grammar/inputs.ts';
import { type CommandLine, type VerbFinder, variable } from '../grammar/line.ts';
import { isOn, optionValue } from '../grammar/options.ts';
import { nameTarget, readText, treeTarget } from '../grammar/targets.ts';
import { known, startOf, written } from '../grammar/words.ts';

/** Groups nest to any depth, and a command's name ends the path. */
const COMMAND =
  / (?:create|delete|deploy|update|patch|describe|list|get|set|unset|add|remove|start|stop|reset|restart|resize|submit|execute|run|call|cancel|enable|disable|destroy|import|export|restore|rollback|promote|publish|apply|replace|upgrade|undelete|access|ssh|scp|connect|rm|cp|mv|rsync|ls|cat|login|revoke|activate|print|read|pause|resume|move|clone)(?:-[a-z-]+)?$/;
/** Groups whose names begin like a command's. */
const GROUP = / (?:access-[a-z-]+|import-jobs|restore-plans|deploy-policies)$/;

const findVerb: VerbFinder = (verb, word) => {
  if (verb === '' && ['alpha', 'beta', 'preview'].includes(word)) return '';
  const isComplete = (COMMAND.test(verb) && !GROUP.test(verb)) || verb.split(' ').length > 6;
  return isComplete || !/^[a-z][a-z0-9-]*$/.test(word) ? undefined : `${verb} ${word}`.trim();
};

function configured(section: string, key: string): (line: CommandLine) => string | undefined {
  return (line) => {
    const folder = line.call.env.CLOUDSDK_CONFIG ?? `${line.call.env.HOME}/.config/gcloud`;
    const chosen = optionValue(line.options, '--configuration') ?? variable(line, 'CLOUDSDK_ACTIVE_CONFIG_NAME');
    const name = chosen ? written(chosen) : readText(line, known(`${folder}/active_config`))?.trim() || 'default';
    return readIniValue(line, `${folder}/configurations/config_${name}`, section, key);
  };
}

const finish: Finish = (line, given) => {
  const { options, verb } = line;
  const undeclared = options.found.filter(({ declared }) => !declared);
  // A flag that is not listed here seems to take the name after it as its value.
  const swallowed =
    line.purpose === 'attempt' && options.operands.length === 0 ? undeclared.flatMap(({ values }) => values) : [];
  const words = /^storage (?:cp|rsync)$/.test(verb) ? options.operands.slice(-1) : [...options.operands, ...swallowed];
  const deep = isOn(options, '--recursive') || verb === 'storage rsync';
  const name = words.map((word) => {
    if (!word.known || !startOf(word).startsWith('gs://')) return nameTarget(word);
    return treeTarget(known(word.text.replace(/\/\*\*?$/, '')), deep || word.text.endsWith('*'));
  });
  // Elsewhere each operand has a meaning of its own, as in `config set project NAME`.
  const isList = / (?:delete|rm|start|stop|reset|enable|disable|deploy)$/.test(verb) || options.operands.length < 2;
  const roles = isList
    ? { name }
    : Object.fromEntries(name.map((target, at) => [at ? `name ${at + 1}` : 'name', target]));
  const operands = new Set(options.operands.map(written));
  const qualifiers = given.qualifiers.filter((word) => !operands.has(word));
  const action = withTargets({ ...given, qualifiers, inert: given.inert || /^help\b/.test(verb) }, roles);
  // Removing all of a bucket removes the bucket too.
  const mayRemoveBucket = verb === 'storage rm' && deep && line.purpose === 'attempt';
  return { actions: mayRemoveBucket ? [action, { ...action, verb: 'storage buckets delete' }] : [action] };
};

export const gcloud = defineGrammar({
  name: 'gcloud',
  syntax: { undeclared: 'value', negation: true },
  options: `--help|-h --version=~ --project= --region= --zone= --account= --configuration= --format= --verbosity= --flatten=
    --billing-project= --impersonate-service-account= --access-token-file= --trace-token= --quiet|-q --log-http --async
    --user-output-enabled --dry-run --validate-only --recursive|-r|-R`,
  keepOptions: true,
  targets: {
    project: { option: '--project', env: 'CLOUDSDK_CORE_PROJECT', otherwise: 'unknown' },
    region: { option: '--region', otherwise: 'unknown' },
    zone: { option: '--zone', env: 'CLOUDSDK_COMPUTE_ZONE', otherwise: 'unknown' },
    version: { option: '--version' },
  },
  inert: ['--dry-run', '--validate-only'],
  findVerb,
  settings: { project: configured('core', 'project'), zone: configured('compute', 'zone') },
  finish,
  examples: [
    {
      hold: 'gcloud compute instances delete web --project shop',
      matches: [
        'gcloud --project=shop -q beta compute instances delete db web --zone a',
        'CLOUDSDK_CORE_PROJECT=shop gcloud compute instances delete --async web',
      ],
      differs: [
        'gcloud compute instances delete web',
        'gcloud compute instances delete db --project shop',
        'gcloud compute instances describe web --project shop',
        'gcloud help compute instances delete web --project shop',
      ],
      unknownWord: ['gcloud compute instances delete "$NAME" --project shop'],
      unknownFact: ['gcloud compute instances delete web --configuration other'],
    },
    {
      hold: 'gcloud run deploy web',
      matches: ['gcloud run deploy --allow-unauthenticated web --image a'],
      differs: ['gcloud run deploy api --image web'],
    },
    {
      hold: 'gcloud config set project shop',
      matches: ['gcloud -q config set project shop'],
      differs: ['gcloud config set project test'],
    },
    {
      hold: 'gcloud app deploy',
      matches: ['gcloud app deploy app.yaml --version 2'],
      differs: ['gcloud app deploy -h'],
    },
    {
      hold: 'gcloud storage rm -r gs://shop/data',
      matches: ['gcloud storage rm "gs://shop/**"'],
      differs: ['gcloud storage rm gs://shop/other'],
    },
  ],
});
