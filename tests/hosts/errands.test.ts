import { expect, test } from 'vitest';
import { startsNoWork } from '../../hosts/errands.ts';

const isErrand = (argv, version = '1.0.0') => startsNoWork(argv[0], argv, version);

test.each([
  'claude -v',
  'claude --dangerously-skip-permissions --version',
  'claude --verbose mcp list',
  'claude auth login',
  'claude mcp serve --help',
  'codex -V',
  'codex exec --help',
  'codex exec help',
  'codex -p work login status',
  'gemini --list-sessions',
  'gemini extensions list',
  'opencode debug paths',
  'opencode run -h',
  'pi --list-models sonnet',
  'pi -p hi -v',
  'pi config',
])('%s starts no work', (line) => expect(isErrand(line.split(' '))).toBe(true));

test.each([
  [['claude']],
  [['claude', 'help']],
  [['claude', '-p', 'doctor']],
  [['claude', 'update the docs']],
  [['claude', '-p', 'explain --version']],
  [['claude', '-p', '--', '--help']],
  [['claude', '--append-system-prompt', '--help', 'go']],
  [['claude', 'mcp', 'serve']],
  [['codex', 'exec', 'login']],
  [['codex', 'sandbox', 'ls', '-h']],
  [['gemini', '-p', 'mcp']],
  [['gemini', 'help']],
  [['opencode', 'run', 'upgrade']],
  [['opencode', 'update']],
  [['pi', '--offline', 'list']],
  [['make', '--version']],
])('%j may start work', (argv) => expect(isErrand(argv)).toBe(false));

test('what is a folder to opencode 1 is a subcommand of opencode 2', () => {
  expect(isErrand(['opencode', 'update'], '2.2.5')).toBe(true);
});
