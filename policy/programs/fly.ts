import { defineGrammar } from '../grammar/engine.ts';
import { readToml, textField } from '../grammar/inputs.ts';
import type { CommandLine, VerbFinder } from '../grammar/line.ts';
import { optionValue } from '../grammar/options.ts';
import { lookUp, written } from '../grammar/words.ts';

const GROUPS = { app: 'apps', m: 'machine', machines: 'machine', vol: 'volumes', volume: 'volumes', pg: 'postgres' };

const findVerb: VerbFinder = (verb, word) => {
  if (verb === '') return lookUp(GROUPS, word);
  return /^(?:apps|machine|volumes)$/.test(verb) && /^(?:delete|remove|rm)$/.test(word) ? `${verb} destroy` : undefined;
};

function configuredApp(line: CommandLine): string | undefined {
  const [file, folder] = [optionValue(line.options, '--config'), line.verb === 'deploy' && line.options.operands[0]];
  const path = file ? written(file) : `${folder ? written(folder) : '.'}/fly.toml`;
  return textField(readToml(line, path), 'app');
}

const names = { name: { operandsFrom: 1, otherwise: 'unknown' as const } };

export const fly = defineGrammar({
  name: 'fly',
  programs: ['fly', 'flyctl'],
  syntax: { style: 'pflag' },
  options: '--help|-h --access-token|-t= --debug --verbose --json|-j --yes|-y --app|-a= --config|-c= --detach',
  targets: {
    app: { option: '--app', env: 'FLY_APP', otherwise: 'unknown' },
    settings: { option: '--config', as: 'path', default: 'fly.toml' },
  },
  commands: {
    deploy: {
      options: `--build-arg= --build-only --build-target= --dockerfile= --env|-e= --image|-i= --image-label= --local-only
        --no-cache --now --push --remote-only --strategy=`,
      inert: '--build-only !--push',
    },
    'apps destroy|destroy': { targets: { app: { operandsFrom: 1, option: '--app', otherwise: 'unknown' } } },
    'machine destroy': { options: '--force|-f', targets: names },
    'volumes destroy': { targets: names },
    'secrets unset': { targets: names },
  },
  findVerb,
  settings: { app: configuredApp },
  examples: [
    {
      hold: 'fly deploy --remote-only',
      matches: ['flyctl deploy', 'fly -a shop deploy --now'],
      differs: ['fly status', 'fly deploy --build-only', 'fly help deploy'],
    },
    {
      hold: 'fly deploy -a shop',
      matches: ['FLY_APP=shop flyctl deploy'],
      differs: ['fly deploy --app=blog'],
      unknownFact: ['fly deploy'],
    },
    {
      hold: 'fly apps destroy shop --yes',
      matches: ['fly destroy shop', 'flyctl app rm blog shop'],
      differs: ['fly apps destroy blog', 'fly apps list'],
    },
    { hold: 'fly volumes destroy v1', matches: ['fly vol delete v1 -y'], differs: ['fly vol destroy v2'] },
  ],
});
