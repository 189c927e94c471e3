// The holds that bind one caller, indexed once so that a decision looks only at those that could match.

import { PathIndex } from '../effects/path-index.ts';
import type { Grammar } from '../grammar/action.ts';
import { GrammarTable } from '../grammar/table.ts';
import { type HeldHost, readStoredHold, type StoredHold, type WithHold } from '../holds/stored-hold.ts';
import type { HeldFiles } from '../programs/git/session.ts';
import type { ActiveHold, Watch, World } from '../types.ts';
import { BUILT_IN_WATCH } from './built-in-holds.ts';
import { CommandIndex } from './command-index.ts';
import { FormerGrammars } from './former-grammars.ts';
import { HAND_OFF_PROGRAMS } from './hand-offs.ts';
import { COMMON_INTERPRETERS } from './interpreters.ts';
import { Mentions } from './mentions.ts';

export interface HoldSet {
  watch: Watch;
  /** The names that need a stand-in on PATH where there is no gate. */
  programs: string[];
  /** Whether nothing that a command could do is held. */
  isEmpty: boolean;
  /** The holds on what a command could do. */
  holdIds: string[];
  commands: CommandIndex;
  paths: PathIndex;
  heldFiles: HeldFiles;
  hosts: WithHold<HeldHost>[];
  tools: WithHold<{ name: string }>[];
  grammars: GrammarTable;
  formerGrammars: FormerGrammars;
  mentions: Mentions;
}

const FILE_PROGRAMS = ['rm', 'unlink', 'rmdir', 'shred', 'mv', 'cp', 'tee', 'sed', 'truncate', 'dd', 'chmod', 'rsync'];
const NETWORK_PROGRAMS = ['curl', 'wget', 'psql', 'mysql'];

export function createHoldSet(holds: ActiveHold[], world: World, userGrammars: readonly Grammar[] = []): HoldSet {
  const stored = holds.map(({ id, compiled }) => ({ holdId: id, hold: readStoredHold(id, compiled) }));
  const gather = <T>(pick: (hold: StoredHold) => T[]): WithHold<T>[] =>
    stored.flatMap(({ holdId, hold }) => pick(hold).map((thing) => ({ ...thing, holdId })));

  const held = gather((hold) => hold.commands);
  const commands = new CommandIndex(held, world);
  const paths = new PathIndex(
    gather((hold) => hold.paths),
    world,
  );
  const hosts = gather((hold) => hold.hosts);
  const grammars = GrammarTable.of(userGrammars);
  const mentions = new Mentions(held, paths.roots, hosts, grammars);
  const ports = hosts.map(({ port }) => port);
  const programs = [
    ...BUILT_IN_WATCH.names,
    ...held.flatMap(({ name, aliases = [] }) => [name ?? [], aliases].flat()),
    ...commands.byFamily.keys().flatMap((family) => grammars.programsOf(family)),
    ...(held.length > 0 ? HAND_OFF_PROGRAMS : []),
    ...(commands.scripts.length > 0 ? COMMON_INTERPRETERS : []),
    ...(paths.roots.length > 0 ? [...FILE_PROGRAMS, 'git'] : []),
    ...(hosts.length > 0 ? NETWORK_PROGRAMS : []),
  ];
  const inGit = held.flatMap(({ actions = [] }) => actions.filter(({ family }) => family === 'git'));
  const isEmpty = held.length + paths.roots.length + hosts.length === 0;
  return {
    watch: {
      execs: !isEmpty,
      words: mentions.words,
      paths: paths.watched(),
      links: paths.mindsLinks,
      ports: ports.every((port) => port !== undefined) ? [...new Set(ports)] : 'all',
    },
    programs: [...new Set(programs)],
    isEmpty,
    holdIds: stored.flatMap(({ holdId, hold }) =>
      hold.commands.length + hold.paths.length + hold.hosts.length > 0 ? holdId : [],
    ),
    commands,
    paths,
    heldFiles: {
      roots: paths.roots,
      mindsWrites: paths.mayForbid('write', '/', '') !== undefined,
      mindsUncommitted: inGit.some(({ verb }) => verb === 'reset'),
      mindsBranch: inGit.some(({ targets }) => targets.on),
      mindsAdded: inGit.some(({ verb, targets }) => verb === 'add' && targets.path),
    },
    hosts,
    tools: gather((hold) => hold.tools.map((name) => ({ name }))),
    grammars,
    formerGrammars: new FormerGrammars(commands, userGrammars),
    mentions,
  };
}
