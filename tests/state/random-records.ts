// Histories with every kind of record, in any order, that name things old, new and unknown.
import fc from 'fast-check';

export const PROJECTS = ['/w/a', '/w/b', '/w/a/sub', '/x/a'];
export const TASK_NAMES = ['nightly', 'review'];
export const CONVERSATIONS = ['ses_0123456789', 'ses_0123999999', 'c1'];

const by = { kind: 'person', user: 'dev' };
const moment = { at: '2999-01-01T00:00:00.000Z', boot: 'b', uptimeMs: 1 };
const process = { pid: 1, start: 1 };
const MOVES = ['clarify', 'dissent', 'dissent', 'pause', 'decline', 'archive', 'flag', 'revoke'];

/** `next()` gives a record's body. Tell `saw` the record that it became. */
export function recordMaker(seed: number) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 6000 });
  const number = () => numbers.pop();
  const one = (list) => list[number() % list.length];
  const maybe = (value) => one([value, undefined]);
  const ids = { holds: [], moves: [], instances: [], tasks: [], admits: [] };
  const fresh = (kind) => {
    const id = one([`${number().toString(16)}${number().toString(16)}`, `name-${numbers.length}`]);
    ids[kind].push(id);
    return id;
  };
  const known = (kind) => one([ids[kind].at(-1), ids[kind].at(-2), one(ids[kind]), one(ids[kind])]) ?? 'unknown';
  const project = () => one(PROJECTS);
  const inInstance = () => ({ project: project(), instance: known('instances') });
  const ofHold = () => ({ project: project(), hold: known('holds') });
  const sighting = () => ({ ...inInstance(), holds: [known('holds')], layer: 'exec', recognised: one(['é', 'b']) });
  const placed = (root) => ({
    id: fresh('holds'),
    kind: 'path',
    value: `${root}/file`,
    cwd: root,
    root,
    compiled: { v: 2, summary: [`${root}/file`], hostnames: [], holdsFiles: true, steps: maybe(['one', 'two']) },
    everywhere: one([true, undefined, undefined, undefined]),
    move: one([known('moves'), undefined, undefined]),
  });
  const said = () => ({ move: one(MOVES), text: 'why', options: [], approach: false });

  const bodies = {
    hold: (at = project()) => ({ project: at, holds: [placed(at)], by, replaces: maybe(known('holds')) }),
    reread: () => ({ ...ofHold(), compiled: placed(project()).compiled }),
    wake: ofHold,
    release: () => ({
      ...ofHold(),
      by,
      ...one([{}, {}, {}, {}, { once: true, step: 1 }, { once: true, holder: known('instances') }, { until: moment }]),
    }),
    'released-elsewhere': () => ({ ...ofHold(), name: 'other', releasedAt: moment.at }),
    uphold: () => ({
      project: project(),
      holds: [known('holds')],
      move: maybe(known('moves')),
      by,
      choice: maybe('c'),
    }),
    admit: () => ({
      ...inInstance(),
      ...ofHold(),
      recognised: 'x',
      admission: { process, reach: 'tree', since: moment },
    }),
    refund: () => ({ ...inInstance(), ...ofHold(), admit: known('admits'), code: 1 }),
    refusal: sighting,
    attempt: () => ({ ...sighting(), outcome: 'released' }),
    denied: () => ({ request: 'release' }),
    launch: (at = project(), taskName = maybe(one(TASK_NAMES))) => ({
      ...{ project: at, cwd: at, root: at, instance: fresh('instances'), argv: ['agent'], host: maybe('claude') },
      ...(taskName
        ? { task: `${at} ${taskName}`, taskName }
        : { task: number() % 3 ? fresh('tasks') : known('tasks') }),
      ...{
        enforce: 'gate',
        effects: true,
        unattended: false,
        shim: process,
        boot: 'b',
        stateFolders: [],
        terminal: {},
      },
    }),
    start: () => ({ ...inInstance(), supervisor: process }),
    end: () => ({ ...inInstance(), leftovers: [] }),
    stop: () => ({ ...inInstance(), by }),
    'check-in': () => ({ ...inInstance(), part: one(['hook', 'tools']), conversation: one(CONVERSATIONS) }),
    'hand-off': () => ({ ...inInstance(), what: 'a cloud agent' }),
    ask: () => ({ ...inInstance(), holds: [known('holds')], attempt: 'a', recognised: ['a'], cwd: '/w', key: 'k' }),
    'ask-end': () => ({ ...inInstance(), ask: 'unknown', how: one(['released', 'expired']), by: maybe(by) }),
    question: () => ({ ...inInstance(), text: maybe('may I?') }),
    move: (where = inInstance()) => ({ ...where, ...said(), holds: number() % 2 ? [placed(where.project)] : [], by }),
    settle: () => ({
      ...inInstance(),
      move: known('moves'),
      report: { killed: [], frozen: [], running: [], handedOff: [] },
      git: maybe({ changes: ['?? new'] }),
    }),
    resolve: () => ({ ...inInstance(), moves: [known('moves')], how: one(['answered', 'upheld', 'stopped']), by }),
    delivered: () => ({ ...inInstance(), moves: [known('moves')] }),
    project: () => ({ project: project(), mark: { inode: String(number()) } }),
    moved: (
      [from, to] = one([
        ['/w/a', '/w/b'],
        ['/w', '/x'],
        ['/x/a', '/w/a'],
      ]),
    ) => ({ project: to, from, to }),
    prune: () => ({ instances: [], by }),
    settings: () => ({ changed: ['notify'], by }),
    fault: () => ({ message: 'oh' }),
    'accept-damage': () => ({ accepted: [], by }),
    'hub-join': () => ({ project: maybe(project()), hub: 'hub', name: 'app', by }),
    'hub-leave': () => ({ project: maybe(project()), by }),
    'hub-link': () => ({ project: project(), down: maybe({ why: 'down', sent: 1 }) }),
    'hub-share': ofHold,
    'hub-move': () => ({
      project: project(),
      task: fresh('tasks'),
      taskName: maybe('shared'),
      made: { id: fresh('moves'), at: moment.at, instance: known('instances'), ...said(), by: { ...by, machine: 'm' } },
    }),
    'hub-mover-gone': () => ({ project: project(), move: known('moves') }),
    'hub-pass': () => ({ ...ofHold(), pass: 'p', state: one(['offered', 'taken', 'gone']) }),
    grant: () => ({ accepted: true, version: '1', digest: one(['d', 'e']), text: 'grant', by }),
    'input-lock': () => ({ on: one([true, false]), by }),
    rating: () => ({ ...inInstance(), rating: { friction: 1 } }),
    self: () => ({ ...inInstance(), text: 'me', flagOpen: false, revoked: false }),
    'self-mentioned': inInstance,
  };
  const common = ['launch', 'move', 'hold', 'end', 'end', 'release', 'release', 'resolve', 'resolve', 'check-in'];
  return {
    ids,
    number,
    next: (kind = one(one([common, Object.keys(bodies).filter((each) => each !== 'moved' || seed % 2)]))) => ({
      kind,
      ...bodies[kind](),
    }),
    saw({ kind, id, task }) {
      if (kind === 'move') ids.moves.push(id);
      if (kind === 'admit') ids.admits.push(id);
      if (kind === 'launch') ids.tasks.push(task);
    },
  };
}
