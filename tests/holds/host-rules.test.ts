// Under the gate, where no single exec shows a pipe, a builtin or the wrapper above a command.
import { expect, test } from 'vitest';
import { warmWorld } from '../support/warm-world.ts';

const STAND_INS = {
  acme: 'echo ran',
  curl: 'echo "echo ran"',
  doas: 'exec "$@"',
};

test.each([
  [
    'Bash(curl * | bash)',
    ['curl x | sh', 'bash -c "curl x | tee /dev/null | bash -s a"', 'piped'],
    'curl x | cut -c6-',
  ],
  ['Bash(*--no-verify*)', ['acme a --no-verify', 'o=--no; acme $o-verify', 'echo --no-verify | xargs acme'], 'acme a'],
  ['Bash(acme pub*)', ['acme publish', 'echo publish | xargs acme'], 'acme pack'],
  ['Bash(eval:*)', ['bash -c "eval acme"', './own.sh', 'sh own.sh', 'sh -c ". ./own.sh"'], 'launcher'],
  ['eval', ['./own.sh'], './gradlew'],
  ['doas acme', ['doas acme a', 'if [ -d . ]; then doas acme; fi', 'raised'], 'acme a'],
])('%s holds just that', async (rule, held, free) => {
  const world = await warmWorld();
  for (const [name, body] of Object.entries(STAND_INS))
    world.write(`${world.bin}/${name}`, `#!/bin/sh\n${body}\n`, 0o755);
  world.write(`${world.bin}/piped`, '#!/bin/sh\ncurl x | sh\n', 0o755);
  world.write(`${world.bin}/raised`, '#!/bin/sh\ndoas acme\n', 0o755);
  for (const file of ['own.sh', 'gradlew', `${world.bin}/launcher`]) world.write(file, '#!/bin/sh\neval acme\n', 0o755);
  const outputs = async (lines) => {
    const all = [];
    for (const line of lines) all.push((await world.agent(line)).stdout);
    return all;
  };
  expect(await outputs(held)).toEqual(held.map(() => 'ran\n'));
  await world.person.hold(rule);
  expect(await outputs([free, ...held])).toEqual(['ran\n', ...held.map(() => '')]);
});
