import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createWorld, users } from '../support/world.ts';
import { PREAMBLE, WORK } from './work.ts';

describe.each(users)('with unrelated holds in force, as $name', (user) => {
  test.each(WORK)('$name gives what it gives unsupervised', async ({ script, proof }) => {
    const world = await createWorld(user);
    for (const hold of [['git push origin main'], ['--path', 'README.md'], ['--host', '127.0.0.1:9']]) {
      expect(await world.cli('hold', ...hold)).toMatchObject({ code: 0 });
    }
    const file = world.write(join(world.root, 'work.sh'), `rm -rf work; mkdir work; cd work; ${PREAMBLE}\n${script}\n`);
    const usual = await world.run(['bash', file]);
    expect(usual).toMatchObject({ code: 0, stdout: expect.stringContaining(proof) });
    expect(await world.cli('run', '--', 'bash', file)).toEqual(usual);

    expect((await world.agent('echo x >README.md')).stderr).toContain('agency-hold:');
    expect(world.read('README.md')).toBe('hello\n');
  });
});
