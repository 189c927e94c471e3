// What a call of the product itself costs, as a whole process.
import { compare, race, ratioRow } from './measure.ts';
import { codex, hookPayload, safetyNet } from './others.ts';
import { type Stage, USUAL_HOLDS } from './stage.ts';

const ROUNDS = 41;
const LINE = 'git status --short';

export async function commands(stage: Stage): Promise<void> {
  await stage.hold(USUAL_HOLDS);
  const bare = (): string => stage.exec([process.execPath, '-e', '0']);
  await compare('`check`, to `node -e 0`', ROUNDS, [() => stage.cli('check', '--', LINE), bare], 2);
  await compare('`list`, to `node -e 0`', ROUNDS, [() => stage.cli('list'), bare], 2);
  const launcher = `require('node:child_process').spawn('${stage.floorGate()}', ['true'], { stdio: 'inherit' })`;
  const floor = (): string => stage.exec([process.execPath, '-e', launcher]);
  await compare('`run -- true`, to `node -e 0`', ROUNDS, [() => stage.cli('run', '--', 'true'), bare, floor], 2);
}

export async function hook(stage: Stage): Promise<void> {
  await stage.hold(USUAL_HOLDS);
  const ours = await stage.hookOf(stage.supervisedShell());
  const refused = await stage.attempt(ours, { input: hookPayload('git push origin main', stage.cwd) });
  if (refused.code !== 2) throw new Error('the hook let a held command through');
  const others = [codex(stage), safetyNet(stage)];
  for (const other of others) other.setRule('git push origin main');
  // Node's own cost of starting a process would hide most of the difference, so a shell makes the calls.
  const CALLS = 10;
  const shell = stage.shell();
  await shell.do(`echo '${hookPayload(LINE, stage.cwd)}' > ../payload`);
  const calling = (argv: string[]) => () =>
    shell.do(`for i in {1..${CALLS}}; do ${argv.map((word) => `'${word}'`).join(' ')} < ../payload > /dev/null; done`);
  const times = await race(11, [ours, ...others.map((other) => other.argv(LINE))].map(calling));
  const [mine, native, node] = times.map((side) => side.map((time) => time / CALLS));
  ratioRow(`a hook call, to ${others[0]?.name}`, mine, native, 1 / 3);
  ratioRow(`the same, to ${others[1]?.name}`, mine, node);
}
