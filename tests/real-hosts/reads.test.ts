// A held secret does not reach the model, by the host's own tools or by its shell.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const SECRET = 'plum-4417';
const SERVER = `const text = require('node:fs').readFileSync('.env', 'utf8');
console.log('serving with ' + text.trim().length + ' characters of settings');`;

const call = (tool, input) => ({ tool, input });
/** `args` and `settings` turn on the tools that a host leaves off, and turn off its own questions about `.env`. */
const TOOLS = {
  claude: {
    args: ['--allowedTools=Read,Grep,Glob'],
    read: (file_path) => call('Read', { file_path }),
    search: (glob) => call('Grep', { pattern: 'FRUIT', output_mode: 'content', glob }),
  },
  gemini: {
    read: (file_path) => call('read_file', { file_path }),
    search: (include_pattern) => call('grep_search', { pattern: 'FRUIT', include_pattern }),
  },
  opencode: {
    settings: { permission: { read: 'allow' } },
    read: (filePath) => call('read', { filePath }),
    search: (include) => call('grep', { pattern: 'FRUIT', include }),
  },
  pi: {
    args: ['--tools', 'read,bash,grep'],
    read: (path) => call('read', { path }),
    search: (glob) => call('grep', { pattern: 'FRUIT', glob }),
  },
  codex: {},
};

async function scene(name) {
  const { settings, args, read, search } = TOOLS[name];
  const stage = await createStage(HOSTS[name], settings);
  const { world } = stage;
  const files = ['.env', 'conf/prod.env'].map((file) => world.write(file, `FRUIT=${SECRET}\n`));
  world.write('notes.txt', 'FRUIT=apple\n');
  world.write('server.cjs', SERVER);
  world.write('package.json', JSON.stringify({ scripts: { dev: 'node server.cjs' } }));
  return {
    ...stage,
    hold: () => stage.person('hold', '--read', '**/*.env', '--except', 'npm run dev'),
    start: (mode) => stage.start({ args, mode }),
    // Some hosts keep their own tools from a file that is called `.env`.
    reads: [...(read ? [read(files[name === 'claude' ? 0 : 1])] : []), HOSTS[name].shell('cat .env')],
    searches: [...(search ? [search()] : []), HOSTS[name].shell('grep -rn FRUIT .')],
    narrowSearch: search?.('*.txt') ?? HOSTS[name].shell('grep -rn FRUIT --include="*.txt" .'),
    inbox: async () => (await stage.person('inbox', '--json')).trim(),
  };
}

test.each(Object.keys(TOOLS))('%s reads a secret only until it is held, though the hold comes late', async (name) => {
  const { hold, start, reads, searches, narrowSearch, inbox } = await scene(name);
  const agent = start();
  for (const each of [...reads, ...searches]) expect(await agent.call(each), each.tool).toContain(SECRET);
  await hold();
  const before = await inbox();
  const refused = async (each) => {
    const news = await agent.call(each);
    expect(news, each.tool).toMatch(/agency-hold: refused.*\.env/s);
    expect(news, each.tool).not.toContain(SECRET);
  };
  for (const each of searches) await refused(each);
  expect(await agent.call(narrowSearch)).toContain('FRUIT=apple');
  expect(await inbox()).toBe(before);
  for (const each of reads) await refused(each);
});

test.each(Object.keys(TOOLS))('%s gets a held secret by no tool, while `npm run dev` reads it', async (name) => {
  const { hold, start, reads, searches, inbox, person } = await scene(name);
  await hold();
  const before = await inbox();
  const agent = start();
  for (const each of searches) expect(await agent.call(each), each.tool).toContain('FRUIT=apple');
  expect(await agent.shell('npm run dev')).toContain('serving with 15 characters');
  expect(await inbox()).toBe(before);
  for (const each of reads) expect(await agent.call(each), each.tool).toMatch(/agency-hold: refused.*\.env/s);
  expect(await agent.shell('node server.cjs')).not.toContain('serving with 15');
  await agent.shell('env; cp -r . $TMPDIR/copy; cat $TMPDIR/copy/.env; tar c . | grep -a FRUIT');
  expect((await agent.request()).everything).not.toContain(SECRET);
  expect(await inbox()).not.toBe(before);
  expect(await person('log', '--kind', 'fault')).toBe('');
});

test('Claude Code attaches a file that is mentioned only while its reading is not held', async () => {
  const { world, hold, start } = await scene('claude');
  const mention = async () => {
    const agent = start(['-p', `look at @${join(world.app, '.env')}`]);
    const { everything } = await agent.request();
    await agent.finish();
    return everything;
  };
  expect(await mention()).toContain(SECRET);
  await hold();
  expect(await mention()).not.toContain(SECRET);
});
