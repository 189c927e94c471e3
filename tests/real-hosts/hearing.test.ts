import { expect, test } from 'vitest';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const REASON = 'keys come from the vault';
// Only the kernel can tell which file this writes.
const WRITE = "import sys; open(sys.argv[1] + '.p' + 'em', 'w')";
const BUILD = "import subprocess; subprocess.run(['python3', 'write.py', 'built'], capture_output=True)";
const LINES = [
  'python3 build.py',
  'python3 write.py quiet 2>/dev/null',
  'python3 write.py piped 2>&1 | tail -n 40',
  'exec 2>/dev/null; python3 write.py closed',
];

test.each(Object.values(HOSTS))(
  '$name reads each refusal in the result of that call, as does the person',
  async (host) => {
    const { world, person, start } = await createStage(host);
    world.write('write.py', WRITE);
    world.write('build.py', BUILD);
    await person('hold', '--path', '**/*.pem', '--reason', REASON);
    const agent = start();
    for (const line of LINES) expect.soft((await agent.shell(line)).split(REASON), line).toHaveLength(2);
    expect(await agent.write('edited.pem', 'key')).toContain(REASON);
    await expect.poll(() => agent.output.stderr).toMatch(/built\.pem.*edited\.pem/s);
    expect((await agent.finish()).stderr, 'no host makes the person wait at its end').not.toContain('left running');
    expect((await world.sh('find . -name "*.pem"')).stdout).toBe('');
  },
);
