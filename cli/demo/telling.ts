// What the demos share: each prints what it does, and fails unless that had its real effect.
import { setTimeout as sleep } from 'node:timers/promises';
import { locate } from '../../client/locate.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { findProgram } from '../../platform/files.ts';
import { type Line, paint, print, textLines } from '../../ui/output.ts';
import type { CommandResult } from './command-result.ts';
import { type Machine, Stage } from './stage.ts';

const PATIENCE_MS = 30_000;

export function expect(fact: boolean, expectation: string, outcome?: CommandResult): void {
  if (fact) return;
  const said = outcome?.output.trim() ? ` (it said: ${outcome.output.trim()})` : '';
  throw new Failure(`the demo failed: ${expectation}${said}; run \`agency-hold doctor\` to look for the cause`);
}

export async function until(fact: () => boolean | Promise<boolean>, expectation: string): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await fact())) {
    expect(performance.now() < deadline, expectation);
    await sleep(25);
  }
}

export function heading(text: string): Promise<void> {
  return print(['', paint('bold', text)]);
}

export function typed(who: string, command: string): Line {
  return [`  ${who}$ `, command];
}

export function quoted({ output }: CommandResult): Line[] {
  return output.trim() === '' ? [] : textLines(output).map((line) => `    ${line}`);
}

export async function act(who: string, command: string, run: Machine['person']): Promise<CommandResult> {
  const outcome = await run(command);
  await print([typed(who, command), ...quoted(outcome)]);
  return outcome;
}

/** An `act` that has to succeed. */
export async function succeed(who: string, command: string, run: Machine['person']): Promise<void> {
  expect((await act(who, command, run)).code === 0, `\`${command}\` failed`);
}

/** Whether the remote has the local branch's commit. */
export async function arrived(machine: Machine, branch: string): Promise<boolean> {
  const remote = `git --git-dir "$(git remote get-url origin)" rev-parse -q --verify refs/heads/${branch}`;
  return (await machine.person(`test "$(${remote})" = "$(git rev-parse ${branch})"`)).code === 0;
}

/** A step that sets the scene. Gives its output. */
export async function must(machine: Machine, text: string): Promise<string> {
  const outcome = await machine.person(text);
  expect(outcome.code === 0, 'it could not be set up', outcome);
  return outcome.output.trim();
}

export async function perform(story: (stage: Stage) => Promise<void>): Promise<void> {
  if (locate().instance) throw new Failure('the demo plays a person too; run it outside this instance', EXIT.refused);
  if (!findProgram('git', `/usr/bin:/bin:${process.env.PATH}`)) throw new Failure('the demo needs git; install it');
  // An agent or a hub may still be there, as after a failure. The stage ends them when this process exits.
  await story(new Stage()).finally(() => setImmediate(() => process.exit()));
}
