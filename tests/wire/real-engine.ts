// A real container engine of one world's own: Podman, serving Docker's API, with the image localhost/box.
// It needs root, podman, runc, busybox-static and Docker's client.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { allProcesses, readArgv } from '../../platform/processes.ts';

/** Puts `docker` on the world's PATH, and sets DOCKER_HOST, and BOX, which is the options and image for a `docker run`. */
export async function realEngine(world, atEnd = onTestFinished) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ah-e-')));
  fs.chmodSync(root, 0o755);
  const socket = join(root, 'docker.sock');
  const options = `--runtime runc --root ${root}/root --runroot ${root}/run --tmpdir ${root}/tmp --storage-driver vfs
    --cgroup-manager cgroupfs --events-backend file`.split(/\s+/);
  const podman = (...args) => spawnSync('podman', [...options, ...args], { encoding: 'utf8' });
  execFileSync('sh', [
    '-ec',
    `mkdir -p ${root}/box/bin ${root}/box/tmp && cd ${root}/box/bin && cp /bin/busybox .
    for name in sh sleep rm cat mv ls mkdir touch ln env; do ln -s busybox $name; done
    tar -C .. -cf ../../box.tar .`,
  ]);
  expect(podman('import', `${root}/box.tar`, 'localhost/box')).toMatchObject({ status: 0 });
  const service = spawn('podman', [...options, 'system', 'service', '--time', '0', `unix://${socket}`], {
    stdio: 'ignore',
  });
  atEnd(async () => {
    podman('unpause', '--all');
    podman('rm', '--all', '--force', '--time', '0');
    service.kill('SIGKILL');
    // The monitor of each exec would stay for five minutes, and then make the engine's folder again.
    for (const { pid } of allProcesses())
      if (readArgv(pid).includes(`${root}/root`)) spawnSync('kill', ['-KILL', String(pid)]);
    // A clean-up of the engine's own may still be writing there.
    await vi.waitFor(() => fs.rmSync(root, { recursive: true, force: true }), 10_000);
  });
  await expect.poll(() => fs.existsSync(socket)).toBe(true);
  fs.chmodSync(socket, 0o666);
  fs.symlinkSync(
    execFileSync('sh', ['-c', 'command -v docker'], { encoding: 'utf8' }).trim(),
    join(world.bin, 'docker'),
  );
  world.env.DOCKER_HOST = `unix://${socket}`;
  world.env.BOX = '--network none --ulimit nofile=1024:1024 --ulimit nproc=1024:1024 localhost/box';
  return { socket, podman, service };
}
