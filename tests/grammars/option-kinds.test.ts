import { expect, test } from 'vitest';
import { optionKind } from '../../policy/grammar/option-kinds.ts';

const flag = { kind: 'incidental', takesValue: false };
const valued = { kind: 'incidental', takesValue: true };
const override = (name) => ({ kind: 'override', name });

test.each([
  ['--yes', {}, flag],
  ['-auto-approve', {}, flag],
  ['-vvv', {}, flag],
  ['--json', { next: 'prod' }, flag],
  ['-m', { next: 'first try' }, valued],
  ['--lock-timeout', { attached: '5s' }, valued],
  ['-o', { next: 'json' }, valued],
  ['-o', { next: 'site.tar' }, { kind: 'target' }],
  ['--env', { next: 'prod' }, { kind: 'target' }],
  ['-n', {}, { kind: 'target' }],
  ['--help', {}, { kind: 'inert' }],
  ['-h', {}, { kind: 'inert' }],
  ['-h', { next: 'db.example.com' }, { kind: 'target' }],
  ['--dryRun', {}, { kind: 'inert' }],
  ['--dry-run', { attached: 'none' }, valued],
  ['--dry-run', { next: 'false' }, valued],
  ['--no-verify', {}, override('no-verify')],
  ['--skip-tests', {}, override('no-test')],
  ['--no-tests', {}, override('no-test')],
  ['-k', {}, override('insecure')],
  ['--insecure-skip-tls-verify', {}, override('insecure')],
  ['-f', { command: ['acme', 'deploy'] }, override('force')],
  ['-f', { next: 'prod.yml' }, { kind: 'target' }],
  ['--force', { command: ['npm', 'install'] }, override('force')],
  ['--force', { attached: 'false' }, flag],
  ['--force', { command: ['prisma', 'migrate', 'reset'] }, flag],
  ['--force', { command: ['artisan', 'db:wipe'] }, flag],
])('%s %j is %j', (spelling, use, kind) => {
  expect(optionKind(spelling, use)).toEqual(kind);
});
