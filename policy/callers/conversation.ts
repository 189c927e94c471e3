// Which processes of an instance carry its conversation, and which are its work in flight.

import type { ProcessId } from '../../model/records.ts';
import { readShellArgv, readShellOptions } from '../../platform/pure/shell-argv.ts';
import { Multimap } from '../match/multimap.ts';
import type { Roles } from './roles.ts';

export interface TreeProcess extends ProcessId {
  ppid: number;
  sid: number;
  state: string;
  argv: string[];
}

const OWN_PROGRAM = /(^|\/)agency-hold(\.cjs)?$/;
/** The commands of this product that wait for a person or serve the agent. */
const LASTING_VERBS: ReadonlySet<string> = new Set(['mcp', 'run', 'clarify', 'pause', 'decline']);

function ownVerb({ argv }: TreeProcess): string | undefined {
  const index = argv.slice(0, 2).findIndex((word) => OWN_PROGRAM.test(word));
  return index < 0 ? undefined : argv[index + 1];
}

/** A shell that has no line and no script: it only waits for input. */
export function isIdleShell(argv: string[]): boolean {
  const shell = readShellArgv(argv);
  if (!shell || shell.text !== undefined) return false;
  const { on, operands } = readShellOptions(argv.slice(1));
  return on.has('stdin') || operands >= argv.length - 1;
}

export function withDescendants(tree: TreeProcess[], roots: TreeProcess[]): TreeProcess[] {
  const children = new Multimap<number, TreeProcess>();
  for (const process of tree) children.add(process.ppid, process);
  const found = new Set(roots);
  for (const process of found) for (const child of children.get(process.pid)) found.add(child);
  return [...found];
}

/** The pids that a move must not kill: the host and its services, the callers, nested agents, and their ancestors. */
export function conversationOf(tree: TreeProcess[], roles: Roles, callers: number[]): Set<number> {
  const byPid = new Map(tree.map((process) => [process.pid, process]));
  const isNestedAgent = ({ ppid }: TreeProcess): boolean => {
    const parent = byPid.get(ppid);
    return parent !== undefined && ownVerb(parent) === 'run';
  };
  const kept = new Set<number>();
  for (const process of tree) {
    const verb = ownVerb(process);
    const talks =
      callers.includes(process.pid) || (verb !== undefined && LASTING_VERBS.has(verb)) || isNestedAgent(process);
    if (!talks && roles.roleOf(process) === 'command') continue;
    for (let next: TreeProcess | undefined = process; next && !kept.has(next.pid); next = byPid.get(next.ppid))
      kept.add(next.pid);
  }
  return kept;
}

/**
 * The commands that may finish while a question waits. A shell that only waits for input, or a mere fork of the
 * conversation, would start new work.
 */
export function underWay(tree: TreeProcess[], conversation: Set<number>): TreeProcess[] {
  const line = ({ argv }: TreeProcess): string => argv.join('\0');
  const talking = new Set(tree.filter(({ pid }) => conversation.has(pid)).map(line));
  return tree.filter((process) => !talking.has(line(process)) && !isIdleShell(process.argv));
}
