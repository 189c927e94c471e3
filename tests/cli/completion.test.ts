import { expect, it } from 'vitest';
import { installed } from '../support/installed.ts';
import { warmWorld } from '../support/warm-world.ts';

const SHELLS = [
  ['bash', 'bash --norc', 'eval "$(agency-hold completion bash)"'],
  ['zsh', 'zsh -f', 'bindkey -e; autoload -Uz compinit; compinit -u; eval "$(agency-hold completion zsh)"'],
  ['fish', 'fish --no-config', 'agency-hold completion fish | source'],
];

it.for(SHELLS)('completes commands, flags, choices, files and ids in %s', async ([name, shell, load], { skip }) => {
  skip(!installed(name), `${name} is not installed`);
  const world = await warmWorld();
  const [{ id }] = (await world.person.hold('deploy "a:b"')).holds;
  const cases = [
    ['diss', 'dissent'],
    ['daemon sto', 'daemon stop'],
    ['dissent --hold-p', 'dissent --hold-path'],
    ['run --enforce t', 'run --enforce text'],
    ['run --enforce=t', 'run --enforce=text'],
    ['run -- agency-ho', 'run -- agency-hold'],
    ['check --file READ', 'check --file README.md'],
    ['config transcripts of', 'config transcripts off'],
    ['grant acc', 'grant accept'],
    ['lock of', 'lock off'],
    ['log --kind refus', 'log --kind refusal'],
    ['release --once ', `release --once ${id.slice(0, 8)}`],
  ];
  const { child } = world.start(['script', '-qec', shell, '/dev/null'], { keepStdin: true });
  child.stdin.write(`${load}; touch ../ready\r`);
  await expect.poll(() => world.read('../ready')).toBe('');
  for (const [typed, completed] of cases) {
    // Ctrl-A goes to the start of the line, to echo the completed command instead of running it.
    child.stdin.write(`agency-hold ${typed}\t\x01echo >../line \r`);
    await expect.poll(() => world.read('../line')).toBe(`agency-hold ${completed}\n`);
  }
  child.stdin.end('exit\r');
});
