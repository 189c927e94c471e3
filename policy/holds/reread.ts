// Release 0.1 read names more widely. A hold that is stored with that reading is read again from its name, once.
// The name says what is held. The stored hold says what the name's words stood for when it was placed: which branch,
// which script, which files. That cannot be found out later, so it is carried over.

import type { CompiledHold } from '../../model/hold.ts';
import type { Action } from '../grammar/action.ts';
import type { HeldCommand, HeldPath, HeldThings, StoredHold } from './stored-hold.ts';

const isMarked = (command: HeldCommand): boolean => command?.byConvention === true;

/** Releases 0.2 and 0.3 stored both readings for an entry of a holds file, and only ever for a name that they took as given. */
export function hasFormerReading(compiled: CompiledHold): boolean {
  const { v, readAs, commands } = compiled as Partial<StoredHold>;
  if (!Array.isArray(commands)) return v === 1;
  return v === 1 || (v === 2 && !readAs && commands.some(isMarked) && !commands.every(isMarked));
}

const hasTargets = ({ targets }: Action): boolean => Object.values(targets).some((role) => role.length > 0);
const isSameVerb = (a: Action, b: Action): boolean => a.family === b.family && a.verb === b.verb;

function withEarlierTargets(now: Action[], earlier: Action[]): Action[] {
  const actions = now.flatMap((action) => {
    const same = earlier.filter((each) => isSameVerb(each, action) && hasTargets(each));
    return same.length === 0
      ? action
      : same.map(({ targets, summary }) => {
          const given = Object.entries(targets).filter(([, role]) => role.length > 0);
          return { ...action, summary, targets: { ...action.targets, ...Object.fromEntries(given) } };
        });
  });
  const others = earlier.filter((each) => hasTargets(each) && !now.some((action) => isSameVerb(each, action)));
  return [...new Map([...actions, ...others].map((action) => [JSON.stringify(action), action])).values()];
}

function asPlaced(now: HeldCommand, earlier: HeldCommand): HeldCommand {
  const isSameFile = (now.file ?? earlier.file) && now.file?.digest === earlier.file?.digest;
  return {
    ...now,
    name: earlier.name,
    aliases: [...new Set([...(now.aliases ?? []), ...(earlier.aliases ?? [])])],
    file: isSameFile ? { ...now.file, ...earlier.file } : earlier.file,
    wordPaths: { ...now.wordPaths, ...earlier.wordPaths },
    actions: now.actions ? withEarlierTargets(now.actions, earlier.actions ?? []) : earlier.actions,
  } as HeldCommand;
}

const isSamePath = (a: HeldPath, b: HeldPath): boolean => a.kind === b.kind && a.path === b.path && a.glob === b.glob;

/** `now` is today's reading of the name, and `free` the steps of it that are not held. What it no longer leads to stays held. */
export function withEarlierFacts(now: HeldThings, free: string[], earlier: StoredHold): HeldThings {
  const own = earlier.commands.some(isMarked) ? earlier.commands.filter(isMarked) : earlier.commands;
  const placed = own.map(({ byConvention: _mark, step: _step, ...command }) => command);
  const commands = now.commands.flatMap((command) => {
    const same = placed.filter(({ text }) => text === command.text);
    return same.length === 0 ? command : same.map((each) => asPlaced(command, each));
  });
  const accounted = new Set([...free, ...now.commands.map(({ text }) => text)]);
  const paths = now.paths.map((path) => {
    const same = earlier.paths.find((each) => isSamePath(each, path));
    return same ? { ...path, ...same, step: path.step } : path;
  });
  const gone = earlier.paths.filter((each) => !now.paths.some((path) => isSamePath(each, path)));
  return {
    commands: [...commands, ...placed.filter(({ text }) => !accounted.has(text))],
    paths: [...paths, ...gone.map((path) => ({ ...path, step: undefined }))],
    hosts: earlier.hosts.length > 0 ? earlier.hosts : now.hosts,
    tools: earlier.tools.length > 0 ? earlier.tools : now.tools,
  };
}
