// Follows each page of the manual as a reader would. A command must succeed, unless the page shows it refused.
import fs from 'node:fs';
import { beforeAll, expect, inject, it, vi } from 'vitest';
import { buildProgram } from '../../cli/program.ts';
import { commandTree } from '../../scripts/reference.ts';
import { projectRoot } from '../support/install.ts';
import { CIRCUMSTANCES, ELSEWHERE } from './manual/circumstances.ts';
import { commandsOf, PAGES, patternOf, read, spansOf } from './manual/pages.ts';
import { createReader } from './manual/reader.ts';

vi.setConfig({ testTimeout: 240_000 });

const BENCH = /^(?:\w+=\S+ )*npm run (bench[\w:]*)(?: -- (.*))?$/;
const REFUSED = /agency-hold: .*(refused|held)|^(held|opaque)\b/im;
/** Options that the pages name by themselves, and that belong to npm, git, a host or a container engine. */
const OF_OTHER_PROGRAMS =
  `--env --force-with-lease --mirror --atomic --allow-git --ignore-scripts --token --no-verify --limit
  --cap-add --continue --resume --init --tasks --mcp-config --allowedTools --plugin-dir --append-system-prompt --no-daemon
  --standalone --extension --mode --bg --cloud --remote --environment --desktop --tmux --teammate-mode --bare --safe-mode
  --disable --attach --server --pure`.split(/\s+/);
const tree = commandTree(await buildProgram());
const isHere = ({ line }) => !BENCH.test(line) && !ELSEWHERE.some(([pattern]) => pattern.test(line));
const everyCommand = PAGES.flatMap((page) => commandsOf(read(page)));

beforeAll(() => {
  const database = 'node_modules/@electric-sql/pglite';
  fs.cpSync(fs.realpathSync(`${projectRoot}/${database}`), `${inject('packageFolder')}/${database}`, {
    recursive: true,
  });
});

/** Prose may name a command without its arguments, as in "`agency-hold run` starts it". Then its help is run. */
function isOnlyNamed({ line, isInline }) {
  const named = isInline && tree.find(({ words }) => line === `agency-hold ${words.join(' ')}`);
  return named && (named.command.commands.length > 0 || /<|\.\.\./.test(named.command.usage()));
}

async function follow(reader, command) {
  if (isOnlyNamed(command)) return reader.must(`${command.line} --help`);
  const all = CIRCUMSTANCES.filter(([pattern]) => pattern.test(command.line)).map(([, each]) => each);
  const doAll = async (when) => {
    for (const step of all.flatMap((each) => each[when] ?? []))
      await (typeof step === 'string' ? reader.must(step) : step(reader));
  };
  const { as, run, code } = Object.assign({}, ...all);
  const line = as?.(command.line) ?? command.line;
  await doAll('before');
  if (run) return run(reader, line);
  const { code: actual, stdout } = await reader.sh(line);
  const told = `${line}\n${stdout}`;
  if (code === undefined && REFUSED.test(command.shown.join('\n')) && !/^agency-hold (explain|log)/.test(line))
    expect.soft(actual, told).not.toBe(0);
  else expect.soft(actual, told).toBe(code ?? 0);
  expect.soft(stdout, told).toMatch(patternOf(command.shown));
  await doAll('after');
}

it.each(PAGES.filter((page) => commandsOf(read(page)).some(isHere)))('%s', async (page) => {
  const reader = await createReader(read(page));
  for (const command of commandsOf(read(page)).filter(isHere)) await follow(reader, command);
  await reader.stopServer?.();
});

it('gives a page no network but loopback', async () => {
  const reader = await createReader('db.example.com');
  expect(await reader.must('/usr/sbin/ip -br link')).toMatch(/^lo .*\n$/);
  expect(await reader.must('getent hosts db.example.com')).toMatch(/^127\.0\.0\.1 /);
});

it('leaves a command to another test only while that test has it', () => {
  expect(everyCommand.length).toBeGreaterThan(100);
  expect(ELSEWHERE.filter(([, file, words]) => !read(file).includes(words))).toEqual([]);
});

it('names only benchmarks that exist', () => {
  const scripts = everyCommand.flatMap(({ line }) => line.match(BENCH)?.[1] ?? []);
  expect(Object.keys(JSON.parse(read('package.json')).scripts)).toEqual(expect.arrayContaining(scripts));
  const names = everyCommand.flatMap(({ line }) => line.match(BENCH)?.[2]?.split(' ') ?? []);
  expect(
    names.filter(
      (name) => !new RegExp(`[{,]\\s+'?${name}'?[:, ]`).test(read('bench/run.ts') + read('bench/everyday.ts')),
    ),
  ).toEqual([]);
});

it('shows a command only with options that it has', () => {
  const optionsOf = ({ command }) => [
    '--help',
    ...(command.usage().match(/--[\w-]+/g) ?? []),
    ...command.options.map(({ long }) => long),
  ];
  // That page is about the gate's own command line.
  const unknown = PAGES.filter((page) => page !== 'docs/gate-protocol.md').flatMap((page) =>
    spansOf(read(page)).flatMap((span) => {
      const own = span.replace(/^agency-hold /, '').replace(/'[^']*'|"[^"]*"| -- .*/g, '');
      const named = tree.findLast(({ words }) => `${own} `.startsWith(`${words.join(' ')} `));
      const known = named
        ? optionsOf(named)
        : own.startsWith('--') && [...tree.flatMap(optionsOf), ...OF_OTHER_PROGRAMS];
      return known
        ? (own.match(/(?<!\S)--[a-z][\w-]*/g) ?? [])
            .filter((flag) => !known.includes(flag))
            .map((flag) => `${page}: ${flag} in ${span}`)
        : [];
    }),
  );
  expect(unknown).toEqual([]);
});
