// A verdict that the gate repeats never passes what `examine` would hold. GATE_SEEDS=100 makes a longer run.
import { createInterface } from 'node:readline';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Witness } from '../../daemon/decisions/witness.ts';
import { createWorld } from '../../daemon/decisions/world.ts';
import { readEnvironment } from '../../daemon/instances/frames.ts';
import { examine } from '../../policy/examine.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import { findProgram } from '../../policy/match/program-files.ts';
import { SELF_CONTAINED } from '../../policy/programs/git/self-contained.ts';
import { standingVerdict } from '../../policy/standing-verdict.ts';
import { createProject } from '../policy/project.ts';
import { createRig, users } from './rig.ts';

const ROUNDS = Number(process.env.GATE_SEEDS ?? 4);
const FILES = 'mkdir -p data secrets free; for f in a b data/a secrets/a free/a x.pem; do echo x > $f; done';
const SET_UP = `${FILES}; echo : > quiet.sh; echo 'rm -rf data' > loud.sh; ln -sfn quiet.sh it.sh; ln -sfn free to`;
const ALWAYS = ['git reset --hard', 'rm -rf data', { kind: 'path', value: 'secrets' }];
const MORE = [
  [{ kind: 'path', value: '**/*.pem' }],
  ['git commit --amend', 'rm b'],
  ['git add b', 'cp a b', 'rm -rf'],
  ['git log', 'rm "*.pem"', 'mv a b'],
];
const CHANGES = [
  FILES,
  ...['free', 'secrets', 'data'].map((folder) => `ln -sfn ${folder} to`),
  ...['quiet', 'loud'].map((name) => `ln -sfn ${name}.sh it.sh`),
  ...[':', 'git reset --hard'].map((text) => `echo '${text}' > quiet.sh`),
  ...['status', 'reset --hard'].map((text) => `git config alias.it '${text}'`),
  ...['ln -sf secrets/a c', 'ln -f secrets/a c', 'rm -f c'],
];

const file = fc.constantFrom(...'a b c new x.pem data data/a secrets/a free/a to to/a to/../a'.split(' '));
const call = fc.oneof(
  fc.tuple(fc.constantFrom(['rm'], ['rm', '-f'], ['rm', '-r']), file).map((parts) => parts.flat()),
  fc.tuple(fc.constantFrom('cp', 'mv'), file, file),
  fc.tuple(fc.constant('git'), fc.constantFrom('add', 'status', 'log'), file),
  fc.constantFrom(['git', 'it'], ['git', 'commit', '-m', 'x'], ['git', 'commit', '--amend', '-m', 'x']),
  fc.constantFrom(['sh', 'it.sh'], ['sh', 'quiet.sh'], ['sh', '-c', ': > to/a'], ['sh', '-c', ': > c']),
  fc.constantFrom(['sed', '-i', 's/q/r/', 'to/a'], ['truncate', '-s1', 'c']),
);
/** The call comes before and after the change, so that a verdict is there to go stale. */
const steps = fc.array(fc.tuple(call, fc.constantFrom(...CHANGES)), { minLength: 40, maxLength: 40 });

test('the gate asks about each call that is held, whatever it has been told to remember', async () => {
  const project = createProject(SET_UP);
  const { cwd, env } = project;
  const witness = new Witness(createWorld());
  const { world } = witness;
  const patient = () => ({ deadline: performance.now() + 60_000 });
  let set: ReturnType<typeof createHoldSet>;
  const isHeld = (exec) => examine(exec, set, world, patient()).matches.length > 0;
  const asked: string[] = [];
  function judge([type, , , , , , , folder, path, file, argc, ...rest]) {
    if (type !== 'exec') return ['allow'];
    const [argv, variables] = [rest.slice(0, Number(argc)), readEnvironment(rest.slice(Number(argc)))];
    const exec = { layer: 'exec', path, file, argv, cwd: folder, env: variables };
    asked.push(argv.join(' '));
    if (isHeld(exec)) return ['refuse', 'quiet', ''];
    const found = standingVerdict(exec, [set], witness, patient(), () => true);
    return found ? ['allow', 'remember', found.fixed, found.rest, ...found.facts.flat()] : ['allow'];
  }
  const place = `cd ${cwd}; export HOME=${env.HOME} PATH=${env.PATH}`;
  const agent = `${place}; while read -r line; do eval "$line" < /dev/null &> /dev/null; echo; done`;
  const gate = createRig(users[0]).start(agent, { judge });
  const ends = createInterface(gate.child.stdout)[Symbol.asyncIterator]();
  await expect.poll(() => gate.framesOf('started')).toHaveLength(1);

  const total = { held: 0, recalled: 0 };
  async function attempt(argv) {
    const path = findProgram(argv[0], cwd, env.PATH, world);
    const mustAsk = isHeld({ layer: 'exec', path, file: world.realPath(path), argv, cwd, env });
    asked.length = 0;
    gate.child.stdin.write(`${argv.map((word) => `'${word}'`).join(' ')}\n`);
    await ends.next();
    const wasAsked = asked.includes(argv.join(' '));
    if (mustAsk) expect(wasAsked, argv.join(' ')).toBe(true);
    total.held += Number(mustAsk);
    total.recalled += Number(!wasAsked);
  }

  for (const [round, pairs] of fc.sample(steps, { seed: 30, numRuns: ROUNDS }).entries()) {
    project.sh(`rm -rf a b c new x.pem data secrets free to; ${SET_UP}`);
    set = createHoldSet(project.hold(...ALWAYS, ...MORE[round % MORE.length]).holds, world);
    const { words, paths } = set.watch;
    const entries = [...words.map((word) => `word=${word}`), ...paths.map((path) => `path=${path}`)];
    await gate.request('policy', 'exec=cached', ...entries);
    for (const [argv, change] of pairs) {
      await attempt(argv);
      project.attempt(change);
      await attempt(argv);
    }
  }
  expect(total.held).toBeGreaterThan(ROUNDS * 10);
  expect(total.recalled).toBeGreaterThan(ROUNDS * 5);
  gate.child.stdin.end();
  await gate.done;
}, 600_000);

test('read in full, a self-contained git command has only actions of its own verb, and runs nothing', () => {
  const { cwd, env, world, hold } = createProject();
  const { grammar } = hold().set.grammars.find(['git']);
  const words = fc.constantFrom(...'push reset --hard -f --amend -a -p . HEAD -- run -x --help -C -c a=b'.split(' '));
  const minded = { actions: [], explains: true, roots: [cwd], writes: true };
  for (const verb of SELF_CONTAINED)
    for (const rest of fc.sample(fc.array(words, { maxLength: 5 }), { seed: 30, numRuns: 30 })) {
      const args = [verb, ...rest].map((text) => ({ known: true, text }));
      const call = { program: 'git', args, cwd, env, unknownEnv: [], stdin: { from: 'inherited' } };
      const { actions, effects, delegations, unknownEffects } = grammar
        .openSession(world, minded)
        .read(call, 'attempt');
      const others = actions.filter((action) => action.verb.split(' ')[0] !== verb || action.unknownVerb);
      expect([others, effects, delegations, unknownEffects], `${verb} ${rest}`).toEqual([[], [], [], undefined]);
    }
});
