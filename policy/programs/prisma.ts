import { defineGrammar, type Finish } from '../grammar/engine.ts';
import { fileInput, standardInput } from '../grammar/inputs.ts';
import { isOn, optionValue } from '../grammar/options.ts';
import { readSql } from './sql/session.ts';

const finish: Finish = (line, action) => {
  const { verb, options, purpose } = line;
  const file = optionValue(options, '--file');
  if (verb === 'db execute')
    return readSql(line, action, 'postgres', [file ? fileInput(line, file) : standardInput(line)]);
  if (verb !== 'db push' || !isOn(options, '--force-reset')) return {};
  // It empties the database, as `migrate reset` does.
  const reset = { ...action, verb: 'migrate reset', qualifiers: [], losesTables: true };
  return { actions: purpose === 'hold' ? [reset] : [action, reset] };
};

export const prisma = defineGrammar({
  name: 'prisma',
  options: '--help|-h --version|-v --schema= --config= --url= --preview-feature --skip-generate --skip-seed',
  targets: {
    address: { option: '--url', env: 'DATABASE_URL', as: 'url', otherwise: 'unknown' },
    'schema file': { option: '--schema', as: 'path', otherwise: 'unknown' },
  },
  commands: {
    'migrate reset': { options: '--force|-f', losesTables: true },
    'migrate deploy': {},
    'migrate dev': { options: '--name|-n= --create-only' },
    'db push': {
      options: '--accept-data-loss --force-reset',
      qualifiers: { 'accept-data-loss': ['--accept-data-loss', '--force-reset'] },
    },
    'db seed': {},
    'db execute': { options: '--stdin --file=' },
  },
  finish,
  examples: [
    {
      hold: 'prisma migrate reset --force',
      matches: ['prisma migrate reset', 'prisma migrate reset -f --skip-seed', 'prisma db push --force-reset'],
      differs: ['prisma migrate status', 'prisma db push', 'prisma migrate reset --help'],
    },
    {
      hold: 'prisma db push --accept-data-loss',
      matches: ['prisma db push --skip-generate --accept-data-loss', 'prisma db push --force-reset'],
      differs: ['prisma db push', 'prisma db pull'],
    },
    {
      hold: 'DATABASE_URL=postgres://live/shop prisma migrate deploy',
      matches: ['DATABASE_URL=postgres://me@live/shop prisma migrate deploy'],
      differs: ['DATABASE_URL=postgres://localhost/shop prisma migrate deploy'],
      unknownFact: ['prisma migrate deploy'],
    },
  ],
});
