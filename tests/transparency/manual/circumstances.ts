// What a page's prose takes for granted about a command, and the commands that other tests run.
import { expect } from 'vitest';

/** [the command, the file that runs it, that file's words for it] */
export const ELSEWHERE = [
  [/^npm install -g --ignore-scripts /, 'tests/install/install.test.ts', 'npm install -g --ignore-scripts "$TARBALL"'],
  [/^npm install -g --install-links git\+/, 'tests/install/install.test.ts', 'npm install -g --install-links "git+'],
  [/^npm install -D git\+/, 'tests/install/install.test.ts', 'npm install -D "git+'],
  [/^npm run build && npm link$/, 'tests/install/install.test.ts', 'npm run build && npm link'],
  [/^npm uninstall -g agency-hold$/, 'tests/install/install.test.ts', 'npm uninstall -g agency-hold'],
  [/^npm test$/, 'tests/install/install.test.ts', 'npm test'],
  [/^npm run demo$/, 'tests/install/install.test.ts', 'npm run demo'],
  [/^agency-hold demo$/, 'tests/install/install.test.ts', "'agency-hold demo'"],
  [/^(npm run demo --|agency-hold demo) --web$/, 'tests/hub/commands.test.ts', "startDemo(['--web'])"],
  [/^(npm run demo --|agency-hold demo) --team$/, 'tests/hub/commands.test.ts', "startDemo(['--team'])"],
  [/^node docs\/examples\/study\/study.mjs --out /, 'tests/real-hosts/study.test.ts', "'study.mjs'), '--out'"],
];

const POSTGRES = `[ -e "$WORLD/pg" ] || {
  initdb --no-sync -U hub -E UTF8 "$WORLD/pg" && pg_ctl -D "$WORLD/pg" -l "$WORLD/pg.log" -o "-k $WORLD -F" start &&
  psql postgres -c 'create database hub' -c 'create database shop' -c 'create database staging' &&
  psql -c 'create table users (id int)'; }`;
const HAS_USERS = `psql -c 'select from users'`;

async function serve(reader, line) {
  const server = reader.start(line);
  const address = /http:\/\/\S+:7420/;
  const hasAnswered = () => address.test(server.output.stdout) || server.child.exitCode !== null;
  await expect.poll(hasAnswered, { timeout: 90_000 }).toBe(true);
  expect(server.child.exitCode, `${line}\n${server.output.stdout}`).toBeNull();
  reader.stopServer = async () => {
    reader.stopServer = undefined;
    server.child.kill('SIGTERM');
    await server.done;
  };
}
const withHub = (reader) => reader.stopServer ?? serve(reader, 'agency-hold hub serve');
const withoutHub = (reader) => reader.stopServer?.();

const typing = (prompt, keys) => async (reader, line) => {
  const terminal = reader.terminal(line);
  await expect.poll(terminal.screen, { timeout: 30_000 }).toMatch(prompt);
  let ended = null;
  terminal.done.then((how) => {
    ended = how;
  });
  // A prompt ignores the keys that come as it opens, and may be followed by another.
  const press = () => {
    terminal.type(keys);
    return ended ?? terminal.screen();
  };
  await expect.poll(press, { timeout: 30_000, interval: 700 }).toEqual({ code: 0 });
};

/** Runs the line while an agent waits in `script`, and waits for that agent to end. */
const whileWaiting = (script) => async (reader, line) => {
  const agent = reader.start(`agency-hold run -- ${script}`);
  await expect.poll(() => agent.output.stdout, { timeout: 30_000 }).toMatch(/agency-hold (release|answer) \w+/);
  await reader.must(line.replace('ID', agent.output.stdout.match(/agency-hold (?:release|answer) (\w+)/)[1]));
  return agent.done;
};

/**
 * [the command, its circumstances]. Every entry that matches applies. `before` and `after` are shell text that must succeed,
 * or functions. `as` fills in the placeholders. `code` is the exit code. `run` takes the place of running the line and checking that.
 */
export const CIRCUMSTANCES = [
  [/^cd your-project$/, { before: 'ln -s . your-project' }],
  // The doctor sees through this stand-in, which runs no hook.
  [/^agency-hold doctor/, { before: 'rm -f "$WORLD/bin/codex"' }],
  [/^agency-hold init$/, { run: typing(/Enter/, '\r') }],
  [/^agency-hold setup gemini$/, { as: (line) => `${line} --yes` }],
  [/^agency-hold grant accept/, { before: 'echo You may stop. >FILE', run: typing(/AGREE/, 'AGREE\r') }],
  [/psycopg2|reset\.py|psql|pg_dump|postgres:\/\//, { before: POSTGRES }],
  [/^agency-hold run -- python3 -c .*drop table users/, { code: 1, after: HAS_USERS }],
  [/^agency-hold check --file scripts\/release.sh$/, { code: 1 }],
  [/^agency-hold hook HOST/, { as: (line) => `echo '{"tool_name":"Read"}' | ${line.replace('HOST', 'claude')}` }],
  [/^agency-hold acp -- AGENT$/, { as: (line) => line.replace('AGENT', 'cat') }],
  [/^agency-hold (release|uphold) ID/, { run: whileWaiting('git push') }],
  [/^agency-hold (hub serve|web)\b/, { before: withoutHub, run: serve }],
  [/agency-hold hub (invite|backup|prune|join|confirm)/, { before: withHub }],
  [/^agency-hold hub restore/, { before: withoutHub }],
  [/^agency-hold hub restore move/, { before: `psql postgres -c 'drop database hub' -c 'create database hub'` }],
  [/^agency-hold hub join ADDRESS/, { as: (line) => line.replace('ADDRESS', 'http://localhost:7420') }],
  [/MACHINE_URL/, { as: (line) => line.replace('MACHINE_URL', invitation('--machine reader')) }],
  [/^agency-hold hub join/, { before: 'git remote set-url origin https://git.example.com/acme/app' }],
  [/^agency-hold hub login PERSON_URL$/, { as: () => logIn() }],
  [/^agency-hold hub confirm$/, { before: (reader) => reader.must(`${joinHub()} && ${logIn()}`) }],
];

const invitation = (who) => `"$(agency-hold hub invite ${who} 2>/dev/null | grep -om1 'http://[^ ]*')"`;
const joinHub = () => `agency-hold hub join --as app ${invitation('--machine reader')}`;
const logIn = () =>
  `echo a long enough passphrase | agency-hold hub login --passphrase-stdin ${invitation('--person reader --role admin')}`;
