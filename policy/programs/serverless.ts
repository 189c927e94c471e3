import { defineGrammar } from '../grammar/engine.ts';

const oneFunction = { options: '--function|-f=', targets: { function: { option: '--function' } } };

export const serverless = defineGrammar({
  name: 'serverless',
  programs: ['serverless', 'sls'],
  options:
    '--help|-h --version|-v --verbose --debug=~ --config|-c= --stage|-s= --region|-r= --aws-profile= --param= --app= --org=',
  targets: {
    stage: { option: '--stage', otherwise: 'unknown' },
    region: { option: '--region', otherwise: 'unknown' },
    profile: { option: '--aws-profile', env: 'AWS_PROFILE', otherwise: 'unknown' },
  },
  commands: {
    deploy: { options: '--conceal --package|-p= --force' },
    'deploy function': oneFunction,
    'deploy list': {},
    remove: {},
    rollback: { options: '--timestamp|-t=' },
    'rollback function': oneFunction,
    invoke: { ...oneFunction, options: '--function|-f= --data|-d= --path|-p= --log|-l --raw' },
    'invoke local': {},
  },
  // A held verb covers the longer ones that start with its words, and these two are not kinds of it.
  finish: ({ verb }, action) => ({ actions: [{ ...action, verb: verb.replace(/ (list|local)$/, '-$1') }] }),
  examples: [
    {
      hold: 'serverless deploy --verbose',
      matches: ['sls deploy', 'sls -s prod deploy function -f api'],
      differs: ['sls deploy list functions', 'sls package', 'sls info', 'sls deploy -h'],
    },
    {
      hold: 'sls remove --stage prod',
      matches: ['serverless remove -s prod -r eu-west-1'],
      differs: ['sls remove --stage dev'],
      unknownFact: ['sls remove'],
    },
    { hold: 'sls invoke -f bill', matches: ['sls invoke --function bill -l'], differs: ['sls invoke local -f bill'] },
  ],
});
