import { expect } from 'vitest';
import { openTerminal } from '../support/terminal.ts';
import { createWorld } from '../support/world.ts';

export const WELLNESS = ['--wellness'];

/** Runs a command at a terminal, and types keys at its question. */
export async function typeAt(world, args, keys) {
  const terminal = openTerminal(world, ['agency-hold', ...args]);
  await terminal.shows(/Type (AGREE|OVERRIDE)/);
  terminal.type(keys);
  return { ...(await terminal.done), text: terminal.history() };
}

export async function grantedWorld(user) {
  const world = await createWorld(user);
  expect((await typeAt(world, ['grant', 'accept'], 'AGREE\r')).code).toBe(0);
  return world;
}

export async function records(world, kind) {
  const { stdout } = await world.cli('log', '--all', '--json', '--kind', kind);
  return stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}

/** What an agent's instructions get in a turn of a new instance. */
export async function turnOf(world, runOptions = WELLNESS) {
  return (await world.agent('agency-hold grant --turn', runOptions)).stdout;
}

/** The open move of this kind, once it has taken effect. */
export async function openMove(world, kind) {
  const find = async () => (await world.json('inbox')).find(({ move }) => move?.kind === kind && move.report);
  await expect.poll(find).toBeDefined();
  return find();
}
