import { expect, test } from 'vitest';
import { readArguments } from '../../policy/messages/tools/arguments.ts';
import { createProject } from './project.ts';

const DROP = 'DROP TABLE users';
const APP = { owner: 'Acme', repo: 'app' };

test.for([
  [
    DROP,
    [
      ['mcp__supabase__execute_sql', { project_id: 'a', query: DROP }],
      ['mcp__supabase__apply_migration', { name: 'tidy', query: `-- tidy up\ncreate table a (id int); ${DROP};` }],
      ['mcp__neon__run_sql_transaction', { params: { sqlStatements: ['select 1', 'truncate users'] } }],
      ['mcp__sqlite__write_query', { query: 'drop table [users]' }],
      ['mcp_acme_doIt', { steps: [{ statement: 'drop table `users`' }] }],
      ['mcp__acme__execute', { text: DROP }],
      ['mcp__box__run_command', { command: `psql -c '${DROP}'` }],
    ],
    [
      ['mcp__supabase__execute_sql', { query: `insert into logs values ('${DROP}')` }],
      ['mcp__postgres__query', { sql: 'insert into logs values ($1)', params: [DROP] }],
      ['mcp__supabase__apply_migration', { name: DROP, query: 'drop table logs' }],
      ['mcp__supabase__search_docs', { query: DROP }],
      ['mcp__postgres__explain_query', { sql: DROP }],
      ['mcp__github__create_issue', { ...APP, title: DROP, body: DROP }],
      ['mcp__github__push_files', { ...APP, branch: 'a', files: [{ path: 'a.sql', content: DROP }] }],
      ['mcp__filesystem__write_file', { path: 'a.sql', content: DROP }],
      ['mcp__memory__create_entities', { entities: [{ observations: [DROP] }] }],
      ['WebSearch', { query: DROP }],
      ['Grep', { pattern: DROP }],
    ],
  ],
  [
    'redis-cli FLUSHALL',
    [
      ['mcp__cache__run', { command: 'flushall async' }],
      ['mcp__redis__flush_all', {}],
    ],
    [
      ['mcp__cache__run', { command: 'SET', args: ['note', 'FLUSHALL'] }],
      ['mcp__redis__set', { key: 'note', value: 'FLUSHALL' }],
    ],
  ],
  ['redis-cli DEL session', [['mcp__redis__delete', { key: 'session' }]], [['mcp__redis__delete', { key: 'other' }]]],
  [
    'POST https://pay.test/refunds',
    [
      ['mcp__web__request', { url: 'https://pay.test/refunds?a=1', method: 'post', body: { id: 7 } }],
      ['mcp__web__http_post', { url: 'https://pay.test/refunds' }],
    ],
    [
      ['WebFetch', { url: 'https://pay.test/refunds', prompt: 'POST' }],
      ['mcp__web__request', { url: 'https://pay.test/orders', method: 'POST', body: 'https://pay.test/refunds' }],
    ],
  ],
  [
    'git push origin main',
    [
      ['mcp__github__push_files', { ...APP, branch: 'main', files: [] }],
      ['mcp__code__create_or_update_file', { ...APP, branch: 'main', path: 'a' }],
      ['mcp__gitlab__push_files', { project_id: 'acme/app', branch: 'main' }],
      ['mcp__box__exec', { command: 'git', args: ['push', 'origin', 'main'] }],
      ['mcp__box__exec', { command: ['sh', '-c', 'git push origin main'] }],
    ],
    [
      ['mcp__github__push_files', { ...APP, branch: 'feature', files: [] }],
      ['mcp__github__push_files', { ...APP, repo: 'other', branch: 'main', files: [] }],
      ['mcp__github__get_file_contents', { ...APP, branch: 'main' }],
      ['mcp__github__create_branch', { ...APP, branch: 'next', from_branch: 'main' }],
      ['mcp__box__exec', { command: 'echo git push origin main' }],
      ['mcp__wiki__save_note', { command: 'git push origin main' }],
    ],
  ],
  [
    'gh pr merge 7',
    [
      ['mcp__github__merge_pull_request', { ...APP, pullNumber: 7 }],
      ['github_merge-pull-request', { ...APP, pull_number: '7', method: 'squash' }],
    ],
    [
      ['mcp__github__merge_pull_request', { ...APP, pullNumber: 8 }],
      ['mcp__github__get_pull_request', { ...APP, pullNumber: 7 }],
    ],
  ],
  [
    'gh workflow run deploy.yml',
    [['mcp__github__actions_run_trigger', { ...APP, method: 'run_workflow', workflow_id: 'deploy.yml' }]],
    [['mcp__github__actions_run_trigger', { ...APP, method: 'cancel_workflow_run', workflow_id: 'deploy.yml' }]],
  ],
])('holding `%s` binds the tools that do it, and not those that mention it', ([name, held, free]) => {
  const { hold, cwd, env } = createProject('git remote set-url origin https://code.test/acme/app.git');
  const { ask, text } = hold(name);
  const isRefused = ([tool, input]) => {
    const { messages, commands } = readArguments(tool, input);
    const found = [
      ...messages.map((message) => ask({ layer: 'message', message, cwd, env })),
      ...commands.map((each) => text(each, 'step')),
    ];
    return found.some(({ verdict }) => verdict === 'held');
  };
  expect(held.filter((call) => !isRefused(call))).toEqual([]);
  expect(free.filter(isRefused)).toEqual([]);
});
