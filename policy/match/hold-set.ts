// The holds that bind one caller, indexed once so that a decision looks only at those that could match.

import { PathIndex } from '../effects/path-index.ts';
import { watchedRefs } from '../effects/remote-refs.ts';
import type { Grammar } from '../grammar/action.ts';
import { GrammarTable } from '../grammar/table.ts';
import { heldStatements } from '../holds/database-holds.ts';
import {
  type Exceptions,
  type HeldHost,
  readStoredHold,
  type StoredHold,
  type WithHold,
} from '../holds/stored-hold.ts';
import { COMMON_READERS } from '../reads/programs.ts';
import type { ActiveHold, Watch, World } from '../types.ts';
import { BUILT_IN_WATCH } from './built-in-holds.ts';
import { CommandIndex } from './command-index.ts';
import { type FormerGrammars, formerGrammarsOf } from './former-grammars.ts';
import { HAND_OFF_PROGRAMS } from './hand-offs.ts';
import { HeldLines } from './held-lines.ts';
import { COMMON_INTERPRETERS } from './interpreters.ts';
import { Mentions } from './mentions.ts';
import { RAISES_PRIVILEGE } from './surroundings.ts';

export interface HoldSet {
  watch: Watch;
  /** The names that need a stand-in on PATH where there is no gate. */
  programs: string[];
  /** Whether nothing that a command could do is held. */
  isEmpty: boolean;
  /** The holds on what a command could do. */
  holdIds: string[];
  commands: CommandIndex;
  /** The commands that holds except, and each hold's exceptions by its id. */
  excepted: CommandIndex;
  exceptions: Map<string, Exceptions>;
  lines: HeldLines;
  /** The programs that are held, or lead to what is held, by their names alone. */
  heldNames: Set<string>;
  /** Whether a command is held only below a wrapper or before a pipe. */
  mindsSurroundings: boolean;
  paths: PathIndex;
  holdsReads: boolean;
  /** Those that are held whole. One database on a host is among `commands`, as what its clients do there. */
  hosts: WithHold<HeldHost>[];
  tools: WithHold<{ name: string }>[];
  grammars: GrammarTable;
  formerGrammars: FormerGrammars;
  mentions: Mentions;
}

/** The holds that something is compared with, and the world in which it would happen. */
export interface MatchContext {
  set: HoldSet;
  world: World;
}

const FILE_PROGRAMS = ['rm', 'unlink', 'rmdir', 'shred', 'mv', 'cp', 'tee', 'sed', 'truncate', 'dd', 'chmod', 'rsync'];
const NETWORK_PROGRAMS = ['curl', 'wget', 'psql', 'mysql'];

export function createHoldSet(holds: ActiveHold[], world: World, userGrammars: readonly Grammar[] = []): HoldSet {
  const stored = holds.map(({ id, compiled }) => ({ holdId: id, hold: readStoredHold(id, compiled) }));
  const gather = <T>(pick: (hold: StoredHold) => T[]): WithHold<T>[] =>
    stored.flatMap(({ holdId, hold }) =>
      pick(hold).map((thing) => ({ ...thing, holdId, exceptions: hold.exceptions })),
    );

  const held = gather((hold) => [...hold.commands, ...heldStatements(hold)]);
  const commands = new CommandIndex(held, world);
  const excepted = gather((hold) => hold.exceptions?.commands ?? []);
  const heldPaths = gather((hold) => hold.paths);
  const paths = new PathIndex(heldPaths, world);
  const lines = new HeldLines(gather((hold) => hold.lines ?? []));
  const wrappers = held.flatMap(({ under }) => (under === 'sudo' ? RAISES_PRIVILEGE : (under ?? [])));
  const heldNames = new Set([...lines.programs, ...wrappers]);
  const hosts = gather((hold) => hold.hosts.filter(({ database }) => !database));
  const grammars = GrammarTable.of(userGrammars);
  const mentions = new Mentions(held, paths.roots, hosts, grammars, heldNames.has('eval'));
  const holdsReads = paths.all.some(({ kind }) => kind === 'read');
  const ports = hosts.map(({ port }) => port);
  const programs = [
    ...BUILT_IN_WATCH.names,
    ...heldNames,
    ...[...held, ...excepted].flatMap(({ name, aliases = [] }) => [name ?? [], aliases].flat()),
    ...[...commands.byFamily.keys()].flatMap((family) => grammars.programsOf(family)),
    ...(held.length > 0 ? HAND_OFF_PROGRAMS : []),
    ...(commands.scripts.length > 0 ? COMMON_INTERPRETERS : []),
    ...(paths.roots.length > 0 ? [...FILE_PROGRAMS, 'git'] : []),
    ...(holdsReads ? COMMON_READERS : []),
    ...(hosts.length > 0 ? NETWORK_PROGRAMS : []),
  ];
  const isEmpty = held.length + lines.all.length + paths.roots.length + hosts.length === 0;
  return {
    watch: {
      execs: !isEmpty,
      words: [...mentions.words, ...lines.clues.filter(Boolean)],
      paths: [...paths.watched(), ...watchedRefs(held)],
      links: paths.mindsLinks,
      ports: ports.every((port) => port !== undefined) ? [...new Set(ports)] : 'all',
    },
    programs: [...new Set(programs)],
    isEmpty,
    holdIds: stored.flatMap(({ holdId, hold }) =>
      hold.commands.length + hold.paths.length + hold.hosts.length > 0 || hold.lines ? holdId : [],
    ),
    commands,
    excepted: new CommandIndex(excepted, world),
    exceptions: new Map(stored.flatMap(({ holdId, hold }) => (hold.exceptions ? [[holdId, hold.exceptions]] : []))),
    lines,
    heldNames,
    mindsSurroundings: [...held, ...excepted].some(({ under, into }) => under ?? into),
    paths,
    holdsReads,
    hosts,
    tools: gather((hold) => hold.tools.map((name) => ({ name }))),
    grammars,
    formerGrammars: formerGrammarsOf(commands, userGrammars),
    mentions,
  };
}
