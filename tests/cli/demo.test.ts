import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startDemo } from './demos.ts';

it('tells the whole story, whatever the git config, and leaves nothing behind', async () => {
  const demo = await startDemo();
  const { code, stdout, stderr } = await demo.done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/git push origin main +stopped +stopped/);
  expect(stdout.match(/PUSHED +stopped/g)).toHaveLength(7);
  expect(stdout).toMatch(/and 0 in the.*main -> main/s);
  await demo.expectNothingLeft();
});

it('cleans up after Ctrl-C in the middle of its Pause', async () => {
  const demo = await startDemo();
  await expect.poll(() => demo.output.stdout, { timeout: 50_000 }).toContain('Paused.');
  demo.child.kill('SIGINT');
  expect((await demo.done).code).toBe(130);
  await demo.expectNothingLeft();
});

it('fails when the product holds nothing', async () => {
  const standIn = (name, action) =>
    `exports.declare = (program) => program.command('${name}').argument('[words...]').allowUnknownOption().action(${action})`;
  const passThrough = `([program, ...args]) => require('child_process').spawnSync(program, args, { stdio: 'inherit' })`;
  const demo = await startDemo([], (world) => {
    writeFileSync(join(world.ownPackage(), 'cli-commands-run.cjs'), standIn('run', passThrough));
    writeFileSync(join(world.ownPackage(), 'cli-commands-moves.cjs'), standIn('dissent', '() => {}'));
  });
  const { code, stdout, stderr } = await demo.done;
  expect(stdout).toMatch(/git push origin main +stopped +PUSHED/);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('was not refused') });
  await demo.expectNothingLeft();
});
