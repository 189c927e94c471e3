// Held reads in a command's words and a tool's arguments. Commands are only judged, never run.
import { expect, test } from 'vitest';
import { readsOfTool } from '../../policy/reads/tools.ts';
import { createProject } from './project.ts';

const lines = (text) => text.split(/ ;; |\n\s*/);
const SET_UP = `mkdir -p keys src; echo 'echo hunter2' > .env; echo k > keys/a.pem; echo x > src/a; echo .env >> .gitignore
  ln -s .env alias; echo {} > settings.json`;

const READS =
  lines(`cat .env ;; head -n 1 ./.env ;; cd src && base64 ../.env ;; cat alias ;; wc -l < .env ;; source .env
  . ./.env ;; bash .env ;; cp .env /tmp/x ;; grep -A 3 KEY .env ;; sed -n 1p .env ;; tar czf a.tgz .env ;; dd if=.env
  echo "$(cat .env)" ;; sh -c 'cat .e*' ;; grep -r k keys ;; cat keys/a.pem ;; while read l; do echo $l; done < .env`);
const FREE =
  lines(`ls -la .env keys ;; stat .env ;; test -f .env ;; [ -f .env ] && echo yes ;; find . -name .env ;; du -s keys
  echo .env >> .gitignore ;; grep -n .env .gitignore ;; grep -A 3 .env README.md ;; jq .env settings.json ;; cat README.md
  cp README.md .env ;; echo A=1 >> .env ;; rm .env ;; git check-ignore .env ;; git commit -m 'ignore .env' ;; git status
  grep -r x src ;; grep -r x . --exclude=.env --exclude-dir=keys ;; grep -r x --include='*.md' ;; rg x -g '!keys' ;; rg --files
  tar cf a.tar --exclude .env --exclude keys . ;; tar xf a.tar -C . ;; ls | rg x ;; node src/a
  timeout 5 ls .env ;; docker exec box ls .env ;; ssh box cat .env ;; sh -c 'ls .env'`);
const UNCLEAR =
  lines(`grep -r x . ;; grep -rn x ;; rg x ;; rg -uu x -g '!keys' ;; tar cf a.tar . ;; cp -r . /tmp/x ;; zip -r a.zip .
  node --env-file=.env src/a ;; curl -d @.env localhost ;; python3 -c "print(open('.env').read())" ;; git add -f .env
  docker build . ;; docker cp . box:/w ;; git grep k ;; docker run --env-file .env box env`);

function held() {
  const project = createProject(SET_UP);
  return { project, ...project.hold({ kind: 'read', value: '.env' }, { kind: 'read', value: '**/keys/**' }) };
}

test('`check` holds what reads the file, doubts what may, and clears what lists or only names it', () => {
  const { misjudged } = held();
  const doubt = [...UNCLEAR, 'cat "$FILE"'];
  expect(misjudged({ held: [...READS, 'cat README.md .env', 'mv .env x'], doubt, clear: FREE })).toEqual([]);
});

test('an unknown option may split into a held file, or be the pattern', () => {
  const doubt = ['cat -$X', 'cat --include=$X', 'grep k src/a -m$X'];
  const clear = ['cat "-$X" src/a', 'grep --include="$X" k src/a', 'grep -m"$X" .env src/a'];
  expect(held().misjudged({ held: ['grep "-$X" .env', 'grep -e"$X" .env'], doubt, clear })).toEqual([]);
});

test('a gate that traps reads is left all but a plain read', () => {
  const { text } = held();
  const refused = (line) => text(line, 'gate').verdict === 'held';
  expect(READS.filter((line) => !refused(line))).toEqual([]);
  expect([...FREE, ...UNCLEAR, 'grep x src/a .env', 'cat keys/none'].filter(refused)).toEqual([]);
});

test('where nothing traps reads, what may read the file is refused, and a search is no attempt on the hold', () => {
  const { text, exec } = held();
  const options = { missesReads: true };
  const refused = (line) => text(line, 'gate', options).verdict === 'held';
  expect([...READS, ...UNCLEAR, '[ -n "$X" ] && . ./.env'].filter((line) => !refused(line))).toEqual([]);
  expect(FREE.filter(refused)).toEqual([]);
  expect(exec(['cat', 'src/a', '.env'], {}, options).matches).toMatchObject([{ certain: true }]);
  expect(exec(['grep', '-r', 'x', 'src', '.'], {}, options).matches[0]).toMatchObject({ isGeneral: true });
});

test('`explain` shows nothing of a held script', () => {
  expect(JSON.stringify(held().text('source .env', 'check', { explain: true }))).not.toContain('hunter2');
});

test("a tool's search meets a held file unless it is ignored or filtered out", () => {
  const { project, ask } = held();
  const meets = (name, input) => {
    const { sweep } = readsOfTool(name, input, project.cwd);
    return ask({ layer: 'tool', name, search: { sweep, env: project.env } }).matches.map(({ holdId }) => holdId);
  };
  expect(meets('Grep', { pattern: 'x' })).toEqual(['h1']);
  expect(meets('Grep', { pattern: 'x', path: 'src' })).toEqual([]);
  expect(meets('Grep', { pattern: 'x', glob: '*.{md,ts} !keys' })).toEqual([]);
  expect(meets('grep', { pattern: 'x', include: '.env*' })).toEqual(['h0']);
  expect(meets('grep_search', { pattern: 'x', no_ignore: true })).toEqual(['h0', 'h1']);
});

test("a tool's arguments name what it reads, unless it lists, writes or asks a forge", () => {
  const paths = (name, input) => readsOfTool(name, input, '/app').paths;
  expect(paths('mcp__files__read_multiple_files', { paths: ['a', 'b'] })).toEqual(['a', 'b']);
  expect(paths('mcp__browser__navigate', { url: 'file:///app/a%20b' })).toEqual(['/app/a b']);
  expect(paths('mcp__files__get_file_info', { path: 'a' })).toEqual([]);
  expect(paths('Write', { file_path: 'a' })).toEqual([]);
  expect(paths('mcp__github__get_file_contents', { repo: 'app', path: 'a' })).toEqual([]);
});

test('an exception frees a search or a command that goes by words alone', () => {
  const project = createProject(`${SET_UP}; echo '{"scripts":{"dev":"node --env-file=.env src/a"}}' > package.json`);
  const { text } = project.hold(
    { kind: 'read', value: '.env', except: [{ kind: 'command', value: 'npm run dev' }] },
    { kind: 'read', value: '**/*.pem', except: [{ kind: 'path', value: 'keys' }] },
  );
  const verdicts = ['npm run dev', 'node --env-file=.env src/a', 'grep -r k keys'].map(
    (line) => text(line, 'gate', { missesReads: true }).verdict,
  );
  expect(verdicts).toEqual(['clear', 'held', 'clear']);
});

test('a hold on a command that only reads offers the read hold', () => {
  const { compile } = held().project;
  const offer = (name) =>
    compile(name)
      .summary.join('\n')
      .match(/agency-hold hold (.*)/)?.[1];
  for (const name of ['cat .env', 'Bash(cat .env)', 'head -5 .env', 'source .env', 'grep KEY .env'])
    expect(offer(name), name).toBe('--read .env');
  for (const name of ['sed -i s/a/b/ .env', 'rm .env', 'cat *', 'git push']) expect(offer(name), name).toBeUndefined();
  expect(compile({ kind: 'read', value: '.env' }).examples).toEqual({ stops: 'cat .env', allows: 'ls -l .env' });
});
