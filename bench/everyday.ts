// What an agent's usual work costs under the holds that people usually have.
import { race, ratioOf, ratioRow, row } from './measure.ts';
import { profile } from './profile.ts';
import { path, type Shell, type Stage } from './stage.ts';
import { cloneProject, writeTree } from './work.ts';

const HOLDS = [
  ...['git push origin main', 'npm publish', 'git reset --hard', 'DROP TABLE users'],
  ...['rm -rf data', 'terraform destroy'],
  ...['**/*.pem', 'secrets'].map(path),
];
const MANY = 10_000;

type Benchmark = (stage: Stage) => Promise<void>;

interface Work {
  name: string;
  /** One round. `$((++n))` differs each time, since the daemon remembers a search of a folder for some seconds. */
  text: string;
  limit: number;
  rounds?: number;
  prepare?: (stage: Stage) => void;
}

const loop = (times: number, text: string): string => `for i in {1..${times}}; do ${text} || exit; done > /dev/null`;

/** The first side is the work in `gated`. A miss is followed by its profile. */
async function report(stage: Stage, gated: Shell, work: Work, others: Shell[]): Promise<void> {
  const sides = [gated, ...others].map((shell) => () => shell.do(work.text));
  const [ours = [], theirs = [], floor] = await race(work.rounds ?? 15, sides);
  ratioRow(work.name, ours, theirs, work.limit, floor);
  if (ratioOf(ours, theirs) <= work.limit) return;
  const gate = Number(await gated.do('echo $PPID'));
  row('↳ one round of it', await profile(stage, gate, () => gated.do(work.text)));
}

function underUsualHolds(work: Work): Benchmark {
  return async (stage) => {
    for (const file of ['data/users.db', 'secrets/token', 'certs/server.pem']) stage.write(file, 'made up\n');
    stage.exec(['sh', '-ec', 'git config user.name dev; git config user.email dev@example.invalid']);
    // A repack in the background would be timed with whichever side came next.
    stage.exec(['git', 'config', 'gc.auto', '0']);
    work.prepare?.(stage);
    await stage.hold(HOLDS);
    const gated = stage.supervisedShell();
    if (!(await gated.do('git push origin main 2>&1; true')).includes('refused')) throw new Error('nothing is held');
    await report(stage, gated, work, [stage.shell(), stage.shell(stage.floorGate())]);
  };
}

/** The push differs from each hold only by its branch, so no shortcut by verb can clear it. */
async function manyOnOneProgram(stage: Stage): Promise<void> {
  const pushes = Array.from({ length: MANY }, (_, n) => `git push origin release-${n}`);
  const other = stage.another();
  await other.hold(pushes.slice(0, 1));
  await stage.hold(pushes);
  const work = {
    name: '5 × `git status` and `git push` with 10,000 other pushes held, to one',
    text: loop(5, 'git status -s && git push -q origin main'),
    limit: 2,
    rounds: 7,
  };
  await report(stage, stage.supervisedShell(), work, [other.supervisedShell()]);
}

export const EVERYDAY: Record<string, Benchmark> = {
  'everyday:git': underUsualHolds({
    name: '100 × `git rev-parse HEAD`',
    text: loop(100, 'git rev-parse HEAD'),
    limit: 1.25,
  }),
  'everyday:commit': underUsualHolds({
    name: '20 × `git add` and `git commit`',
    text: loop(20, 'echo $$ $((++n)) > notes.txt && git add notes.txt && git commit -qm "note $n"'),
    limit: 1.25,
  }),
  'everyday:sh': underUsualHolds({ name: "100 × `sh -c 'echo hi'`", text: loop(100, "sh -c 'echo hi'"), limit: 1.25 }),
  'everyday:rm': underUsualHolds({
    name: '100 × making a file and removing it with `rm`',
    text: loop(100, 'echo x > file$((++n)).txt && rm file$n.txt'),
    limit: 1.25,
  }),
  'everyday:tree': underUsualHolds({
    name: 'copying and deleting a tree of 2,000 files',
    text: 'cp -r tree copy$((++n)) && rm -rf copy$n',
    limit: 1.5,
    prepare: writeTree,
  }),
  'everyday:build': underUsualHolds({
    name: "this project's build",
    text: '(cd source && rm -rf dist && npm run -s build) 2>&1',
    limit: 1.08,
    rounds: 3,
    prepare: cloneProject,
  }),
  'everyday:many': manyOnOneProgram,
};
